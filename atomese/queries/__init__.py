"""Pattern matching and rewriting."""
