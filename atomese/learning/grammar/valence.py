"""What a grammar's sections say of each class: whom it takes on each side, and how many.

Whole sections are too sparse to parse with, so their connectors are pooled. On each side a class
takes no word, or one, or any number, and each of those may be of any class that it ever took there.
The chances are those of Klein and Manning's dependency model with valence.
"""

from typing import NamedTuple

import numpy as np

from atomese.atoms.access import Store
from atomese.learning.grammar.atom_types import ConnectorDir, WordClass
from atomese.learning.grammar.batches import Batch, Gains
from atomese.learning.grammar.class_chains import ClassChain
from atomese.learning.grammar.disjuncts import add_sections, half_edges, stored_sections
from atomese.learning.grammar.planar import edge_index
from atomese.support.arrays import Floats, Ints, ints
from atomese.support.kernels import kernel

LEFT, RIGHT = 0, 1
NONE, FIRST, MORE, ENOUGH = range(4)  # What a class does next on a side, before and after a word.
ROOT = -1  # The head of a sentence's root.
UNSEEN = 1e6  # Added to the bits of whatever no section has, so that a tree avoids it if it can.

# Link Grammar's marks: "h" on the connector of a head, and "d" on that of its dependent.
DIRECTIONS = ["h-", "h+", "d-", "d+"]

# In a large text nearly every link and step is seen now and then. A grammar that allowed them all
# would give a sentence millions of linkages, so those under these shares count as unseen.
LEAST_LINK_SHARE, LEAST_STEP_SHARE = 0.01, 0.02

_PRIOR_LINKS, _PRIOR_STEPS = 5.0, 0.1  # Counts that are added, so that everything has a cost.


class Valence(NamedTuple):
    """Costs in bits."""

    links: Floats  # By side, head and dependent.
    steps: Floats  # By side, head and step.
    roots: Floats

    @staticmethod
    def free(size: int) -> "Valence":
        """Let any class link in any way, at no cost."""
        return Valence(np.zeros((2, size, size)), np.zeros((2, size, 4)), np.zeros(size))

    def lenient(self) -> "Valence":
        """Allow what no section has, at its ordinary cost."""
        return Valence(*(bits % UNSEEN for bits in self))


class Dependents(NamedTuple):
    """The connectors by which heads take their dependents."""

    sections: Ints
    sides: Ints
    classes: Ints


def valence_of(
    size: int, classes: Ints, counts: Floats, rooted: Ints, taken: Dependents, strict: bool
) -> Valence:
    """Pool sections, each with a class and a count. Those in `rooted` link to the wall.

    A finished grammar is `strict`. While it is being learned, a rare link may yet become common.
    """
    cells = (taken.sides * size + classes[taken.sections]) * size + taken.classes
    links = np.bincount(cells, counts[taken.sections], 2 * size * size).reshape(2, size, size)
    steps = np.zeros((2, size, 4))
    for side in (LEFT, RIGHT):
        degrees = np.bincount(taken.sections[taken.sides == side], minlength=len(classes))
        times = {NONE: degrees == 0, FIRST: degrees > 0, MORE: np.maximum(degrees - 1, 0)}
        for step, each in (times | {ENOUGH: degrees > 0}).items():
            steps[side, :, step] = np.bincount(classes, counts * each, size)
    roots = np.bincount(classes[rooted], counts[rooted], size)
    uses = np.bincount(classes, counts, size) + 1
    shares = uses / uses.sum()
    link_share, step_share = (LEAST_LINK_SHARE, LEAST_STEP_SHARE) if strict else (0.0, 0.0)
    step_bits = _bits(steps.reshape(2, size, 2, 2), _PRIOR_STEPS, step_share).reshape(steps.shape)
    link_bits = _bits(links, _PRIOR_LINKS * shares, 0.0)
    # A link is rare if it is a small share both of its head's links and of its dependent's.
    least = link_share * np.minimum(links.sum(2, keepdims=True), uses)
    link_bits[(links > 0) & (links < least)] += UNSEEN
    return Valence(link_bits, step_bits, _bits(roots, shares, 0.0))


def _bits(counts: Ints | Floats, prior: Floats | float, least_share: float) -> Floats:
    smoothed = counts + prior
    rare = counts <= least_share * counts.sum(-1, keepdims=True)
    bits: Floats = np.log2(smoothed.sum(-1, keepdims=True) / smoothed) + UNSEEN * rare
    return bits


def valence_of_trees(size: int, classes: Ints, heads: Ints) -> Valence:
    """Pool the sections of parsed text, given each position's class and its head's position."""
    linked = (heads != ROOT).nonzero()[0]
    taken = Dependents(heads[linked], ints(linked > heads[linked]), classes[linked])
    return valence_of(
        size, classes, np.ones(len(heads)), (heads == ROOT).nonzero()[0], taken, strict=False
    )


def connectors_of(heads: Ints) -> tuple[Ints, Ints, Ints]:
    """Return each connector's own position, its partner's or ROOT, and its index in DIRECTIONS."""
    # The wall comes before everything, so every position moves up by one.
    owners, partners = half_edges(np.arange(len(heads)) + 1, heads + 1)
    partners = partners[owners > 0] - 1
    owners = owners[owners > 0] - 1
    return owners, partners, 2 * (heads[owners] == partners) + (partners > owners)


def write_sections(store: Store, nodes: Ints, classes: Ints, heads: Ints) -> None:
    """Count the sections of parsed text. `nodes` has the classes, and then the wall."""
    owners, partners, directions = connectors_of(heads)
    sides = store.add_nodes(ConnectorDir._code, DIRECTIONS)[directions]
    halves = np.stack([np.append(nodes[classes], nodes[-1])[partners], sides], 1)
    add_sections(store, nodes[classes], np.bincount(owners), halves)


def stored_valence(store: Store, chain: ClassChain) -> Valence:
    """Pool the sections of the grammar's classes. An uncounted section counts once."""
    table = stored_sections(store, WordClass, min_count=0)
    size = chain.size
    classes = chain.number_nodes(table.words)
    ours = (classes >= 0) & (classes < size)
    connectors, bounds = store.members(table.disjuncts[ours])
    sections = np.repeat(np.arange(ours.sum()), np.diff(bounds))
    partners = chain.number_nodes(store.member(connectors, 0))
    sides = store.member(connectors, 1)
    left, right = (sides == store.find_node(ConnectorDir._code, name) for name in DIRECTIONS[:2])
    heading = (left | right) & (partners >= 0) & (partners < size)
    taken = Dependents(sections[heading], ints(right[heading]), partners[heading])
    counts = np.maximum(table.counts[ours], 1).astype(np.float64)
    return valence_of(size, classes[ours], counts, sections[partners == size], taken, strict=True)


def tree_bits(valence: Valence, classes: Ints, heads: Ints) -> Floats:
    """Charge each position for the link to its head, and for its own steps."""
    bits = np.empty(len(heads))
    _count_bits(*valence, classes, heads, bits)
    return bits


def best_heads(valence: Valence, classes: Batch, gains: Gains) -> Ints:
    """Find each sentence's tree of the fewest bits, less the gains of its edges and its root.

    Return each position's head as a position in the whole batch.
    """
    assert len(gains.leftward) == len(gains.rightward) == classes.edges
    assert len(gains.roots) == len(classes.words)
    heads = np.empty(len(classes.words), np.int64)
    _parse_all(*valence, *classes, *gains, heads)
    return heads


@kernel
def _parse_all(
    links: Floats,
    steps: Floats,
    roots: Floats,
    classes: Ints,
    lengths: Ints,
    left_gains: Floats,
    right_gains: Floats,
    root_gains: Floats,
    heads: Ints,
) -> None:
    """Fill `heads`, a sentence at a time."""
    end = 0
    edge = 0
    for n in lengths:
        start = end
        end += n
        if n == 0:
            continue
        tags = classes[start:end]
        found = heads[start:end]
        closed, outermost, split = _fill_chart(
            links, steps, tags, left_gains[edge:], right_gains[edge:]
        )
        edge += n * (n - 1) // 2
        root = 0
        least = np.inf
        for i in range(n):
            bits = roots[tags[i]] - root_gains[start + i] + closed[i, 0] + closed[i, n - 1]
            if i == 0:
                bits += steps[LEFT, tags[i], NONE]
            if i == n - 1:
                bits += steps[RIGHT, tags[i], NONE]
            if bits < least:
                root = i
                least = bits
        _trace(root, outermost, split, found)
        for i in range(n):
            if found[i] != ROOT:
                found[i] += start


@kernel
def _fill_chart(
    links: Floats, steps: Floats, tags: Ints, left_gains: Floats, right_gains: Floats
) -> tuple[Floats, Ints, Ints]:
    """Run Eisner's algorithm, which builds the two sides of each head apart.

    `grown[h, e]` is the least cost of h's side out to e, and `closed[h, e]` of that with its last
    step; both are 0 where e is h. `arched[h, d]` is h's side out to d, and d's side towards h.
    `outermost[h, e]` is h's last dependent, and `split[h, d]` is the end of h's side before d's.
    """
    n = len(tags)
    grown = np.zeros((n, n))
    closed = np.zeros((n, n))
    arched = np.zeros((n, n))
    outermost = np.zeros((n, n), np.int64)
    split = np.zeros((n, n), np.int64)
    for length in range(1, n):
        for i in range(n - length):
            edge = edge_index(i, i + length, n)
            for side in (LEFT, RIGHT):
                h, d, way = (i, i + length, 1) if side == RIGHT else (i + length, i, -1)
                gain = right_gains[edge] if side == RIGHT else left_gains[edge]
                more = steps[side, tags[h], MORE]
                bare = steps[1 - side, tags[d], NONE]  # If d takes no word on h's side.

                # Either d is h's first dependent on this side, or h's others end at some k.
                best = steps[side, tags[h], FIRST] + (bare if length == 1 else closed[d, h + way])
                at = h
                for k in range(h + way, d, way):
                    cost = grown[h, k] + more + (bare if k + way == d else closed[d, k + way])
                    if cost < best:
                        best = cost
                        at = k
                arched[h, d] = best + links[side, tags[h], tags[d]] - gain
                split[h, d] = at

                # Either d is h's last dependent, or some k is, whose own side reaches out to d.
                best = arched[h, d] + steps[side, tags[d], NONE]
                at = d
                for k in range(h + way, d, way):
                    cost = arched[h, k] + closed[k, d]
                    if cost < best:
                        best = cost
                        at = k
                grown[h, d] = best
                outermost[h, d] = at
                closed[h, d] = best + steps[side, tags[h], ENOUGH]
    return closed, outermost, split


@kernel
def has_tree(links: Floats, steps: Floats, roots: Floats, tags: Ints) -> bool:
    """Tell whether one sentence has a tree without anything UNSEEN.

    The chart is that of `_fill_chart`, with a flag for each cost. That is many times quicker,
    because most links are not allowed at all, and any one way to build a span is enough.
    """
    n = len(tags)
    grown = np.zeros((n, n), np.bool_)
    closed = np.zeros((n, n), np.bool_)
    bare = np.zeros((2, n), np.bool_)  # Whether a word may have no dependent on a side.
    for i in range(n):
        bare[LEFT, i] = steps[LEFT, tags[i], NONE] < UNSEEN
        bare[RIGHT, i] = steps[RIGHT, tags[i], NONE] < UNSEEN
    arches = np.empty((2, n, n), np.int64)  # Each head's possible dependents so far, on each side.
    counts = np.zeros((2, n), np.int64)
    for length in range(1, n):
        for i in range(n - length):
            for side in (LEFT, RIGHT):
                h, d, way = (i, i + length, 1) if side == RIGHT else (i + length, i, -1)
                if links[side, tags[h], tags[d]] < UNSEEN:
                    first = steps[side, tags[h], FIRST] < UNSEEN
                    more = steps[side, tags[h], MORE] < UNSEEN
                    for k in range(h, d, way):
                        of_head = first if k == h else more and grown[h, k]
                        of_dependent = bare[1 - side, d] if k + way == d else closed[d, k + way]
                        if of_head and of_dependent:
                            arches[side, h, counts[side, h]] = d
                            counts[side, h] += 1
                            break
                for at in range(counts[side, h]):
                    k = arches[side, h, at]
                    reaches = bare[side, d] if k == d else closed[k, d]
                    if reaches:
                        grown[h, d] = True
                        closed[h, d] = steps[side, tags[h], ENOUGH] < UNSEEN
                        break
    for root in range(n):
        left = closed[root, 0] if root > 0 else bare[LEFT, root]
        right = closed[root, n - 1] if root < n - 1 else bare[RIGHT, root]
        if left and right and roots[tags[root]] < UNSEEN:
            return True
    return False


@kernel
def _trace(root: int, outermost: Ints, split: Ints, heads: Ints) -> None:
    """Read the heads back from the chart."""
    heads[root] = ROOT
    waiting = [(root, 0), (root, len(heads) - 1)]
    while waiting:
        h, end = waiting.pop()
        if h != end:
            d = outermost[h, end]
            k = split[h, d]
            heads[d] = h
            waiting.extend([(d, end), (h, k), (d, k + 1 if d > h else k - 1)])


@kernel
def _count_bits(
    links: Floats, steps: Floats, roots: Floats, tags: Ints, heads: Ints, bits: Floats
) -> None:
    """Fill `bits`. Each side of a word costs NONE, or FIRST, MORE for each other, and ENOUGH."""
    degrees = np.zeros((2, len(tags)), np.int64)
    for d, h in enumerate(heads):
        if h == ROOT:
            bits[d] = roots[tags[d]]
        else:
            degrees[int(d > h), h] += 1
            bits[d] = links[int(d > h), tags[h], tags[d]]
    for h, tag in enumerate(tags):
        for side in (LEFT, RIGHT):
            own = steps[side, tag]
            degree = degrees[side, h]
            bits[h] += own[FIRST] + (degree - 1) * own[MORE] + own[ENOUGH] if degree else own[NONE]
