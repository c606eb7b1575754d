"""`observe` counts a text's n-grams and pairs into the graph, and `prune` deletes rare ones."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np

from atomese.atoms import settings
from atomese.atoms.access import Store, reading, writing
from atomese.atoms.atom import atom_of
from atomese.atoms.settings import Settings
from atomese.atoms.types import AtomType, LinkTypeNode
from atomese.errors import AtomeseValueError
from atomese.spaces.owners import SpaceLike, space_of
from atomese.spaces.space import AtomSpace
from atomese.statistics.counting import tallies
from atomese.statistics.counting.ngrams import ngrams_of_text
from atomese.statistics.counting.recording import add_ngrams, add_tokens, add_window_pairs
from atomese.statistics.docs import STATISTIC_DOCS
from atomese.statistics.readers.links import all_splits, pair_links
from atomese.statistics.readers.sources import default_level, usual_level
from atomese.streams.editing import pair_label
from atomese.support.arrays import among, distinct
from atomese.support.checks import integer
from atomese.support.docstrings import fill_docstring
from atomese.support.files import naming_errors
from atomese.text.encoded import Encoded
from atomese.text.sources import Source, TextSource

CHUNK_SYMBOLS = 1 << 23
_MOST_BYTES_HELD = 1 << 27  # More text than this waits for the lock in a temporary file.


@fill_docstring(STATISTIC_DOCS)
def observe(
    space: SpaceLike,
    source: TextSource,
    order: int = 7,
    *,
    level: AtomType | None = None,
    window: int | None = None,
    lowercase: bool = False,
    min_count: int = 1,
) -> None:
    """Count the n-grams and the neighbouring pairs of a text into a space.

    The counts are added to those that are there. Nothing is counted across a line break, and no
    positions are stored. If the call fails or is interrupted, the space is left as it was.

    Parameters
    ----------
    space : AtomSpace or Tokenizer
        The space to count into, or a tokenizer that has one.
    source : str, Path, Stream or iterable of lines
        The text. A str is the text itself, never a file's name. At a level other than Token, a
        line is a list of str.
    %(order)s
    level : AtomType, optional
        The type of the symbols. The default is a stream's own level, and otherwise Token. For a
        tokenizer it is Word if its space has observed words, and otherwise the tokenizer's level.
    %(window)s
    %(lowercase)s
    min_count : int, default 1
        Afterwards, `prune` what was seen fewer times than this. A pruned level takes no more
        counts.

    Raises
    ------
    AtomeseValueError
        If the level was observed with other settings, or has been pruned.

    See Also
    --------
    observe_files : Count files that are too large to hold in memory.

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, "the cat\\nthe hat", order=3)
    >>> space[Token("at")].count
    2
    """
    target = space_of(space)
    asked = settings.checked_settings(order, window, lowercase, min_count)
    text = Source(source, level, usual_level(space))
    if not isinstance(source, str | list):  # Refuse before an iterator is used up.
        reading(settings.combined)(target._store, text.level, asked)
    # All is read before the lock is taken, as the lines may come from threads that use this space.
    batches = text.batches(CHUNK_SYMBOLS)
    first = list(islice(batches, 2))
    if len(first) < 2:
        _count_batches(target, text, first, asked)
        return
    with SpooledTemporaryFile(_MOST_BYTES_HELD) as file:
        _count_batches(target, text, _read_ahead(chain(first, batches), file), asked)


def _read_ahead(batches: Iterable[Encoded], file: IO[bytes]) -> Iterator[Encoded]:
    """Put all the batches in a file now, in few bytes a symbol, and give them back later."""
    count = 0
    for batch in batches:
        narrow = batch.codes.astype(np.min_scalar_type(len(batch.alphabet)))
        with naming_errors("write", "a temporary file"):
            pickle.dump(replace(batch, codes=narrow), file)
        count += 1
    file.seek(0)
    stored = (pickle.load(file) for _ in range(count))
    return (replace(batch, codes=batch.codes.astype(np.int32)) for batch in stored)


@writing
def _count_batches(
    space: AtomSpace, text: Source, batches: Iterable[Encoded], asked: Settings
) -> None:
    store = space._store
    level = text.level
    record = settings.combined(store, level, asked, text.names)
    for batch in batches:
        count_text(store, batch, asked)
    if asked.min_count > 1:
        settings.record(store, level, replace(record, min_count=1))
        prune(space, asked.min_count, level=level)
    else:
        settings.record(store, level, record)


def count_text(store: Store, text: Encoded, how: Settings) -> None:
    """Count in chunks, so that peak memory stays near what is kept, even for one huge line."""
    unbroken, tokens = add_tokens(store, text, how.lowercase)
    ahead = tallies.reach(how)
    chunk_size = tallies.chunk_size_for(how, 2 * CHUNK_SYMBOLS)
    for chunk in tallies.chunks([unbroken.codes], chunk_size, ahead):
        size = len(chunk) - ahead
        if how.order > 1:
            add_ngrams(store, unbroken, tokens, ngrams_of_text(chunk, size, how.order))
        if how.window:
            pairs = tallies.tally_pairs(chunk, size, how.window)
            add_window_pairs(store, how.window, tokens[pairs.symbols].reshape(-1, 2), pairs.counts)


@writing
def prune(space: SpaceLike, min_count: int, *, level: AtomType | None = None) -> int:
    """Delete the rare n-grams and pairs of one level.

    Single tokens stay. So do the transitions and pairs that you added and never counted, and the
    token of any n-gram that a link of yours holds. The level then takes no more counts, since its
    totals would be wrong. `space.copy()` gives the memory back. To ignore rare transitions without
    deleting them, pass ``prune=`` to a statistic.

    Parameters
    ----------
    space : AtomSpace or Tokenizer
        The space to prune, or a tokenizer that has one.
    min_count : int
        Delete what was seen fewer times than this.
    level : AtomType, optional
        The level to prune. The default is Token. For a tokenizer it is Word if its space has
        observed words, and otherwise the tokenizer's level.

    Returns
    -------
    int
        The number of atoms removed.

    Raises
    ------
    AtomeseValueError
        If the level was never observed, or a link of yours holds a rare transition or pair.

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, "the then thy", order=2)
    >>> _ = prune(space, min_count=2)
    >>> successors(space, "h")
    {'e': 2}
    """
    level = default_level(space, level)
    space = space_of(space)
    min_count = integer("min_count", min_count, 1)
    store = space._store
    how = settings.settings_of(store, level)
    if how is None:
        holds = space.summary()
        raise AtomeseValueError(f"{level} was never observed here; the space holds {holds}")
    size = len(store)
    splits = all_splits(store, level)
    seen = store.counts(splits.links)  # What was never counted was put there by hand, and stays.
    rare = (seen > 0) & (np.maximum(store.counts(splits.heads), seen) < min_count)
    pairs = np.concatenate([pair_links(store, level, w)[0] for w in {None, how.window}])
    seen = store.counts(pairs)
    doomed = np.concatenate([splits.links[rare], pairs[(seen > 0) & (seen < min_count)]])
    held = doomed[store.are_held(doomed)]
    if len(held):
        atom = atom_of(space, held.item(0))
        raise AtomeseValueError(f"cannot prune {atom!r}: a link holds it; remove that link first")
    labels = store.find_nodes(LinkTypeNode._code, [pair_label(w) for w in {None, how.window}])
    lists = store.member(splits.links[rare], 1)
    store.remove(doomed)
    parts = np.concatenate([lists, labels[labels >= 0]])
    parts = parts[(store.counts(parts) == 0) & ~among(parts, store.valued_ids())]
    for unused in (parts, distinct(splits.heads[rare])):
        store.remove(unused[~store.are_held(unused)])
    settings.record(store, level, replace(how, min_count=max(min_count, how.min_count)))
    return size - len(store)
