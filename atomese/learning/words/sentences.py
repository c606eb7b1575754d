"""What a learned model knows of sentences: its counts of usage as atoms, and cutting by them."""

from collections import Counter
from collections.abc import Callable
from itertools import accumulate, chain, pairwise
from typing import TypeVar

import numpy as np
import regex

from atomese.atoms.access import Store
from atomese.atoms.types import AtomType, ConceptNode, Link, Token, Word, library_type
from atomese.learning.sentences.periods import Periods
from atomese.learning.sentences.terminals import cut_at, sentence_ends
from atomese.learning.sentences.usage import TERMINALS, Usage, Use, spelling
from atomese.learning.token_lists import word_name
from atomese.learning.words.line_edges import LineEdges
from atomese.learning.words.model_atoms import FORCED, read_corrections, touches_model
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Ints, ints

T = TypeVar("T")

UsageLink = library_type(
    Link, "UsageLink", "UsageLink(word, use): counts one way in which a text wrote a Word."
)

_FULL_STOP = regex.compile(rf"[{TERMINALS}]\W{{0,4}}(?:\Z|\s\p{{Lu}})|[。！？]")


def split_text_sentences(
    space: AtomSpace, text: str, tokenize: Callable[[str], list[str]], separator: str | None
) -> list[str]:
    """Cut a text into sentences that join back to it. Call this under `reading`."""
    periods = _table(space._store, "periods", lambda: _read_periods(space))
    spaced = text
    if separator is not None and not separator.isspace():
        spaced = text.replace(separator, " ")
    ends = sentence_ends(spaced, periods)
    edges = _line_edges(space._store)
    if edges.is_unmarked and not _FULL_STOP.search(text):
        tokens = tokenize(text)
        offsets = list(accumulate(map(len, tokens), initial=0))
        ends.update(offsets[index] for index in edges.starts(tokens, separator))
    return cut_at(text, ends)


def split_symbol_sentences(
    store: Store, tokens: list[tuple[str, ...]], level: AtomType
) -> list[tuple[str, ...]]:
    """Group a line's tokens into sentences, at a level other than Token."""
    names = [token[0] if token[0].isspace() else word_name(token, level) for token in tokens]
    bounds = [0, *_line_edges(store).starts(names, None), len(tokens)]
    return [tuple(chain(*tokens[start:stop])) for start, stop in pairwise(bounds) if start < stop]


def _line_edges(store: Store) -> LineEdges:
    return _table(store, "line edges", lambda: LineEdges(store))


def _table(store: Store, name: str, build: Callable[[], T]) -> T:
    """Return a table of the model's, built again only after a write that reaches the model."""

    def kept(table: T, ids: Ints, count_changes: Ints) -> T | None:
        return None if touches_model(store, ids, count_changes, [UsageLink]) else table

    return store.following(name, build, kept)


def _read_periods(space: AtomSpace) -> Periods:
    """Read the usage. A Word without any, as in an old snapshot, is judged by its name."""
    store = space._store
    usage = read_usage(store)
    words = store.ids([Word._code])
    unused = [
        (name, count)
        for name, count in zip(store.names(words), store.counts(words).tolist(), strict=True)
        if count and spelling(name) not in usage
    ]
    for name, count in unused:
        usage[spelling(name)][Use.BARE] += count
    known = [name for name, _ in unused] + read_corrections(space, FORCED, Token)
    return Periods(usage, {spelling(name) for name in known if name.endswith(".")})


def add_usage(store: Store, usage: Usage) -> None:
    """Add a text's uses to the Words that the space has. Call this under `writing`."""
    words = store.ids([Word._code])
    atoms = dict(zip(map(spelling, store.names(words)), words.tolist(), strict=True))
    rows: dict[Use, list[tuple[int, int]]] = {use: [] for use in Use}
    for word, uses in usage.items():
        for use, count in uses.items():
            if count and word in atoms:
                rows[use].append((atoms[word], count))
    for use, counted in rows.items():
        if counted:
            members, counts = ints(counted).T
            concept = np.full(len(counted), store.add_node(ConceptNode._code, use.value))
            links = store.add_links(UsageLink._code, np.column_stack([members, concept]))
            store.increment(links, ints(counts))


def read_usage(store: Store) -> Usage:
    """Read the counts back. Call this under `reading`."""
    usage = Usage(Counter)
    links = store.ids([UsageLink._code])
    links = links[store.arities(links) == 2]
    links = links[store.types(store.member(links, 0)) == Word._code]
    for use in Use:
        ours = links[store.member(links, 1) == store.find_node(ConceptNode._code, use.value)]
        names = store.names(store.member(ours, 0))
        for name, count in zip(names, store.counts(ours).tolist(), strict=True):
            usage[spelling(name)][use] += count
    return usage
