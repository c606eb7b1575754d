"""Forwards to `workers`."""

from atomese.statistics.counting.workers import Threads, available_cores

__all__ = ["Threads", "available_cores"]
