"""A token's occurrences in context."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, overload

import numpy as np

from atomese.atoms import resolve
from atomese.atoms.access import InSpace, reading
from atomese.atoms.alphabet import refuse_unsplit, symbols_of
from atomese.atoms.atom import Atom, atom_of
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, Token
from atomese.display import html
from atomese.display.printing import clip, counted, visible
from atomese.display.tables import Table, Tabular, right_aligned, screen_width, selected
from atomese.errors import AtomeseIndexError, AtomeseValueError
from atomese.storage import compact
from atomese.storage.codes import EVALUATION_LINK, MISSING, TOKEN_LINK
from atomese.storage.store import Store
from atomese.streams import chains, linked
from atomese.support.arrays import Ints, among, distinct, ints
from atomese.support.checks import integer, wrong_type

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace
    from atomese.streams.stream import Stream

Sought: TypeAlias = str | Sequence[str] | Term

_SHOWN = 10

OCCURRENCE_DOCS = {
    "sought": """
        token : str, tuple of str or Term
            What to look for. At the level `Token` a str is a run of characters. At any other
            level a str is one symbol, and a tuple is a run of symbols.
        width : int, default 10
            How many tokens of context to give on each side.""",
}


class Occurrence(NamedTuple):
    """One place where a token occurs in a stream.

    Attributes
    ----------
    stream : str
        The stream's name.
    position : int
        The index in the whole stream at which the occurrence starts.
    left, right : str or tuple of str
        The context on each side: a str at the level `Token`, and a tuple at other levels.
    token : str
        What was found. The words of a run are joined by spaces.
    instance : Atom
        The TokenInstance at that position.
    """

    stream: str
    position: int
    left: str | tuple[str, ...]
    token: str
    right: str | tuple[str, ...]
    instance: Atom

    def _contexts(self) -> tuple[str, str]:
        """Return the left and the right context as text, with invisible characters escaped."""
        if isinstance(self.left, str) and isinstance(self.right, str):
            return visible(self.left), visible(self.right)
        return visible(" ".join((*self.left, ""))), visible(" ".join(("", *self.right)))

    def __repr__(self) -> str:
        left, right = self._contexts()
        return clip(f"{left}[{visible(self.token)}]{right}")


class Concordance(InSpace, Tabular, Sequence[Occurrence]):
    """The occurrences of a token or a run of tokens, in order.

    This is a sequence of `Occurrence` with a length, slices and `to_pandas`. The places are fixed
    when it is made, and each context is read from its stream when asked for.
    """

    def __init__(self, space: AtomSpace, places: Ints, length: int, width: int) -> None:
        self.space, self._places, self._length = space, places, length
        self._width = integer("width", width, 0, 2**31)

    def __len__(self) -> int:
        return len(self._places)

    @overload
    def __getitem__(self, index: int) -> Occurrence: ...
    @overload
    def __getitem__(self, index: slice) -> Concordance: ...
    @reading
    def __getitem__(self, index: int | slice) -> Occurrence | Concordance:
        if not isinstance(picked := selected(index, len(self), "occurrence"), int):
            return Concordance(self.space, self._places[picked], self._length, self._width)
        store, (node, at) = self._store, divmod(self._places.item(picked), 1 << 32)
        start = min(at, self._width)
        stop = start + self._length
        instances, ids = chains.read_part(store, node, at - start, at + self._length + self._width)
        if len(ids) < stop:
            raise AtomeseIndexError("the stream no longer reaches this occurrence")
        tokens = store.repeated_names(ids)
        is_text = store.type_of(ids.item(0)) == Token._code
        join = "".join if is_text else tuple
        left, right = join(tokens[:start]), join(tokens[stop:])
        token = ("" if is_text else " ").join(tokens[start:stop])
        instance = atom_of(self.space, instances.item(start))
        return Occurrence(store.name_of(node), at, left, token, right, instance)

    def table(self) -> Table:
        """Return a row for each occurrence: `stream`, `position`, `left`, `token` and `right`."""
        rows = list(self)
        return Table({key: [getattr(row, key) for row in rows] for key in Occurrence._fields[:-1]})

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)  # Ids do not survive a snapshot.

    def __repr__(self) -> str:
        shown = list(self[:_SHOWN])
        lefts = [each._contexts()[0][-36:] for each in shown]
        margin = max(map(screen_width, lefts), default=0)
        lines = [
            clip(f"{right_aligned(left, margin)}[{visible(each.token)}]{each._contexts()[1]}", 80)
            for left, each in zip(lefts, shown, strict=True)
        ]
        return "\n".join([counted(len(self), "occurrence"), *lines, *["…"] * (len(self) > _SHOWN)])

    def _html(self) -> str:
        rows = ((f"{clip(o.stream, 24)}:{o.position}", o.token, *o._contexts()) for o in self)
        return html.title(counted(len(self), "occurrence")) + html.in_context(rows, len(self))


def _wanted(token: Sought, level: AtomType) -> list[Term]:
    """Return the tokens to find in a row: the characters of a str, or the symbols of a tuple."""
    if isinstance(token, Term):
        if not token.type.is_level:
            raise wrong_type("the token", "a token, a str or a tuple of symbols", token)
        level, token = token.type, token.name
    symbols = [token] if isinstance(token, str) and level is not Token else symbols_of(token, level)
    if not symbols:
        raise AtomeseValueError("there is nothing to look for: give at least one symbol")
    return [level(symbol) for symbol in symbols]


def _in_a_row(terms: list[Term], places_of: Callable[[Term], Ints]) -> tuple[Ints, int]:
    """Return where the tokens follow each other, and how many positions they take there."""
    if len(terms) > 1 and terms[0].type is Token:  # A stream built by hand may hold it whole.
        whole = places_of(Token("".join(term.name for term in terms)))
        if len(whole):
            return whole, 1
    places = places_of(terms[0])
    for offset, term in enumerate(terms[1:], 1):
        if len(places):
            places = places[among(places + offset, places_of(term))]
    return places, len(terms)


@reading
def in_stream(stream: Stream, token: Sought, width: int) -> Concordance:
    store, tokens, indexes = stream._store, stream.token_atoms()._ids, stream._indexes()
    terms = _wanted(token, stream.level)
    if (level := terms[0].type) is not stream.level and level._code not in store.types(tokens):
        raise AtomeseValueError(f"{stream!r} is not at the level {level}")
    if terms[0] not in stream.space:
        refuse_unsplit(token, stream.level)
    if len(terms) > 1 and indexes.step != 1:
        raise AtomeseValueError("a slice with a step has no runs of tokens to look for")
    found, length = _in_a_row(terms, lambda t: np.flatnonzero(tokens == resolve.find(store, t)))
    places = stream._node << 32 | indexes.start + indexes.step * found
    return Concordance(stream.space, places, length, width)


@reading
def in_space(space: AtomSpace, token: Sought, level: AtomType, width: int) -> Concordance:
    terms = _wanted(token, level)
    places, length = _in_a_row(terms, lambda term: _places(space._store, term))
    level = terms[0].type
    if not len(places) and not any(each.level is level for each in space.streams.values()):
        raise AtomeseValueError(
            f"no stream of {level}s is stored, so occurrences are unknown; the space holds "
            f"{space.summary()}. add_stream stores positions, and observe only counts"
        )
    if terms[0] not in space:
        refuse_unsplit(token, level)
    return Concordance(space, places, length, width)


def _places(store: Store, token: Term) -> Ints:
    """Return each place of a token in order, as its stream's node above its index there."""
    atom = resolve.find(store, token)
    links = store.incoming_of(atom, (TOKEN_LINK,), 1) if atom != MISSING else ints([])
    streams, indexes = compact.places(store, links[compact.are_computed(links)])
    irregular = chains.irregular_streams(store)
    regular = ~np.isin(streams, irregular) & store.is_alive(streams)
    rows = distinct(streams[regular])
    firsts = compact.places(store, compact.instances_at(store, rows, np.arange(len(rows)), 0))[1]
    streams, indexes = streams[regular], indexes[regular]
    places = [streams << 32 | indexes - firsts[rows.searchsorted(streams)]]
    streams = compact.places(store, links[compact.are_computed(links)])[0]
    if len(irregular) and len(links):
        steps = store.incoming(store.member(links, 0), (EVALUATION_LINK,))[1]
        near = np.isin(irregular, np.concatenate([streams, store.member(steps, 0)]))
        for node, is_near in zip(irregular.tolist(), near.tolist(), strict=True):
            if is_near or not len(linked.steps_of(store, node)[0]):
                found = (chains.read_part(store, node, 0, 2**32).tokens == atom).nonzero()[0]
                places.append(node << 32 | found)
    return distinct(np.concatenate(places))
