"""Recognising the files that we write, so that one replaces only another of its kind."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeAlias

from atomese.support.compression import DAMAGED, opener_of_content

Kind: TypeAlias = Literal[
    "snapshot", "lexicon", "page", "dictionary", "ARPA model", "dump", "HIF file", "table of scores"
]

# Other programs write these formats too, so each pattern holds something that only we write.
_OPENINGS: dict[Kind, bytes] = {
    "snapshot": rb"\xdd....\xb0atomese snapshot",
    "lexicon": rb"word[\t,]count\n",
    "page": rb"<!doctype html>.*<title>atomese explorer<",
    "dictionary": rb"% A Link Grammar dictionary that atomese wrote",
    # Some readers of ARPA take no comment, but our first unigram is spelled like nobody else's.
    "ARPA model": rb"\\data\\\n(ngram \d+=\d+\n)+\n\\1-grams:\n-99\.0000000\t<s>\t",
    "dump": rb"; A dump that atomese wrote|;@atomese ",
    "HIF file": rb'\{"network-type": "undirected", "metadata": \{"written_by": "atomese"',
    "table of scores": rb"[^\n]*[,\t](model_)*bits[,\t](model_)*count[,\t](model_)*unknown\n",
}
_OPENING_BYTES = 4096
_LEXICON_ROW = re.compile(rb"[^\t]+[\t,](\d{1,20})\n")


def kind_of(path: Path) -> Kind | None:
    """Return the kind of a regular file, if we wrote it. Its name plays no part."""
    opener = opener_of_content(path)
    with suppress(*DAMAGED, OSError), opener(path, "rb") as file:
        opening = file.read(_OPENING_BYTES)
        for kind, pattern in _OPENINGS.items():
            if not re.match(pattern, opening, re.DOTALL):
                continue
            if kind != "lexicon":
                return kind
            file.seek(0)
            file.readline()
            return kind if _are_lexicon_rows(file) else None
    return None


def _are_lexicon_rows(lines: Iterable[bytes]) -> bool:
    """A table has no room for a mark, so every row must be as we write it, commonest first."""
    previous = float("inf")
    for line in lines:
        row = _LEXICON_ROW.fullmatch(line)
        if row is None or int(row[1]) > previous:
            return False
        previous = int(row[1])
    return True
