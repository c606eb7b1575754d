"""An in-memory hypergraph for learning structure from token streams."""
