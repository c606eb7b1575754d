"""The AtomSpace, which ties atoms and streams together, with its frames and merging."""
