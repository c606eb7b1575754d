"""Tokenizers, and whatever else is learned from the statistics."""
