"""The classes of a space's grammar, and its parses of a few sentences. Use it under `reading`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np

from atomese.atoms.types import AtomType, Word
from atomese.display.printing import clip
from atomese.errors import AtomeseValueError
from atomese.explorer import samples
from atomese.explorer.excerpt import NAME_LENGTH
from atomese.explorer.neighbours import find_words
from atomese.explorer.passages import Passage
from atomese.explorer.texts import as_words
from atomese.learning.grammar import Grammar, WordClass
from atomese.learning.grammar.class_chains import class_nodes
from atomese.learning.tokenizer import Tokenizer
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Ints, ints

_WORDS_PER_CLASS = 12  # These get details.
_LISTED_WORDS = 2000
_CHOSEN_WORDS = 12  # The longest sentence that is chosen.
_MOST_WORDS = 60  # The longest that is drawn.
_MADE_UP = 3


class GrammarView:
    """What the page shows of a grammar. `nodes` are those that it mentions."""

    def __init__(self, grammar: Grammar, sentences: list[Passage]) -> None:
        store = grammar._store
        level = grammar.level
        self._store = store
        self._level_number = grammar.space.levels.index(level)
        self.classes = grammar.classes
        self.class_nodes = class_nodes(store, WordClass)
        self._members = [
            store.find_nodes(level._code, group[:_WORDS_PER_CLASS]) for group in self.classes.groups
        ]
        self._sentences = sentences
        self._parses = [grammar.parse(list(each.symbols[:_MOST_WORDS])) for each in sentences]
        self._words = [find_words(store, parse.words, level) for parse in self._parses]
        self.nodes = np.concatenate([self.class_nodes, *self._members, *self._words])

    @classmethod
    def of(
        cls,
        space: AtomSpace,
        tokenizer: Tokenizer | None,
        asked: list[Passage],
        text: list[Passage],
    ) -> Self | None:
        """Parse the samples that were asked for, or else some of the text. None if no grammar."""
        try:
            grammar = Grammar(space)
            grammar.classes  # noqa: B018 - Refuses classes that were edited past what a grammar is.
        except AtomeseValueError:
            return None
        given = asked or text
        ours = [passage for passage in given if passage.level is grammar.level]
        if not ours and grammar.level is Word:
            ours = as_words(tokenizer, given)
        ours = [p._replace(symbols=[w for w in p.symbols if not w.isspace()]) for p in ours]
        ours = [passage for passage in ours if passage.symbols]
        shown = ours if asked else samples.choose(ours, _CHOSEN_WORDS)
        return cls(grammar, shown or _made_up(grammar))

    def classes_of(self, tokens: dict[tuple[AtomType, int], Ints]) -> dict[int, int]:
        """Return the number of each token's class, for those that are words with a class."""
        words = tokens.get((self.classes.level, 1), ints([]))
        named = zip(words.tolist(), self._store.names(words), strict=True)
        return {word: self.classes[name] for word, name in named if name in self.classes}

    def data(self, numbers: Callable[[Ints], list[int]]) -> dict[str, Any]:
        """Return it as the page reads it, where `numbers` gives each node's place in the page."""
        classes = zip(numbers(self.class_nodes), self.classes.groups, strict=True)
        parses = zip(self._sentences, self._parses, self._words, strict=True)
        return {
            "level": self._level_number,
            "classes": [
                {"node": node, "size": len(group), "words": _clipped(group[:_LISTED_WORDS])}
                for node, group in classes
            ],
            "parses": [
                {
                    "name": sentence.name,
                    "leftOut": max(len(sentence.symbols) - _MOST_WORDS, 0),
                    "words": _clipped(parse.words),
                    "nodes": numbers(nodes),
                    "classes": parse.classes,
                    "heads": parse.heads(),
                    "cost": round(parse.cost, 1),
                    "accepted": parse.accepted,
                }
                for sentence, parse, nodes in parses
            ],
        }


def _clipped(words: Sequence[str]) -> list[str]:
    return [clip(word, NAME_LENGTH) for word in words]


def _made_up(grammar: Grammar) -> list[Passage]:
    """Generate a few sentences, of a telling length if the grammar has such."""
    for shortest in (_CHOSEN_WORDS // 2, 1):
        with suppress(AtomeseValueError):  # A grammar made by hand may even accept nothing.
            drawn = [
                grammar.generate(min_words=shortest, max_words=_CHOSEN_WORDS, seed=seed)
                for seed in range(_MADE_UP)
            ]
            label = "Made up by the grammar"
            return [Passage(label, grammar.level, list(map(str, words))) for words in drawn]
    return []
