"""Plots. Each takes `ax=` and returns the axes. They need the `plot` extra."""
