"""Ways to look at a space: HTML for notebooks, and the explorer page."""
