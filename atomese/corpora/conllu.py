"""The sentences of a CoNLL-U or CoNLL-U Plus treebank."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from atomese.corpora.annotated import Sentence, TreebankSentence
from atomese.corpora.opening import stripped_lines
from atomese.errors import AtomeseValueError

_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(len(_COLUMNS))
_LAYERS = {"lemma": LEMMA, "upos": UPOS, "xpos": XPOS, "feats": FEATS, "deprel": DEPREL}

_ID = re.compile(r"(?!0+$)[0-9]{1,9}(?:[-.][0-9]{1,9})?")  # Words are numbered from 1.
_COMMENT = re.compile(r"#\s*(text|sent_id|global\.columns)\s*=(.*)")
_SPACES_AFTER = re.compile(r"(?:^|\|)SpacesAfter=([^|]*)")
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|.)")
_ESCAPED = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|"}

_Copies = dict[str, str | None]  # Annotations repeat so much that a file keeps one copy of each.


class Annotated(NamedTuple):
    """One sentence's comments by their keys, and its rows of the ten standard fields."""

    line: int  # That of its first row.
    comments: dict[str, str]
    rows: list[list[str]]


def treebank_sentences(lines: Iterable[str], name: object) -> Iterator[tuple[int, Sentence]]:
    """Yield each sentence, after the line of its first word."""
    copies: _Copies = {"_": None}
    return ((each.line, _sentence(each, copies)) for each in annotated_sentences(lines, name))


def annotated_sentences(lines: Iterable[str], name: object) -> Iterator[Annotated]:
    sentence = Annotated(0, {}, [])
    columns = _COLUMNS
    for number, line in stripped_lines(lines):
        if line and not (line[0] == "#" and _is_comment(line, columns)):
            row = _standard_row(line, columns, len(sentence.rows) + 1)
            if row is None:
                raise AtomeseValueError(
                    f"{name}, line {number}: a CoNLL-U row has a number and {len(columns) - 1} "
                    f"more fields, separated by tabs; this one is {line[:60]!r}"
                )
            if row[ID].partition("-")[0] == "1" and _has_first_word(sentence.rows):
                # The blank line between two sentences is missing.
                yield sentence
                sentence = Annotated(0, {}, [])
            if not sentence.rows:
                sentence = sentence._replace(line=number)
            sentence.rows.append(row)
            continue
        if sentence.rows:
            yield sentence
            sentence = Annotated(0, {}, [])
        comment = _COMMENT.fullmatch(line)
        if comment is None:
            continue
        key, value = comment.groups()
        sentence.comments[key] = value.strip()
        if key == "global.columns":
            columns = value.upper().split()
            if "FORM" not in columns:
                raise AtomeseValueError(f"{name}, line {number}: there is no FORM column to read")
    if sentence.rows:
        yield sentence


def _is_comment(line: str, columns: list[str]) -> bool:
    """Where the first column is not the ID, a row may start with a word such as "#python"."""
    if columns[0] == "ID" or line.startswith("# ") or _COMMENT.match(line):
        return True
    return len(columns) > 1 and "\t" not in line


def _has_first_word(rows: list[list[str]]) -> bool:
    return bool(rows) and not rows[-1][ID].startswith(("0", "1-"))


def _standard_row(line: str, columns: list[str], position: int) -> list[str] | None:
    row = line.split("\t")
    if len(row) != len(columns):
        return None
    if columns != _COLUMNS:
        fields = {"ID": str(position)} | dict(zip(columns, row, strict=True))
        row = [fields.get(column, "_") for column in _COLUMNS]
    return row if _ID.fullmatch(row[ID]) else None


def _sentence(sentence: Annotated, copies: _Copies) -> TreebankSentence:
    """Annotate the written tokens. One such as "don't" takes after the highest of its words."""
    written = []
    words = []
    token_of = []  # Each word's place in `written`.
    covered = 0  # The number of the last word that a written token stands for.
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
    tokens = _tokens(written, sentence.comments.get("text"))
    heads = _heads(words)

    def annotated(
        tokens: list[str],
        rows: list[list[str]],
        heads: list[int | None] | None,
        syntactic: TreebankSentence | None = None,
    ) -> TreebankSentence:
        tags = list(map(_tag, rows))
        sent_id = sentence.comments.get("sent_id")
        return TreebankSentence(tokens, tags, heads, syntactic, _layers(rows, copies), sent_id)

    if written == words:
        return annotated(tokens, words, heads)
    spaced = [token for row in words for token in (" ", row[FORM])]
    syntactic = annotated(spaced[1:], words, heads)
    if len(set(token_of)) < len(written):  # A multiword token's words are missing.
        return annotated(tokens, written, None, syntactic)
    tops = _tops(token_of, heads or [None] * len(words))
    token_heads = None
    if heads:
        top_heads = [heads[top] for top in tops]
        token_heads = [None if head is None else token_of[head] for head in top_heads]
    return annotated(tokens, [words[top] for top in tops], token_heads, syntactic)


def _layers(rows: list[list[str]], copies: _Copies) -> dict[str, list[str | None]]:
    columns = list(zip(*rows, strict=True)) or [()] * len(_COLUMNS)
    layers = {
        name: list(map(copies.setdefault, columns[place], columns[place]))
        for name, place in _LAYERS.items()
    }
    if "_" in columns[FORM]:
        for place, row in enumerate(rows):
            if row[FORM] == row[LEMMA] == "_":  # An underscore's lemma is not missing.
                layers["lemma"][place] = "_"
    return layers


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
    aligned = _aligned([row[FORM] for row in written], text) if text else None
    if aligned:
        return aligned
    tokens = [token for row in written for token in (row[FORM], _spaces_after(row[MISC]))]
    return list(filter(None, tokens[:-1]))


def _spaces_after(misc: str) -> str:
    match = _SPACES_AFTER.search(misc)
    if match:
        spaces = _ESCAPE.sub(_unescaped, match[1])
        return spaces if spaces.isspace() or not spaces else " "  # Some tools put markup there.
    return "" if "SpaceAfter=No" in misc.split("|") else " "


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)


def _aligned(forms: list[str], text: str) -> list[str] | None:
    tokens: list[str] = []
    at = 0
    for form in forms:
        start = text.find(form, at)
        if start < 0 or text[at:start].strip():
            return None
        tokens += filter(None, (text[at:start], form))
        at = start + len(form)
    return tokens if at == len(text) else None
