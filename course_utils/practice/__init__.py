"""Forecasts, cards, exercise checks, hints and drills."""
