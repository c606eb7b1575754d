"""The methods of `AtomSpace` that add, find and remove streams."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from atomese.atoms.access import reading, writing
from atomese.atoms.atom import AtomArray
from atomese.atoms.types import AtomType, Token, check_level
from atomese.display.printing import counted
from atomese.errors import AtomeseValueError
from atomese.streams import editing, timestamps
from atomese.streams.clocks import Time
from atomese.streams.concordance import Concordance, Sought, in_space
from atomese.streams.stream import Stream
from atomese.support.checks import items, lines_of

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace


@writing
def add_stream(
    self: AtomSpace,
    symbols: Iterable[str],
    name: str | None = None,
    *,
    level: AtomType = Token,
    times: Iterable[Time] | None = None,
) -> Stream:
    """Store a text, or a sequence of other symbols, position by position.

    Each position is a TokenInstance, its TokenLink, and an EvaluationLink from the position
    before. Nothing is counted: `observe` does that.

    Parameters
    ----------
    symbols : str or iterable of str
        A text at the level `Token`, and a list of symbols at any other level.
    name : str, optional
        The stream's name. By default a random name is made up.
    %(level)s
    times : iterable of numbers or datetimes, optional
        A time for each symbol, never decreasing. By default a symbol's time is its position.

    Returns
    -------
    Stream
        A live view of the new stream.

    Raises
    ------
    AtomeseValueError
        If the name is in use, or the times do not fit the symbols.
    """
    stream = self.add_streams([symbols], None if name is None else [name], level=level)[0]
    if times is not None:
        stream.set_times(times)
    return stream


@writing
def add_streams(
    self: AtomSpace,
    lines: Iterable[Iterable[str]],
    names: Iterable[str] | None = None,
    *,
    level: AtomType = Token,
) -> list[Stream]:
    """Store many streams at once, which is far quicker than `add_stream` for each.

    Parameters
    ----------
    lines : iterable of str, or of lists of str
        The symbols of each stream.
    names : iterable of str, optional
        An unused name for each stream. By default random names are made up.
    %(level)s

    Returns
    -------
    list of Stream
        The new streams, in order.
    """
    store, rows = self._store, list(lines_of("lines", lines, "a list of lines"))
    if names is None:
        names = editing.fresh_names(len(rows))
    else:
        names = list(items("names", names, "a list of str"))
        editing.check_names_free(store, names)
    if len(names) != len(rows):
        raise AtomeseValueError(f"got {len(names):,} names for {counted(len(rows), 'stream')}")
    tokens, bounds = editing.add_tokens(store, rows, check_level(level))
    nodes = editing.start_streams(store, names, tokens, bounds)
    timestamps.forget(store, nodes.tolist())  # A name may outlive its stream and its times.
    for node in nodes[bounds[1:] == bounds[:-1]].tolist():
        editing.mark_empty(store, node, level)
    return [Stream(self, node) for node in nodes.tolist()]


@reading
def stream(self: AtomSpace, name: str) -> Stream:
    """Find a stream by name, whether `add_stream` made it or it was built from atoms.

    Parameters
    ----------
    name : str
        The stream's name.

    Returns
    -------
    Stream
        A live view of the stream.

    Raises
    ------
    AtomeseKeyError
        If no stream has this name.
    AtomeseValueError
        If the stream's links have a gap, a fork or a cycle.
    """
    stream = self.streams[name]
    stream._indexes()
    return stream


@writing
def remove_stream(self: AtomSpace, name: str, recursive: bool = False) -> None:
    """Remove a stream's name, instances and links, even if it has a gap.

    The tokens stay in the space, with their counts.

    Parameters
    ----------
    name : str
        The stream's name.
    %(recursive)s

    Raises
    ------
    AtomeseValueError
        If another link holds one of the stream's atoms and `recursive` is False.
    """
    own = editing.own_atoms(self._store, self.streams[name]._node)
    self.remove(AtomArray(self, own), recursive)


def occurrences(
    self: AtomSpace, token: Sought, width: int = 10, *, level: AtomType = Token
) -> Concordance:
    """List where a token, or a run of tokens, occurs in the stored streams.

    Parameters
    ----------
    %(sought)s
    %(level)s

    Returns
    -------
    Concordance
        Each occurrence in its context, by stream and then by position.

    Raises
    ------
    AtomeseValueError
        If no stream of this level is stored. `observe` counts but keeps no positions.
    """
    return in_space(self, token, check_level(level), width)
