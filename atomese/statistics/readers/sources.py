"""What a statistic may be given to read: a space, a tokenizer, or streams in any form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from typing import Any, TypeAlias, TypeGuard, TypeVar, cast

import numpy as np

from atomese.atoms.access import InSpace, reading
from atomese.atoms.alphabet import is_numeric, level_for
from atomese.atoms.settings import settings_of
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, Token, Word, check_level
from atomese.errors import AtomeseValueError
from atomese.spaces.owners import SpaceOwner
from atomese.spaces.space import AtomSpace
from atomese.streams.index.selection import Selection, selection_of
from atomese.streams.listings import Streams
from atomese.streams.stream import Stream
from atomese.support.arrays import group
from atomese.support.checks import wrong_type
from atomese.support.iterators import drained
from atomese.text.encoded import Encoded

Function = TypeVar("Function", bound=Callable[..., Any])

_WANTED = "an AtomSpace, a tokenizer, a Stream, a list of streams or `space.streams`"


class ListedStreams(InSpace):
    """A caller's list of streams, with the space that `reading` locks."""

    __slots__ = ("space", "streams")

    def __init__(self, streams: Any) -> None:
        if isinstance(streams, str | bytes | Mapping) or not isinstance(streams, Iterable):
            raise wrong_type("space", _WANTED, streams)
        self.streams: list[Stream] = streams if isinstance(streams, list) else list(streams)
        if not self.streams:
            raise AtomeseValueError("the list of streams is empty, so there is nothing to read")
        if not isinstance(self.streams[0], Stream):
            raise wrong_type("space", f"{_WANTED} (add_streams stores lines)", streams)
        self.space = self.streams[0].space


StreamSource: TypeAlias = Stream | Streams | ListedStreams
CountSource: TypeAlias = AtomSpace | SpaceOwner | StreamSource | Iterable[Stream]


def is_streams(source: object) -> TypeGuard[StreamSource]:
    """Tell whether what `counts_in` or `reading_counts` gave is streams, and not a space."""
    return type(source) in (Stream, Streams, ListedStreams)


def counts_in(source: CountSource) -> AtomSpace | StreamSource:
    """Return a space or streams as they are, or those that a tokenizer reads."""
    if is_streams(source) or isinstance(source, AtomSpace):
        return source
    if isinstance(source, SpaceOwner):
        return getattr(source, "source", source.space)
    return ListedStreams(source)


def lasting(source: CountSource) -> AtomSpace | StreamSource:
    """Like `counts_in`, for a result that must not change when the caller's list does."""
    source = counts_in(source)
    return ListedStreams(list(source.streams)) if isinstance(source, ListedStreams) else source


def reading_counts(function: Function) -> Function:
    """Like `reading`, where the first argument may also be a list or an iterator of streams.

    Any other argument that is an iterator is read before the lock is taken.
    """
    locked = reading(function)

    @wraps(function)
    def listed(space: Any = None, *arguments: Any, **keywords: Any) -> Any:
        for each in (*arguments, *keywords.values()) if keywords else arguments:
            if type(each) is not str and isinstance(each, Iterator):
                named = dict(zip(keywords, map(drained, keywords.values()), strict=True))
                return listed(space, *map(drained, arguments), **named)
        source = space if hasattr(space, "_store") else ListedStreams(space)
        return locked(source, *arguments, **keywords)

    return cast(Function, listed)


def selected_streams(source: StreamSource) -> Selection:
    """Return the levels and indexes of some streams, all readable. Call this under `reading`."""
    store, listed = source._store, None
    if type(source) is not Streams:
        listed = [source] if type(source) is Stream else source.streams  # type: ignore[union-attr]
    selection = selection_of(store, listed)
    selection.refuse_unreadable(store)
    return selection


def streams_level(selection: Selection, level: AtomType | None) -> AtomType:
    """Return the level asked for, or else the streams' own, which among several is Token."""
    if selection.has(wanted := Token if level is None else check_level(level)):
        return wanted
    if len(levels := selection.levels()) == 1 and level is None:
        return levels[0]
    if not levels:
        raise AtomeseValueError("the space has no streams: add_streams stores some")
    choices = " or ".join(f"level={each}" for each in levels)
    fault = "are at several levels" if level is None else f"are not at the level {level}"
    raise AtomeseValueError(f"the streams {fault}; pass {choices}")


@reading
def _level_of_streams(source: StreamSource, level: AtomType | None) -> AtomType:
    return streams_level(selected_streams(source), level)


def default_level(
    space: CountSource, level: AtomType | None, default: AtomType | None = None
) -> AtomType:
    """Apply the rule for `level=`: the one given, the streams' own, `default`, or the usual one."""
    if is_streams(source := counts_in(space)):
        if level is None and isinstance(space, SpaceOwner):
            level = getattr(space, "level", None)
        return _level_of_streams(source, level)
    if level is not None:
        return check_level(level)
    usual = default or usual_level(space)
    if usual is Token and isinstance(source, AtomSpace) and not settings_of(source._store, Token):
        return next(filter(is_numeric, source.settings), Token)  # `observe` infers these unasked.
    return usual


def context_level(space: CountSource, context: object, level: AtomType | None) -> AtomType | None:
    """Return the level asked for, or the one that a token, ints or bytes bring. Else None."""
    if level is not None or type(context) is str:
        return level
    if isinstance(context, Term):
        return context.type._level
    if not is_numeric(own := level_for(context)):
        return None
    source = counts_in(space)
    levels = selected_streams(source).levels() if is_streams(source) else source.settings  # type: ignore[union-attr]
    return own if own in levels else next(filter(is_numeric, levels), own)


@reading_counts
def streams_text(streams: CountSource, level: AtomType | None = None) -> Encoded:
    """Return one level of some streams as statistics see it, with no line break or empty line."""
    if not is_streams(source := counts_in(streams)):
        raise wrong_type("streams", "`space.streams`, a list of streams or one stream", streams)
    store, selection = source._store, selected_streams(source)
    level = streams_level(selection, level)
    selection.index(store, level, 1).refuse_strays(store)
    tokens, bounds = selection.members.tokens(store, selection.keys(level._code))
    symbols = group(tokens)
    names = store.names(tokens[symbols.firsts].astype(np.int64))
    return Encoded(level, names, symbols.ids, bounds).countable()


def usual_level(space: object) -> AtomType:
    """Return Token for a space; for a tokenizer, Word if it has words, or else its own level."""
    if isinstance(space, SpaceOwner) and Word in space.space.settings:
        return Word
    return getattr(space, "level", Token)
