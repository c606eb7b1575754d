"""Snapshots, Atomese text, and converters to other libraries."""
