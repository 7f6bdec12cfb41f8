"""Widgets: thin views over the arithmetic, the models and the plots."""
