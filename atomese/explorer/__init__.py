"""The explorer: one self-contained page about a space. `page.explore` writes it."""
