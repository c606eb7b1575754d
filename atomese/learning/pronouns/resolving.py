"""`references`: from sentences and groups of pronouns to a table."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from atomese.atoms.access import reading
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.spelling import lower
from atomese.atoms.types import Word
from atomese.errors import AtomeseValueError
from atomese.learning.pronouns.candidates import WEIGHTS, Candidates
from atomese.learning.pronouns.result import References
from atomese.learning.pronouns.text import Text
from atomese.spaces.owners import SpaceOwner
from atomese.spaces.space import AtomSpace
from atomese.statistics.readers.sources import ListedStreams, counts_in
from atomese.streams.annotating import positions_of
from atomese.streams.layers import WORD
from atomese.streams.listings import StreamList, Streams
from atomese.streams.stream import Stream
from atomese.support.arrays import ints
from atomese.support.checks import instance, items, ordered, wrong_type

_COLUMNS = "position", "pronoun", "referent_position", "referent", "share"
_SENTENCES = "lists of words, or streams (tokenizer.add_text makes those from text)"


def references(
    sentences: Iterable[Sequence[str] | Stream] | Stream | SpaceOwner,
    pronouns: Iterable[Iterable[str]],
) -> References:
    """Find what each pronoun of a text stands for, by learning from that text alone.

    Names are known by their capitals, and nouns by the words that they follow. Which names go with
    which group of pronouns is learned, so give a whole book rather than a page.

    Parameters
    ----------
    sentences : iterable of lists of str, streams, or a tokenizer
        The sentences in order, with their case and their punctuation. A tokenizer stands for the
        text that it has stored.
    pronouns : iterable of lists of str
        Groups of pronouns, in any case. The words of one group can stand for the same thing.

    Returns
    -------
    References
        A table with a row for each pronoun. Its `add_links` stores the rows in the graph.

    Examples
    --------
    >>> text = ["Then Anne came in .", "She sat down , and Tom smiled .", "He knew her ."]
    >>> found = references([each.split() for each in text], [["he", "him"], ["she", "her"]])
    >>> found["pronoun"], found["referent"]
    (['She', 'He', 'her'], ['Anne', 'Tom', 'Anne'])
    """
    group_of = _groups(pronouns)
    listed = _listed(sentences)
    instances = None
    if listed and all(isinstance(each, Stream) for each in listed):
        instances, listed = _stored_words(listed[0].space, StreamList(listed))
    rows = list(_rows([_words(each) for each in listed], group_of))
    columns: dict[str, Any] = {name: [row[i] for row in rows] for i, name in enumerate(_COLUMNS)}
    columns["position"] = ints(columns["position"])
    columns["share"] = np.array(columns["share"], np.float64)
    return References(columns, instances)


def _rows(sentences: list[list[str]], group_of: dict[str, int]) -> Iterator[tuple[Any, ...]]:
    # White space between words has a position, but tells nothing.
    places = [at for at, word in enumerate(chain.from_iterable(sentences)) if word.strip()]
    if not places:
        return
    text = Text([list(filter(str.strip, words)) for words in sentences], group_of)
    if not text.is_pronoun.any():
        return
    candidates = Candidates(text)
    positions = candidates.mentions.positions.tolist()
    resolved = candidates.resolved(WEIGHTS)
    for pronoun, (mention, share) in zip(candidates.pronouns.tolist(), resolved, strict=True):
        row = places[positions[pronoun]], text.written[positions[pronoun]]
        if mention is None:
            yield *row, None, None, share
        else:
            yield *row, places[positions[mention]], candidates.mentions.labels[mention], share


def _groups(pronouns: Iterable[Iterable[str]]) -> dict[str, int]:
    """Number the group of each lowercased pronoun."""
    wanted = 'groups of words, such as [["he", "him"], ["she", "her"]]'
    group_of: dict[str, int] = {}
    for number, group in enumerate(items("pronouns", pronouns, wanted)):
        for word in items("each group of pronouns", group, "a list of words"):
            name = lower(instance("a pronoun", word, str), Word)
            if group_of.setdefault(name, number) != number:
                raise AtomeseValueError(
                    f"{word!r} is in two groups of pronouns; leave it out of one, or join the two"
                )
    if not group_of:
        raise AtomeseValueError(f"pronouns is empty; pass {wanted}")
    return group_of


def _listed(sentences: Any) -> list[Any]:
    if isinstance(sentences, SpaceOwner):
        sentences = counts_in(sentences)  # A model of some streams stands for those alone.
    if isinstance(sentences, AtomSpace):
        sentences = sentences.streams
        if not len(sentences):
            raise AtomeseValueError("there is no stored text; a tokenizer's add_text stores some")
    if isinstance(sentences, ListedStreams):
        return sentences.streams
    if isinstance(sentences, Stream):
        return [sentences]
    if isinstance(sentences, Streams):
        return list(sentences.values())
    return list(ordered("sentences", sentences, _SENTENCES))


def _words(sentence: Any) -> list[str]:
    """Take a list of words, or the words of a treebank's sentence."""
    words = list(ordered("each sentence", getattr(sentence, "words", sentence), _SENTENCES))
    for word in words:
        if not isinstance(word, str):
            raise wrong_type("each word", "a str", word)
    return words


@reading
def _stored_words(space: AtomSpace, streams: StreamList) -> tuple[AtomArray, list[list[str]]]:
    """Return the instances of some streams, and the words of each as they were written."""
    for stream in streams:
        if not stream.level.is_a(Word):
            raise AtomeseValueError(
                f"references reads streams of Words, not of {stream.level}s; pass only those, "
                "as tokenizer.add_text returns them"
            )
    written = streams.layer(WORD)
    return AtomArray(space, positions_of(space, streams).instances), written
