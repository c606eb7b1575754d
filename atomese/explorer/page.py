"""`explore`: writing the page's data, style and script into one file."""

from __future__ import annotations

import hashlib
import json
import re
from base64 import b64encode
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from atomese.explorer import passages
from atomese.explorer.contents import gather
from atomese.spaces.owners import SpaceLike, space_of
from atomese.support.checks import instance, integer, items
from atomese.support.docstrings import fill_docstring
from atomese.support.files import WRITING_DOCS, PathLike, as_path, check_replaceable, replacing
from atomese.text.sources import TextSource

DEFAULT_NODES = 3000
MAX_NODES = 100_000

# The files of script/. They are joined into one script, and each may use the names of those before.
_SCRIPTS = (
    "graph",
    "text",
    "elements",
    "samples",
    "grammar",
    "summary",
    "relations",
    "contexts",
    "atom",
    "matching",
    "finder",
    "navigation",
)


@fill_docstring(WRITING_DOCS)
def explore(
    space: SpaceLike,
    path: PathLike,
    *,
    title: str | None = None,
    nodes: int = DEFAULT_NODES,
    text: TextSource | None = None,
    samples: Iterable[Any] = (),
    overwrite: bool = False,
) -> None:
    """Write one HTML page in which anyone can browse a space, with no server or network.

    The page says what it left out. It holds the stored text, so think before you share it.

    Parameters
    ----------
    space : AtomSpace, Tokenizer or Grammar
        The space to show. The page also shows the cuts of the tokenizer that was given, or that the
        space was saved with, and the classes and parses of any grammar in the space.
    path : str or path-like
        The file to write. An older file is replaced only on success.
    title : str, optional
        The page's heading. By default it is the file's name without its suffix.
    nodes : int, default 3000
        How many of the commonest nodes get details, up to 100,000. The types share this number.
        Forty times as many can be found by name.
    text : str or iterable of texts, optional
        The text in which readers can look up any word or phrase. By default it is that of the
        space's streams. The page holds its first five million characters.
    samples : iterable of texts, default ()
        Texts of up to 5,000 symbols to show with their cuts and parses. By default a few
        passages are chosen, or one is made up from the counts if there is no text.
    %(overwrite)s

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, ["the cat sat", "the dog ran"])
    >>> explore(space, "page.html", samples=["the cat ran"])
    """
    quoted = None if text is None else passages.of_text(text)
    write_page(space, path, title, nodes, quoted, samples, overwrite)


def write_page(
    space: SpaceLike,
    path: PathLike,
    title: str | None,
    nodes: int,
    text: Iterable[passages.Passage] | None,
    samples: Iterable[Any],
    overwrite: bool = False,
) -> None:
    """Like `explore`, for a text whose lines are already labelled."""
    space_of(space)  # Refuses what has no space.
    check_replaceable(as_path(path), "page", overwrite)
    title = as_path(path).stem if title is None else instance("title", title, str)
    nodes = integer("nodes", nodes, 1, MAX_NODES)
    asked = list(items("samples", samples, "a list of texts"))
    # The user's text is read before the space is locked.
    quoted = None if text is None else passages.first_passages(iter(text))
    data = gather(space, nodes, quoted, asked)
    with replacing(path, "page", overwrite) as file:
        file.write(_fill({"title": title, **data}).encode("utf-8", "backslashreplace"))


def _asset(*path: str) -> str:
    return files(__package__).joinpath(*path).read_text("utf-8")


def _fill(data: dict[str, Any]) -> str:
    script = "\n".join(['"use strict";', *(_asset("script", f"{name}.js") for name in _SCRIPTS)])
    plain = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    parts = {
        "style": _asset("page.css"),
        "script": script,
        "hash": b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "data": plain.replace("<", "\\u003c"),  # No tag or comment can then end the data early.
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda found: parts[found[1]], _asset("page.html"))
