"""Types, terms, atoms, spaces, streams and frames."""
