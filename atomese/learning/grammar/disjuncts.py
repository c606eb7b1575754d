"""Sections: a word with the halves of its edges, counted over parses."""

from __future__ import annotations

from collections import Counter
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
from atomese.spaces.space import AtomSpace
from atomese.statistics.readers import counts_of
from atomese.statistics.readers.protocol import CountedTokens, NeighbourCounts
from atomese.statistics.readers.sources import CountSource, is_streams, reading_counts, streams_text
from atomese.support.arrays import LOW_32, Flags, Ints, distinct, group, ints, offsets_of, ranges
from atomese.support.checks import instance, items
from atomese.support.pair_table import NumberedPairs
from atomese.support.vocabulary import Vocabulary
from atomese.text.encoded import Encoded
from atomese.text.stops import sentence_bounds

_SIDES = ["-", "+"]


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
    by_level = dict[AtomType, list[Parse]]()
    for each in [parses] if isinstance(parses, Parse) else items("parses", parses, "Parses"):
        by_level.setdefault(instance("a parse", each, Parse).level, []).append(each)
    _count_levels(space_of(space), by_level)


@writing
def _count_levels(space: AtomSpace, by_level: dict[AtomType, list[Parse]]) -> None:
    with keeping_tables(space._store):
        for level, own in by_level.items():
            _count(space._store, level, counts_of(space, level).lowercase, own)


def _count(store: Store, level: AtomType, lowercase: bool, parses: list[Parse]) -> None:
    text = Encoded.of([each.words for each in parses], level)
    if lowercase:
        text = text.lowercased()
    kept = np.zeros(len(text.alphabet), np.bool_)
    kept[word_positions(text.alphabet, level)] = True
    nodes = np.zeros(len(kept), np.int64)
    nodes[kept] = store.add_nodes(level._code, [text.alphabet[i] for i in kept.nonzero()[0]])
    words = nodes[text.codes]
    linkable = kept[text.codes]
    owners, partners = half_edges(*_edge_ends(parses, text.bounds, linkable))
    sides = store.add_nodes(ConnectorDir._code, _SIDES)[ints(partners > owners)]
    degrees = np.bincount(owners, minlength=len(words))
    add_sections(store, words[linkable], degrees[linkable], np.stack([words[partners], sides], 1))


def _edge_ends(parses: list[Parse], bounds: Ints, linkable: Flags) -> tuple[Ints, Ints]:
    """Return the two ends of every edge, as positions in all the parses laid end to end."""
    sizes = [len(each.edges) for each in parses]
    wrong = AtomeseValueError("a parse's edge is (i, j), the positions of two words, with i < j")
    try:
        ends = np.fromiter(chain.from_iterable(each.edges for each in parses), (np.int64, 2))
    except (TypeError, ValueError, OverflowError):
        raise wrong from None
    starts = np.repeat(bounds[:-1], sizes)
    stops = np.repeat(bounds[1:], sizes)
    lefts, rights = ends.T + starts
    fitting = ((starts <= lefts) & (lefts < rights) & (rights < stops)).all()
    if not (fitting and linkable[lefts].all() and linkable[rights].all()):
        raise wrong
    return lefts, rights


def half_edges(ends: Ints, other_ends: Ints) -> tuple[Ints, Ints]:
    """Cut edges in two. Return each half's own position and its partner's, in order of both."""
    halves = np.sort(np.concatenate([ends << 32 | other_ends, other_ends << 32 | ends]))
    return halves >> 32, halves & LOW_32


def add_sections(store: Store, owners: Ints, degrees: Ints, halves: Ints) -> None:
    """Count a section for each owner, from its share of the rows of a partner and a side."""
    connectors = _add_counted(store, Connector, halves)
    firsts = offsets_of(degrees)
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
    words = store.member(links, 0)
    disjuncts = store.member(links, 1)
    ours = (store.types(words) == level._code) & (store.types(disjuncts) == ConnectorSeq._code)
    connectors, bounds = store.members(disjuncts)
    good = (store.types(connectors) == Connector._code) & (store.arities(connectors) == 2)
    for position, kind in enumerate((level, ConnectorDir)):
        good[good] = store.types(store.member(connectors[good], position)) == kind._code
    ours &= np.diff(offsets_of(~good)[bounds]) == 0
    return SectionTable(links[ours], words[ours], disjuncts[ours], store.counts(links[ours]))


class WordSections(NamedTuple):
    """The sections of one level, from a space or from streams. A section may have several rows.

    Words and partners are nodes. Row `r` has the connectors `bounds[r]:bounds[r + 1]`.
    """

    words: Ints
    disjuncts: Ints  # A number that equal disjuncts share.
    counts: Ints
    bounds: Ints
    partners: Ints
    sides: Ints  # Numbers in `side_names`.
    side_names: Vocabulary[str]

    def pairs(self, tokens: CountedTokens) -> NumberedPairs:
        """Count the left and the right word of each rightward connector."""
        rightward = self.sides == self.side_names.number("+")
        rows = np.repeat(np.arange(len(self.words)), np.diff(self.bounds))[rightward]
        lefts = tokens.numbers_of_nodes(self.words[rows])
        rights = tokens.numbers_of_nodes(self.partners[rightward])
        return NumberedPairs.counted(lefts, rights, len(tokens.nodes), self.counts[rows])


def word_sections(tables: WordTables) -> WordSections:
    """Return a space's sections, or those of the parses of the streams' lines."""
    if is_streams(tables.source):
        return tables.cached("sections", lambda: _parsed_sections(tables))
    return tables.store.cached(("sections", tables.level), lambda: _counted_sections(tables))


def _counted_sections(tables: WordTables) -> WordSections:
    store = tables.store
    table = stored_sections(store, tables.level)
    if not len(table.links):
        raise AtomeseValueError(
            f"the space has no {tables.level} sections: it holds {tables.reader.space.summary()}; "
            "give count_sections some parses first"
        )
    connectors, bounds = store.members(table.disjuncts)
    directions = store.member(connectors, 1)
    sides = group(directions)
    side_names = Vocabulary(store.names(directions[sides.firsts]))
    partners = store.member(connectors, 0)
    return WordSections(
        table.words, table.disjuncts, table.counts, bounds, partners, ints(sides.ids), side_names
    )


def _parsed_sections(tables: WordTables) -> WordSections:
    """Give a row to each position of the streams."""
    text = streams_text(tables.source, tables.level)
    symbols = text.symbols()
    bounds = _parsable(text)
    lines = [symbols[start:stop] for start, stop in pairwise(bounds.tolist())]
    parses = Parser(tables.source, level=tables.level).parse_batch(lines)
    owners, partners = half_edges(*_edge_ends(parses, bounds, np.ones(len(text), np.bool_)))
    words = tables.store.find_nodes(tables.level._code, text.alphabet)[text.codes]
    sides = ints(partners > owners)
    degrees = np.bincount(owners, minlength=len(words))
    disjuncts = number_disjuncts(degrees, 2 * ints(text.codes)[partners] + sides)
    once = np.ones(len(words), np.int64)
    return WordSections(
        words, disjuncts, once, offsets_of(degrees), words[partners], sides, Vocabulary(_SIDES)
    )


def number_disjuncts(degrees: Ints, connectors: Ints) -> Ints:
    """Give the same number to the words that have the same run of numbered connectors."""
    firsts = offsets_of(degrees)[:-1]
    width = connectors.max(initial=0) + 1
    numbers = np.zeros(len(degrees), np.int64)
    # Each round gives new numbers to the runs so far, of the words that have one more connector.
    for rank in range(degrees.max(initial=0)):
        at = np.flatnonzero(degrees > rank)
        longer = group(numbers[at] * width + connectors[firsts[at] + rank]).ids
        numbers[at] = numbers.max() + 1 + longer
    return numbers


def _parsable(text: Encoded) -> Ints:
    """Return the bounds of the lines, with those that are too long parted at their full stops."""
    lengths = np.diff(text.bounds)
    stops = sentence_bounds(text)[:-1]
    needed = lengths[text.bounds.searchsorted(stops, "right") - 1] > MAX_WORDS
    return np.union1d(text.bounds, stops[needed])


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
    table = word_sections(tables)
    store = tables.store
    own = np.flatnonzero(table.words == store.find_node(tables.level._code, tables.name(word)))
    degrees = table.bounds[own + 1] - table.bounds[own]
    at = ranges(table.bounds[own], degrees)
    partners = store.repeated_names(table.partners[at])
    halves = list(zip(partners, table.side_names.spell(table.sides[at]), strict=True))
    found = Counter[tuple[tuple[str, str], ...]]()
    spans = pairwise(offsets_of(degrees).tolist())
    for (start, stop), count in zip(spans, table.counts[own].tolist(), strict=True):
        found[tuple(halves[start:stop])] += count
    return NeighbourCounts(dict(sorted(found.items(), key=lambda entry: (-entry[1], entry[0]))))
