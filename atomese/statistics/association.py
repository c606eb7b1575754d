"""What goes with what: `collocates`, `keywords` and `dispersion`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.access import MISSING
from atomese.atoms.alphabet import symbol_name, symbols_named
from atomese.atoms.settings import MAX_WINDOW
from atomese.atoms.spelling import lower
from atomese.atoms.types import AtomType
from atomese.display.tables import Table
from atomese.errors import AtomeseTypeError, AtomeseValueError
from atomese.statistics.docs import STATISTIC_DOCS
from atomese.statistics.formulas import ASSOCIATIONS, log_likelihood
from atomese.statistics.readers import Counts
from atomese.statistics.readers.indexed import StreamCounts, tokens_beside_hits
from atomese.statistics.readers.sources import CountSource, corpus_counts, reading_counts
from atomese.streams.concordance import Concordance
from atomese.streams.finding import is_lowercased
from atomese.streams.naming import origin_of
from atomese.support.arrays import Floats, Ints, ints, places_in_order, sums_by
from atomese.support.checks import integer, items, one_of
from atomese.support.docstrings import fill_docstring
from atomese.support.pair_table import NumberedPairs
from atomese.support.vocabulary import Vocabulary
from atomese.text.sequence_names import Context, context_symbols

USUAL_WINDOW = 5
_SIDES = {"both": (False, True), "left": (False,), "right": (True,)}  # Whether each is forward.
_UNSEEN = 0.5  # Stands for a count of 0 in a ratio, as in Hardie's log ratio.

_DOCS = STATISTIC_DOCS | {
    "corpus": """
        space : Streams, list of Stream, Stream, Tokenizer, AtomSpace or Concordance
            The text. A tokenizer gives the text that it has stored, or else its counts of words,
            and so does its space. Another space gives its observed counts, or else its streams.""",
    "corpus_level": """
        level : AtomType, optional
            The type of the symbols. The default is Word if there are words, and otherwise as for
            `freedom`.""",
}


@reading_counts
@fill_docstring(_DOCS)
def collocates(
    space: CountSource | Concordance,
    word: Context | None = None,
    *,
    window: int | None = None,
    side: str = "both",
    measure: str = "logdice",
    min_count: int = 1,
    level: AtomType | None = None,
) -> Table:
    """Rank the words that occur near a word, or near the hits of a concordance.

    Parameters
    ----------
    %(corpus)s
    word : str, int or Token, optional
        The word to look around. Leave it out for a concordance.
    window : int, optional
        How many words to take on each side, within a line. The default is 5 for streams. Observed
        counts can answer only for 1 and for the window that they were observed with, if any, which
        is their default.
    side : {"both", "left", "right"}, default "both"
        Where to look.
    measure : {"logdice", "mi", "g2", "count"}, default "logdice"
        The column to rank by. MI favours rare words, so give it a `min_count`. By G², the words
        that are rarer there than chance would have it come last.
    min_count : int, default 1
        Leave out the words that were near fewer times than this.
    %(corpus_level)s

    Returns
    -------
    Table
        The columns "word", "count", "logdice", "mi" and "g2", best first. With N(x, y) as "count",
        logDice is 14 + log2(2 N(x, y) / (N(x) + N(y))). MI, in bits, and G² compare N(x, y) with
        all the pairs of words that lie within the window. The table is empty for an unseen word.

    Raises
    ------
    AtomeseValueError
        If there are no counts or streams at the level, or none for this window.

    See Also
    --------
    keywords : The words that set one text apart from another.

    Examples
    --------
    >>> lines = ["some strong tea", "strong tea again", "some weak coffee", "some more tea"]
    >>> streams = AtomSpace().add_streams([line.split() for line in lines], level=Word)
    >>> found = collocates(streams, "tea", window=1)
    >>> found["word"], found["count"]
    (['strong', 'again', 'more'], array([2, 1, 1]))
    """
    sides = _SIDES[one_of("side", side, _SIDES)]
    one_of("measure", measure, (*ASSOCIATIONS, "count"))
    min_count = integer("min_count", min_count, 1)
    if isinstance(space, Concordance) != (word is None):
        raise AtomeseValueError("give a text and a word to look around, or a concordance alone")
    reader = corpus_counts(space, level)
    window = _window_of(reader, window)
    words, uses, _ = reader.vocabulary()
    pairs = reader.pairs(window)
    if isinstance(space, Concordance):
        near = _around_hits(reader, space, window or 1, sides)
        own_uses = len(space)
    else:
        number = _number_of(reader, word)
        near = _around_word(pairs, number, sides)
        own_uses = 0 if number == MISSING else uses.item(number)

    found = (near >= min_count).nonzero()[0]
    joint = near[found]
    # A word on the right of the node is the right one of a pair.
    margin = sum((pairs.right_sums if forward else pairs.left_sums)[found] for forward in sides)
    in_windows = joint, near.sum(), margin, len(sides) * pairs.total
    scores = {
        "count": ints(joint),
        "logdice": ASSOCIATIONS["logdice"](joint, own_uses, uses[found], uses.sum()),
        "mi": ASSOCIATIONS["mi"](*in_windows),
        "g2": ASSOCIATIONS["g2"](*in_windows),
    }
    ranks = scores[measure] * np.sign(scores["mi"]) if measure == "g2" else scores[measure]
    return _ranked(words.spell(found), reader.level, scores, ranks)


def _window_of(reader: Counts, asked: int | None) -> int | None:
    """Settle the window as `Counts.pairs` takes it, where None is the neighbours."""
    settings = reader.settings
    observed = settings.window if settings else None
    if asked is None:
        window = USUAL_WINDOW if isinstance(reader, StreamCounts) else observed
    elif integer("window", asked, 1, MAX_WINDOW) == 1 and observed != 1:
        window = None
    else:
        window = int(asked)
    reader.require_pairs(window)
    return window


def _number_of(reader: Counts, word: Any) -> int:
    """Find one word in the vocabulary, as it was counted."""
    symbols = context_symbols(word, reader.level)
    if len(symbols) > 1:
        raise _not_one(word, reader.level)
    number = reader.vocabulary().words.number(reader.cased(symbols)[0])
    if number == MISSING and len(symbols[0].split()) > 1:
        raise _not_one(word, reader.level)
    return number


def _not_one(word: Any, level: AtomType) -> AtomeseValueError:
    return AtomeseValueError(
        f"{word!r:.60} is more than one {level}; to look around a sequence, pass its concordance, "
        "from `occurrences` or `find`"
    )


def _around_word(pairs: NumberedPairs, number: int, sides: tuple[bool, ...]) -> Floats:
    """Count how often each word of the vocabulary is in a pair with one word."""
    near = np.zeros(pairs.size)
    for forward in sides:
        facing = pairs if forward else pairs.transposed()
        rows = (facing.lefts == number).nonzero()[0]
        near[facing.rights[rows]] += facing.counts[rows]
    return near


def _around_hits(reader: Counts, hits: Concordance, window: int, sides: tuple[bool, ...]) -> Floats:
    """Count how often each word of the vocabulary is within a window of a hit."""
    tokens = reader.vocabulary()
    near = np.zeros(len(tokens.words))
    for forward in sides:
        nodes = tokens_beside_hits(hits, window, forward)
        numbers = tokens.numbers_of_nodes(nodes[nodes != MISSING])
        # A slice that was searched may have words around it that lie outside it.
        near += sums_by(numbers[numbers != MISSING], None, len(near))
    return near


def _ranked(names: list[str], level: AtomType, columns: dict[str, Any], ranks: Any) -> Table:
    """Tabulate words by falling rank, then by falling count, and then in order."""
    words = symbols_named(names, level)
    order = np.lexsort((places_in_order(words), -columns["count"], -ranks))
    ordered = {heading: column[order] for heading, column in columns.items()}
    return Table({"word": [words[row] for row in order.tolist()], **ordered})


class _Frequencies(NamedTuple):
    """How often each word of one text was seen."""

    level: AtomType
    names: list[str]
    counts: Ints
    is_lowercased: bool


@fill_docstring(_DOCS)
def keywords(
    space: CountSource | Concordance,
    reference: CountSource | Concordance,
    *,
    min_count: int = 1,
    window: int = USUAL_WINDOW,
    level: AtomType | None = None,
) -> Table:
    """Rank the words that are more frequent in one text than in another.

    If only one of the two texts was lowercased, the other is lowercased for the comparison.

    Parameters
    ----------
    %(corpus)s
    reference : Streams, list of Stream, Stream, Tokenizer, AtomSpace or Concordance
        The text to compare it with, which may be in another space.
    min_count : int, default 1
        Leave out the words that were seen fewer times than this in the two texts together.
    window : int, default 5
        A concordance stands for the text around its hits, up to this many words on each side.
    %(corpus_level)s

    Returns
    -------
    Table
        The columns "word", "count", "reference_count", "g2" and "log_ratio". G² is the evidence
        that a word's share differs, and the ratio is log2 of how many times larger it is in
        `space`, with 0.5 for a count of 0. The words most typical of `space` come first, and
        those most typical of `reference` last.

    Raises
    ------
    AtomeseValueError
        If either text has no words at the level.

    Examples
    --------
    >>> sea = AtomSpace().add_stream("the whale and the whale and the ship".split(), level=Word)
    >>> land = AtomSpace().add_stream("the horse and the cart".split(), level=Word)
    >>> keywords(sea, land)["word"]
    ['whale', 'ship', 'and', 'the', 'cart', 'horse']
    """
    min_count = integer("min_count", min_count, 1)
    window = integer("window", window, 1, MAX_WINDOW)
    # Each space is locked in turn, since holding two locks at once could deadlock.
    ours = _frequencies(space, level, window)
    theirs = _frequencies(reference, ours.level, window)
    words = Vocabulary[str]()
    numbers = []
    for text, other in ((ours, theirs), (theirs, ours)):
        names = text.names
        if other.is_lowercased and not text.is_lowercased:
            names = [lower(name, text.level) for name in names]
        numbers.append(words.add_all(names))
    counts = ints(sums_by(numbers[0], ours.counts, len(words)))
    others = ints(sums_by(numbers[1], theirs.counts, len(words)))
    size = counts.sum(dtype=np.float64)
    other_size = others.sum(dtype=np.float64)

    found = (counts + others >= min_count).nonzero()[0]
    counts = counts[found]
    others = others[found]
    g2 = log_likelihood(counts, counts + others, size, size + other_size)
    ratios = np.maximum(counts, _UNSEEN) / size / (np.maximum(others, _UNSEEN) / other_size)
    columns = {"count": counts, "reference_count": others, "g2": g2, "log_ratio": np.log2(ratios)}
    ranks = g2 * np.sign(counts * other_size - others * size)
    return _ranked(words.spell(found), ours.level, columns, ranks)


@reading_counts
def _frequencies(
    source: CountSource | Concordance, level: AtomType | None, window: int
) -> _Frequencies:
    reader = corpus_counts(source, level)
    words, counts, _ = reader.vocabulary()
    if not len(words):
        raise reader.lacks("counts")
    if isinstance(source, Concordance):
        counts = ints(_around_hits(reader, source, window, _SIDES["both"]))
        if not counts.any():
            raise AtomeseValueError("the concordance has no words around its hits to compare")
    # Streams keep their case, even in a space whose other counts were lowercased.
    lowercased = is_lowercased(reader.space._store, reader.level) and all(
        name == lower(name, reader.level) for name in words
    )
    return _Frequencies(reader.level, words.names, counts, lowercased)


@reading_counts
@fill_docstring(_DOCS)
def dispersion(
    streams: CountSource, words: Iterable[Any] | None = None, *, level: AtomType | None = None
) -> Table:
    """Measure how evenly words are spread over the files that some streams came from.

    A stream that has no `origin` counts as a file of its own.

    Parameters
    ----------
    streams : Streams, list of Stream, Tokenizer or AtomSpace
        The text, or a tokenizer or a space that has stored it.
    words : iterable of str, optional
        The words to measure, in the order wanted. The default is all of them, commonest first.
    %(corpus_level)s

    Returns
    -------
    Table
        The columns "word", "count", "files" and "dp". "files" is how many files have the word.
        "dp" is Gries's deviation of proportions: 0 if each file has the word in proportion to its
        size, and near 1 if the word keeps to one small file. It is NaN for an unseen word.

    Examples
    --------
    >>> texts = ["the whale and the whale", "the horse and the cart"]
    >>> streams = AtomSpace().add_streams([text.split() for text in texts], level=Word)
    >>> list(dispersion(streams, ["the", "whale"]))
    [('the', 4, 2, 0.0), ('whale', 2, 1, 0.5)]
    """
    if isinstance(streams, Concordance):
        raise AtomeseTypeError(
            'dispersion takes streams and words; for the spread of hits, use hits.count_by("file")'
        )
    reader = corpus_counts(streams, level, stored=True)
    assert isinstance(reader, StreamCounts)
    vocabulary = reader.vocabulary().words
    table = _words_by_file(reader)
    expected = table.right_sums[table.rights] / table.total
    seen = table.counts / table.left_sums[table.lefts]
    # The shares that are too large add up to as much as those that are too small.
    deviations = sums_by(table.lefts, np.maximum(seen - expected, 0), table.size)
    if words is None:
        names = vocabulary.names
    else:
        listed = [words] if isinstance(words, str) else items("words", words, "a list of words")
        names = [reader.cased([symbol_name(word, reader.level)])[0] for word in listed]
    numbers = vocabulary.numbers(names)  # MISSING takes what is appended to each column.
    return Table(
        {
            "word": symbols_named(list(names), reader.level),
            "count": ints(np.append(table.left_sums, 0)[numbers]),
            "files": np.append(np.diff(table.bounds), 0)[numbers],
            "dp": np.append(deviations, np.nan)[numbers],
        }
    )


def _words_by_file(reader: StreamCounts) -> NumberedPairs:
    """Count the pairs of a word, numbered as in the vocabulary, and a file that it is in."""
    streams, nodes, bounds = reader.tokens_by_stream()
    origins = map(origin_of, reader.space._store.names(streams))
    files, file_numbers = Vocabulary.of(
        origin[0] if origin else stream
        for origin, stream in zip(origins, streams.tolist(), strict=True)
    )
    tokens = reader.vocabulary()
    size = max(len(tokens.words), len(files))
    file_of_position = file_numbers.repeat(np.diff(bounds))
    return NumberedPairs.counted(tokens.numbers_of_nodes(nodes), file_of_position, size)
