"""Cutting a text by the words that the graph holds. Nothing here learns or writes."""
