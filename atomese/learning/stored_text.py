"""Cutting text into what `Tokenizer.add_text` stores: a line of Words for each sentence."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate, compress, repeat
from operator import methodcaller
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from atomese.atoms.types import Word
from atomese.corpora.annotated import Sentence
from atomese.corpora.pipes import unwrapped
from atomese.learning.passages import Passage
from atomese.learning.token_lists import word_name
from atomese.streams.layers import SENTENCE_ID, SPACE_AFTER, WORD, Layer
from atomese.support.arrays import Codes, Flags, Ints, ints, offsets_of
from atomese.support.vocabulary import MISSING, Vocabulary
from atomese.text.encoded import Encoded
from atomese.text.sources import in_batches

if TYPE_CHECKING:
    from atomese.learning.tokenizer import Tokenizer

# Sentences are found in long stretches, because a tokenizer that was not learned judges the
# abbreviations from them. Words are cut in shorter ones, so that the arrays stay small.
_SPLIT_AT_ONCE = 1 << 22
_CUT_AT_ONCE = 1 << 20


class CutSentences(NamedTuple):
    """The Words of some sentences, and what else their streams are to keep."""

    words: Encoded
    origins: list[tuple[str, int]] | None = None
    layers: dict[str, Layer] | None = None
    stream_values: dict[str, Layer] | None = None


@dataclass
class Sentences:
    """Columns with a row for each sentence."""

    # Each is on one line, and ends in white space unless the next sentence touches it.
    texts: list[str] = field(default_factory=list)
    origins: list[tuple[Any, int]] = field(default_factory=list)
    ids: list[str | None] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)  # How many of the rows each passage has.

    def add(self, sentences: list[str], passage: Passage) -> None:
        """Unwrap a passage's sentences, and find the line of each."""
        self.sizes.append(len(sentences))
        if not sentences:
            return
        text, file, line, has_lines_of_file = passage
        lines = [line] * len(sentences)
        if has_lines_of_file and "\n" in text:
            breaks = map(methodcaller("count", "\n"), sentences[:-1])
            lines = list(accumulate(breaks, initial=line))
            # Only the first sentence can start with white space.
            lines[0] += text.count("\n", 0, len(text) - len(text.lstrip()))
        self.texts += [
            unwrapped(sentence) + " " if sentence[-1].isspace() else unwrapped(sentence)
            for sentence in sentences
        ]
        self.texts[-1] += " "
        self.origins += zip(repeat(file), lines)
        self.ids += [getattr(text, "sent_id", None)] * len(sentences)


def cut_passages(tokenizer: Tokenizer, passages: Iterable[Passage]) -> CutSentences:
    """Cut passages into sentences and those into words. A sentence without words is left out."""
    spellings = Vocabulary[str]()
    code_parts: list[Codes] = [np.zeros(0, np.int32)]
    touching_parts: list[Flags] = [np.zeros(0, np.bool_)]
    length_parts: list[Ints] = [ints([])]
    origins: list[tuple[Any, int]] = []
    ids: list[str | None] = []
    for batch in in_batches(passages, _SPLIT_AT_ONCE, lambda passage: len(passage.text)):
        sentences = sentences_in(tokenizer, batch)
        origins += sentences.origins
        ids += sentences.ids
        for texts in in_batches(sentences.texts, _CUT_AT_ONCE):
            words = tokenizer._spelled(texts)
            code_parts.append(spellings.add_all(words.spellings).astype(np.int32)[words.codes])
            touching_parts.append(words.touch_next())
            length_parts.append(np.diff(words.bounds))
    codes = np.concatenate(code_parts)
    lengths = np.concatenate(length_parts)
    if not lengths.all():
        origins = list(compress(origins, lengths))
        ids = list(compress(ids, lengths))

    names = tokenizer._word_names(spellings.names)
    alphabet, name_codes = Vocabulary.of(names)
    # A spelling is kept only where it is not the Word's own name.
    differs = np.fromiter(map(str.__ne__, spellings.names, names), np.bool_, len(names))
    kept_spellings, spelling_codes = spellings.taken(differs)
    touching = np.concatenate(touching_parts)
    layers = {
        WORD: Layer(kept_spellings.names, spelling_codes.astype(np.int32)[codes]),
        SPACE_AFTER: Layer([False], np.where(touching, np.int8(0), np.int8(MISSING))),
    }
    known_ids: Vocabulary[Any] = Vocabulary.of(filter(None, ids))[0]
    stream_values = (
        {SENTENCE_ID: Layer(known_ids.names, known_ids.numbers(ids))} if known_ids else {}
    )
    bounds = offsets_of(lengths[lengths > 0])
    return CutSentences(
        Encoded(Word, alphabet.names, name_codes.astype(np.int32)[codes], bounds),
        origins if origins and origins[0][0] is not None else None,
        layers,
        stream_values,
    )


def sentences_in(tokenizer: Tokenizer, passages: list[Passage]) -> Sentences:
    """Cut passages into sentences, as they are stored."""
    running = [passage.text for passage in passages if not _is_one_sentence(passage.text)]
    sentence_lists = iter(tokenizer._sentence_lists(running))
    sentences = Sentences()
    for passage in passages:
        found = [passage.text] if _is_one_sentence(passage.text) else next(sentence_lists)
        sentences.add(found, passage)
    return sentences


def _is_one_sentence(text: str) -> bool:
    return isinstance(text, Sentence) and text != "" and "\n" not in text


def cut_symbol_lines(tokenizer: Tokenizer, lines: list[Any]) -> CutSentences:
    """Cut lines at a level other than Token, whose words have no spelling but their names."""
    level = tokenizer.level
    sentences = [list(each) for found in tokenizer._sentence_lists(lines) for each in found]
    names = (
        [word_name(token, level) for token in tokens if not "".join(token).isspace()]
        for tokens in tokenizer._named_tokens(Encoded.of(sentences, level))
    )
    return CutSentences(Encoded.of(filter(None, names), Word))
