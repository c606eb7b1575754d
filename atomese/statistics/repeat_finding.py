"""`repeats`: the refrains, boilerplate and motifs of some streams."""

from __future__ import annotations

import numpy as np

from atomese.atoms.alphabet import run_named
from atomese.atoms.types import AtomType
from atomese.display.tables import Table
from atomese.statistics.count_sources import CountSource, streams_text
from atomese.statistics.repeat_ranking import rank_repeats
from atomese.streams.index.suffixes import join_lines, narrowest
from atomese.support.checks import integer
from atomese.support.docstrings import fill_docstring

STREAM_DOCS = {
    "streams": """
        streams : Streams, list of Stream or Stream
            The text: `space.streams`, a list of streams, or one stream or slice.""",
    "streams_level": """
        level : AtomType, optional
            Which streams to read, if they are at several levels. The default is their own level,
            or Token among several.""",
}


@fill_docstring(STREAM_DOCS)
def repeats(
    streams: CountSource, *, min_length: int = 2, min_count: int = 2, limit: int | None = None,
    level: AtomType | None = None,
) -> Table:  # fmt: skip
    """Rank the sequences that some streams repeat more often than chance would.

    Each is maximal: one more symbol on either side would lose an occurrence. A repeat is left out
    if it is mostly a piece or an extension of a better one. None crosses the end of a line.

    Parameters
    ----------
    %(streams)s
    min_length : int, default 2
        The fewest symbols in a repeat. In natural text the best repeats are common words and
        phrases, so raise this to see refrains and boilerplate.
    min_count : int, default 2
        The fewest occurrences of a repeat.
    limit : int, optional
        How many of the best repeats to find. By default all are found.
    %(streams_level)s

    Returns
    -------
    Table
        The repeats, best first. "sequence" is a str of characters, bytes, or a tuple of symbols,
        and "length" is its number of symbols. "count" is its number of occurrences, and "expected"
        is how many chance would give, knowing the symbols' frequencies and the better repeats.
        "score" is the evidence against chance, in bits. Random text reaches about 10.

    Examples
    --------
    >>> space = AtomSpace()
    >>> verses = ["quoth the raven, nevermore", "and so he spoke: nevermore", "nevermore, I said"]
    >>> found = repeats(space.add_streams(verses))
    >>> found["sequence"][0], int(found["count"][0])
    ('nevermore', 3)
    """
    min_length, min_count = integer("min_length", min_length, 1), integer("min_count", min_count, 1)
    limit = None if limit is None else integer("limit", limit, 0)
    text = streams_text(streams, level)
    size = len(text.alphabet)
    joined = join_lines(text.codes, text.bounds, np.arange(1, size + 1, dtype=narrowest(size)))
    found = rank_repeats(joined, min_length, min_count, len(text) if limit is None else limit)
    names = np.array(["", *text.alphabet], object)
    spans = zip(found.starts.tolist(), (found.starts + found.lengths).tolist(), strict=True)
    sequences = [run_named(names[joined[a:b]].tolist(), text.level) for a, b in spans]
    columns = ["sequence", "length", "count", "expected", "score"]
    return Table(dict(zip(columns, [sequences, *found[1:]], strict=True)))
