"""The index of one level of some streams. Call its methods under `reading`."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.types import TYPE_OF_CODE, AtomType
from atomese.display.printing import clip, quote
from atomese.errors import AtomeseValueError
from atomese.storage.store import Store
from atomese.streams.index.edits import Edit, StreamCopy
from atomese.streams.index.indexed_streams import IndexedStreams, Span
from atomese.streams.index.ranges import COUNT, PLACE, ROW, extensions
from atomese.streams.index.runs import StreamPiece, SuffixRun, summed_rows
from atomese.streams.index.suffixes import SymbolArray, narrowest
from atomese.streams.index.symbol_numbering import SymbolNumbering
from atomese.support.arrays import Codes, Ints, ints

MOST_SYMBOLS = 1 << 28  # In one answer. As Python objects they would take several gigabytes.

_LEAST_REACH = 32
_LONG_STREAM = 1024  # Comparing a shorter one whole costs less than noting where it stood.
_EDIT_COST = 2000  # Following one stream's edit takes as long as sorting this many symbols.
_LEAST_EDITS = 256  # The edits may hold this many symbols, or half as many as the first run.
_SMALL_RUN = 256
_RUN_RATIO = 4
_ONE_PATTERN = ints([0])


class Patterns(NamedTuple):
    """Sequences to look for: each is the `size` symbols from one of `starts`."""

    symbols: Codes
    starts: Ints
    size: int

    @classmethod
    def of_one(cls, symbols: Codes) -> Patterns:
        return cls(symbols, _ONE_PATTERN, len(symbols))

    def mirrored(self) -> Patterns:
        starts = len(self.symbols) - self.size - self.starts
        return Patterns(self.symbols[::-1].copy(), starts, self.size)


class Extensions(NamedTuple):
    """The distinct sequences beside some patterns, one to a row of `symbols`."""

    patterns: Ints  # The index of each one's pattern, ascending.
    symbols: SymbolArray
    counts: Ints


class StreamIndex:
    """A count is the sum of those in a few runs.

    The first run holds the streams as they were when it was built. The others hold the pieces of
    later edits, and each is several times smaller than the one before it.
    """

    def __init__(self, store: Store, level: AtomType, members: IndexedStreams, keys: Ints) -> None:
        self.alphabet = SymbolNumbering(level)
        self.reach = _LEAST_REACH
        self.members = members
        self.stale: set[int] = set()  # The streams that may have changed.
        tokens, bounds = members.tokens(store, keys)
        self._runs = [
            SuffixRun.of_streams(keys, tokens, bounds, self.alphabet.table(store, tokens))
        ]
        self._copies: dict[int, StreamCopy] = {}
        self._edited: SuffixRun | None = None  # The copies as a run, once a search has asked.
        self.prepared: dict[SuffixRun, Any] = {}  # What searches made of `whole_runs`.
        long = keys[np.diff(bounds) > _LONG_STREAM].tolist()
        self._spans: dict[int, Span | None] = {key: members.span(store, key) for key in long}

    def __len__(self) -> int:
        return len(self._runs[0])

    def fork(self) -> StreamIndex:
        """Return an index that follows its own edits. It shares the runs, which never change."""
        twin = copy.copy(self)
        twin.alphabet = self.alphabet.copy()
        twin.stale = self.stale.copy()
        twin.prepared = self.prepared.copy()
        twin._runs = self._runs.copy()
        twin._copies = {key: each.fork() for key, each in self._copies.items()}
        twin._spans = self._spans.copy()
        return twin

    def catch_up(self, store: Store, longest: int, levels: dict[int, int]) -> bool:
        """Become exact for sequences up to `longest`, or return False if a rebuild is cheaper.

        `levels` has the level's code for each stream that is still there.
        """
        is_too_long = longest > self.reach + 1
        if not self.stale and not (is_too_long and self._copies):
            return True
        if is_too_long:
            self.reach = 2 * longest
            self._runs = self._runs[:1]
            context = self.reach, self.alphabet.separators
            self._add([p for each in self._copies.values() for p in each.all_pieces(*context)])
        if (len(self.stale) - 1) * _EDIT_COST > len(self):
            return False
        if self._edited is not None:
            self.prepared.pop(self._edited, None)
            self._edited = None
        pieces = []
        for key in self.stale:
            stream = self._copies.get(key) or StreamCopy(key, self._runs[0].stream(key))
            if levels.get(key) == self.alphabet.level._code:
                edit = self._edit(store, stream)
            else:
                edit = Edit(0, 0, stream.symbols[:0])
                self._spans.pop(key, None)
            pieces += stream.apply(edit, self.reach, self.alphabet.separators)
            self._copies[key] = stream
        self.stale.clear()
        self._add(pieces)
        return sum(map(len, self._runs[1:])) <= max(len(self) // 2, _LEAST_EDITS)

    def _edit(self, store: Store, stream: StreamCopy) -> Edit:
        """Find how a stream has changed, reading only its new end if its span allows that."""
        old = self._spans.get(stream.key)
        new = self.members.span(store, stream.key)
        self._spans[stream.key] = new
        if old and new and old.row == new.row and old.start <= new.start <= old.stop:
            kept = min(old.stop, new.stop) - new.start
            return Edit(new.start - old.start, kept, self._read(store, stream.key, kept))
        return Edit.between(stream.symbols, self._read(store, stream.key, 0))

    def _read(self, store: Store, key: int, start: int) -> SymbolArray:
        alphabet = self.alphabet
        tokens = self.members.tokens_from(store, key, start).tolist()
        alphabet.learn(store, dict.fromkeys(tokens))
        symbols = map(alphabet.of_token.__getitem__, tokens)
        return np.fromiter(symbols, narrowest(len(alphabet.names) - 1), len(tokens))

    def _add(self, pieces: list[StreamPiece]) -> None:
        if not pieces:
            return
        runs = self._runs
        run = SuffixRun.of(pieces, len(self.alphabet.names) - 1)
        while len(runs) > 1 and len(runs[-1]) <= max(_RUN_RATIO * len(run), _SMALL_RUN):
            run = runs.pop().joined(run)
        runs.append(run)

    def whole_runs(self) -> list[tuple[SuffixRun, Ints]]:
        """Return runs of whole streams, each with the keys of those that have changed in it since.

        Between them they have each stream once, as it is now.
        """
        edited = sorted(self._copies)
        if not edited:
            return [(self._runs[0], ints([]))]
        if self._edited is None:
            pieces = [StreamPiece(key, 0, 1, self._copies[key].symbols) for key in edited]
            self._edited = SuffixRun.of(pieces, len(self.alphabet.names) - 1)
        return [(self._runs[0], ints(edited)), (self._edited, ints([]))]

    def counted_runs(self) -> list[SuffixRun]:
        """Return the runs as statistics see them, which is without separators."""
        separators = self.alphabet.separators
        return [run.without(separators) for run in self._runs] if separators else self._runs

    def refuse_strays(self, store: Store) -> None:
        """Refuse streams, built by hand, whose tokens are not all single symbols of the level."""
        level = self.alphabet.level
        for token in (self.alphabet.tokens[symbol] for symbol in self.alphabet.strays):
            keys, _ = self.places([token])
            if not len(keys):
                continue
            stream = clip(quote(store.name_of(self.members.node(keys.item(0)))), 60)
            other = TYPE_OF_CODE[store.type_of(token)]
            if other is not level:
                raise AtomeseValueError(f"the stream {stream} mixes the levels {level} and {other}")
            raise AtomeseValueError(
                f"the stream {stream} holds {clip(quote(store.name_of(token)), 40)}, and a Token "
                "is one character; for longer symbols use Word, or a level of your own"
            )

    def extensions(self, patterns: Patterns, forward: bool, length: int) -> Extensions:
        """Count the sequences of one length that follow or precede each pattern within a line.

        With a length of 0 this counts the patterns, and with one empty pattern all the n-grams.
        """
        if length > _LEAST_REACH and not self.total(patterns.size + length):
            # No line is that long, which the search would find out only at the end of each.
            return Extensions(ints([]), np.empty((0, length), np.uint8), ints([]))
        patterns = patterns if forward else patterns.mirrored()
        parts = [_extensions(run, patterns, forward, length) for run in self.counted_runs()]
        parts = [part for part in parts if len(part.counts)] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        rows, symbols, counts = map(np.concatenate, zip(*parts, strict=True))
        firsts, counts = summed_rows([rows, *symbols.T], counts)
        return Extensions(rows[firsts], symbols[firsts], counts)

    def total(self, length: int) -> int:
        """Count all the sequences of one length that lie within a line."""
        return sum(run.total(length) for run in self.counted_runs())

    def places(self, tokens: Iterable[int]) -> tuple[Ints, Ints]:
        """Return the stream and the index at which each occurrence of a run of tokens starts."""
        symbols: list[Any] = list(map(self.alphabet.of_token.get, tokens))
        if None in symbols:
            return ints([]), ints([])
        parts = [run.places(np.array(symbols, np.int32)) for run in self._runs]
        keys, offsets, signs = map(np.concatenate, zip(*parts, strict=True))
        if len(parts) > 1:
            firsts = summed_rows([keys, offsets], signs)[0]
            keys = keys[firsts]
            offsets = offsets[firsts]
        for key, stream in self._copies.items():
            if stream.offset:
                offsets[keys.searchsorted(key) : keys.searchsorted(key, "right")] -= stream.offset
        return keys, offsets


def _extensions(run: SuffixRun, patterns: Patterns, forward: bool, length: int) -> Extensions:
    sorted_text = run.sorted(forward)
    most = MOST_SYMBOLS // max(length, 1) + 1
    rows = extensions(*sorted_text, *patterns, length, most)
    if len(rows) == most:
        raise AtomeseValueError(
            f"the answer would hold over {MOST_SYMBOLS:,} symbols; "
            "ask about shorter sequences, or fewer streams"
        )
    # A view with the sequence from each place as a row. `sliding_window_view` takes 10 µs longer.
    text = sorted_text.text
    shape = (max(len(text) - length + 1, 0), length)
    sequences: SymbolArray = np.ndarray(shape, text.dtype, text, 0, 2 * text.strides)
    symbols = sequences[rows[:, PLACE]]
    return Extensions(rows[:, ROW], symbols if forward else symbols[:, ::-1], rows[:, COUNT])
