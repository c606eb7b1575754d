"""Docstring entries that several public calls share."""

import re
from collections.abc import Callable, Mapping
from inspect import cleandoc, isclass, isfunction
from textwrap import indent
from typing import TypeVar

T = TypeVar("T")

_PLACEHOLDER = re.compile(r"^( *)%\((\w+)\)s$", re.MULTILINE)


def fill_docstring(entries: Mapping[str, str]) -> Callable[[T], T]:
    """Make a decorator that puts the entry `name` in place of each line `%(name)s`.

    On a class, it fills the docstrings of the methods too.
    """

    def entry(line: re.Match[str]) -> str:
        return indent(cleandoc("\n" + entries[line[2]]), line[1])

    def fill(documented: T) -> T:
        if documented.__doc__:  # `python -OO` strips it.
            documented.__doc__ = _PLACEHOLDER.sub(entry, documented.__doc__)
        for method in filter(isfunction, vars(documented).values() if isclass(documented) else ()):
            fill(method)
        return documented

    return fill
