"""Fit the weights of `references` on LitBank, and score each book with that book left out.

python benchmarks/references.py FOLDER

LitBank is by David Bamman, Olivia Lewke and Anya Mansoor (CC BY 4.0). FOLDER holds every fifth of
its books. NAME.coref.tsv has a word on each line, a tab, and the brackets of its mentions as in
LitBank's CoNLL files, with a blank line after each sentence. NAME.more.txt has the book's next
250,000 characters, which have no labels and are only learned from.
"""

import re
import sys
from collections import defaultdict
from itertools import chain
from pathlib import Path
from statistics import mean

import numpy as np
from scipy.optimize import minimize

from atomese.learning.pronouns.candidates import WEIGHTS, Candidates
from atomese.learning.pronouns.text import Text

GROUP_OF = dict.fromkeys(["he", "him", "his", "himself"], 0)
GROUP_OF |= dict.fromkeys(["she", "her", "hers", "herself"], 1)
OTHER_PRONOUNS = "i me my mine myself you your yours yourself we us our they them their it its"
NO_ANSWER = {*GROUP_OF, *OTHER_PRONOUNS.split()}
FIRST_GUESS = {"name": 2, "pronoun": 3, "marks between": -1.5, "agreement": 1}
TOKEN = re.compile(r"(?:Mr|Mrs|Dr|St)\.|['’]s\b|\w+(?:-\w+)*|--|\S")  # As LitBank cuts its words.


def read_labels(path):
    """Return the sentences, and each mention as its first position, its last and its entity."""
    sentences, mentions = [], []
    opened = defaultdict(list)
    position = 0
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        sentences.append([])
        for line in block.splitlines():
            word, _, brackets = line.partition("\t")
            sentences[-1].append(word)
            for opens, entity, closes in re.findall(r"(\(?)(\d+)(\)?)", brackets):
                if opens:
                    opened[entity].append(position)
                if closes:
                    mentions.append((opened[entity].pop(), position, entity))
            position += 1
    return sentences, mentions


class Book:
    """A book's candidates, and the pronouns whose entity was named or described before them."""

    def __init__(self, path):
        sentences, mentions = read_labels(path)
        sentences.append([])
        more = path.with_name(path.name.replace("coref.tsv", "more.txt"))
        for word in TOKEN.findall(more.read_text(encoding="utf-8")):
            sentences[-1].append(word)
            if word in ".!?":
                sentences.append([])
        words = list(chain.from_iterable(sentences))
        self.candidates = Candidates(Text(sentences, GROUP_OF))

        entity_at, introduced = {}, {}
        for first, last, entity in sorted(mentions, key=lambda each: each[0] - each[1]):
            entity_at.update(dict.fromkeys(range(first, last + 1), entity))  # The innermost stays.
            if first < last or words[first].lower() not in NO_ANSWER:
                introduced[entity] = min(introduced.get(entity, last), last)
        positions = self.candidates.mentions.positions.tolist()
        self.entities = np.array([entity_at.get(each, "") for each in positions])
        self.answers = np.array([words[each].lower() not in NO_ANSWER for each in positions])
        self.rows = [
            row
            for row, mention in enumerate(self.candidates.pronouns)
            if introduced.get(self.entities[mention], np.inf) < positions[mention]
        ]

    def examples(self, weights):
        """Return the clues of the labelled pronouns, the priors, and the right candidates."""
        candidates, rows = self.candidates, self.rows
        clues = dict(candidates.fixed_clues()) | candidates.learned_clues(
            candidates.shares(weights)
        )
        earlier = candidates.earlier[rows]
        priors = candidates.priors[rows]
        right = self.entities[earlier] == self.entities[candidates.pronouns[rows], None]
        right &= (priors > 0) & (self.answers[earlier] | candidates.is_pronoun[rows])
        return {name: clue[rows] for name, clue in clues.items()}, priors, right

    def verdicts(self, weights):
        resolved = self.candidates.resolved(weights)
        found = [next(resolved)[0] for _ in range(max(self.rows) + 1)]
        return [self.is_right(row, found[row]) for row in self.rows]

    def verdicts_of_nearest_name(self):
        names = np.flatnonzero(self.candidates.mentions.is_name)
        nearest = names.searchsorted(self.candidates.pronouns) - 1
        return [self.is_right(r, names[nearest[r]] if nearest[r] >= 0 else None) for r in self.rows]

    def is_right(self, row, mention):
        wanted = self.entities[self.candidates.pronouns[row]]
        return mention is not None and bool(
            self.answers[mention] & (self.entities[mention] == wanted)
        )


def fitted(examples):
    """Give the right candidates as large a share as can be, with a unit penalty on the weights."""
    clue_sets, priors, right = zip(*examples, strict=True)
    names = list(clue_sets[0])
    clues = np.concatenate([np.stack(list(each.values()), axis=-1) for each in clue_sets])
    priors, right = np.concatenate(priors), np.concatenate(right)
    answerable = right.any(axis=1)
    clues, priors, right = clues[answerable], priors[answerable], right[answerable]

    def loss(weights):
        shares = priors * np.exp(clues @ weights)
        shares /= shares.sum(axis=1, keepdims=True)
        on_right = (shares * right).sum(axis=1, keepdims=True)
        gradient = np.tensordot(shares - shares * right / on_right, clues, 2)
        return weights @ weights / 2 - np.log(on_right).sum(), weights + gradient

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, best.round(2).tolist(), strict=True))


def trained(books):
    """Fit twice, since some clues are learned from the text under the weights that are fitted."""
    weights = FIRST_GUESS
    for _ in range(2):
        weights = fitted([book.examples(weights) for book in books])
    return weights


def main():
    books = [Book(path) for path in sorted(Path(sys.argv[1]).glob("*.coref.tsv"))]
    weights = trained(books)
    print("WEIGHTS =", weights)
    print("These are the library's weights." if weights == WEIGHTS else "The library's differ.")
    held_out = []
    for fold in range(5):
        others = trained([book for i, book in enumerate(books) if i % 5 != fold])
        held_out += chain.from_iterable(book.verdicts(others) for book in books[fold::5])
    nearest = chain.from_iterable(book.verdicts_of_nearest_name() for book in books)
    print(f"{len(held_out):,} pronouns in {len(books)} books")
    print(f"the nearest name: {mean(nearest):.3f}")
    print(f"fitted on all: {mean(each for book in books for each in book.verdicts(weights)):.3f}")
    print(f"fitted on the other four fifths of the books: {mean(held_out):.3f}")


if __name__ == "__main__":
    main()
