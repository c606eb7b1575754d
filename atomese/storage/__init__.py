"""Columns, the hash index and the incoming index: the only layer that knows the layout."""
