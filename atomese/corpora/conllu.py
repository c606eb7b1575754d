"""The sentences of a CoNLL-U or CoNLL-U Plus treebank."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from atomese.corpora.annotated import Sentence, TreebankSentence
from atomese.errors import AtomeseValueError

_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
ID, FORM, UPOS, XPOS, HEAD, MISC = 0, 1, 3, 4, 6, 9

_ID = re.compile(r"(?!0+$)[0-9]{1,9}(?:[-.][0-9]{1,9})?")  # Words are numbered from 1.
_TEXT = re.compile(r"#\s*text\s*=(.*)")
_NAMED_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
_SPACES_AFTER = re.compile(r"(?:^|\|)SpacesAfter=([^|]*)")
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|.)")
_ESCAPED = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|"}


class Annotated(NamedTuple):
    """One sentence's `# text` comment, if any, and its rows of the ten standard fields."""

    text: str | None
    rows: list[list[str]]


def treebank_sentences(lines: Iterable[str], name: object) -> Iterator[Sentence]:
    return map(_sentence, annotated_sentences(lines, name))


def annotated_sentences(lines: Iterable[str], name: object) -> Iterator[Annotated]:
    text, rows, columns = None, list[list[str]](), _COLUMNS
    for number, line in enumerate(lines, 1):
        line = line.strip().removeprefix("\ufeff")  # Files that were joined keep their BOMs.
        comment = line.startswith("#") and (columns[0] == "ID" or not line.startswith("#\t"))
        if rows and (not line or comment):
            yield Annotated(text, rows)
            text, rows = None, []
        if match := _TEXT.fullmatch(line):
            text = match[1].strip()
        elif match := _NAMED_COLUMNS.fullmatch(line):
            if "FORM" not in (columns := match[1].upper().split()):
                raise AtomeseValueError(f"{name}, line {number}: there is no FORM column to read")
        elif line and not comment:
            row = _standard_row(line, columns, len(rows) + 1)
            if row is None:
                raise AtomeseValueError(
                    f"{name}, line {number}: a CoNLL-U row has a number and {len(columns) - 1} "
                    f"more fields, separated by tabs; this one is {line[:60]!r}"
                )
            is_first = row[ID].partition("-")[0] == "1"
            if is_first and rows and not rows[-1][ID].startswith(("0", "1-")):
                yield Annotated(text, rows)  # The blank line between two sentences is missing.
                text, rows = None, []
            rows.append(row)
    if rows:
        yield Annotated(text, rows)


def _standard_row(line: str, columns: list[str], position: int) -> list[str] | None:
    row = line.split("\t")
    if len(row) != len(columns):
        return None
    if columns != _COLUMNS:
        fields = {"ID": str(position)} | dict(zip(columns, row, strict=True))
        row = [fields.get(column, "_") for column in _COLUMNS]
    return row if _ID.fullmatch(row[ID]) else None


def _sentence(sentence: Annotated) -> TreebankSentence:
    """Annotate the written tokens. One such as "don't" takes after the highest of its words."""
    written, words = [], []
    token_of, covered = [], 0  # Each word's token, and the last word of a multiword token.
    for row in sentence.rows:
        first, _, last = row[ID].partition("-")
        if "." in first:  # An empty node is not in the text.
            continue
        if last or int(first) > covered:
            written.append(row)
            covered = int(last or covered)
        if not last:
            words.append(row)
            token_of.append(len(written) - 1)
    tokens, tags, heads = _tokens(written, sentence.text), list(map(_tag, words)), _heads(words)
    if written == words:
        return TreebankSentence(tokens, tags, heads)
    spaced = [token for row in words for token in (" ", row[FORM])]
    syntactic = TreebankSentence(spaced[1:], tags, heads)
    if len(set(token_of)) < len(written):  # A multiword token's words are missing.
        return TreebankSentence(tokens, ["_"] * len(written), None, syntactic)
    tops = _tops(token_of, heads or [None] * len(words))
    token_heads = heads and [None if (head := heads[i]) is None else token_of[head] for i in tops]
    return TreebankSentence(tokens, [tags[i] for i in tops], token_heads, syntactic)


def _tag(row: list[str]) -> str:
    return row[XPOS] if row[UPOS] == "_" else row[UPOS]


def _heads(words: list[list[str]]) -> list[int | None] | None:
    positions: dict[str, int | None] = {row[ID]: i for i, row in enumerate(words)}
    positions["0"] = None
    if not all(row[HEAD] in positions for row in words):
        return None
    return [positions[row[HEAD]] for row in words]


def _tops(token_of: list[int], heads: list[int | None]) -> list[int]:
    """Return, for each token, the one of its words that is nearest to the root."""
    children: dict[int | None, list[int]] = {}
    for word, head in enumerate(heads):
        children.setdefault(head, []).append(word)
    downward = list(children.get(None, ()))
    for word in downward:
        downward += children.get(word, ())
    tops: dict[int, int] = {}
    for word in [*downward, *range(len(heads))]:  # The words of a cycle hang from no root.
        tops.setdefault(token_of[word], word)
    return [tops[token] for token in range(len(tops))]


def _tokens(written: list[list[str]], text: str | None) -> list[str]:
    """Return the written tokens and the spaces between them, which join to the sentence."""
    if aligned := text and _aligned([row[FORM] for row in written], text):
        return aligned
    tokens = [token for row in written for token in (row[FORM], _spaces_after(row[MISC]))]
    return list(filter(None, tokens[:-1]))


def _spaces_after(misc: str) -> str:
    if match := _SPACES_AFTER.search(misc):
        spaces = _ESCAPE.sub(_unescaped, match[1])
        return spaces if spaces.isspace() or not spaces else " "  # Some tools put markup there.
    return "" if "SpaceAfter=No" in misc.split("|") else " "


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)


def _aligned(forms: list[str], text: str) -> list[str] | None:
    tokens, at = list[str](), 0
    for form in forms:
        start = text.find(form, at)
        if start < 0 or text[at:start].strip():
            return None
        tokens += filter(None, (text[at:start], form))
        at = start + len(form)
    return tokens if at == len(text) else None
