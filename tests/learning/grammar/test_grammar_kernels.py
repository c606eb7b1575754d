"""The grammar's kernels, beside plain searches through everything."""

from itertools import combinations, product
from math import log2, prod

import numpy as np
import pytest

from atomese import Parser
from atomese.learning.grammar import roles, scorers, valence, word_order
from atomese.learning.grammar.batches import Batch, Gains
from atomese.learning.grammar.class_chains import Choices, transitions_of
from atomese.learning.grammar.fitted import EDGE_WEIGHTS, ROOT_WEIGHTS
from atomese.learning.grammar.senses import expected_counts
from atomese.learning.grammar.word_tables import WordTables


def projective_trees(n):
    for heads in product(range(-1, n), repeat=n):
        arcs = [sorted(arc) for arc in enumerate(heads)]
        reached = {-1}
        for _ in heads:
            reached |= {word for word, head in enumerate(heads) if head in reached}
        crossing = any(a < c < b < d for (a, b), (c, d) in product(arcs, arcs))
        if heads.count(-1) == 1 and len(reached) > n and not crossing:
            yield heads


def plain_bits(costs, tags, heads):
    total = costs.roots[tags[heads.index(-1)]]
    for (h, tag), side in product(enumerate(tags), (valence.LEFT, valence.RIGHT)):
        taken = [tags[d] for d, head in enumerate(heads) if head == h and (d > h) == side]
        steps = [valence.FIRST, *[valence.MORE] * (len(taken) - 1), valence.ENOUGH]
        total += costs.steps[side, tag, steps if taken else [valence.NONE]].sum()
        total += costs.links[side, tag, taken].sum()
    return total


@pytest.mark.parametrize("n", range(1, 6))
def test_the_tree_is_the_best_of_all(n):
    random, trees = np.random.default_rng(n), list(projective_trees(n))
    for _ in range(10):
        costs = valence.Valence(*(random.random(s) * 4 for s in ((2, 3, 3), (2, 3, 4), 3)))
        tags, edges, roots = (
            random.integers(3, size=n),
            random.random(n * (n - 1) // 2),
            random.random(n),
        )
        rightward = random.random(len(edges))
        gain = {(i, -1): each for i, each in enumerate(roots)}
        for k, (i, j) in enumerate(combinations(range(n), 2)):
            gain[i, j] = edges[k]
            gain[j, i] = rightward[k]
        total = {
            heads: plain_bits(costs, tags, heads) - sum(gain[a] for a in enumerate(heads))
            for heads in trees
        }
        found = valence.best_heads(
            costs, Batch(tags, np.array([n])), Gains(edges, rightward, roots)
        )
        assert total[tuple(found)] == pytest.approx(min(total.values()))
        bits = valence.tree_bits(costs, tags, found).sum()
        assert bits == pytest.approx(plain_bits(costs, tags, tuple(found)))


@pytest.mark.parametrize("n", range(1, 5))
def test_a_tree_is_found_to_exist_just_if_some_tree_has_nothing_unseen(n):
    random, trees = np.random.default_rng(n), list(projective_trees(n))
    verdicts = set()
    for _ in range(40):
        shapes = (2, 3, 3), (2, 3, 4), 3
        costs = valence.Valence(*(valence.UNSEEN * (random.random(s) < 0.25) for s in shapes))
        tags = random.integers(3, size=n)
        exists = any(plain_bits(costs, tags, heads) == 0 for heads in trees)
        assert valence.has_tree(*costs, tags) == exists
        verdicts.add(exists)
    assert verdicts == {True, False}


def lattice(seed):
    """Return three words' choices among three states, counts of neighbours, and every path."""
    random = np.random.default_rng(seed)
    choices = Choices(np.array([0, 2, 3, 6]), np.array([0, 2, 1, 0, 1, 2]), random.random(6))
    neighbours = random.integers(4, size=(4, 4)) ** 3.0
    transitions, paths = transitions_of(neighbours), {}
    for path in product(range(2), [2], range(3, 6)):
        states = choices.classes[list(path)]
        paths[path] = prod(transitions[[3, *states], [*states, 3]]) * prod(
            choices.chances[list(path)]
        )
    return choices, neighbours, paths


@pytest.mark.parametrize("seed", range(5))
def test_expected_counts_are_sums_over_all_paths(seed):
    choices, neighbours, paths = lattice(seed)
    uses, pairs = np.zeros(6), np.zeros((4, 4))
    for path, chance in paths.items():
        states, share = choices.classes[list(path)], 2 * chance / sum(paths.values())
        uses[list(path)] += share
        np.add.at(pairs, ([3, *states], [*states, 3]), share)
    twice = Batch(np.tile(np.arange(3), 2), np.array([3, 3]))
    found = expected_counts(twice, choices, transitions_of(neighbours))
    assert found[0] == pytest.approx(uses) and found[1] == pytest.approx(pairs)


@pytest.mark.parametrize("seed", range(10))
def test_readings_in_order_come_first_and_then_by_likelihood(seed):
    choices, neighbours, paths = lattice(seed)
    credits = word_order.credit_table(neighbours)

    def rank(path):
        spent = word_order.spent_at(credits, choices.classes[list(path)].tolist())
        return spent is not None, -paths[path]

    found = word_order.readings(choices, transitions_of(neighbours), credits)
    assert list(map(tuple, found.tolist())) == sorted(paths, key=rank)


def test_root_and_edge_scores_follow_their_formulas(toy):
    words, tables = ["the", "big", "wug", "saw", "a", "dog", "the", "rat"], WordTables(toy, None)
    own, traits, n = tables.numbers(words), roles.roles_of(tables), len(words)
    early = [ROOT_WEIGHTS.early_by_habit * traits.firm_habit * log2(n - i) for i in range(n - 1)]
    chances = 2 ** (roles._root_terms(traits, ROOT_WEIGHTS)[own] + [*early, ROOT_WEIGHTS.last])
    chances /= chances.sum()
    assert roles.root_scores(tables, Batch(own, np.array([n]))) == pytest.approx(np.log2(chances))

    on_left, on_right, function, length, from_root, to_root, to_function = scorers._word_terms(
        tables, EDGE_WEIGHTS
    )[own].T
    pairs, root, found = tables.pairs(6), np.sqrt(chances), Parser(toy).edge_scores(words)
    for i, j in combinations(range(n), 2):
        seen = pairs.counts[(pairs.lefts == own[i]) & (pairs.rights == own[j])].sum()
        expected = pairs.left_sums[own[i]] * pairs.right_sums[own[j]] / pairs.counts.sum()
        score = EDGE_WEIGHTS.mi * log2((seen + 1) / (expected + 1)) if j - i <= 6 else 0
        score += on_left[i] + on_right[j] + EDGE_WEIGHTS.neighbours * (j == i + 1)
        score += length[j] * log2(j - i)
        score += root[i] * from_root[j] + root[j] * to_root[i] + to_function[i] * function[j]
        assert found[i, j] == pytest.approx(score)
