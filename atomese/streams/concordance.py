"""A token's occurrences in context."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, overload

from atomese.atoms import resolve
from atomese.atoms.access import InSpace, reading
from atomese.atoms.alphabet import (
    is_numeric,
    level_for,
    refuse_unsplit,
    run_named,
    run_of,
    symbol_named,
)
from atomese.atoms.atom import Atom, atom_of
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.terms import Term
from atomese.atoms.types import TYPE_OF_CODE, AtomType, Token
from atomese.display import html
from atomese.display.printing import clip, counted, quote, visible
from atomese.display.tables import Table, Tabular, right_aligned, screen_width, selected
from atomese.errors import AtomeseError, AtomeseIndexError, AtomeseValueError
from atomese.storage.codes import MISSING, TOKEN_LINK
from atomese.streams import chains, editing
from atomese.streams.index.selection import Selection, selection_of
from atomese.support.arrays import Ints, among, ints
from atomese.support.checks import integer, wrong_type
from atomese.support.iterators import drained

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace
    from atomese.streams.stream import Stream

Sought: TypeAlias = str | int | bytes | Sequence[str] | Sequence[int] | Term

_SHOWN = 10

OCCURRENCE_DOCS = {
    "sought": """
        token : str, int, bytes, tuple or Term
            What to look for. At the level `Token` a str is a run of characters. At any other
            level a str or an int is one symbol, and a tuple is a run of symbols.
        width : int, default 10
            How many tokens of context to give on each side.""",
    "sought_level": """
        level : AtomType, optional
            The type of the symbols. The default is the streams' own. If they have several, it is
            Token, or the level of the ints or bytes that are sought.""",
    "concordance": """
        Concordance
            Each occurrence in its context, by stream and then by position.""",
}


class Occurrence(NamedTuple):
    """One place where a token occurs in a stream.

    Attributes
    ----------
    stream : str
        The stream's name.
    position : int
        The index in the whole stream at which the occurrence starts.
    left, right : str, bytes or tuple
        The context on each side: a str of characters, bytes, or else a tuple of symbols.
    token : str, int, bytes or tuple of int
        What was found. The words of a run are joined by spaces.
    instance : Atom
        The TokenInstance at that position.
    """

    stream: str
    position: int
    left: Sequence[Any]
    token: Any
    right: Sequence[Any]
    instance: Atom

    def _texts(self) -> tuple[str, str, str]:
        """Return the left context, the token and the right context as text that can be shown."""
        if isinstance(self.left, str) and isinstance(self.right, str):
            return visible(self.left), visible(self.token), visible(self.right)
        token = self.token if isinstance(self.token, tuple | bytes) else [self.token]
        parts = (*self.left, ""), token, ("", *self.right)
        left, found, right = (visible(" ".join(map(str, part))) for part in parts)
        return left, found, right

    def __repr__(self) -> str:
        return clip("{}[{}]{}".format(*self._texts()))


class Concordance(InSpace, Tabular, Sequence[Occurrence]):
    """The occurrences of a token or a run of tokens, in order.

    This is a sequence of `Occurrence` with a length, slices and `to_pandas`. It keeps the instances
    that were found, and reads each one's position and context from its stream when asked. Reading
    an occurrence that has since been removed is an error.
    """

    def __init__(self, streams: Ints, instances: AtomArray, tokens: list[int], width: int) -> None:
        self.space, self._streams, self._instances = instances.space, streams, instances
        self._tokens, self._width = tokens, integer("width", width, 0, 2**31)

    def __len__(self) -> int:
        return len(self._streams)

    def __iter__(self) -> Iterator[Occurrence]:
        return map(self.__getitem__, range(len(self)))  # Sequence's own ends at any IndexError.

    @overload
    def __getitem__(self, index: int) -> Occurrence: ...
    @overload
    def __getitem__(self, index: slice) -> Concordance: ...
    @reading
    def __getitem__(self, index: int | slice) -> Occurrence | Concordance:
        if not isinstance(picked := selected(index, len(self), "occurrence"), int):
            found = self._streams[picked], self._instances[picked]
            return Concordance(*found, self._tokens, self._width)
        store, node = self._store, self._streams.item(picked)
        instance = self._instances._ids.item(picked)
        at, size, width = chains.index_of(store, node, instance), len(self._tokens), self._width
        start = min(at, width)
        ids = None
        if at != MISSING:
            ids = ints(chains.chain_of(store, node).tokens(at - start, at + size + width))
        if ids is None or ids[start : start + size].tolist() != self._tokens:
            raise AtomeseIndexError(
                f"this occurrence was removed from the stream {clip(quote(store.name_of(node)))}; "
                "look for the occurrences again"
            )
        names, level = (
            store.repeated_names(ids),
            TYPE_OF_CODE[store.type_of(self._tokens[0])],
        )
        parts = names[:start], names[start : start + size], names[start + size :]
        left, token, right = (run_named(part, level) for part in parts)
        if size == 1:
            token = symbol_named(names[start], level)
        elif level is not Token and not is_numeric(level):
            token = " ".join(token)
        return Occurrence(
            store.name_of(node), at, left, token, right, atom_of(self.space, instance)
        )

    def table(self) -> Table:
        """Return a row for each occurrence: `stream`, `position`, `left`, `token` and `right`."""
        rows = list(self)
        return Table({key: [getattr(row, key) for row in rows] for key in Occurrence._fields[:-1]})

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)  # Ids do not survive a snapshot.

    def __repr__(self) -> str:
        try:
            shown = [each._texts() for each in self[:_SHOWN]]
        except AtomeseError as error:
            return f"<{counted(len(self), 'occurrence')}: {clip(str(error), 200)}>"
        margin = max((screen_width(left[-36:]) for left, _, _ in shown), default=0)
        lines = [counted(len(self), "occurrence")]
        for left, token, right in shown:
            lines.append(clip(f"{right_aligned(left[-36:], margin)}[{token}]{right}", 80))
        if len(self) > _SHOWN:
            lines.append("…")
        return "\n".join(lines)

    def _html(self) -> str:
        def row(found: Occurrence) -> tuple[str, str, str, str]:
            left, token, right = found._texts()
            return f"{clip(found.stream, 24)}:{found.position}", token, left, right

        title = html.title(counted(len(self), "occurrence"))
        return title + html.in_context(map(row, self), len(self))


def _wanted(token: Sought, level: AtomType) -> list[Term]:
    """Return the tokens to find in a row: the characters of a str, or the symbols of a tuple."""
    if isinstance(token, Term):
        if not token.type.is_level:
            raise wrong_type("the token", "a token, a str or a tuple of symbols", token)
        level, token = token.type, token.name
    if not (symbols := run_of(token, level)):
        raise AtomeseValueError("there is nothing to look for: give at least one symbol")
    return [level(symbol) for symbol in symbols]


def _find(space: AtomSpace, selection: Selection, terms: list[Term], width: int) -> Concordance:
    store = space._store
    spellings = [[resolve.find(store, term) for term in terms]]
    if len(terms) > 1 and terms[0].type is Token:  # A stream built by hand may hold it whole.
        spellings.insert(0, [resolve.find(store, Token("".join(term.name for term in terms)))])
    for tokens in spellings:
        nodes, indexes = selection.places(store, tokens)
        if len(nodes):
            break
    instances = AtomArray(space, chains.instances_at(store, nodes, indexes))
    return Concordance(nodes, instances, tokens, width)


def _level(selection: Selection, token: Sought, level: AtomType | None) -> AtomType:
    """Return the level asked for, or the streams' one level, or else the one that suits a token."""
    levels = selection.levels()
    return levels[0] if level is None and len(levels) == 1 else level_for(token, level)


def in_streams(
    streams: list[Stream], token: Sought, level: AtomType | None, width: int
) -> Concordance:
    """Find a token in some streams of one space."""
    if not streams:
        raise AtomeseValueError("the list of streams is empty, so there is nowhere to look")
    return _in_listed(streams[0].space, streams, drained(token), level, width)


def in_space(space: AtomSpace, token: Sought, level: AtomType | None, width: int) -> Concordance:
    """Find a token in all the streams of a space."""
    return _in_all(space, drained(token), level, width)


@reading
def _in_listed(
    space: AtomSpace, streams: list[Stream], token: Sought, level: AtomType | None, width: int
) -> Concordance:
    selection = selection_of(space._store, streams)
    selection.refuse_unreadable(space._store)
    terms = _wanted(token, level := _level(selection, token, level))
    sliced = (each for each in streams if each._window is not None)
    if len(terms) > 1 and any(each._indexes().step != 1 for each in sliced):
        raise AtomeseValueError("a slice with a step has no runs of tokens to look for")
    found = _find(space, selection, terms, width)
    if not len(found) and not selection.has(terms[0].type):
        raise AtomeseValueError(f"{streams[0]!r} is not at the level {terms[0].type}")
    if terms[0] not in space:
        refuse_unsplit(token, level)
    return found


@reading
def _in_all(space: AtomSpace, token: Sought, level: AtomType | None, width: int) -> Concordance:
    store, selection = space._store, selection_of(space._store, None)
    terms = _wanted(token, _level(selection, token, level))
    first, level = resolve.find(store, terms[0]), terms[0].type
    for node in selection.keys(MISSING).tolist():  # Only a broken stream with the token matters.
        labels = store.incoming_of(first, (TOKEN_LINK,), 1) if first != MISSING else ints([])
        if among(labels, editing.own_atoms(store, node)).any():
            chains.chain_of(store, node)
    found = _find(space, selection, terms, width)
    if not len(found) and not selection.has(level):
        raise AtomeseValueError(
            f"no stream of {level}s is stored, so occurrences are unknown; the space holds "
            f"{space.summary()}. add_stream stores positions, and observe only counts"
        )
    if first == MISSING:
        refuse_unsplit(token, level)
    return found
