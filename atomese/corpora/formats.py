"""Telling a corpus file's format, so that annotations are never learned as text."""

import re
from pathlib import Path
from typing import TextIO

from atomese.corpora.opening import content_suffix, source_name
from atomese.errors import AtomeseValueError

TABLE_SUFFIXES = {"jsonl": (".jsonl", ".ndjson", ".json"), "csv": (".csv",), "tsv": (".tsv",)}
SUFFIXES = {
    "conllu": (".conllu", ".conllup"),
    "ull": (".ull",),
    "fasta": (
        *(".fasta", ".fa", ".fna", ".faa", ".fas", ".ffn"),
        *(".afa", ".frn", ".fsa", ".mfa", ".mpfa", ".pep"),
    ),
    "fastq": (".fastq", ".fq"),
    **TABLE_SUFFIXES,
}
FORMATS = ("text", "segmented", *SUFFIXES)

_SUBTITLES = (".srt", ".vtt", ".ass", ".ssa", ".sbv", ".sub", ".smi", ".ttml")
_PERSIAN = (".fa", ".fas")  # These are also the language's ISO codes.

# The first lines that no prose has.
_OPENINGS = {
    "conllu": re.compile(
        r"(#.*\n\s*)*+1(-\d+)?(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}\s*$"  # The first row.
        r"|#\s*(global\.columns|sent_id|newdoc id)\s*=",
        re.MULTILINE,
    ),
    "ull": re.compile(r"(.*\n){1,20}0\s+###LEFT-WALL###\s+\d"),
    "fasta": re.compile(
        r">.*\n\s*(?=.*[A-Za-z])([A-Z*-]{30,}|[ACGTUNacgtun]{10,}) *(\n|\Z)"
        # Each further line is a header, a comment, or residues in which only bases have spaces.
        r"(([>;#].*|[A-Za-z*.-]*+ *|[ACGTUNacgtun ]*+)(\n|\Z))*+\Z"
    ),
}
# The first lines that prose seldom has. They are a reason to ask, but not to decide.
_COMMENTS = r"([#;].*\n\s*)*+"
_RESIDUES = r"(?=.*[A-Za-z])([A-Za-z*-]{30,}|[ACGTUNacgtun]{10,}) *$"
_DOUBTS = {
    "fasta": re.compile(rf"{_COMMENTS}>.*\n\s*{_COMMENTS}{_RESIDUES}", re.MULTILINE),
    "fastq": re.compile(r"@.*\n[ACGTUNacgtun.]+\s*\n\+|@.*\n[ACGTUN]{100,}\Z"),
}
_FASTA_HEADER = re.compile(rf"{_COMMENTS}>")
_PEEKED_BYTES = 4096
_BINARY = re.compile(r"(?:[\0-\x08\x0e-\x1a].){16}", re.DOTALL)  # As in UTF-16, or a tar header.


def format_of(file: TextIO, path: Path, named: str | None) -> str | None:
    """Return the format of a file that was just opened, or None if it is plain. Read none of it.

    A format that the user named always stands. Next comes the suffix, and then the first lines.
    """
    opening = _opening(file)
    name = source_name(path)
    if _BINARY.search(opening):
        raise AtomeseValueError(
            f"{name} is full of control codes, so it is not text; unpack an archive "
            "first, or name an encoding such as utf-16-le with --encoding, or encoding= in Python"
        )
    if named is not None:
        return named
    suffix = content_suffix(path)
    if suffix in _SUBTITLES:
        raise AtomeseValueError(
            f"{name} holds subtitles, whose numbers and times would be taken for words; "
            f"convert it to plain text, or read it as it is with {how_to_name('text')}"
        )
    is_persian = suffix in _PERSIAN and not _FASTA_HEADER.match(opening)
    for format, suffixes in SUFFIXES.items():
        if suffix in suffixes and not is_persian:
            return format
    for format, pattern in _OPENINGS.items():
        if pattern.match(opening):
            return format
    for format, pattern in _DOUBTS.items():
        if pattern.match(opening):
            raise AtomeseValueError(
                f"{name} could be {format.upper()} or plain text; say which with "
                f"--format {format} or {how_to_name('text')}"
            )
    return None


def how_to_name(format: str) -> str:
    return f'--format {format}, or format="{format}" of read_corpus'


def _opening(file: TextIO) -> str:
    """Look at what one read gives, so that a pipe is not waited on for more than its first line."""
    peek = getattr(file.buffer, "peek", None)
    data: bytes = peek(_PEEKED_BYTES)[:_PEEKED_BYTES] if peek else b""
    return re.sub(r"\r\n?", "\n", data.decode(file.encoding, "ignore")).lstrip()
