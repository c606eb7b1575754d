"""`find` and `occurrences`, for a space, for one stream and for a list of streams."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from atomese.atoms import resolve
from atomese.atoms.access import reading
from atomese.atoms.alphabet import level_for, refuse_unsplit, run_of
from atomese.atoms.settings import settings_of
from atomese.atoms.spelling import lower, lower_dotless
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, Token, Word, check_level
from atomese.errors import AtomeseValueError
from atomese.storage.codes import MISSING, TOKEN_LINK
from atomese.storage.store import Store
from atomese.streams import chains, editing
from atomese.streams.clocks import Duration, check_duration
from atomese.streams.concordance import Concordance
from atomese.streams.index.selection import Selection, selection_of
from atomese.support.arrays import among
from atomese.support.checks import instance, wrong_type
from atomese.support.docstrings import fill_docstring
from atomese.support.iterators import drained

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace
    from atomese.streams.stream import Stream

Sought: TypeAlias = str | int | bytes | Sequence[str] | Sequence[int] | Term

_DOCS = {
    "width": """
        width : int, default 10
            How many tokens of context to give on each side.""",
    "concordance": """
        Concordance
            Each hit in its context, by stream and then by position. For a slice, the positions and
            the contexts are still those of the whole stream.""",
}


@fill_docstring(_DOCS)
class Searchable:
    """Whatever stands for some streams, and so can be searched."""

    __slots__ = ()

    def _searched(self) -> tuple[AtomSpace, list[Stream] | None]:
        """Return the space, and the streams to search, or None for all that it has."""
        raise NotImplementedError

    def find(
        self,
        query: str,
        width: int = 10,
        *,
        within: Duration | None = None,
        level: AtomType | None = None,
    ) -> Concordance:
        """Find a pattern in the streams, and give its concordance.

        A hit is the shortest match from its start, unless it lies inside an earlier hit. It never
        leaves its line, and it passes over Words that are white space.

        Parameters
        ----------
        query : str
            The pattern in CQL, such as ``'"a" x:[] "of"'`` or ``'[upos="ADJ"]+ "house"%c'``. A
            quoted string is a regular expression for one whole symbol. Among characters, one that
            needs several stands for that run. The manual's page on concordances has the rest.
        %(width)s
        within : number or timedelta, optional
            The longest time from a hit's first token to its last. In a stream without times, time
            is position.
        level : AtomType, optional
            Search only the streams of this level. By default all are searched.

        Returns
        -------
        %(concordance)s

        Raises
        ------
        AtomeseValueError
            If the query has a mistake, is too large, or names a layer that the space lacks. The
            message gives the column. Also if there are no streams: `observe` keeps no positions.

        Examples
        --------
        >>> AtomSpace().add_stream("ccTATAATgTATGTTc").find('"TAT" []{2} "T"', width=2)
        2 occurrences
        cc[TATAAT]gT
        Tg[TATGTT]c
        """
        if within is not None:
            check_duration("within", within)
        space, streams = self._searched()
        return _find(space, streams, instance("the query", query, str), width, within, level)

    def occurrences(
        self, token: Sought, width: int = 10, *, level: AtomType | None = None
    ) -> Concordance:
        """List where a token, or a run of tokens, occurs in the streams. `find` takes patterns.

        Parameters
        ----------
        token : str, int, bytes, tuple or Term
            What to look for. At the level `Token` a str is a run of characters. At any other
            level a str or an int is one symbol, and a tuple is a run of symbols. Words that are
            white space are passed over, unless the run has one.
        %(width)s
        level : AtomType, optional
            The type of the symbols. The default is the streams' own. If they have several, it is
            Token, or the level of the ints or bytes that are sought.

        Returns
        -------
        %(concordance)s

        Raises
        ------
        AtomeseValueError
            If no stream has this level. `observe` counts but keeps no positions.

        Examples
        --------
        >>> AtomSpace().add_stream("abracadabra").occurrences("br", width=3)
        2 occurrences
          a[br]aca
        ada[br]a
        """
        space, streams = self._searched()
        return _occurrences(space, streams, drained(token), width, level)


@reading
def _find(
    space: AtomSpace,
    streams: list[Stream] | None,
    query: str,
    width: int,
    within: Duration | None,
    level: AtomType | None,
) -> Concordance:
    # Imported here, so that a program which never searches does not load the engine.
    from atomese.streams.patterns.searching import find_query

    store = space._store
    selection = selection_of(store, streams)
    selection.refuse_unreadable(store)
    levels = selection.levels() if level is None else [check_level(level)]
    if not levels or not selection.has(levels[0]):
        raise _no_streams(space, streams, level)
    lowercased = {each: is_lowercased(store, each) for each in levels}
    found = find_query(store, selection, lowercased, query, within)
    return Concordance(space, found, width, levels, streams)


@reading
def _occurrences(
    space: AtomSpace,
    streams: list[Stream] | None,
    sought: Sought,
    width: int,
    level: AtomType | None,
) -> Concordance:
    from atomese.streams.patterns.searching import find_run

    store = space._store
    selection = selection_of(store, streams)
    if streams is not None:
        selection.refuse_unreadable(store)
    levels = selection.levels()
    level = levels[0] if level is None and len(levels) == 1 else level_for(sought, level)
    if isinstance(sought, Term):
        if not sought.type.is_level:
            raise wrong_type("the token", "a token, a str or a tuple of symbols", sought)
        level = sought.type
        sought = sought.name
    names = run_of(sought, level)
    if not names:
        raise AtomeseValueError("there is nothing to look for: give at least one symbol")

    tokens = [_token_named(store, level, name) for name in names]
    _refuse_broken(store, selection, tokens[0])
    found = find_run(store, selection, tokens)
    if not len(found.rows) and len(names) > 1 and level is Token:
        # A stream that was built by hand may hold the run as one token.
        found = find_run(store, selection, [resolve.find(store, Token("".join(names)))])
    if not len(found.rows) and not selection.has(level):
        raise _no_streams(space, streams, level)
    if tokens[0] == MISSING:
        refuse_unsplit(sought, level)
    return Concordance(space, found, width, [level], streams)


def is_lowercased(store: Store, level: AtomType) -> bool:
    """Tell whether a level's text was lowercased, by `observe` or by the space's tokenizer."""
    settings = settings_of(store, level)
    if settings is None and level is Word and "tokenizer" in store.metadata:
        settings = settings_of(store, Token)  # Such a tokenizer cuts by the counts of characters.
    return settings is not None and settings.lowercase


def _token_named(store: Store, level: AtomType, name: str) -> int:
    token = resolve.find(store, level(name))
    if token == MISSING and is_lowercased(store, level):
        token = resolve.find(store, level(lower(name, level)))
        if token == MISSING:
            token = resolve.find(store, level(lower_dotless(name, level)))
    return token


def _refuse_broken(store: Store, selection: Selection, token: int) -> None:
    """Raise the error of a stream with a gap, a fork or a cycle, but only if it has the token."""
    if token == MISSING:
        return
    for node in selection.keys(MISSING).tolist():
        if among(store.incoming_of(token, (TOKEN_LINK,), 1), editing.own_atoms(store, node)).any():
            chains.chain_of(store, node)


def _no_streams(
    space: AtomSpace, streams: list[Stream] | None, level: AtomType | None
) -> AtomeseValueError:
    if streams is not None:
        return AtomeseValueError(f"{streams[0]!r} is not at the level {level}")
    kind = "" if level is None else f" of {level}s"
    return AtomeseValueError(
        f"no stream{kind} is stored, so occurrences are unknown; the space holds "
        f"{space.summary()}. add_stream and add_text store positions, and observe only counts"
    )
