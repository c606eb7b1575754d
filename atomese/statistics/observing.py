"""`observe`: counting a text's n-grams and pairs into the graph."""

from __future__ import annotations

from dataclasses import replace

from atomese.atoms import settings
from atomese.atoms.access import Store, writing
from atomese.atoms.settings import Settings
from atomese.atoms.types import AtomType
from atomese.spaces.owners import SpaceLike, space_of
from atomese.statistics.counting import tallies
from atomese.statistics.counting.recording import add_ngrams, add_tokens, add_window_pairs
from atomese.statistics.docs import STATISTIC_DOCS
from atomese.statistics.levels import usual_level
from atomese.statistics.pruning import prune
from atomese.support.docstrings import fill_docstring
from atomese.text.encoded import Encoded
from atomese.text.sources import Source, TextSource

CHUNK_SYMBOLS = 1 << 23


@writing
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
    store, text = space_of(space)._store, Source(source, level, usual_level(space))
    asked = settings.checked_settings(order, window, lowercase, min_count)
    settings.combined(store, text.level, asked)
    for batch in text.batches(CHUNK_SYMBOLS):
        count_text(store, batch, asked)
    record = settings.combined(store, text.level, replace(asked, sources=tuple(text.names)))
    settings.record(store, text.level, replace(record, min_count=1))
    if min_count > 1:
        prune(space, min_count, level=text.level)


def count_text(store: Store, text: Encoded, how: Settings) -> None:
    """Count in chunks, so that peak memory stays near what is kept, even for one huge line."""
    symbols, ahead = add_tokens(store, text, how.lowercase), tallies.reach(how)
    for chunk in tallies.chunks([symbols], tallies.chunk_size_for(how, 2 * CHUNK_SYMBOLS), ahead):
        size = len(chunk) - ahead
        if how.order > 1:
            longest = tallies.tally_ngrams(chunk, size, 2, how.order)
            add_ngrams(store, text.level, tallies.prefixes(longest, 2))
        if how.window:
            pairs = tallies.tally_pairs(chunk, size, how.window)
            add_window_pairs(store, how.window, pairs.symbols.reshape(-1, 2), pairs.counts)
