"""One style, and functions from data to a figure."""
