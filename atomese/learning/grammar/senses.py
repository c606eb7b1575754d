"""Senses: the states of a hidden Markov model, which start as the classes and are trained by EM."""

import numpy as np

from atomese.learning.grammar.batches import Batch
from atomese.learning.grammar.class_chains import (
    Choices,
    ClassChain,
    ClassMembers,
    choices_of,
    transitions_of,
)
from atomese.learning.grammar.parses import word_positions
from atomese.support.arrays import Floats, Ints, ints
from atomese.support.kernels import inline_kernel, kernel

# Chosen by the accuracy of senses against the tags of the Brown corpus, and for speed.
ROUNDS = 16
_COMMON = 10  # A word that was seen this often may have several senses.
_ELSEWHERE = 4.0  # Such a word starts with this many times its count spread over the other states.
_BEAM = 0.004  # In training, a state that is less likely than this so far is not followed.
_NEGLIGIBLE = 1e-3  # A sense with less than this share of its word's count is dropped.


def learn_senses(
    text: Batch, classes: Ints, counts: Floats, neighbours: Floats
) -> tuple[ClassMembers, Floats]:
    """Return the expected counts of each word's senses, and of each sense after another."""
    sizes = np.bincount(classes, counts)
    start = np.outer(_ELSEWHERE * counts * (counts >= _COMMON), sizes / sizes.sum())
    start[np.arange(len(classes)), classes] = counts
    words, senses = start.nonzero()
    members = ClassMembers(ints(words), ints(senses), start[words, senses])
    for _ in range(ROUNDS):
        choices = choices_of(members, len(classes))
        transitions = transitions_of(neighbours)
        expected, neighbours = expected_counts(text, choices, transitions, _BEAM)
        kept = expected > _NEGLIGIBLE * counts[members.words]
        members = ClassMembers(members.words[kept], members.classes[kept], expected[kept])
    # Counts are stored as whole numbers, and rounding must not take a word's last sense.
    most = np.maximum.reduceat(members.counts, choices_of(members, len(classes)).bounds[:-1])
    floors = members.counts == most[members.words]
    return members._replace(counts=np.maximum(members.counts, floors)), neighbours


def likeliest_senses(chain: ClassChain, words: list[str]) -> list[int]:
    """Give each word the sense that is likeliest, given the whole sentence."""
    choices = chain.choices_for(words)
    text = Batch(np.arange(len(words)), ints([len(words)]))
    chances = expected_counts(text, choices, chain.transitions)[0]
    bounds = choices.bounds.tolist()
    best = [bounds[i] + chances[bounds[i] : bounds[i + 1]].argmax() for i in range(len(words))]
    senses: list[int] = choices.classes[best].tolist()
    return senses


def sense_name(chain: ClassChain, word: str, sense: int) -> str:
    """Name one sense of a word, like "run.7"."""
    return f"{chain.as_known(word)}.{chain.names[sense].rpartition('/')[2]}"


def with_senses(chain: ClassChain, words: list[str]) -> list[str]:
    """Replace each word of a sentence by the name of its likeliest sense."""
    at = word_positions(words, chain.level)
    named = list(words)
    for i, sense in zip(at, likeliest_senses(chain, [words[i] for i in at]), strict=True):
        named[i] = sense_name(chain, words[i], sense)
    return named


def expected_counts(
    text: Batch, choices: Choices, transitions: Floats, beam: float = 0.0
) -> tuple[Floats, Floats]:
    """Return how often each choice is expected in the text, and each pair of states."""
    expected = np.zeros(len(choices.classes))
    pairs = np.zeros_like(transitions)
    transposed = np.ascontiguousarray(transitions.T)
    bounds, states, chances = choices
    tables = transitions, transposed, expected, pairs
    longest = int(text.lengths.max(initial=0))
    _forward_backward(text.words, text.lengths, longest, bounds, states, chances, *tables, beam)
    return expected, pairs * transitions


@kernel
def _forward_backward(
    words: Ints,
    lengths: Ints,
    longest: int,
    bounds: Ints,
    states: Ints,
    chances: Floats,
    transitions: Floats,
    transposed: Floats,
    expected: Floats,
    pairs: Floats,
    beam: float,
) -> None:
    """Add to the expected counts. `pairs` has yet to be multiplied by the transitions.

    Row i of `ahead` is P(state at i | the words before i), and row i of `seen` is that given word i
    too. Only a word's own states are visited, and of those only the ones with a chance of
    `beam` or more. That must be under one over the number of states, so that one is left.
    """
    size = len(transitions)
    wall = size - 1
    ahead = np.zeros((longest + 1, size))
    seen = np.zeros((longest + 1, size))
    gain = np.zeros(size)
    behind = np.zeros(size)
    end = 0
    for n in lengths:
        own = words[end : end + n]
        end += n
        ahead[0] = 0
        _add_row(ahead, 0, 1.0, transitions[wall])
        for i in range(n):
            total = 0.0
            for at in range(bounds[own[i]], bounds[own[i] + 1]):
                total += ahead[i, states[at]] * chances[at]
            ahead[i + 1] = 0
            for at in range(bounds[own[i]], bounds[own[i] + 1]):
                chance = ahead[i, states[at]] * chances[at] / total
                seen[i, states[at]] = chance if chance >= beam else 0.0
                if chance >= beam:
                    _add_row(ahead, i + 1, chance, transitions[states[at]])
        # `gain` is how much likelier the words from i + 1 on make each state at i + 1.
        gain[:] = 0
        gain[wall] = 1 / ahead[n, wall]
        for i in range(n - 1, -1, -1):
            behind[:] = 0
            for state in range(size):
                if gain[state]:
                    for k in range(size):
                        behind[k] += gain[state] * transposed[state, k]
            for at in range(bounds[own[i]], bounds[own[i] + 1]):
                if seen[i, states[at]]:
                    _add_row(pairs, states[at], seen[i, states[at]], gain)
            gain[:] = 0
            for at in range(bounds[own[i]], bounds[own[i] + 1]):
                chance = seen[i, states[at]] * behind[states[at]]
                expected[at] += chance
                gain[states[at]] = chance / ahead[i, states[at]]
        _add_row(pairs, wall, 1.0, gain)


@inline_kernel
def _add_row(table: Floats, row: int, weight: float, values: Floats) -> None:
    for k in range(len(values)):
        table[row, k] += weight * values[k]
