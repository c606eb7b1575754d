"""Scenes as atoms over their stream, with their characteristic tokens."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.access import reading, writing
from atomese.atoms.alphabet import symbol_named
from atomese.atoms.atom import Atom
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.types import Link, MemberLink, Word, library_type
from atomese.display.printing import counted, preview
from atomese.display.tables import Table, Tabular
from atomese.errors import AtomeseValueError
from atomese.learning.memberships import memberships, remove_replaced
from atomese.learning.temporal.events import Events, events_of, on_stream, shown
from atomese.learning.temporal.scene_finding import checked_cuts, scenes
from atomese.learning.temporal.stream_links import links_over, positions_in, whole
from atomese.streams.stream import Stream
from atomese.support.arrays import Floats, Ints, ints, places_in_order
from atomese.support.checks import integer, items
from atomese.support.pair_table import NumberedPairs, pointwise_mi
from atomese.text.stops import is_punctuation

SceneLink = library_type(
    Link, "SceneLink", "A scene: a stream's name, its first and its last instance."
)

KEYNESS = "keyness"

_SHOWN = 5


class Scene(NamedTuple):
    """One scene of a stream, as `add_scenes` and `stored_scenes` return it.

    Attributes
    ----------
    atom : Atom
        The scene's SceneLink.
    start, stop : int
        The scene's first position, and the position after its last, when the scene was read.
    tokens : dict of symbol to float
        The characteristic tokens with their keyness, highest first.
    """

    atom: Atom
    start: int
    stop: int
    tokens: dict[Any, float]

    @property
    def stream(self) -> Stream:
        """The slice of the stream that the scene covers, which any statistic accepts."""
        name, first, last = self.atom.out
        stream = self.atom.space.stream(name.name)
        if first not in stream or last not in stream:
            raise AtomeseValueError(
                f"{stream!r} has lost part of this scene; call add_scenes again"
            )
        return stream[stream.index(first) : stream.index(last) + 1]

    def __copy__(self) -> Scene:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Take along the scene's own stretch of the stream, which its atom alone would not."""
        ids = np.append(self.atom._id, self.stream.instances()._ids)
        return _unpickled, (AtomArray(self.atom.space, ids), self.start, self.stop, self.tokens)

    def __repr__(self) -> str:
        tokens = preview(map(shown, self.tokens), len(self.tokens))
        return f"<Scene {self.start:,} to {self.stop:,}{': ' if tokens else ''}{tokens}>"


def _unpickled(atoms: AtomArray, start: int, stop: int, tokens: dict[Any, float]) -> Scene:
    return Scene(atoms[0], start, stop, tokens)


class Scenes(Tabular, list[Scene]):
    """A list of a stream's scenes, in order. It prints only the first few, as do its slices."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Scenes(found) if isinstance(index, slice) else found

    def table(self) -> Table:
        """Return a `Table` of each scene's "start", "stop" and characteristic "tokens"."""
        starts = ints([each.start for each in self])
        stops = ints([each.stop for each in self])
        return Table({"start": starts, "stop": stops, "tokens": [(*each.tokens,) for each in self]})

    def __repr__(self) -> str:
        more = f" ({counted(len(self), 'scene')})" if len(self) > _SHOWN else ""
        return f"[{preview(map(repr, self), len(self), _SHOWN)}]{more}"


@on_stream
def add_scenes(stream: Stream, starts: Iterable[int] | None = None, *, tokens: int = 8) -> Scenes:
    """Store a stream's scenes, in place of any that were stored before.

    Each is a ``SceneLink(stream's name, first instance, last instance)``. A MemberLink with a
    "keyness" value joins each characteristic token to it. The scenes do not follow later changes to
    the stream.

    Parameters
    ----------
    stream : Stream
        A whole stream, not a slice.
    starts : iterable of int, optional
        The positions where scenes begin; 0 is implied. By default they are those that `scenes`
        finds.
    tokens : int, default 8
        How many characteristic tokens to keep for each scene, at most.

    Returns
    -------
    Scenes
        A list of the scenes, in order.

    Examples
    --------
    >>> words = "the ship sails . a wave breaks . " * 20 + "the cow moos . a goat bleats . " * 20
    >>> add_scenes(AtomSpace().add_stream(words.split(), level=Word), tokens=2)
    [<Scene 0 to 160: "breaks", "sails">, <Scene 160 to 320: "bleats", "cow">]
    """
    listed = None if starts is None else list(items("starts", starts, "a list of positions"))
    return _add_scenes(stream, listed, integer("tokens", tokens, 0))


@writing
def _add_scenes(stream: Stream, starts: list[int] | None, most: int) -> Scenes:
    stream = whole(stream, "scenes")
    store = stream._store
    events = events_of(stream)
    size = len(stream)
    cuts = checked_cuts("starts", scenes(stream) if starts is None else starts, size)
    bounds = ints(sorted({0, *cuts, size}))
    old = links_over(stream, SceneLink)
    old_members = memberships(store, old, [stream.level._code])[1]
    instances = stream.instances()._ids
    firsts = instances[bounds[:-1]]
    lasts = instances[bounds[1:] - 1]
    columns = np.full_like(firsts, stream._node), firsts, lasts
    links = store.add_links(SceneLink._code, np.stack(columns, axis=1))
    rows, codes, keyness = _characteristic(events, bounds, most)
    nodes = store.find_nodes(stream.level._code, events.text.alphabet)[codes]
    members = store.add_links(MemberLink._code, np.stack([nodes, links[rows]], axis=1))
    AtomArray(stream.space, members).set_values(KEYNESS, keyness.tolist())
    remove_replaced(stream.space, "scenes", [old, old_members], [links, members])
    return stored_scenes(stream)


def _characteristic(events: Events, bounds: Ints, most: int) -> tuple[Ints, Ints, Floats]:
    """Return each scene's best symbols and their keyness, beside that scene's index.

    Keyness is a symbol's count in the scene, times its MI with the scene, times the log of how many
    scenes there are for each that has it. Without the last, "he" and "she" would lead.
    """
    text = events.text
    size = len(bounds) - 1
    wanted = ~text.where(is_punctuation) if text.level.is_a(Word) else events.countable
    scene_at = np.repeat(np.arange(size), np.diff(bounds))
    pairs = NumberedPairs.counted(
        scene_at[wanted], text.codes[wanted], max(size, len(text.alphabet))
    )
    rows = pairs.lefts
    codes = pairs.rights
    counts = pairs.counts
    # The margins are those of the whole text, punctuation included.
    mi = pointwise_mi(counts, np.diff(bounds)[rows], events.counts[codes], len(text))
    keyness: Any = counts * mi * np.log2((size + 1) / np.bincount(codes)[codes])
    alphabetical = places_in_order(text.alphabet)
    order = np.lexsort((alphabetical[codes], -keyness, rows))
    place_in_scene = np.arange(len(rows)) - rows.searchsorted(rows)
    order = order[(place_in_scene < most) & (mi[order] > 1e-9)]
    return rows[order], codes[order], keyness[order]


@on_stream
@reading
def stored_scenes(stream: Stream) -> Scenes:
    """Read back the scenes that `add_scenes` stored over a stream.

    Parameters
    ----------
    stream : Stream
        A whole stream, not a slice.

    Returns
    -------
    Scenes
        A list of the scenes, in order.

    Raises
    ------
    AtomeseValueError
        If the stream has tokens and no scenes, or the scenes no longer fit it.

    Examples
    --------
    >>> stream = AtomSpace().add_stream("aaabbb")
    >>> _ = add_scenes(stream, [3])
    >>> stored_scenes(stream)
    [<Scene 0 to 3: "a">, <Scene 3 to 6: "b">]
    """
    stream = whole(stream, "scenes")
    store = stream._store
    space = stream.space
    links = links_over(stream, SceneLink)
    if not len(stream):
        return Scenes()
    if not len(links):
        raise AtomeseValueError(f"no scenes are stored over {stream!r}; call add_scenes first")
    level = stream.level
    rows, members = memberships(store, links, [level._code])
    names = store.repeated_names(store.member(members, 0))
    keyness = AtomArray(space, members).get_values(KEYNESS, 0.0)
    tokens: list[dict[Any, float]] = [{} for _ in links]
    entries = zip(rows.tolist(), names, keyness, strict=True)
    for row, name, score in sorted(entries, key=lambda each: (-each[2], each[1])):
        tokens[row][symbol_named(name, level)] = score
    firsts, lasts = (positions_in(stream, store.member(links, at)).tolist() for at in (1, 2))
    stops = [last + 1 for last in lasts]
    found = Scenes(map(Scene, AtomArray(space, links), firsts, stops, tokens))
    found.sort(key=lambda scene: scene.start)
    if min(firsts + lasts) < 0 or any(one.stop > two.start for one, two in pairwise(found)):
        raise AtomeseValueError(
            f"the scenes stored over {stream!r} overlap or lie outside it; call add_scenes again"
        )
    return found
