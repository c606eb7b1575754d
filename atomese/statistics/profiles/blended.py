"""Measures that blend contexts of several lengths, trusting each as far as its count allows.

These are the clues with which `learn` starts. A value belongs to a position, and scores the gap
that comes next in the direction of travel.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from atomese.statistics.formulas import TransitionCounts
from atomese.statistics.profiles.steps import ahead
from atomese.statistics.readers.protocol import DIRECTIONS, Direction
from atomese.support.arrays import Floats, Ints, ints
from atomese.text.encoded import Encoded
from atomese.text.ngrams import Ngrams

BLENDED_MEASURES = ("blended_branching", "ending", "cohesion")

# These were chosen together with the weights of `learn`, on the same corpora.
USUAL_BRANCHING = 0.7  # Where nothing is known of a context.
_HALF_TRUST = 8  # A context gets half the say once it has been repeated this often.
_ENDING_PRIOR = 3  # Over the root of the expected rate, how many occurrences that rate is worth.
_LEAST_ENDING = 0.05  # Keeps the logarithm finite for a context that never ends a line.
_DISCOUNT = 0.8  # Taken off each count, and shared out as the shorter context predicts.


class ContextEvidence(NamedTuple):
    """What was counted of the contexts of one length, at the positions where they fit."""

    at: Ints  # The position of each context's last symbol in the direction of travel.
    contexts: Ints  # Which distinct context is there.
    steps: Ints  # How often it was seen with the symbol that comes next there.
    totals: Ints  # How often each distinct context was seen.
    transitions: TransitionCounts


def shannon_entropy(counts: Ints) -> float:
    """Return the bits that one symbol carries, given each one's count."""
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log2(shares))


class Background(NamedTuple):
    """What is known of a text's symbols out of context."""

    chances: Floats  # How likely the symbol at each position is.
    bits: float  # How much one symbol carries.
    end_rate: float  # The share of symbols that end a line.


def blend(
    text: Encoded,
    layers: Iterable[ContextEvidence],
    direction: Direction,
    background: Background,
    leave_out: bool,
) -> dict[str, Floats]:
    """Return each blended measure at every position, given the evidence, shortest context first."""
    _, bits, end_rate = background
    chances = np.roll(background.chances, -ahead(direction))  # Of the symbol that comes next.
    last = text.line_ends()  # Whether a position ends its line in the direction of travel.
    if direction == "backward":
        last = np.roll(last, 1)
    own = int(leave_out)  # What a position's own occurrence adds to each count.
    branching = np.full(len(text), USUAL_BRANCHING)
    ending = np.full(len(text), end_rate)
    predicted = chances.copy()
    for at, contexts, steps, totals, transitions in layers:
        followed = transitions.sums(transitions.counts)
        kinds = transitions.sums()
        seen = np.maximum(totals, followed)
        # Each end of a line counts as a symbol that was never seen before.
        floored = np.maximum(seen, 2)
        logs = np.log2(floored)
        entropy = logs - transitions.sums(transitions.counts * transitions.logs()) / floored
        share = entropy / np.clip(logs, 1, max(bits, 1))
        trust = (seen - 1) / (seen - 1 + _HALF_TRUST)

        known = seen[contexts] > own
        at = at[known]
        contexts = contexts[known]
        steps = steps[known]
        branching[at] += trust[contexts] * (share[contexts] - branching[at])

        closed = last[at]
        prior = ending[at]
        weight = _ENDING_PRIOR / np.sqrt(np.maximum(prior, end_rate))
        closings = np.maximum((seen - followed)[contexts] - own * closed, 0)
        ending[at] = (closings + weight * prior) / (seen[contexts] - own + weight)

        at = at[~closed]
        contexts = contexts[~closed]
        steps = steps[~closed]
        others = kinds[contexts] - own * (steps == 1)
        kept = np.maximum(steps - own - _DISCOUNT, 0) + (_DISCOUNT * others + 1) * predicted[at]
        predicted[at] = kept / np.maximum(followed[contexts] + 1 - own, 1)
    return {
        "blended_branching": branching,
        "ending": np.log(ending / end_rate + _LEAST_ENDING),
        "cohesion": np.log(predicted / chances),
    }


def own_profiles(text: Encoded, longest: int) -> dict[Direction, dict[str, Floats]]:
    """Measure a text by its own counts, as `profile` does with `leave_out`. No line is empty."""
    grams = Ngrams(text)
    counts = np.bincount(text.codes)
    background = Background(
        chances=counts[text.codes] / len(text),
        bits=shannon_entropy(counts),
        end_rate=(len(text.bounds) - 1) / len(text),
    )
    profiles = {}
    for direction in DIRECTIONS:
        layers = (_own_evidence(grams, n, direction) for n in range(1, longest + 1))
        profiles[direction] = blend(text, layers, direction, background, leave_out=True)
    return profiles


def _own_evidence(grams: Ngrams, n: int, direction: Direction) -> ContextEvidence:
    contexts = grams.layer(n)
    longer = grams.layer(n + 1)
    back = int(direction == "backward")  # How far into a longer n-gram its context starts.
    # An id of -1 takes what is appended. A context that occurs once says nothing of itself.
    starts = np.append(contexts.counts > 1, False)[contexts.ids].nonzero()[0]
    steps = np.append(longer.counts, 0)[longer.ids[starts - back]]
    rows = ints(contexts.ids[longer.firsts + back])
    transitions = TransitionCounts(rows, longer.counts, len(contexts.counts))
    at = starts if back else starts + n - 1
    return ContextEvidence(at, ints(contexts.ids[starts]), steps, contexts.counts, transitions)
