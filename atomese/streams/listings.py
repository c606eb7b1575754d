"""Several streams at once: those of a space by name, and a list of some."""

from atomese.streams.stream import StreamList, Streams

__all__ = ["StreamList", "Streams"]
