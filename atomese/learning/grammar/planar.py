"""Planar graphs over the words of a sentence: no two edges cross when drawn above the line.

The scores of the edges among n words lie flat, in the order of `np.triu_indices(n, 1)`.
Trees are built as in Eisner's algorithm, from two kinds of span: any tree over the words i..j, and
one that holds the edge (i, j). A tree has one derivation: split at its first word's longest edge.
"""

from itertools import combinations

import numpy as np

from atomese.support.arrays import Floats, Ints, offsets_of
from atomese.support.kernels import inline_kernel, kernel

TREE, EXTRA = 1, 2
LEFT, RIGHT, SCORE_INDEX, KIND = range(4)  # The columns of a table of edges.

Polynomial = tuple[int, Floats]  # The lowest power, and the coefficients from it on.


def best_edges(scores: Floats, lengths: Ints, above: float = np.inf) -> tuple[Ints, Ints]:
    """Return the edges of sentences laid end to end, and the bounds of each sentence's.

    A row has the two words, the index in `scores`, and the kind: TREE or EXTRA. Each sentence gets
    its best tree, and then, best first, every edge that scores over `above` and crosses none.
    """
    starts = offsets_of(lengths * (lengths - 1) // 2)
    assert starts[-1] == len(scores)
    edges = np.empty((2 * lengths.sum(), 4), np.int64)  # A planar graph has under 2n edges.
    bounds = np.zeros(len(lengths) + 1, np.int64)
    _best_edges(scores, lengths, starts, above, edges, bounds)
    return edges[: bounds[-1]], bounds


@kernel
def _best_edges(
    scores: Floats, lengths: Ints, starts: Ints, above: float, edges: Ints, bounds: Ints
) -> None:
    """Fill `edges[bounds[k]:bounds[k + 1]]` with sentence k's edges, in order of their words."""
    for sentence in range(len(lengths)):
        n = lengths[sentence]
        start = starts[sentence]
        count = bounds[sentence]
        own = scores[start : starts[sentence + 1]]
        linked = np.zeros((n, n), np.int64)
        if n > 1:
            _link_tree(own, linked)
            if above < np.inf:
                _link_more(own, linked, above)
        for i in range(n):
            for j in range(i + 1, n):
                if linked[i, j]:
                    edges[count, LEFT] = i
                    edges[count, RIGHT] = j
                    edges[count, KIND] = linked[i, j]
                    edges[count, SCORE_INDEX] = start + edge_index(i, j, n)
                    count += 1
        bounds[sentence + 1] = count


@inline_kernel
def edge_index(i: int, j: int, n: int) -> int:
    """Return where the edge (i, j) lies among the flat scores of `n` words."""
    return i * (2 * n - i - 3) // 2 + j - 1


@kernel
def _link_tree(scores: Floats, linked: Ints) -> None:
    """Mark the n - 1 edges of the best tree. Ties go to the short edges."""
    n = len(linked)
    tree = np.zeros((n, n))  # The best tree over i..j. It is mirrored, to be read by rows.
    arched = np.zeros((n, n))  # The best such tree that holds the edge (i, j).
    reach = np.zeros((n, n), np.int64)  # In `tree`, the far end of i's longest edge.
    gap = np.zeros((n, n), np.int64)  # In `arched`, the last word on i's side under the edge.
    for i in range(n - 2, -1, -1):
        for j in range(i + 1, n):
            best, at = tree[j, i + 1], i
            for k in range(i + 1, j):
                if tree[i, k] + tree[j, k + 1] > best:
                    best, at = tree[i, k] + tree[j, k + 1], k
            arched[i, j] = best + scores[edge_index(i, j, n)]
            gap[i, j] = at
            best, at = arched[i, i + 1] + tree[j, i + 1], i + 1
            for k in range(i + 2, j + 1):
                if arched[i, k] + tree[j, k] > best:
                    best, at = arched[i, k] + tree[j, k], k
            tree[i, j] = tree[j, i] = best
            reach[i, j] = at
    spans = np.zeros((3 * n, 2), np.int64)  # A stack of the spans whose trees are yet to be read.
    waiting = 1
    spans[0, RIGHT] = n - 1
    while waiting:
        waiting -= 1
        i, j = spans[waiting, LEFT], spans[waiting, RIGHT]
        if i < j:
            k = reach[i, j]
            linked[i, k] = TREE
            for first, last in ((i, gap[i, k]), (gap[i, k] + 1, k), (k, j)):
                spans[waiting, LEFT], spans[waiting, RIGHT] = first, last
                waiting += 1


@kernel
def _link_more(scores: Floats, linked: Ints, above: float) -> None:
    """Mark the best edge over `above` that crosses none, until there is none."""
    n = len(linked)
    ends = np.empty((len(scores), 2), np.int64)  # The first `count` edges could still be added.
    count = 0
    for i in range(n):
        for j in range(i + 1, n):
            if scores[edge_index(i, j, n)] > above and not linked[i, j]:
                ends[count, LEFT], ends[count, RIGHT] = i, j
                count += 1
    for i in range(n):
        for j in range(i + 1, n):
            if linked[i, j]:
                count = _drop_crossing(ends, count, i, j)
    while count:
        i, j = ends[0, LEFT], ends[0, RIGHT]
        for at in range(count):
            a, b = ends[at, LEFT], ends[at, RIGHT]
            if scores[edge_index(a, b, n)] > scores[edge_index(i, j, n)]:
                i, j = a, b
        linked[i, j] = EXTRA
        count = _drop_crossing(ends, count, i, j)


@inline_kernel
def _drop_crossing(ends: Ints, count: int, i: int, j: int) -> int:
    """Keep those of the first `count` edges that neither are (i, j) nor cross it."""
    kept = 0
    for at in range(count):
        a, b = ends[at, LEFT], ends[at, RIGHT]
        if not (a < i < b < j or i < a < j < b or (a == i and b == j)):
            ends[kept, LEFT], ends[kept, RIGHT] = a, b
            kept += 1
    return kept


def score_histogram(steps: Ints, n: int) -> Polynomial:
    """Count the trees of each total, for whole-number scores.

    A span's counts are a polynomial, with a term for each total. All sums are of positive numbers,
    so the few best trees are counted as precisely as the many middling ones.
    """
    one: Polynomial = 0, np.ones(1)
    tree = {(i, i): one for i in range(n)}
    arched = dict[tuple[int, int], Polynomial]()
    score = dict(zip(combinations(range(n), 2), steps.tolist(), strict=True))
    for i in range(n - 2, -1, -1):
        for j in range(i + 1, n):
            low, counts = _sum_of_products([(tree[i, k], tree[k + 1, j]) for k in range(i, j)])
            arched[i, j] = low + score[i, j], counts
            tree[i, j] = _sum_of_products([(arched[i, k], tree[k, j]) for k in range(i + 1, j + 1)])
    return tree.get((0, n - 1), one)


def _sum_of_products(pairs: list[tuple[Polynomial, Polynomial]]) -> Polynomial:
    products = [(a + b, np.convolve(left, right)) for (a, left), (b, right) in pairs]
    lowest = min(low for low, _ in products)
    total = np.zeros(max(low + len(counts) for low, counts in products) - lowest)
    for low, counts in products:
        total[low - lowest : low - lowest + len(counts)] += counts
    return lowest, total
