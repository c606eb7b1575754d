"""Examples as users give them, and as atoms."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import regex

from atomese.atoms.access import Store
from atomese.atoms.alphabet import run_of
from atomese.atoms.types import AtomType, Link, Token, Word, library_type
from atomese.corpora.reading import Reading
from atomese.errors import AtomeseValueError
from atomese.learning.token_lists import word_name
from atomese.learning.words.model_atoms import words_named
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import ints
from atomese.support.checks import flat, lines_of, ordered, refuse_file_names

ExampleLink = library_type(
    Link,
    "ExampleLink",
    "ExampleLink(word, ...): a line as the user wants it cut. A Token stands for a space in it.",
)

Examples: TypeAlias = os.PathLike[str] | Iterable[Any]

_WANTED = "a list of lines, each a list of words, or the Path of a segmented file"
_WRITTEN_WORD = regex.compile(r"\w+(?:[^\w\s]\w+)*")
_MOST_PARTS = 5  # Of one written word, as in `out - of - date`.
_BOUND = 10  # `do` joins `n't`, as `don't` is this many times commoner than one of its parts.


def checked_examples(examples: Examples, level: AtomType) -> list[list[str]]:
    """Return the Word names of each example, and a space for each run of white space."""
    if isinstance(examples, str):
        refuse_file_names([examples])
        examples = examples.splitlines()
    elif isinstance(examples, os.PathLike):
        path = examples
        examples = Reading(plain="segmented").corpus(examples)
        if not examples:
            raise AtomeseValueError(f"{path} holds no examples")
    given = list(lines_of("examples", examples, _WANTED))
    refuse_file_names(given[:2])
    lines = list(filter(None, (list(_names(line, level)) for line in given)))
    if given and all(len(names) < 2 for names in lines):
        raise AtomeseValueError(
            "no example has two words, so none shows a cut: give each as a list of words, "
            "or in a file with spaces between the words"
        )
    return lines


def _names(line: Any, level: AtomType) -> Iterator[str]:
    words = getattr(line, "tokens", line)
    if isinstance(words, str):
        words = words.split()
    for word in ordered("an example", words, "a list of words"):
        name = word_name(
            run_of(word if isinstance(word, str | bytes) else _row(word), level), level
        )
        if name:
            yield " " if name.isspace() else name


def _row(word: Any) -> Any:
    return list(flat("a word of an example", word, "a str, or a tuple of symbols"))


def store_examples(
    space: AtomSpace,
    examples: list[list[str]],
    fold: Callable[[str], str],
    sample: Sequence[Any],
    is_spaced: Callable[[str], bool],
) -> None:
    """Add checked examples to a space. Call this under `writing`.

    `fold` gives a word's name as the model spells it. If the examples show no spaces, those of a
    line whose letters are `is_spaced` are put back, by how `sample` and the space write its words.
    """
    store = space._store
    examples = [[fold(name) for name in names] for names in examples]
    if not any(" " in names for names in examples):
        spaced = [_is_mostly(is_spaced, "".join(names)) for names in examples]
        if any(spaced):
            written = _written_words(store, fold("\n".join(sample)))
            pairs = zip(examples, spaced, strict=True)
            examples = [_with_spaces(names, written) if flag else names for names, flag in pairs]
    for names in examples:
        members = [store.add_node((Token if name == " " else Word)._code, name) for name in names]
        store.add_link(ExampleLink._code, members)


def _is_mostly(test: Callable[[str], bool], text: str) -> bool:
    letters = list(filter(str.isalpha, text)) or list(text)
    return 2 * sum(map(test, letters)) > len(letters)


def _written_words(store: Store, text: str) -> Counter[str]:
    """Count what stands between spaces, without the marks around it, and with any period."""
    words = store.ids([Word._code])
    written = Counter(dict(zip(store.names(words), store.counts(words).tolist(), strict=True)))
    for chunk, count in Counter(text.split()).items():
        for word in {*_WRITTEN_WORD.findall(chunk), chunk}:
            written[word] += count
    return written


def _with_spaces(names: list[str], written: Counter[str]) -> list[str]:
    """Put a space between words, but for those that the corpus writes as one, as `do` and `n't`."""

    def is_one(parts: list[str]) -> bool:
        count = written["".join(parts)]
        has_mark = any(not part[0].isalnum() for part in parts[1:])
        return count > (0 if has_mark else _BOUND * min(written[part] for part in parts))

    spaced = []
    start = 0
    while start < len(names):
        stops = range(min(start + _MOST_PARTS, len(names)), start + 1, -1)
        stop = next((stop for stop in stops if is_one(names[start:stop])), start + 1)
        spaced += [*names[start:stop], " "]
        start = stop
    return spaced[:-1]


def read_examples(store: Store, level: AtomType) -> list[list[Any]]:
    """Return the words and spaces of each example. Call this under `reading`."""
    examples = []
    for link in store.ids([ExampleLink._code]).tolist():
        members = store.members(ints([link]))[0]
        nodes = members[np.isin(store.types(members), (Word._code, Token._code))]
        words = words_named(list(filter(None, store.names(nodes))), level)
        if words:
            examples.append(words)
    return sorted(examples)  # So that the order in which they were stored does not matter.
