"""Forwards to `workers`."""

from atomese.statistics.counting.workers import Cluster

__all__ = ["Cluster"]
