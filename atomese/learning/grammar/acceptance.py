"""Whether a grammar accepts a sentence, and if not, where it fails and why."""

from typing import NamedTuple

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.types import Word
from atomese.display.printing import clip
from atomese.learning.grammar.batches import LONGEST_PART, Batch, Gains
from atomese.learning.grammar.class_chains import Choices, ClassChain
from atomese.learning.grammar.parses import Rejection
from atomese.learning.grammar.valence import ROOT, UNSEEN, best_heads, stored_valence, tree_bits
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
        if not len(classes) or spent_at(self.credits, classes.tolist()) is not None:
            return False
        return bool(self._simplest_tree(classes)[1].sum() < UNSEEN)

    def likeliest(self, words: list[str]) -> Reading:
        """Pick the likeliest classes that are in order, or else the likeliest."""
        return self._readings(self.chain.choices_for(words))[0]

    def judge(self, words: list[str]) -> Reading | Rejection:
        """Return the likeliest classes that are accepted, or else why none are."""
        if not words:
            return Rejection(0, "there are no words")
        tokens, owners, own = self._with_marks_apart(words)
        as_given = self.chain.choices_for(tokens)
        attempts = [as_given]
        if len(self.final_marks):
            attempts.append(as_given.followed_by(self.final_marks))
        closest = []
        for choices in attempts:
            found = self._readings(choices)
            for classes, chances in found:
                if self.allow(classes):
                    return Reading(classes[own], chances[own])
            closest.append(found[0].classes)
        # A sentence that lacks its final mark is explained as if it had one.
        position, reason = self._fault(tokens, closest[0 if is_punctuation(tokens[-1]) else -1])
        return Rejection(owners[min(position, len(tokens) - 1)], reason)

    def _with_marks_apart(self, words: list[str]) -> tuple[list[str], list[int], list[int]]:
        """Part "book." into two tokens. Also give each token's word, and each word's own token."""
        tokens = list[str]()
        owners = list[int]()
        own = list[int]()
        for position, word in enumerate(words):
            before, bare, after = self.chain.without_marks(word)
            own.append(len(tokens) + len(before))
            tokens += [*before, bare, *after]
            owners += [position] * (len(tokens) - len(owners))
        return tokens, owners, own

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
