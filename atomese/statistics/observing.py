"""`observe`: counting a text's n-grams and pairs into the graph."""

from dataclasses import replace

from atomese.atoms import settings
from atomese.atoms.access import Store, writing
from atomese.atoms.settings import Settings
from atomese.atoms.types import AtomType
from atomese.spaces.owners import SpaceLike, space_of
from atomese.statistics.counting.recording import (
    add_ngrams,
    add_tokens,
    add_window_pairs,
)
from atomese.statistics.counting.tallies import (
    chunk_size_for,
    chunks,
    prefixes,
    reach,
    tally_ngrams,
    tally_pairs,
)
from atomese.statistics.levels import usual_level
from atomese.statistics.pruning import prune
from atomese.text.encoded import Encoded
from atomese.text.sources import Source, TextSource

CHUNK_SYMBOLS = 1 << 23


@writing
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
    """Add the counts of a text's n-grams, up to length `order`, and of its neighbouring pairs.

    `source` is a Stream, a str of text, a Path, or an iterable of lines. At a level other than
    Token, a line is a list of str. `window=N` also counts the ordered pairs 1 to N apart.
    Observing again adds up, and must use the same settings. `min_count` prunes afterwards.

    >>> space = AtomSpace()
    >>> observe(space, "the cat\\nthe hat", order=3)
    >>> space[Token("at")].count
    2
    """
    store, text = space_of(space)._store, Source(source, level, usual_level(space))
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
    symbols, ahead = add_tokens(store, text, how.lowercase), reach(how)
    for chunk in chunks([symbols], chunk_size_for(how, 2 * CHUNK_SYMBOLS), ahead):
        size = len(chunk) - ahead
        if how.order > 1:
            add_ngrams(store, text.level, prefixes(tally_ngrams(chunk, size, 2, how.order), 2))
        if how.window:
            pairs = tally_pairs(chunk, size, how.window)
            add_window_pairs(store, how.window, pairs.symbols.reshape(-1, 2), pairs.counts)
