"""Observing, and the freedoms, entropies and pair counts that are read from the graph."""
