"""Telling a corpus file's format, so that annotations are never learned as text."""

import re
from pathlib import Path
from typing import TextIO

from atomese.corpora.opening import content_suffix, source_name
from atomese.errors import AtomeseValueError

SUFFIXES = {
    "conllu": (".conllu", ".conllup"),
    "ull": (".ull",),
    "fasta": (".fasta", ".fa", ".fna", ".faa", ".fas", ".ffn"),
}

_OPENINGS = {
    "conllu": re.compile(
        r"(#.*\n\s*)*+1(-\d+)?(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}\s*$"  # The first row.
        r"|#\s*(global\.columns|sent_id|newdoc id)\s*=",
        re.MULTILINE,
    ),
    "ull": re.compile(r"(.*\n){1,20}0\s+###LEFT-WALL###\s+\d"),
    "fasta": re.compile(r">.*\n\s*([A-Z*-]{30,}|[ACGTUNacgtun]{10,})\s*$", re.MULTILINE),
}
_PEEKED_BYTES = 4096
_BINARY = re.compile(r"(?:[\0-\x08\x0e-\x1a].){16}", re.DOTALL)  # As in UTF-16, or a tar header.


def format_of(file: TextIO, path: Path, asked: str) -> str:
    """Return the format in which to read a file that was just opened, and read none of it.

    The asked format stands if it is one of annotations. Plain and segmented text yield to a
    file's suffix and to its first lines.
    """
    opening, suffix = _opening(file), content_suffix(path)
    if _BINARY.search(opening):
        raise AtomeseValueError(
            f"{source_name(path)} is full of control codes, so it is not text; unpack an archive "
            "first, or name an encoding such as utf-16-le with --encoding, or encoding= in Python"
        )
    if asked in SUFFIXES:
        return asked
    for format, suffixes in SUFFIXES.items():
        persian = suffix in (".fa", ".fas") and not opening.startswith((">", ";"))  # Its ISO codes.
        if (suffix in suffixes and not persian) or _OPENINGS[format].match(opening):
            return format
    return asked


def _opening(file: TextIO) -> str:
    """Look at what one read gives, so that a pipe is not waited on for more than its first line."""
    peek = getattr(file.buffer, "peek", None)
    data: bytes = peek(_PEEKED_BYTES)[:_PEEKED_BYTES] if peek else b""
    return re.sub(r"\r\n?", "\n", data.decode(file.encoding, "ignore")).lstrip()
