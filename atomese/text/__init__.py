"""Reading corpora, and holding text as arrays."""
