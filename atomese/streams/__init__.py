"""Streams: reading their chains, editing them, their times, and occurrences in context."""
