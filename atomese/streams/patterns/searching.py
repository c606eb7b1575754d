"""Finding a query, or a run of tokens, in some streams. Use this under `reading`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from atomese.atoms.alphabet import LINE_BREAKS
from atomese.atoms.types import TYPE_OF_CODE, AtomType, Token, Word
from atomese.errors import AtomeseValueError
from atomese.storage.codes import MISSING
from atomese.storage.store import Store
from atomese.streams import chains, layers, timestamps
from atomese.streams.clocks import Duration
from atomese.streams.index.selection import Selection
from atomese.streams.index.stream_index import StreamIndex
from atomese.streams.index.symbol_numbering import is_separator
from atomese.streams.patterns.columns import Text
from atomese.streams.patterns.cql import Attribute, read_query
from atomese.streams.patterns.matches import FIRST, LABELS, Found
from atomese.streams.patterns.matching import Pattern, outermost
from atomese.streams.patterns.reading import refuse
from atomese.streams.patterns.texts import Exactly, StreamText, members_of, texts_of
from atomese.streams.patterns.trees import One, Row
from atomese.support.arrays import Ints, among, ints


class _Hits(NamedTuple):
    """The hits in one text, as places there."""

    text: StreamText
    matches: Ints


def find_query(
    store: Store,
    selection: Selection,
    levels: dict[AtomType, bool],
    query: str,
    within: Duration | None,
) -> Found:
    """Find a query in CQL at some levels, each of which maps to whether it was lowercased."""
    patterns = [read_query(query, each is Token, levels[each]) for each in levels]
    hits: list[_Hits] = []
    for level, pattern in zip(levels, patterns, strict=True):
        _check_attributes(store, pattern, query)
        _refuse_steps(selection, pattern.outline.longest)
        hits += _search(store, selection.index(store, level, 1), pattern, within)
    if not hits and list(levels) == [Word]:
        _refuse_phrases(store, patterns[0], query)
    return _in_order(hits, list(patterns[0].automaton.labels))


def find_run(store: Store, selection: Selection, tokens: list[int]) -> Found:
    """Find some tokens in a row. Separators between them are passed over, unless one is sought."""
    _refuse_steps(selection, len(tokens))
    if MISSING in tokens:
        return _in_order([], [])
    # A stream that was built by hand may hold tokens of other levels than its own.
    indexes = [selection.index(store, level, len(tokens)) for level in selection.levels()]
    has_separators = any(index.alphabet.separators for index in indexes)
    if has_separators and len(tokens) > 1 and not any(_is_blank(store, each) for each in tokens):
        pattern = Pattern(Row(tuple(One(Exactly(token)) for token in tokens)))
        return _in_order([hits for each in indexes for hits in _search(store, each, pattern)], [])

    # Nothing can lie between the tokens, so the hits are one range of each index's sorted suffixes.
    parts = [(ints([]), ints([])), *(index.places(tokens) for index in indexes)]
    keys, offsets = map(np.concatenate, zip(*parts, strict=True))
    order = keys.argsort(kind="stable")
    nodes, firsts = selection.members.in_whole_streams(store, keys[order], offsets[order])
    ends = np.column_stack([firsts, firsts + len(tokens) - 1])
    return Found(chains.instances_at(store, nodes.repeat(2), ends.ravel()).reshape(-1, 2), [])


def _is_blank(store: Store, token: int) -> bool:
    name = store.name_of(token)
    return name in LINE_BREAKS or is_separator(name, TYPE_OF_CODE[store.type_of(token)])


def _search(
    store: Store, index: StreamIndex, pattern: Pattern, within: Duration | None = None
) -> Iterator[_Hits]:
    for text, outdated in texts_of(store, index):
        filters = {leaf: text.filter(store, leaf) for leaf in pattern.leaves}
        matches = pattern.shortest_matches(Text(text.lines, filters))
        if len(outdated):
            matches = matches[~among(text.keys_at(matches[:, FIRST]), outdated)]
        if within is not None:
            # This comes first, since a match that lasts too long must not hide one inside it.
            ends = ints(text.instances[matches[:, :LABELS]])
            matches = matches[timestamps.are_within(store, ends, within)]
        if len(matches):
            yield _Hits(text, outermost(matches))


def _in_order(hits: list[_Hits], labels: list[str]) -> Found:
    """Turn places into instances, in order of stream and position."""
    if not hits:
        return Found(np.empty((0, LABELS + 2 * len(labels)), np.int64), labels)
    parts = []
    for text, matches in hits:
        instances = ints(text.instances.take(matches))
        if labels:
            instances[matches == MISSING] = MISSING
        parts.append(instances)
    if len(hits) == 1:
        return Found(parts[0], labels)
    keys = np.concatenate([text.keys_at(matches[:, FIRST]) for text, matches in hits])
    return Found(np.concatenate(parts)[keys.argsort(kind="stable")], labels)


def _refuse_steps(selection: Selection, longest: int) -> None:
    if longest > 1 and selection.members.has_steps:
        raise AtomeseValueError("a slice with a step has no runs of tokens to look for")


def _check_attributes(store: Store, pattern: Pattern, query: str) -> None:
    """Refuse a test that nothing in the space could pass, since it is likely to be misspelled."""
    for test in pattern.leaves:
        assert isinstance(test, Attribute)
        if test.name == layers.MEMBER_OF:
            if not len(members_of(store, test)):
                refuse(query, test.at, "no MemberLink puts anything in a node of such a name")
        elif test.name != layers.TOKEN:
            cause = layers.why_unknown(store, test.name)
            if cause is not None:
                refuse(query, test.at, cause)


def _refuse_phrases(store: Store, pattern: Pattern, query: str) -> None:
    """For a query that found nothing: "of the" is more likely a slip than one unseen word."""
    for test in pattern.leaves:
        assert isinstance(test, Attribute)
        text = test.regex.source
        is_phrase = test.name == layers.TOKEN and " " in text and text.replace(" ", "").isalpha()
        if is_phrase and not any(
            store.find_node(Word._code, name) != MISSING for name in (text, text.lower())
        ):
            refuse(query, test.at, 'no word is so named; quote each word, as in "of" "the"')
