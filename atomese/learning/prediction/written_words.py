"""A text as its reader sees it, beside the symbols that a model sees.

A reader's word runs from one space to the next, so "sat." is one word of two symbols. In a script
that is written without spaces, each word that the tokenizer finds is a word of the reader's too.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import regex

from atomese.atoms.alphabet import symbols_named
from atomese.atoms.types import AtomType, Token, Word
from atomese.corpora.reading import UNSPACED
from atomese.display.tables import Table
from atomese.learning.passages import Passage
from atomese.learning.stored_text import sentences_in
from atomese.learning.tokenizer import Tokenizer
from atomese.support.arrays import Flags, Floats, Ints, ints, offsets_of, sums_by
from atomese.text.encoded import Encoded

_WORD_OF_CHARACTERS = regex.compile(r"\s*\S+")
_CLUSTER = regex.compile(r"\X")


class WrittenWords(NamedTuple):
    """Some texts' words as they are written, and their sentences as lines of symbols."""

    words: list[Any]
    texts: Ints  # The text of each word.
    symbols: Encoded
    owners: Ints  # The word of each symbol, ascending. A word may own none.
    origins: list[tuple[str, int]] | None = None  # The file and the line of each sentence.


class _Cut(NamedTuple):
    """Passages that were cut as `add_text` cuts them, with their sentences laid end to end."""

    text: str
    symbols: Encoded
    starts: Ints  # Where each symbol lies in `text`.
    stops: Ints
    passages: Ints  # The passage of each symbol.
    origins: list[Any]


def _cut(tokenizer: Tokenizer, passages: Iterable[Passage]) -> _Cut:
    sentences = sentences_in(tokenizer, list(passages))
    texts = sentences.texts
    words = tokenizer._spelled(texts)
    symbols = Encoded(Word, tokenizer._word_names(words.spellings), words.codes, words.bounds)
    passage_numbers = np.repeat(np.arange(len(sentences.sizes)), ints(sentences.sizes))
    lengths = np.diff(words.bounds)
    starts = words.starts() + np.repeat(offsets_of(list(map(len, texts)))[:-1], lengths)
    return _Cut(
        "".join(texts),
        symbols,
        starts,
        starts + ints(list(map(len, words.spellings)))[words.codes],
        np.repeat(passage_numbers, lengths),
        sentences.origins,
    )


def words_of_passages(tokenizer: Tokenizer, passages: Iterable[Passage]) -> WrittenWords:
    """Find the words of running text."""
    cut = _cut(tokenizer, passages)
    is_first = np.ones(len(cut.starts), np.bool_)
    if tokenizer._expects_spaces():
        unspaced = Encoded.of([cut.text]).where(UNSPACED.match)
        after_gap = cut.starts[1:] != cut.stops[:-1]
        is_first[1:] = after_gap | unspaced[cut.starts[1:]] | unspaced[cut.stops[:-1] - 1]
    is_last = np.roll(is_first, -1)
    spans = zip(cut.starts[is_first].tolist(), cut.stops[is_last].tolist(), strict=True)
    words = [cut.text[start:stop] for start, stop in spans]
    origins = cut.origins if cut.origins and cut.origins[0][0] is not None else None
    return WrittenWords(words, cut.passages[is_first], cut.symbols, is_first.cumsum() - 1, origins)


def words_as_listed(tokenizer: Tokenizer, texts: list[list[str]]) -> WrittenWords:
    """Take each item of a list for one word, and cut the text that the items spell together.

    Cutting changes white space, so a symbol is matched to its item by counting the *runs* of other
    characters. A forced word that spans two items belongs to the first.
    """
    words = list(chain.from_iterable(texts))
    cut = _cut(tokenizer, [Passage(" ".join(" ".join(items).split())) for items in texts])
    spaces = Encoded.of([cut.text]).where(str.isspace)
    run_starts = (~spaces & np.roll(spaces, 1)).nonzero()[0]  # The text ends in a space.
    runs = run_starts.searchsorted(cut.starts, "right") - 1
    item_of_run = np.repeat(np.arange(len(words)), ints([len(word.split()) for word in words]))
    return WrittenWords(words, _text_numbers(texts), cut.symbols, item_of_run[runs])


def words_of_symbols(texts: list[Sequence[str]], level: AtomType) -> WrittenWords:
    """Take lines that need no cutting. Each symbol is a word, unless the symbols are characters."""
    if level is not Token:
        symbols = Encoded.of(texts, level)
        words = symbols_named(symbols.symbols(), level)
        return WrittenWords(words, _text_numbers(texts), symbols, np.arange(len(words)))
    spelled = [_words_of_characters(str(text)) for text in texts]
    symbols = Encoded.of(map("".join, spelled))
    words = list(chain.from_iterable(spelled))
    owners = np.repeat(np.arange(len(words)), ints(list(map(len, words))))
    return WrittenWords(list(map(str.strip, words)), _text_numbers(spelled), symbols, owners)


def _words_of_characters(text: str) -> list[str]:
    """Give each word the space before it. An unspaced script has a word for each character."""
    words = []
    for run in _WORD_OF_CHARACTERS.findall(text):
        if run.isascii() or not UNSPACED.search(run):
            words.append(run)
        else:
            first, *others = _CLUSTER.findall(run.lstrip())
            words += [run[: len(run) - len(run.lstrip())] + first, *others]
    return words


def _text_numbers(texts: Sequence[Sequence[Any]]) -> Ints:
    return np.repeat(np.arange(len(texts)), ints(list(map(len, texts))))


def table_of(written: WrittenWords, bits: Floats, counts: Ints, unknown: Flags) -> Table:
    """Sum up each word, given the bits and the count of each symbol, and which are unknown."""
    owners = written.owners
    size = len(written.words)
    bounds = offsets_of(np.bincount(owners, minlength=size))
    has_symbols = np.diff(bounds) > 0
    firsts = bounds[:-1][has_symbols]

    # A word's count is that of its rarest symbol. Its marks count only if it has nothing else.
    is_mark = ~written.symbols.where(lambda name: any(map(str.isalnum, name)))
    has_letters = sums_by(owners, ~is_mark, size) > 0
    counts = np.where(is_mark & has_letters[owners], np.iinfo(np.int64).max, counts)
    word_counts = np.zeros(size, np.int64)
    word_counts[has_symbols] = np.minimum.reduceat(counts, firsts)

    columns: dict[str, Any] = {"word": written.words}
    if written.origins is None:
        columns["text"] = written.texts
        columns["position"] = np.arange(size) - written.texts.searchsorted(written.texts)
    else:
        sentences = written.symbols.bounds.searchsorted(firsts, "right") - 1
        columns["file"] = [written.origins[each][0] for each in sentences.tolist()]
        columns["line"] = ints([line for _, line in written.origins])[sentences]
        columns["sentence"] = np.unique(sentences, return_inverse=True)[1]
        columns["position"] = np.arange(size) - sentences.searchsorted(sentences)
    columns["bits"] = np.where(has_symbols, sums_by(owners, bits, size), np.nan)
    columns["count"] = word_counts
    columns["unknown"] = sums_by(owners, unknown, size) > 0
    return Table(columns)
