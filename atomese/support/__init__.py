"""Plumbing that knows nothing of atoms: arrays, argument checks, kernels, files, docstrings."""
