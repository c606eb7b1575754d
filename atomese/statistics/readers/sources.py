"""What a statistic may be given to read, and at which level it reads.

A source is a space, a tokenizer, or streams in any form. `counts_of` is the one place that turns a
source and a `level=` into a reader.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import wraps
from typing import Any, TypeAlias, TypeGuard, TypeVar, cast, overload

from atomese.atoms.access import InSpace, reading
from atomese.atoms.alphabet import is_numeric, level_for
from atomese.atoms.settings import settings_of
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, Token, Word, check_level
from atomese.errors import AtomeseTypeError, AtomeseValueError
from atomese.spaces.owners import SpaceOwner
from atomese.spaces.space import AtomSpace
from atomese.statistics.readers.indexed import StreamCounts
from atomese.statistics.readers.observed import ObservedCounts
from atomese.statistics.readers.protocol import Counts
from atomese.streams.concordance import Concordance
from atomese.streams.index.selection import Selection, selection_of
from atomese.streams.listings import StreamList, Streams
from atomese.streams.stream import Stream
from atomese.support.arrays import ints
from atomese.support.checks import wrong_type
from atomese.support.iterators import drained
from atomese.text.encoded import Encoded, encode_tokens

Function = TypeVar("Function", bound=Callable[..., Any])

_WANTED = "an AtomSpace, a tokenizer, a Stream, a list of streams or `space.streams`"


class ListedStreams(InSpace):
    """A caller's list of streams, with the space that `reading` locks."""

    __slots__ = ("space", "streams")

    def __init__(self, streams: Any) -> None:
        if isinstance(streams, Concordance):
            raise AtomeseTypeError(
                "a concordance is itself the context, as in successors(hits), and this call takes "
                "none or has one already; pass streams to ask about the whole text"
            )
        if isinstance(streams, str | bytes | Mapping) or not isinstance(streams, Iterable):
            raise wrong_type("space", _WANTED, streams)
        self.streams: list[Stream] = streams if isinstance(streams, list) else list(streams)
        if not self.streams:
            raise AtomeseValueError("the list of streams is empty, so there is nothing to read")
        if not isinstance(self.streams[0], Stream):
            raise wrong_type("space", f"{_WANTED} (add_streams stores lines)", streams)
        self.space = self.streams[0].space

    def __reduce__(self) -> tuple[Any, ...]:
        return ListedStreams, (StreamList(self.streams),)  # That takes no more of the space along.


StreamSource: TypeAlias = Stream | Streams | ListedStreams
CountSource: TypeAlias = AtomSpace | SpaceOwner | StreamSource | Iterable[Stream]


def is_streams(source: object) -> TypeGuard[StreamSource]:
    """Tell whether what `counts_in` or `reading_counts` gave is streams, and not a space."""
    return type(source) in (Stream, Streams, ListedStreams)


def counts_in(source: CountSource | Concordance) -> AtomSpace | StreamSource:
    """Return a space or streams as they are, or those that a tokenizer reads."""
    if isinstance(source, AtomSpace) or is_streams(source):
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
    listed = None
    if isinstance(source, Stream):
        listed = [source]
    elif isinstance(source, ListedStreams):
        listed = source.streams
    selection = selection_of(source._store, listed)
    selection.refuse_unreadable(source._store)
    return selection


@overload
def counts_of(
    space: AtomSpace, level: AtomType | None = None, order: int = 1, *, like: object = None
) -> ObservedCounts: ...
@overload
def counts_of(
    space: CountSource | Concordance,
    level: AtomType | None = None,
    order: int = 1,
    *,
    like: object = None,
) -> Counts: ...
def counts_of(
    space: CountSource | Concordance,
    level: AtomType | None = None,
    order: int = 1,
    *,
    like: object = None,
) -> Counts:
    """Return a reader for sequences of up to `order` symbols. Call and use it under `reading`.

    `like` is the context or text that will be asked about, which may bring its own level.
    """
    source = space if type(space) is AtomSpace else counts_in(space)
    if isinstance(source, AtomSpace):
        return ObservedCounts(source, _level_in_space(space, source, level, like), order)
    selection = selected_streams(source)
    level = _level_in_streams(space, selection, level, like)
    return StreamCounts(source.space, selection, level, order)


def corpus_counts(
    space: CountSource | Concordance, level: AtomType | None, *, stored: bool = False
) -> Counts:
    """Like `counts_of`, for questions about the words of a whole corpus.

    A concordance gives what it searched. A model gives its stored text if it has any, and so do a
    tokenizer's space and a space that has no counts. With `stored`, only streams will do. The level
    is Word if it can be.
    """
    if isinstance(space, Concordance):
        return counts_of(space._searched or space.space.streams, level_of_hits(space, level))
    source = counts_in(space)
    if not isinstance(source, AtomSpace):
        if level is None and selected_streams(source).has(Word):
            level = Word
        return counts_of(source, level)
    if level is None:
        levels = [Word] if Word in source.levels else source.levels
        level = levels[0] if len(levels) == 1 else default_level(space, None)
    counts = counts_of(source, level)
    has_text = selection_of(source._store, None).has(level)
    is_model = space is not source or "tokenizer" in source._store.metadata
    if stored or (has_text and (is_model or not len(counts.vocabulary().words))):
        return counts_of(source.streams, level)
    return counts


def level_of_hits(hits: Concordance, level: AtomType | None) -> AtomType:
    if level is not None and check_level(level) is not hits._level:
        raise AtomeseValueError(f"the hits are at the level {hits._level}, not {level}")
    return hits._level


def default_level(
    space: CountSource, level: AtomType | None, default: AtomType | None = None
) -> AtomType:
    """Return the level that `counts_of` would read, or in a space the caller's own `default`."""
    source = counts_in(space)
    if isinstance(source, AtomSpace):
        return _level_in_space(space, source, default if level is None else level, None)
    return _level_in_streams(space, reading(selected_streams)(source), level, None)


def _level_in_space(
    given: object, space: AtomSpace, level: AtomType | None, like: object
) -> AtomType:
    if level is not None:
        return check_level(level)
    if type(like) is str and given is space:
        return Token
    level = _level_of_example(like, space.settings) or usual_level(given)
    if level is Token and not isinstance(like, Term) and not settings_of(space._store, Token):
        return next(filter(is_numeric, space.settings), Token)  # `observe` infers these unasked.
    return level


def _level_in_streams(
    given: object, selection: Selection, level: AtomType | None, like: object
) -> AtomType:
    """Return the level asked for, or else the streams' own, which among several is Token."""
    if level is None and like is not None and type(like) is not str:
        level = _level_of_example(like, selection.levels())
    if level is None and isinstance(given, SpaceOwner):
        level = getattr(given, "level", None)
    wanted = Token if level is None else check_level(level)
    if selection.has(wanted):
        return wanted
    levels = selection.levels()
    if len(levels) == 1 and level is None:
        return levels[0]
    if not levels:
        raise AtomeseValueError("the space has no streams: add_streams stores some")
    choices = " or ".join(f"level={each}" for each in levels)
    fault = "are at several levels" if level is None else f"are not at the level {level}"
    raise AtomeseValueError(f"the streams {fault}; pass {choices}")


def _level_of_example(like: object, levels: Collection[AtomType]) -> AtomType | None:
    """Return the level that a token, ints or bytes bring, given those that the source has."""
    if isinstance(like, Term):
        return like.type._level
    own = level_for(like)
    if not is_numeric(own):
        return None
    return own if own in levels else next(filter(is_numeric, levels), own)


@reading_counts
def streams_text(streams: CountSource, level: AtomType | None = None) -> Encoded:
    """Return one level of some streams as statistics see it, with no line break or empty line."""
    source = counts_in(streams)
    if not is_streams(source):
        raise wrong_type("streams", "`space.streams`, a list of streams or one stream", streams)
    store = source._store
    selection = selected_streams(source)
    level = _level_in_streams(source, selection, level, None)
    selection.index(store, level, 1).refuse_strays(store)
    tokens, bounds = selection.members.tokens(store, selection.keys(level._code))
    return encode_tokens(store, level, ints(tokens), bounds).countable()


def usual_level(space: object) -> AtomType:
    """Return Token for a space; for a tokenizer, Word if it has words, or else its own level."""
    if isinstance(space, SpaceOwner) and Word in space.space.settings:
        return Word
    return getattr(space, "level", Token)
