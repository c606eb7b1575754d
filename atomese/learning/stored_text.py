"""Cutting text into what `Tokenizer.add_text` stores: a line of Words for each sentence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from atomese.atoms.types import Word
from atomese.corpora.annotated import Sentence
from atomese.corpora.pipes import unwrapped
from atomese.learning.passages import Passage
from atomese.learning.token_lists import word_name
from atomese.streams.layers import Layer
from atomese.support.arrays import Codes, Flags, Ints, ints, offsets_of
from atomese.support.vocabulary import MISSING, Vocabulary
from atomese.text.encoded import Encoded
from atomese.text.sources import in_batches

if TYPE_CHECKING:
    from atomese.learning.tokenizer import Tokenizer

# Sentences are found in long stretches, because a tokenizer that was not learned judges the
# abbreviations from them. Words are cut in short ones, because each is a Python object for a while.
_SPLIT_AT_ONCE = 1 << 22
_CUT_AT_ONCE = 1 << 17


class CutSentences(NamedTuple):
    """The Words of some sentences, and what else their streams are to keep."""

    words: Encoded
    origins: list[tuple[str, int]] | None = None
    layers: dict[str, Layer] | None = None
    stream_values: dict[str, Layer] | None = None


class _Sentence(NamedTuple):
    text: str  # On one line. It ends in white space unless the next sentence touches it.
    file: str | None
    line: int
    id: str | None = None


def cut_passages(tokenizer: Tokenizer, passages: Iterable[Passage]) -> CutSentences:
    """Cut passages into sentences and those into words. A sentence without words is left out."""
    spellings = Vocabulary[str]()
    code_parts: list[Codes] = [np.zeros(0, np.int32)]
    touching_parts: list[Flags] = [np.zeros(0, np.bool_)]
    length_parts: list[Ints] = [ints([])]
    origins: list[Any] = []
    ids = []
    sentences = _sentences(tokenizer, passages)
    for batch in in_batches(sentences, _CUT_AT_ONCE, lambda sentence: len(sentence.text)):
        texts = [sentence.text for sentence in batch]
        words = tokenizer._spelled(texts)
        code_parts.append(spellings.add_all(words.spellings).astype(np.int32)[words.codes])
        touching_parts.append(words.stops == np.append(words.starts, sum(map(len, texts)))[1:])
        lengths = np.diff(words.bounds)
        length_parts.append(lengths[lengths > 0])
        for index in lengths.nonzero()[0].tolist():
            origins.append((batch[index].file, batch[index].line))
            ids.append(batch[index].id)
    codes = np.concatenate(code_parts)

    names = tokenizer._word_names(spellings.names)
    alphabet, name_codes = Vocabulary.of(names)
    # A spelling is kept only where it is not the Word's own name.
    differs = np.fromiter(map(str.__ne__, spellings.names, names), np.bool_, len(names))
    kept_spellings, spelling_codes = spellings.taken(differs)
    touching = np.concatenate(touching_parts)
    layers = {
        "word": Layer(kept_spellings.names, spelling_codes.astype(np.int32)[codes]),
        "space_after": Layer([False], np.where(touching, np.int8(0), np.int8(MISSING))),
    }
    known_ids: Vocabulary[Any] = Vocabulary.of(filter(None, ids))[0]
    stream_values = {"sent_id": Layer(known_ids.names, known_ids.numbers(ids))}
    bounds = offsets_of(np.concatenate(length_parts))
    return CutSentences(
        Encoded(Word, alphabet.names, name_codes.astype(np.int32)[codes], bounds),
        origins if origins and origins[0][0] is not None else None,
        layers,
        stream_values if len(known_ids) else None,
    )


def _sentences(tokenizer: Tokenizer, passages: Iterable[Passage]) -> Iterator[_Sentence]:
    for batch in in_batches(passages, _SPLIT_AT_ONCE, lambda passage: len(passage.text)):
        running = [passage.text for passage in batch if not _is_one_sentence(passage.text)]
        sentence_lists = iter(tokenizer._sentence_lists(running))
        for passage in batch:
            if _is_one_sentence(passage.text):
                sent_id = getattr(passage.text, "sent_id", None)
                yield _Sentence(passage.text + " ", passage.file, passage.line, sent_id)
            else:
                yield from _located(next(sentence_lists), passage)


def _is_one_sentence(text: str) -> bool:
    return isinstance(text, Sentence) and "\n" not in text


def _located(sentences: list[str], passage: Passage) -> Iterator[_Sentence]:
    """Unwrap a passage's sentences, and find the line of each."""
    text, file, line, has_lines_of_file = passage
    indent = len(text) - len(text.lstrip())  # Only the first sentence can start with white space.
    for number, sentence in enumerate(sentences, 1):
        first_line = line
        if has_lines_of_file:
            first_line += sentence.count("\n", 0, indent)
            line += sentence.count("\n")
            indent = 0
        if sentence[-1].isspace() or number == len(sentences):
            yield _Sentence(unwrapped(sentence) + " ", file, first_line)
        else:
            yield _Sentence(unwrapped(sentence), file, first_line)


def cut_symbol_lines(tokenizer: Tokenizer, lines: list[Any]) -> CutSentences:
    """Cut lines at a level other than Token, whose words have no spelling but their names."""
    level = tokenizer.level
    sentences = [list(each) for found in tokenizer._sentence_lists(lines) for each in found]
    names = (
        [word_name(token, level) for token in tokens if not "".join(token).isspace()]
        for tokens in tokenizer._named_tokens(Encoded.of(sentences, level))
    )
    return CutSentences(Encoded.of(filter(None, names), Word))
