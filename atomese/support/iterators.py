"""Reading a user's iterator before a lock is taken, as it may wait on a thread that needs it."""

from collections.abc import Iterator
from typing import Any


def drained(argument: Any) -> Any:
    """Return an iterator's items as a list, and anything else as it is."""
    return list(argument) if isinstance(argument, Iterator) else argument
