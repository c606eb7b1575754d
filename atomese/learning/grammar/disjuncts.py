"""Sections: a word with the halves of its edges, counted over parses."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from atomese.atoms.access import Store, writing
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.atom_types import Connector, ConnectorDir, ConnectorSeq, Section
from atomese.learning.grammar.docs import with_grammar_docs
from atomese.learning.grammar.parses import Parse, word_positions
from atomese.learning.grammar.parsing import MAX_WORDS, Parser
from atomese.learning.grammar.word_tables import WordTables, keeping_tables, remove_unused
from atomese.spaces.owners import SpaceLike, space_of
from atomese.statistics.readers.observed import LevelCounts
from atomese.statistics.readers.protocol import NeighbourCounts
from atomese.statistics.readers.sources import CountSource, is_streams, reading_counts, streams_text
from atomese.support.arrays import LOW_32, Ints, distinct, ints, offsets_of
from atomese.support.checks import instance, items
from atomese.text.encoded import Encoded
from atomese.text.stops import sentence_bounds


@with_grammar_docs
def count_sections(space: SpaceLike, parses: Parse | Iterable[Parse]) -> None:
    """Count each parsed word's section: the word with the halves of its edges.

    The Section, its ConnectorSeq and each Connector gain 1. Counts add up, so parses that are
    given twice are counted twice.

    Parameters
    ----------
    %(written_space)s
    parses : Parse or iterable of Parse
        The parses, as `parse` or `Parser.parse_batch` returns them.

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, [["cats", "eat", "fish"]], level=Word, order=2)
    >>> count_sections(space, parse(space, ["cats", "eat", "fish"]))
    >>> sections(space, "eat")
    {(('cats', '-'), ('fish', '+')): 1}
    """
    space, by_level = space_of(space), dict[AtomType, list[Parse]]()
    for each in [parses] if isinstance(parses, Parse) else items("parses", parses, "Parses"):
        by_level.setdefault(instance("a parse", each, Parse).level, []).append(each)
    _count_levels(space, by_level)


@writing
def _count_levels(space: SpaceLike, by_level: dict[AtomType, list[Parse]]) -> None:
    with keeping_tables(space._store):
        for level, own in by_level.items():
            _count(LevelCounts(space, level, 1), own)


def _count(observed: LevelCounts, parses: list[Parse]) -> None:
    store, level = observed.store, observed.level
    text = Encoded.of([each.words for each in parses], level)
    text = text.lowercased() if observed.lowercase else text
    kept = np.zeros(len(text.alphabet), np.bool_)
    kept[word_positions(text.alphabet, level)] = True
    nodes = np.zeros(len(kept), np.int64)
    nodes[kept] = store.add_nodes(level._code, [text.alphabet[i] for i in kept.nonzero()[0]])
    words, linkable = nodes[text.codes], kept[text.codes]

    sizes = [len(each.edges) for each in parses]
    wrong = AtomeseValueError("a parse's edge is (i, j), the positions of two words, with i < j")
    try:
        ends = np.fromiter(chain.from_iterable(each.edges for each in parses), (np.int64, 2))
    except (TypeError, ValueError, OverflowError):
        raise wrong from None
    starts, stops = np.repeat(text.bounds[:-1], sizes), np.repeat(text.bounds[1:], sizes)
    lefts, rights = ends.T + starts
    fitting = ((starts <= lefts) & (lefts < rights) & (rights < stops)).all()
    if not (fitting and linkable[lefts].all() and linkable[rights].all()):
        raise wrong
    owners, partners = half_edges(lefts, rights)
    sides = store.add_nodes(ConnectorDir._code, ["-", "+"])[ints(partners > owners)]
    degrees = np.bincount(owners, minlength=len(words))
    add_sections(store, words[linkable], degrees[linkable], np.stack([words[partners], sides], 1))


def half_edges(ends: Ints, other_ends: Ints) -> tuple[Ints, Ints]:
    """Cut edges in two. Return each half's own position and its partner's, in order of both."""
    halves = np.sort(np.concatenate([ends << 32 | other_ends, other_ends << 32 | ends]))
    return halves >> 32, halves & LOW_32


def add_sections(store: Store, owners: Ints, degrees: Ints, halves: Ints) -> None:
    """Count a section for each owner, from its share of the rows of a partner and a side."""
    connectors, firsts = _add_counted(store, Connector, halves), offsets_of(degrees)
    for degree in distinct(degrees).tolist():
        at = (degrees == degree).nonzero()[0]
        rows = connectors[firsts[at, None] + np.arange(degree)]
        disjuncts = _add_counted(store, ConnectorSeq, rows)
        _add_counted(store, Section, np.stack([owners[at], disjuncts], 1))


def _add_counted(store: Store, kind: AtomType, rows: Ints) -> Ints:
    links = store.add_links(kind._code, rows)
    store.increment(links, 1)
    return links


class SectionTable(NamedTuple):
    """One level's counted sections, with each one's word and ConnectorSeq."""

    links: Ints
    words: Ints
    disjuncts: Ints
    counts: Ints


def stored_sections(store: Store, level: AtomType, min_count: int = 1) -> SectionTable:
    """Return the sections of one type of node, less any of another shape that a user has added."""
    links = store.ids([Section._code])
    links = links[(store.arities(links) == 2) & (store.counts(links) >= min_count)]
    words, disjuncts = store.member(links, 0), store.member(links, 1)
    ours = (store.types(words) == level._code) & (store.types(disjuncts) == ConnectorSeq._code)
    connectors, bounds = store.members(disjuncts)
    good = (store.types(connectors) == Connector._code) & (store.arities(connectors) == 2)
    for position, kind in enumerate((level, ConnectorDir)):
        good[good] = store.types(store.member(connectors[good], position)) == kind._code
    ours &= np.diff(offsets_of(~good)[bounds]) == 0
    return SectionTable(links[ours], words[ours], disjuncts[ours], store.counts(links[ours]))


def section_table(tables: WordTables) -> SectionTable:
    """Return a space's sections, or those of the parses of a stream's lines."""
    space, store, level = tables.source, tables.store, tables.level
    if is_streams(space):

        def count_lines() -> None:
            text = streams_text(space, level)
            words = [text.alphabet[code] for code in text.codes.tolist()]
            lines = [words[start:stop] for start, stop in pairwise(_parsable(text).tolist())]
            recount_sections(
                tables.observed.space, Parser(space, level=level).parse_batch(lines), level
            )

        tables.cached("sections counted", count_lines)
    table = store.cached(("sections", level), lambda: stored_sections(store, level))
    if not len(table.links):
        raise AtomeseValueError(
            f"the space has no {level} sections: it holds {tables.observed.space.summary()}; "
            "give count_sections some parses first"
        )
    return table


def _parsable(text: Encoded) -> Ints:
    """Return the bounds of the lines, with those that are too long parted at their full stops."""
    lengths, stops = np.diff(text.bounds), sentence_bounds(text)[:-1]
    needed = lengths[text.bounds.searchsorted(stops, "right") - 1] > MAX_WORDS
    return np.union1d(text.bounds, stops[needed])


def linked_pairs(store: Store, table: SectionTable) -> tuple[Ints, Ints, Ints]:
    """Return the left word, the right word and a count for each rightward connector."""
    connectors, bounds = store.members(table.disjuncts)
    rightward = store.member(connectors, 1) == store.find_node(ConnectorDir._code, "+")
    rows = np.repeat(np.arange(len(table.links)), np.diff(bounds))[rightward]
    return table.words[rows], store.member(connectors[rightward], 0), table.counts[rows]


@writing
def recount_sections(space: SpaceLike, parses: list[Parse], level: AtomType) -> None:
    """Count these parses' sections in place of all that the level has."""
    store = space._store
    old = stored_sections(store, level)
    disjuncts = distinct(old.disjuncts)
    layers = old.links, disjuncts, distinct(store.members(disjuncts)[0])
    with keeping_tables(store):
        for atoms in layers:
            store.increment(atoms, -store.counts(atoms))
    count_sections(space, parses)
    with keeping_tables(store):
        for atoms in layers:
            remove_unused(store, atoms)


@with_grammar_docs
@reading_counts
def sections(
    space: CountSource, word: str | Term, *, level: AtomType | None = None
) -> NeighbourCounts:
    """Count the disjuncts of a word: the ways in which it was linked in parses.

    Parameters
    ----------
    space : AtomSpace, Tokenizer or Stream
        A space that `count_sections` wrote in, a tokenizer that has such a space, or a stream,
        whose lines are then parsed.
    %(word)s
    %(level)s

    Returns
    -------
    NeighbourCounts
        A Counter of disjuncts, commonest first. A disjunct is a tuple of (word, side) pairs in
        sentence order, where the side is "-" for the left and "+" for the right. It is empty for an
        unseen word.

    Raises
    ------
    AtomeseValueError
        If the space has no sections at all.

    Examples
    --------
    >>> sections(AtomSpace().add_stream(["cats", "purr"], level=Word), "cats")
    {(('purr', '+'),): 1}
    """
    tables = WordTables(space, level)
    store, table = tables.store, section_table(tables)
    own = table.words == store.find_node(tables.level._code, tables.name(word))
    connectors, bounds = store.members(table.disjuncts[own])
    names = (store.repeated_names(store.member(connectors, position)) for position in (0, 1))
    halves = list(zip(*names, strict=True))
    disjuncts = (tuple(halves[start:stop]) for start, stop in pairwise(bounds.tolist()))
    found = zip(disjuncts, table.counts[own].tolist(), strict=True)
    return NeighbourCounts(dict(sorted(found, key=lambda entry: (-entry[1], entry[0]))))
