"""Cutting text by a learned model, with tables that are derived from the graph.

A `cutter` runs the `compiled_pass`. That looks up the `characters`, lets the `scanner` cut by their
kinds, keeps `listed_words` whole, and finds the best path through the `lattice` of what is left.
The `decoder` builds the tables for that last step.
"""
