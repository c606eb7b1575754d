"""The sentences of a CoNLL-U treebank."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from atomese.errors import AtomeseValueError

_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_TEXT = re.compile(r"#\s*text\s*=(.*)")


class Annotated(NamedTuple):
    """One sentence's `# text` comment, if any, and its rows of ten fields."""

    text: str | None
    rows: list[list[str]]


def annotated_sentences(lines: Iterable[str], name: object) -> Iterator[Annotated]:
    text, rows = None, list[list[str]]()
    for number, line in enumerate(lines, 1):
        line = line.strip()
        if rows and (not line or line[0] == "#"):
            yield Annotated(text, rows)
            text, rows = None, []
        if match := _TEXT.fullmatch(line):
            text = match[1].strip()
        elif line and line[0] != "#":
            row = line.split("\t")
            if len(row) != 10 or not _ID.fullmatch(row[0]):
                raise AtomeseValueError(
                    f"{name}, line {number}: a CoNLL-U row has a number and nine more fields, "
                    f"separated by tabs; this one is {line[:60]!r}"
                )
            if rows and row[0].partition("-")[0] == "1" and not rows[-1][0].startswith(("0", "1-")):
                yield Annotated(text, rows)  # The blank line between two sentences is missing.
                text, rows = None, []
            rows.append(row)
    if rows:
        yield Annotated(text, rows)


def surface_tokens(sentence: Annotated) -> list[str]:
    """Return the written tokens and the spaces between them, which join to the sentence."""
    forms, tokens, covered = [], [], 0
    for row in sentence.rows:
        first, _, last = row[0].partition("-")
        if last or ("." not in first and int(first) > covered):
            covered = int(last or covered)
            forms.append(row[1])
            tokens += [row[1]] if "SpaceAfter=No" in row[9].split("|") else [row[1], " "]
    aligned = sentence.text and _aligned(forms, sentence.text)
    return aligned or (tokens[:-1] if tokens[-1:] == [" "] else tokens)


def _aligned(forms: list[str], text: str) -> list[str] | None:
    tokens, at = list[str](), 0
    for form in forms:
        start = text.find(form, at)
        if start < 0 or text[at:start].strip():
            return None
        tokens += filter(None, (text[at:start], form))
        at = start + len(form)
    return tokens if at == len(text) else None
