"""The hits of a search in their contexts, to read, sort, sample and count."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from atomese.atoms.access import InSpace, keepsake, reading
from atomese.atoms.atom import atom_of
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.types import AtomType
from atomese.display import html
from atomese.display.printing import clip, counted, preview, quote
from atomese.display.tables import Table, Tabular, selected
from atomese.errors import AtomeseError, AtomeseIndexError, AtomeseKeyError, AtomeseValueError
from atomese.storage.codes import MISSING
from atomese.streams import layers, naming, stretches, timestamps
from atomese.streams.occurrences import Line, Occurrence, Quotations, aligned
from atomese.streams.patterns.matches import FIRST, LABELS, Found
from atomese.support.arrays import Ints, distinct, ints
from atomese.support.checks import instance, integer

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace
    from atomese.streams.stream import Stream

_SHOWN = 10
_SCREEN_WIDTH = 100
_SORTED_TOKENS = 20  # How much of a context decides its place, at most.
_BLOCK = 1 << 12  # How many hits are read at once.


class Concordance(InSpace, Tabular, Sequence[Occurrence]):
    """The hits of `find` or `occurrences`, each in its context.

    This is a sequence of `Occurrence`. A slice, a mask or a list of indexes gives a smaller
    concordance. It keeps the instances that were found, and reads each one's position and context
    from its stream when asked. Reading a hit that has since been removed is an error.

    Attributes
    ----------
    labels : list of str
        The labels of the query, in order.

    Examples
    --------
    >>> words = "a lot of tea and a cup of milk and a lot of jam".split()
    >>> hits = AtomSpace().add_stream(words, level=Word).find('"a" x:[] "of"', width=2)
    >>> hits.sort_by("right")
    3 occurrences
    milk and [a lot of] jam
     tea and [a cup of] milk and
             [a lot of] tea and
    >>> dict(hits.count_by("x"))
    {'lot': 2, 'cup': 1}
    """

    def __init__(
        self,
        space: AtomSpace,
        found: Found,
        width: int,
        levels: list[AtomType],
        searched: list[Stream] | None,
    ) -> None:
        self.space = space
        self.labels = found.labels
        self._rows = found.rows
        self._width = integer("width", width, 0, 2**31)
        self._levels = levels
        self._searched = searched  # None stands for all the streams of the space.
        self._keepsake = keepsake(space._store)

    def _taken(self, which: slice | Ints) -> Concordance:
        found = Found(self._rows[which], self.labels)
        return Concordance(self.space, found, self._width, self._levels, self._searched)

    def _blocks(self) -> Iterator[Concordance]:
        size = max(_BLOCK * 10 // max(self._width, 10), 1)
        for first in range(0, len(self), size):
            yield self._taken(slice(first, first + size))

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Occurrence]:
        for block in self._blocks():
            yield from block._occurrences()

    @overload
    def __getitem__(self, index: int) -> Occurrence: ...
    @overload
    def __getitem__(self, index: slice) -> Concordance: ...
    def __getitem__(self, index: int | slice) -> Occurrence | Concordance:
        picked = selected(index, len(self), "occurrence")
        if isinstance(picked, int):
            return self._occurrence(picked)
        return self._taken(picked)

    def _column_of(self, label: str | None) -> int:
        """Return the column of the rows in which a label's, or the match's, first instance is."""
        if label is None:
            return FIRST
        if label not in self.labels:
            known = preview(map(quote, self.labels), len(self.labels)) or "none"
            raise AtomeseKeyError(f"the query has no label {label!r:.60}; it has {known}")
        return LABELS + 2 * self.labels.index(label)

    def _spans(self, label: str | None = None) -> tuple[Ints, Ints, Ints]:
        """Return the stream, the start and the end that each hit, or one label of it, has now.

        Where a label matched no token, the start equals the end.
        """
        column = self._column_of(label)
        ends = self._rows[:, column : column + 2]
        is_empty = ends[:, 0] == MISSING
        ends = np.where(is_empty[:, None], self._rows[:, :LABELS], ends)
        streams, indexes = stretches.located(self._store, ends.ravel())
        if (indexes == MISSING).any():
            gone = clip(quote(self._store.name_of(ends.item(indexes.argmin()))), 80)
            raise AtomeseIndexError(
                f"the occurrence at {gone} was removed from its stream; search again"
            )
        starts = indexes[::2]
        return streams[::2], starts, np.where(is_empty, starts, indexes[1::2] + 1)

    def _quoted(self) -> tuple[Ints, Ints, Quotations]:
        """Return each hit's stream and position, and its text with the context on both sides."""
        streams, starts, ends = self._spans()
        return streams, starts, Quotations.of(self._store, streams, starts, ends, self._width)

    @reading
    def _occurrences(self) -> list[Occurrence]:
        nodes, starts, quotations = self._quoted()
        firsts = self._rows[:, FIRST].tolist()
        return self._built(nodes, starts.tolist(), firsts, quotations)

    @reading
    def _occurrence(self, at: int) -> Occurrence:
        """Read one hit. In a compact stream, that needs none of the arrays that serve many."""
        first, last = self._rows[at, :LABELS].tolist()
        found = stretches.row_with(self._store, first)
        if found is None or found[1].index(last) == MISSING:
            return self._taken(slice(at, at + 1))._occurrences()[0]
        node, chain = found
        start = chain.index(first)
        quotations = Quotations.of_one(
            self._store, chain, start, chain.index(last) + 1, self._width
        )
        return self._built(ints([node]), [start], [first], quotations)[0]

    def _built(
        self, nodes: Ints, starts: list[int], firsts: list[int], quotations: Quotations
    ) -> list[Occurrence]:
        places = zip(self.space.streams._at(nodes), starts, firsts, strict=True)
        found = []
        for row, (stream, start, first) in enumerate(places):
            left, token, right = quotations.symbols(row)
            end = start + quotations.length(row)
            found.append(
                Occurrence(stream, start, left, token, right, atom_of(self.space, first), end)
            )
        return found

    @reading
    def _lines(self) -> list[Line]:
        """Return each hit as text to show. A stream with only a random name gives no source."""
        store = self._store
        nodes, starts, quotations = self._quoted()
        lines = []
        for row, (node, start) in enumerate(zip(nodes.tolist(), starts.tolist(), strict=True)):
            name = store.name_of(node)
            origin = naming.origin_of(name)
            if origin is not None:
                source = f"{origin[0]}:{origin[1]}"
            else:
                source = str(store.value_of(node, layers.SENTENCE_ID) or "")
            lines.append(Line(source, f"{clip(name, 24)}:{start}", *quotations.texts(row)))
        return lines

    @property
    def _level(self) -> AtomType:
        """The one level that was searched, for statistics."""
        if len(self._levels) > 1:
            raise AtomeseValueError("the hits may be at several levels; pass level= to find")
        return self._levels[0]

    def _beside(self, width: int, forward: bool) -> Ints:
        """Return `stretches.tokens_beside` each hit. Call this under `reading`."""
        streams, starts, ends = self._spans()
        edges = ends if forward else starts
        return stretches.tokens_beside(self._store, streams, edges, width, forward)

    @reading
    def instances(self, label: str | None = None) -> AtomArray:
        """List the instance at which each hit starts, to link to, give values to, or query with.

        Parameters
        ----------
        label : str, optional
            A label of the query, to list the first instance that it matched. A hit in which it
            matched nothing is left out.

        Returns
        -------
        AtomArray
            The TokenInstances, in the order of the hits.
        """
        found = self._rows[:, self._column_of(label)]
        return AtomArray(self.space, ints(found[found != MISSING]))

    @reading
    def _values(self, by: str, layer: str | None = None) -> list[Any]:
        """Return for each hit what `count_by` counts."""
        store = self._store
        if by in self.labels or by == "match":
            spans = self._spans(by if by in self.labels else None)
            if layer is not None:
                layers.require(store, instance("layer", layer, str))
            return Quotations.of(store, *spans, 0).values(layer)
        if by not in ("file", "stream"):
            choices = ", ".join(map(quote, [*self.labels, "match", "file", "stream"]))
            advice = f"choose from {choices}"
            if layers.why_unknown(store, by) is None:
                advice += f", and give {quote(by)} as the layer"
            raise AtomeseKeyError(f"the hits have no {by!r:.60}; {advice}")
        if layer is not None:
            raise AtomeseValueError(f"a {by} has no layers; those go with a label or the match")
        names = store.repeated_names(self._spans()[0])
        if by == "stream":
            return names
        files = {name: (naming.origin_of(name) or [None])[0] for name in set(names)}
        return [files[name] for name in names]

    def count_by(self, by: str = "match", layer: str | None = None) -> Table:
        """Count the hits by what they matched, or by where they are.

        Parameters
        ----------
        by : str, default "match"
            A label of the query, "match" for the whole hit, "file" or "stream".
        layer : str, optional
            The layer whose values to count, such as "lemma", or "word" for the words as written.
            By default the tokens are counted.

        Returns
        -------
        Table
            A row for each value and its "count", the commonest first, so that `dict` takes it. The
            words of a run are joined by spaces. The value is None where there is none, as for a
            label that matched no token.
        """
        values = self._values(instance("by", by, str), layer)
        ranked = Counter(values).most_common()
        heading = "value" if by == "count" else by
        return Table({heading: [v for v, _ in ranked], "count": ints([n for _, n in ranked])})

    @reading
    def sort_by(self, by: str, layer: str | None = None) -> Concordance:
        """Sort the hits, so that those with like contexts stand together. Case is ignored.

        Parameters
        ----------
        by : str
            "right" or "left" for the tokens of that context, from the nearest outward; or anything
            that `count_by` takes.
        layer : str, optional
            As for `count_by`.

        Returns
        -------
        Concordance
            The same hits in a new order. Those that tie keep their order.
        """
        if instance("by", by, str) in self.labels or by not in ("left", "right"):
            return self._taken(_ranks(self._values(by, layer)).argsort(kind="stable"))
        if layer is not None:
            raise AtomeseValueError("a context is sorted by its tokens; use a layer with a label")
        beside = self._beside(min(max(self._width, 1), _SORTED_TOKENS), by == "right")
        tokens = distinct(beside[beside != MISSING])
        ranks = _ranks([None, *stretches.symbols_of(self._store, tokens)])
        # MISSING comes before every token, and so gets the rank of None.
        keys = ranks[tokens.searchsorted(beside, "right")]
        return self._taken(ints(np.lexsort(keys.T[::-1])))

    def sample(self, size: int, seed: int | None = 0) -> Concordance:
        """Draw some of the hits at random, as for reading a very common pattern.

        Parameters
        ----------
        size : int
            How many hits to keep. If there are no more than that, all are kept.
        seed : int or None, default 0
            The same seed draws the same hits, and None draws others each time.

        Returns
        -------
        Concordance
            The hits that were drawn, in the order that they have here.
        """
        size = min(integer("size", size, 0), len(self))
        random = np.random.default_rng(None if seed is None else integer("seed", seed, 0))
        return self._taken(np.sort(random.choice(len(self), size, replace=False)))

    @reading
    def table(self) -> Table:
        """Return a row for each hit.

        Returns
        -------
        Table
            The name of the `stream`; the `position`, `left`, `token`, `right` and `end` of each
            `Occurrence`; and a column for each label. Streams with an origin add `file` and `line`,
            those of a treebank `sent_id`, and those with times the `time` at which a hit starts.
        """
        store = self._store
        nodes, starts, ends = self._spans()
        parts: list[tuple[Any, Any, Any]] = []
        for block in self._blocks():
            parts += map(block._quoted()[2].symbols, range(len(block)))
        names = store.repeated_names(nodes)
        columns: dict[str, Any] = {"stream": names, "position": starts}
        for at, heading in enumerate(("left", "token", "right")):
            columns[heading] = [part[at] for part in parts]
        columns["end"] = ends
        origin_of = {name: naming.origin_of(name) or (None, None) for name in set(names)}
        origins = [origin_of[name] for name in names]
        optional: dict[str, list[Any]] = {
            "file": [file for file, _ in origins],
            "line": [line for _, line in origins],
            layers.SENTENCE_ID: store.value_list(layers.SENTENCE_ID, nodes),
            "time": timestamps.times_of(store, nodes, ints(self._rows[:, FIRST])),
        }
        for heading, values in optional.items():
            if any(value is not None for value in values):
                columns[heading] = values
        for label in self.labels:
            columns[f"{label}:" if label in columns else label] = self._values(label, layers.WORD)
        return Table(columns)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)  # The hits with their contexts, and no more of the streams.

    def __copy__(self) -> Concordance:
        return self

    def __repr__(self) -> str:
        title = counted(len(self), "occurrence")
        try:
            lines = self[:_SHOWN]._lines()
        except AtomeseError as error:
            return f"<{title}: {clip(str(error), 200)}>"
        shown = [title, *aligned(lines, [line.source for line in lines], _SCREEN_WIDTH)]
        if len(self) > _SHOWN:
            shown.append("…")
        return "\n".join(shown)

    def _html(self) -> str:
        lines = self[: html.ROWS]._lines()
        rows = ((line.source or line.place, line.match, line.left, line.right) for line in lines)
        return html.title(counted(len(self), "occurrence")) + html.in_context(rows, len(self))


def _ranks(values: list[Any]) -> Ints:
    """Rank values as a reader would: nothing, then numbers, then text without regard to case."""

    def key(value: Any) -> tuple[int, Any]:
        if value is None:
            return 0, 0
        if isinstance(value, int | float):
            return 1, value
        return 2, str(value).casefold()

    keys = list(map(key, values))
    rank_of = {each: rank for rank, each in enumerate(sorted(set(keys)))}
    return ints([rank_of[each] for each in keys])
