"""Sharing each pronoun among the mentions before it, and learning which group each one draws."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from atomese.learning.pronouns.mentions import find_mentions
from atomese.learning.pronouns.text import Text, totals
from atomese.support.arrays import Floats, Ints, sums_by

# benchmarks/references.py fits these on LitBank, and scores each book with that book left out.
WEIGHTS = {
    "name": 1.4,
    "pronoun": 1.36,
    "subject pronoun": 0.56,
    "followed as a subject is": 0.1,
    "followed as a name is": 0.44,
    "often in a subject's place": 0.23,
    "often after a determiner": 0.85,
    "frequent noun": 0.29,
    "owned by a pronoun": -0.11,
    "sentences between": -1.54,
    "marks between": -0.74,
    "names between": -0.42,
    "its pronouns between": -0.8,
    "across a quotation mark": -2.19,
    "in a subject's clause": 0.53,
    "agreement": 1.47,
    "draws pronouns": 0.87,
    "rare group": 1.12,
}

REACH = 40  # A pronoun looks at so many mentions. It reaches further through earlier pronouns.
_ROUNDS = 4
_PRIOR_PRONOUNS = 2  # How many pronouns it takes to outweigh what a mention's first word says.
_PRIOR_DRAW = 0.2  # How many pronouns a mention is taken to draw, before any is seen.
_KEPT_ENTITIES = 4  # A pronoun hands on no more than so many of the entities that it may mean.
_NEGLIGIBLE = 0.005
_QUOTATION_MARKS = frozenset('"“”„«»「」『』')


class Candidates:
    """A row for each pronoun, and a column for each of the mentions before it, nearest first."""

    def __init__(self, text: Text) -> None:
        self.text = text
        mentions = find_mentions(text)
        self.mentions = mentions
        self.pronouns = np.flatnonzero(mentions.is_pronoun)
        earlier = self.pronouns[:, None] - 1 - np.arange(REACH)
        self.earlier = np.maximum(earlier, 0)
        self.is_pronoun = mentions.is_pronoun[self.earlier]

        groups = text.groups[mentions.positions]
        self.groups = groups[self.pronouns]
        self.group_shares = np.bincount(self.groups) / len(self.groups)
        self.same_group = groups[self.earlier] == self.groups[:, None]
        allowed = (earlier >= 0) & (self.same_group | ~self.is_pronoun)
        self.priors = allowed * mentions.chances[self.earlier]

    def fixed_clues(self) -> Iterator[tuple[str, Floats]]:
        """Yield what can be read off the text about each pronoun and each of its candidates."""
        text = self.text
        mentions = self.mentions
        for name, clue in mentions.clues.items():
            yield name, clue[self.earlier]

        def between(running_total: Ints) -> Ints:
            at_mentions = running_total[mentions.positions]
            passed: Ints = at_mentions[self.pronouns, None] - at_mentions[self.earlier]
            return passed

        marks = between(np.cumsum(~text.is_word))
        quotation_marks = between(np.cumsum(text.by_word(_QUOTATION_MARKS.__contains__)))
        is_name = mentions.is_name[self.earlier]
        is_subject = mentions.is_subject[self.pronouns, None]
        yield "sentences between", np.log1p(between(text.sentences))
        yield "marks between", np.log1p(marks)
        yield "names between", np.log1p(is_name.cumsum(axis=1) - is_name)
        yield "its pronouns between", np.log1p(self.same_group.cumsum(axis=1) - self.same_group)
        yield "across a quotation mark", (quotation_marks % 2).astype(np.float64)
        yield "in a subject's clause", ((marks == 0) & is_subject & ~self.is_pronoun) * 1.0

    def learned_clues(self, shares: Floats) -> dict[str, Floats]:
        """Tell what the other pronouns say of each candidate, if they are shared out like this."""
        mentions = self.mentions
        size = len(mentions.positions)
        direct = shares * ~self.is_pronoun
        drawn = np.zeros((len(self.group_shares), size))
        for group, row in enumerate(drawn):
            own = self.groups == group
            row += sums_by(self.earlier[own].ravel(), direct[own].ravel(), size)
        # One mention is one witness, however many pronouns follow it, and none for itself.
        drawn /= np.maximum(drawn.sum(axis=0), 1)
        chances = (self.group_shares[:, None] + 1 / len(self.group_shares)) / 2
        for keys in (mentions.first_words, mentions.entities):
            elsewhere = np.array([totals(keys, row) for row in drawn]) - drawn
            witnesses = elsewhere.sum(axis=0)
            chances = (elsewhere + _PRIOR_PRONOUNS * chances) / (witnesses + _PRIOR_PRONOUNS)
        lifts = chances[self.groups[:, None], self.earlier] / self.group_shares[self.groups, None]
        draws = np.log((witnesses + _PRIOR_DRAW) / (totals(mentions.entities) + 1))
        return {
            "agreement": np.log(lifts) * ~self.is_pronoun,
            "draws pronouns": draws[self.earlier] * ~self.is_pronoun,
            # An earlier pronoun of the same group agrees for certain.
            "rare group": -np.log(self.group_shares[self.groups, None]) * self.is_pronoun,
        }

    def shares(self, weights: Mapping[str, float]) -> Floats:
        """Share each pronoun among its candidates, by rounds of expectation and maximisation."""
        fixed = sum(weights.get(name, 0) * clue for name, clue in self.fixed_clues())
        shares = self._normalised(fixed)
        for _ in range(_ROUNDS):
            learned = self.learned_clues(shares).items()
            shares = self._normalised(fixed + sum(weights.get(n, 0) * clue for n, clue in learned))
        return shares

    def _normalised(self, scores: Floats | float) -> Floats:
        odds = np.exp(scores) * self.priors
        shares: Floats = odds / np.maximum(odds.sum(axis=1, keepdims=True), np.finfo(float).tiny)
        return shares

    def resolved(self, weights: Mapping[str, float]) -> Iterator[tuple[int | None, float]]:
        """Yield the mention that each pronoun stands for, if any, and its entity's share.

        An entity is activated by each of its mentions, and by each earlier pronoun as far as that
        pronoun stands for it. The most active entity wins, at the mention that gave it most.
        """
        entities = self.mentions.entities.tolist()
        meanings: dict[int, list[tuple[int, float]]] = {}
        rows = zip(self.pronouns.tolist(), self.earlier, self.shares(weights), strict=True)
        for pronoun, candidates, shares in rows:
            likely = shares > _NEGLIGIBLE
            by_mention: dict[int, float] = {}
            offered = zip(candidates[likely].tolist(), shares[likely].tolist(), strict=True)
            for each, share in offered:
                for mention, part in meanings.get(each, [(each, 1.0)]):
                    by_mention[mention] = by_mention.get(mention, 0) + share * part
            meanings[pronoun] = _most_active(by_mention, entities)
            yield meanings[pronoun][0] if meanings[pronoun] else (None, 0.0)


def _most_active(by_mention: dict[int, float], entities: list[int]) -> list[tuple[int, float]]:
    """Add up the mentions of each entity, and list the leading entities by their best mention."""
    activations: defaultdict[int, float] = defaultdict(float)
    best_mention: dict[int, int] = {}
    for mention in sorted(by_mention, key=by_mention.__getitem__):
        activations[entities[mention]] += by_mention[mention]
        best_mention[entities[mention]] = mention
    leading = sorted(activations, key=activations.__getitem__, reverse=True)[:_KEPT_ENTITIES]
    total = sum(activations[entity] for entity in leading)
    return [(best_mention[entity], activations[entity] / total) for entity in leading]
