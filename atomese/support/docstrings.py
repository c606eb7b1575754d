"""Docstring entries that several public calls share."""

import re
from collections.abc import Callable, Mapping
from inspect import cleandoc
from textwrap import indent
from typing import TypeVar

T = TypeVar("T")

_PLACEHOLDER = re.compile(r"^( *)%\((\w+)\)s$", re.MULTILINE)


def fill_docstring(entries: Mapping[str, str]) -> Callable[[T], T]:
    """Make a decorator that puts the entry `name` in place of each line `%(name)s`."""

    def entry(line: re.Match[str]) -> str:
        return indent(cleandoc("\n" + entries[line[2]]), line[1])

    def fill(documented: T) -> T:
        if documented.__doc__:  # `python -OO` strips it.
            documented.__doc__ = _PLACEHOLDER.sub(entry, documented.__doc__)
        return documented

    return fill
