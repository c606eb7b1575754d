"""The forms in which a grammar takes sentences: as words, as streams, or as text to cut."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from os import PathLike
from typing import Any, NamedTuple

from atomese.atoms.access import reading
from atomese.atoms.types import AtomType, Word
from atomese.corpora.annotated import Sentence
from atomese.corpora.pipes import unwrapped
from atomese.corpora.reading import Reading
from atomese.errors import AtomeseTypeError
from atomese.learning.grammar.batches import each_sentence, sentence_words
from atomese.learning.passages import passages_of
from atomese.learning.tokenizer import METADATA_KEY, Tokenizer
from atomese.streams.layers import SENTENCE_ID, Written
from atomese.streams.listings import Streams
from atomese.streams.stream import Stream
from atomese.support.checks import ordered
from atomese.text.sources import TextSource, in_batches

_CUT_AT_ONCE = 1 << 18


class Given(NamedTuple):
    """One sentence, as it was written and by the names of its Words."""

    written: list[str]
    names: list[str]
    text: str | None = None
    sent_id: str | None = None


def given_sentence(sentence: Any, level: AtomType, tokenizer: Tokenizer | None) -> Given:
    """Take one sentence. A str is cut by the tokenizer, unless its file has marked its words."""
    if level is Word and isinstance(sentence, Sentence):
        words = sentence.words
        return Given(words, words, str(sentence), getattr(sentence, "sent_id", None))
    if level is Word and isinstance(sentence, str):
        return next(_cut([sentence], tokenizer))
    words = sentence_words(sentence, level)
    if isinstance(sentence, Stream):
        return _of_stream(sentence, words)
    return Given(words, words)


def given_sentences(
    source: TextSource, level: AtomType, tokenizer: Tokenizer | None
) -> Iterator[Given]:
    """Take many sentences. A lone str, or a file, is running text."""
    if level is not Word:
        yield from (Given(words, words) for words in each_sentence(source, level))
        return
    if isinstance(source, str) and not isinstance(source, Sentence):
        source = sentences_in([source], tokenizer)
    elif isinstance(source, Streams):
        source = source.values()
    elif isinstance(source, Sentence | Stream | PathLike):
        source = [source]
    items: Iterable[Any] = ordered("lines", source, "a list of sentences")
    kind: Any
    for kind, run in groupby(items, type):
        if issubclass(kind, PathLike):
            texts = (passage.text for passage in passages_of(list(run), Reading(), by_line=False))
            yield from given_sentences(sentences_in(texts, tokenizer), level, tokenizer)
        elif issubclass(kind, str) and not issubclass(kind, Sentence):
            yield from _cut(run, tokenizer)
        elif kind is Stream:
            streams = list(run)
            for stream, words in zip(streams, each_sentence(streams, level), strict=True):
                yield _of_stream(stream, words)
        else:
            yield from (given_sentence(each, level, tokenizer) for each in run)


def sentences_in(texts: Iterable[str], tokenizer: Tokenizer | None) -> Iterator[str]:
    """Cut texts into sentences. One whose file has marked its words is a sentence already."""
    for text in texts:
        if isinstance(text, Sentence):
            yield text
        else:
            yield from filter(str.strip, _required(tokenizer).sentences(text))


def _cut(sentences: Iterable[str], tokenizer: Tokenizer | None) -> Iterator[Given]:
    for texts in in_batches(map(unwrapped, sentences), _CUT_AT_ONCE):
        for text, words in zip(texts, _required(tokenizer)._spelled_word_lists(texts), strict=True):
            written = [spelling for spelling, _, _ in words]
            yield Given(written, [name for _, name, _ in words], text.strip())


def _required(tokenizer: Tokenizer | None) -> Tokenizer:
    if tokenizer is None:
        raise AtomeseTypeError(
            "this grammar was learned from lists of words, so it cannot cut a str; split it first, "
            "or learn the grammar from a tokenizer"
        )
    return tokenizer


@reading
def _of_stream(stream: Stream, names: list[str]) -> Given:
    """Spell a stream as it was written, if a tokenizer or a treebank may have recorded that."""
    store = stream._store
    sent_id = store.value_of(stream._node, SENTENCE_ID)
    if sent_id is None and METADATA_KEY not in store.metadata:
        return Given(names, names)
    written = Written(store, stream.instances()._ids, names)
    text = written.text(0, len(names)).strip()
    return Given(written.words, names, text, None if sent_id is None else str(sent_id))
