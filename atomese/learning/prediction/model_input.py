"""Bringing whatever a user gives a language model to the symbols that it was estimated from."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.access import reading
from atomese.atoms.alphabet import is_numeric, symbols_of
from atomese.atoms.types import AtomType, Token, TokenInstance
from atomese.corpora.annotated import Sentence
from atomese.corpora.reading import Reading
from atomese.learning.passages import Passage, passages_of
from atomese.learning.prediction.written_words import (
    WrittenWords,
    words_as_listed,
    words_of_passages,
    words_of_symbols,
)
from atomese.learning.stored_text import cut_passages, sentences_in
from atomese.learning.tokenizer import Tokenizer
from atomese.streams.listings import Streams
from atomese.streams.stream import Stream
from atomese.support.arrays import among
from atomese.support.checks import instance
from atomese.text.encoded import Encoded
from atomese.text.sources import Source, TextSource

_BATCH_SYMBOLS = 1 << 20


class ModelInput(NamedTuple):
    """How a model reads: at its level, and through the tokenizer of its text if it has one."""

    level: AtomType
    tokenizer: Tokenizer | None
    is_own_tokenizer: bool  # The model was made of it, and did not just find it in the space.

    @property
    def has_words(self) -> bool:
        """Whether its symbols are neither characters nor numbers."""
        return self.level is not Token and not is_numeric(self.level)

    def cutter_of(self, text: object) -> Tokenizer | None:
        """Return the tokenizer, if this is text for it to cut."""
        if self.tokenizer is None:
            return None
        if isinstance(text, Sentence) and not self.is_own_tokenizer:
            return None  # It stands for its own words, as it does for `add_streams`.
        return self.tokenizer if isinstance(text, str | os.PathLike) else None

    def names(self, text: Any) -> Sequence[str]:
        """Return the names of one text's symbols, with a line break between its sentences."""
        tokenizer = self.cutter_of(text)
        if tokenizer is not None and isinstance(text, str):
            sentences = sentences_in(tokenizer, [Passage(text)]).texts
            lines = filter(None, tokenizer._spelled_word_lists(sentences))
            return [name for line in lines for name in ("\n", *(word[1] for word in line))][1:]
        if type(text) in (str, list):  # This spares a short sentence the cost of a Source.
            return symbols_of(text, self.level)
        names: Sequence[str] = next(Source.of_one(text, self.level).lines())
        return names

    def batches(self, source: TextSource) -> tuple[Iterable[Encoded], bool]:
        """Encode the sentences of a source, and tell whether the tokenizer cut them."""
        first, source = _peeked(source)
        tokenizer = self.cutter_of(first)
        if tokenizer is not None:
            return [cut_passages(tokenizer, _passages(source)).words], True
        return self._uncut(first, source).batches(_BATCH_SYMBOLS), False

    def written_words(self, source: TextSource) -> tuple[WrittenWords, bool]:
        """Find the words that a reader sees, and tell whether the tokenizer cut them."""
        first, source = _peeked(source)
        tokenizer = self.cutter_of(first)
        if tokenizer is not None:
            return words_of_passages(tokenizer, _passages(source)), True
        if self.has_words and isinstance(first, str) and not isinstance(first, Sentence):
            source = map(_split, Source(source, Token).lines())
        lines = list(self._uncut(first, source).lines())
        if self.tokenizer is None or isinstance(first, Stream | Sentence):
            return words_of_symbols(lines, self.level), False
        lists = [[instance("each word", word, str) for word in line] for line in lines]
        return words_as_listed(self.tokenizer, lists), True

    def _uncut(self, first: object, source: Any) -> Source:
        """Without a tokenizer, the words of a plain file are what white space separates."""
        if self.has_words and isinstance(first, os.PathLike):
            texts = chain.from_iterable(map(Reading().texts, Reading().files(source)))
            source = map(_split, texts)
        return Source(source, self.level)


@reading
def without_text(tokenizer: Tokenizer) -> Tokenizer:
    """Copy a tokenizer without the streams of its space, or the Words that only they hold."""
    store = tokenizer._store
    ids = np.concatenate([store.stored_ids(kind._code) for kind in tokenizer.space.type_counts()])
    members, bounds = store.members(ids)
    holders = np.repeat(ids, np.diff(bounds))
    of_streams = holders[store.types(members) == TokenInstance._code]
    is_used = (np.diff(bounds) > 0) | (store.counts(ids) > 0)
    part, _ = tokenizer.space._copy_part(ids[is_used & ~among(ids, of_streams)])
    return type(tokenizer)._restore(part, tokenizer._settings())


def _peeked(source: Any) -> tuple[object, Any]:
    """Return a source's first text, stream or path, and the source with nothing used up."""
    if isinstance(source, str | Stream | os.PathLike) or not isinstance(source, Iterable):
        return source, source
    if isinstance(source, Iterator):
        ahead = list(islice(source, 1))
        return next(iter(ahead), None), chain(ahead, source)
    return next(iter(source.values() if isinstance(source, Streams) else source), None), source


def _passages(source: TextSource) -> Iterator[Passage]:
    return passages_of(source, Reading(), by_line=False)


def _split(text: str) -> list[str]:
    return text.words if isinstance(text, Sentence) else text.split()
