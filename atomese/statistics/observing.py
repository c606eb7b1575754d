"""`observe`: counting a text's n-grams and pairs into the graph."""

from dataclasses import replace

import numpy as np

from atomese.arrays import Groups, Ints, group
from atomese.atoms import settings
from atomese.atoms.settings import Settings
from atomese.atoms.space import AtomSpace
from atomese.atoms.stream_writing import pair_label
from atomese.atoms.types import AtomType, EvaluationLink, LinkTypeNode, ListLink, SequenceLink
from atomese.checks import instance
from atomese.statistics.ngrams import Ngrams
from atomese.statistics.pruning import prune
from atomese.storage.state import writing
from atomese.storage.store import Store
from atomese.text.encoded import Encoded
from atomese.text.sources import Source, TextSource

CHUNK_SYMBOLS = 1 << 23


@writing
def observe(
    space: AtomSpace,
    source: TextSource,
    order: int = 7,
    *,
    level: AtomType | None = None,
    window: int | None = None,
    lowercase: bool = False,
    min_count: int = 1,
) -> None:
    """Add the counts of a text's n-grams, up to length `order`, and of its neighbouring pairs.

    `source` is a Stream, a str of text, a Path, or an iterable of lines. At a level other than
    Token, a line is a list of str. `window=N` also counts the ordered pairs 1 to N apart.
    Observing again adds up, and must use the same settings. `min_count` prunes afterwards.

    >>> space = AtomSpace()
    >>> observe(space, "the cat\\nthe hat", order=3)
    >>> space[Token("at")].count
    2
    """
    store, text = instance("space", space, AtomSpace).store, Source(source, level)
    asked = Settings.checked(order, window, lowercase, min_count)
    settings.combined(store, text.level, asked)
    for batch in text.batches(CHUNK_SYMBOLS):
        count_text(store, batch, asked)
    record = settings.combined(store, text.level, replace(asked, sources=tuple(text.names)))
    settings.record(store, text.level, replace(record, min_count=1))
    if min_count > 1:
        prune(space, min_count, level=text.level)


def count_text(store: Store, text: Encoded, how: Settings) -> None:
    """Count in chunks, so that peak memory stays near what is kept, even for one huge line."""
    text = (text.lowercased() if how.lowercase else text).countable()
    overlap = max(how.order - 1, how.window or 0)
    for start in range(0, len(text), CHUNK_SYMBOLS):
        lead = min(start, overlap)
        _count_chunk(store, text.part(start - lead, start + CHUNK_SYMBOLS), lead, how)


def _count_chunk(store: Store, text: Encoded, lead: int, how: Settings) -> None:
    """Count whatever ends after the first `lead` positions, which the chunk before has counted."""
    grams, level = Ngrams(text), text.level
    shorter = singles = grams.layer(1)
    atoms = symbols = store.add_nodes(level.code, grams.names(1))
    store.increment(symbols, _counts_after(singles, lead))
    for n in range(2, how.order + 1):
        layer = grams.layer(n)
        if not len(starts := layer.firsts):
            break
        heads, counts = (
            store.add_nodes(level.sequence.code, grams.names(n)),
            _counts_after(layer, lead - n + 1),
        )
        firsts, lasts = symbols[singles.ids[starts]], symbols[singles.ids[starts + n - 1]]
        store.increment(heads, counts)
        add_splits(store, heads, atoms[shorter.ids[starts]], lasts, counts)
        if n == 2:
            add_pairs(store, None, firsts, lasts, counts)
        else:
            add_splits(store, heads, firsts, atoms[shorter.ids[starts + 1]], counts)
        shorter, atoms = layer, heads
    if how.window:
        _count_window(store, text, symbols[singles.ids], lead, how.window)


def _counts_after(groups: Groups, skipped: int) -> Ints:
    early = groups.ids[: max(skipped, 0)]
    if not len(early):
        return groups.counts
    return groups.counts - np.bincount(early[early >= 0], minlength=len(groups.counts))


def _count_window(store: Store, text: Encoded, tokens: Ints, lead: int, window: int) -> None:
    lengths = np.diff(text.bounds)
    line = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    for distance in range(1, min(window + 1, lengths.max())):
        lefts, rights = tokens[:-distance], tokens[distance:]
        pairs = group(np.where(line[:-distance] == line[distance:], lefts << 31 | rights, -1))
        counts = _counts_after(pairs, lead - distance)
        add_pairs(store, window, lefts[pairs.firsts], rights[pairs.firsts], counts)


def add_splits(store: Store, heads: Ints, lefts: Ints, rights: Ints, counts: Ints) -> None:
    """Count `SequenceLink(head, ListLink(left, right))` for each row."""
    lists = store.add_links(ListLink.code, np.stack([lefts, rights], axis=1))
    store.increment(store.add_links(SequenceLink.code, np.stack([heads, lists], axis=1)), counts)


def add_pairs(store: Store, window: int | None, lefts: Ints, rights: Ints, counts: Ints) -> None:
    """Count pairs of tokens as nearest neighbours, or as within a window."""
    if len(lefts):
        labels = np.full_like(lefts, store.add_node(LinkTypeNode.code, pair_label(window)))
        rows = np.stack([labels, lefts, rights], axis=1)
        store.increment(store.add_links(EvaluationLink.code, rows), counts)
