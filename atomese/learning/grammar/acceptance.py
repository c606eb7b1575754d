"""Whether a grammar accepts a sentence, and if not, where it fails and why."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.types import Word
from atomese.display.printing import clip
from atomese.learning.grammar.batches import LONGEST_PART, Batch, Gains
from atomese.learning.grammar.class_chains import Choices, ClassChain
from atomese.learning.grammar.parses import Rejection
from atomese.learning.grammar.valence import (
    ROOT,
    UNSEEN,
    best_heads,
    has_tree,
    stored_valence,
    tree_bits,
)
from atomese.learning.grammar.word_order import LEVELS, SPENT, credit_table, readings, spent_at
from atomese.support.arrays import Floats, Ints, ints
from atomese.text.stops import is_punctuation


class Reading(NamedTuple):
    """A class for each word of a sentence, and P(word | class)."""

    classes: Ints
    chances: Floats


class Rules:
    """All that decides whether a sentence is accepted.

    Its classes must be in order, as `word_order` judges that, and have a tree that `valence`
    allows. A sentence also passes if it would with a final mark.
    """

    def __init__(self, store: Store, chain: ClassChain) -> None:
        self.chain = chain
        self.valence = stored_valence(store, chain)
        self.lenient_valence = self.valence.lenient()
        self.credits = credit_table(chain.neighbours)
        self.final_marks = _final_marks(chain)

    def allow(self, classes: Ints) -> bool:
        """Tell whether these classes, just as they are, are in order and have a tree."""
        return spent_at(self.credits, classes.tolist()) is None and self._has_tree(classes)

    def _has_tree(self, classes: Ints) -> bool:
        if len(classes) <= LONGEST_PART:
            return bool(has_tree(*self.valence, classes))
        return bool(self._simplest_tree(classes)[1].sum() < UNSEEN)

    def likeliest(self, words: list[str]) -> Reading:
        """Pick the likeliest classes that are in order, or else the likeliest."""
        return self._readings(self.chain.choices_for(words))[0]

    def accepted(self, words: list[str]) -> Reading | None:
        """Return the likeliest classes that are accepted, if any are."""
        if not words:
            return None
        tokens, own = self._with_marks_apart(words)
        for attempt in self._attempts(tokens):
            for classes, chances in attempt:
                if spent_at(self.credits, classes.tolist()) is not None:
                    break  # Those that are in order come first.
                if self._has_tree(classes):
                    return Reading(classes[own], chances[own])
        return None

    def rejection(self, words: list[str]) -> Rejection:
        """Explain why words are not accepted. If they lack a final mark, that is not the reason."""
        if not words:
            return Rejection(0, "there are no words")
        tokens, _ = self._with_marks_apart(words)
        choices = self.chain.choices_for(tokens)
        if len(self.final_marks) and not is_punctuation(tokens[-1]):
            choices = choices.followed_by(self.final_marks)
        position, reason = self._fault(tokens, self._readings(choices)[0].classes)
        if tokens is not words:
            ends = np.cumsum([len(self._with_marks_apart([word])[0]) for word in words])
            position = int(ends.searchsorted(position, "right"))
        return Rejection(min(position, len(words) - 1), reason)

    def _attempts(self, tokens: list[str]) -> Iterator[list[Reading]]:
        """Yield the readings of the tokens as they are, and then those with a final mark added."""
        choices = self.chain.choices_for(tokens)
        yield self._readings(choices)
        if len(self.final_marks):
            yield self._readings(choices.followed_by(self.final_marks))

    def _with_marks_apart(self, words: list[str]) -> tuple[list[str], list[int] | slice]:
        """Part "book." into two tokens, and tell which of the tokens are the words themselves."""
        if not self.chain.has_attached_marks(words):
            return words, slice(len(words))
        tokens = list[str]()
        own = list[int]()
        for before, bare, after in map(self.chain.without_marks, words):
            own.append(len(tokens) + len(before))
            tokens += [*before, bare, *after]
        return tokens, own

    def _readings(self, choices: Choices) -> list[Reading]:
        if len(choices.classes) == len(choices.bounds) - 1:
            return [Reading(choices.classes, choices.chances)]
        ways = readings(choices, self.chain.transitions, self.credits)
        return list(map(Reading, choices.classes[ways], choices.chances[ways]))

    def _simplest_tree(self, classes: Ints) -> tuple[Ints, Floats]:
        """Return the heads and the bits of the best tree by the sections alone."""
        batch = Batch(classes, ints([len(classes)])).in_parts(LONGEST_PART)
        heads = best_heads(self.valence, batch, Gains.none(batch))
        return heads, tree_bits(self.valence, classes, heads)

    def _fault(self, tokens: list[str], classes: Ints) -> tuple[int, str]:
        """Find the first fault of classes that are not allowed. They may end with an added mark."""

        def name(position: int) -> str:
            return clip(repr(tokens[position]), 40) if position < len(tokens) else "a final mark"

        position = spent_at(self.credits, classes.tolist())
        if position is None:
            heads, bits = self._simplest_tree(classes)
            position = int(np.argmax(bits >= UNSEEN))
            head = heads.item(position)
            role = "as the root" if head == ROOT else f"under {name(head)}"
            return position, f"no tree fits the sections: the nearest has {name(position)} {role}"
        if position == 0:
            return position, f"a sentence rarely starts with a word like {name(0)}"
        walled = np.append(classes, self.chain.size)
        could_be_paid = self.credits[walled[position - 1], walled[position], LEVELS - 1] != SPENT
        last = name(min(position, len(tokens)) - 1)
        if could_be_paid:
            through = name(min(position, len(tokens) - 1))
            return position, f"too many unusual pairs of neighbours lead up to {through}"
        if position >= len(tokens):
            return position, f"a sentence almost never ends with a word like {last}"
        return position, f"a word like {name(position)} almost never follows one like {last}"


def _final_marks(chain: ClassChain) -> Ints:
    """Find the classes that hold mostly punctuation, and that the wall most often follows."""
    if not chain.level.is_a(Word):
        return ints([])
    words, classes, counts = chain.members
    is_mark = np.array([is_punctuation(word) for word in chain.words])
    marks = np.bincount(classes, counts * is_mark[words], chain.size)
    ends = chain.neighbours[:-1].argmax(axis=1) == chain.size
    return ints(np.flatnonzero(ends & (2 * marks > chain.totals)))
