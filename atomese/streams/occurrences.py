"""One hit in its context: its symbols, its text as it was written, and lines that align."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from atomese.atoms.alphabet import is_numeric, run_named, symbol_named
from atomese.atoms.atom import Atom
from atomese.atoms.types import TYPE_OF_CODE, AtomType, Token
from atomese.display.printing import clip, visible
from atomese.display.tables import right_aligned, screen_width
from atomese.storage.compact import RowChain
from atomese.storage.store import Store
from atomese.streams import layers, naming, stretches
from atomese.streams.index.symbol_numbering import is_separator
from atomese.support.arrays import Ints, ints

if TYPE_CHECKING:
    from atomese.streams.stream import Stream


_HEADING_COLUMNS = 28


class StreamName(str):
    """What a pickled `Occurrence` keeps of its stream."""

    @property
    def name(self) -> str:
        return str(self)

    @property
    def origin(self) -> tuple[str, int] | None:
        return naming.origin_of(self)


class Occurrence(NamedTuple):
    """One hit of a `Concordance`. Its words are spelled as they were written.

    Attributes
    ----------
    stream : Stream
        The whole stream that it is in. A pickle keeps only that stream's `name` and `origin`.
    position : int
        The index in that stream at which it starts.
    left, right : str, bytes or tuple
        The context on each side: a str of characters, bytes, or else a tuple of symbols.
    token : str, int, bytes or tuple of int
        What was found. The words of a run are joined into one str.
    instance : Atom
        The TokenInstance at its position.
    end : int
        The index after its last token.
    """

    stream: Stream
    position: int
    left: Sequence[Any]
    token: Any
    right: Sequence[Any]
    instance: Atom
    end: int

    def __reduce__(self) -> tuple[Any, ...]:
        return Occurrence, (StreamName(self.stream.name), *self[1:])

    def __repr__(self) -> str:
        if isinstance(self.left, str):
            return clip(visible(f"{self.left}[{self.token}]{self.right}"))
        token = self.token if isinstance(self.token, tuple | bytes) else [self.token]
        found = " ".join(map(str, token))
        return clip(visible(" ".join(map(str, [*self.left, f"[{found}]", *self.right]))))


class Quotations:
    """Some spans of streams, each with up to `width` tokens on both sides. Use under `reading`."""

    def __init__(self, store: Store, instances: Ints, tokens: Ints, cuts: list[list[int]]) -> None:
        """Each row of `cuts` bounds a left context, a span and a right context in the arrays."""
        self._store = store
        self._instances = instances
        self._tokens = tokens
        self._cuts = cuts
        self._names = store.repeated_names(tokens)
        self._written = layers.Written(store, instances, self._names)

    @classmethod
    def of(cls, store: Store, streams: Ints, starts: Ints, ends: Ints, width: int) -> Quotations:
        instances, tokens, bounds = stretches.read(store, streams, starts - width, ends + width)
        span_starts = bounds[:-1] + np.minimum(starts, width)
        cuts = [bounds[:-1], span_starts, span_starts + ends - starts, bounds[1:]]
        return cls(store, instances, tokens, np.column_stack(cuts).tolist())

    @classmethod
    def of_one(cls, store: Store, chain: RowChain, start: int, end: int, width: int) -> Quotations:
        low = max(start - width, 0)
        high = min(end + width, chain.length)
        cuts = [0, start - low, end - low, high - low]
        return cls(store, chain.instances(low, high), ints(chain.tokens(low, high)), [cuts])

    def length(self, row: int) -> int:
        _, start, end, _ = self._cuts[row]
        return end - start

    def _level(self, row: int) -> AtomType:
        return TYPE_OF_CODE[self._store.type_of(self._tokens.item(self._cuts[row][1]))]

    def symbols(self, row: int) -> tuple[Any, Any, Any]:
        """Return a span's left context, itself and its right context, as an Occurrence has them."""
        low, start, end, high = self._cuts[row]
        level = self._level(row)
        if level is Token or is_numeric(level) or end == start + 1:
            token = _as_one(self._written.words[start:end], level)
        else:
            token = self._written.text(start, end)
        left = run_named(self._written.words[low:start], level)
        return left, token, run_named(self._written.words[end:high], level)

    def texts(self, row: int) -> tuple[str, str, str]:
        """Return the same three as text. The contexts have the spaces that part them from it."""
        cuts = self._cuts[row]
        if self._level(row) is Token:
            left, match, right = ("".join(self._written.words[a:b]) for a, b in pairwise(cuts))
            return left, match, right
        low, start, end, high = cuts
        left, match, right = (self._written.text(a, b) for a, b in pairwise(cuts))
        if low < start:
            left += self._written.gap_before(start)
        if end < high:
            right = self._written.gap_before(end) + right
        return left, match, right

    def values(self, layer: str | None) -> list[Any]:
        """Return each span as one value, of its tokens or of a layer. An empty span gives None."""
        entries: list[Any] = self._written.words if layer == layers.WORD else self._names
        is_of_symbols = layer in (None, layers.WORD)
        if layer is not None and not is_of_symbols:
            entries = self._store.value_list(layer, self._instances)
        found: list[Any] = []
        for row, (_, start, end, _) in enumerate(self._cuts):
            if start == end:
                found.append(None)
                continue
            level = self._level(row)
            own = [entries[i] for i in range(start, end) if not is_separator(self._names[i], level)]
            if is_of_symbols:
                found.append(_as_one(own or entries[start:end], level))
            elif len(own) == 1:
                found.append(own[0])
            else:
                found.append(" ".join("_" if each is None else str(each) for each in own))
        return found


def _as_one(names: list[str], level: AtomType) -> Any:
    if len(names) == 1:
        return symbol_named(names[0], level)
    if level is Token or is_numeric(level):
        return run_named(names, level)
    return " ".join(names)


class Line(NamedTuple):
    """A hit as text."""

    source: str  # Its file and line, or its sentence's id, or else "".
    place: str  # Its stream and position.
    left: str
    match: str
    right: str


def aligned(lines: Sequence[Line], headings: Sequence[str], columns: int) -> Iterator[str]:
    """Lay hits out in so many columns of a terminal, beside their headings, one under the other."""
    headings = [_last_columns(visible(heading), _HEADING_COLUMNS) for heading in headings]
    heading_columns = max(map(screen_width, headings), default=0)
    if heading_columns:
        columns = max(columns - heading_columns - 2, 40)
    usual_match = np.median([len(line.match) for line in lines] or [0])
    left_columns = int(max(columns - usual_match - 2, columns / 2) // 2)
    lefts = [_last_columns(visible(line.left), left_columns) for line in lines]
    margin = max(map(screen_width, lefts), default=0)
    for heading, left, line in zip(headings, lefts, lines, strict=True):
        rest = _first_columns(visible(f"[{line.match}]{line.right}"), columns - margin)
        text = right_aligned(left, margin) + rest
        if heading_columns:
            text = heading + " " * (heading_columns + 2 - screen_width(heading)) + text
        yield text


def _fitting(text: str, columns: int) -> int:
    """Count the characters at a text's start that fit in so many columns."""
    if text.isascii():
        return min(len(text), columns)
    used = 0
    for at, character in enumerate(text):
        used += screen_width(character)
        if used > columns:
            return at
    return len(text)


def _first_columns(text: str, columns: int) -> str:
    if _fitting(text, columns) == len(text):
        return text
    return text[: _fitting(text, columns - 1)] + "…"


def _last_columns(text: str, columns: int) -> str:
    return _first_columns(text[::-1], columns)[::-1]
