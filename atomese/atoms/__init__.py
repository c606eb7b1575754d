"""Types, terms, and the atoms of a space with their counts and values."""
