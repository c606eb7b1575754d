"""Forwards to `counting.observing`."""

from atomese.statistics.counting.observing import observe

__all__ = ["observe"]
