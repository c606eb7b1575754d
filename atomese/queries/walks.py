"""Walking a directed graph whose edges are pairs of atoms."""

from collections.abc import Iterator

import numpy as np

from atomese.atoms.access import MISSING
from atomese.queries.row_index import RowIndex
from atomese.support.arrays import LOW_32, Ints, offsets_of
from atomese.support.kernels import kernel


class Digraph:
    """Edges from `tails` to `heads`, with the atoms numbered as nodes."""

    def __init__(self, tails: Ints, heads: Ints) -> None:
        self._index = RowIndex([np.concatenate([tails, heads])])
        self._atoms = self._index.keys
        tail_nodes, head_nodes = self._index.numbers.reshape(2, len(tails))
        degrees = np.bincount(tail_nodes, minlength=len(self._atoms))
        self._bounds = offsets_of(degrees)
        self._successors = np.sort(tail_nodes << 32 | head_nodes) & LOW_32
        self.sources = self._atoms[degrees > 0]  # The atoms from which an edge leads.

    def walks(
        self, starts: Ints, chunk_rows: int, *, together: bool = False
    ) -> Iterator[tuple[Ints, Ints]]:
        """Yield, in chunks, an index into `starts` beside each atom that a path from there reaches.

        A path has one edge or more. With `together`, an atom comes only for the first start that
        reaches it, and no edge is followed again for the later ones.
        """
        nodes = self._index.find([starts])
        visits = np.zeros(len(self._atoms), np.int64)
        done = 0
        while done < len(nodes):
            reached = np.empty(len(self._atoms) + chunk_rows, np.int64)
            sizes = np.zeros(min(len(nodes) - done, chunk_rows), np.int64)
            graph = self._bounds, self._successors
            stop = _walk(*graph, nodes, done, together, visits, reached, sizes)
            owners = np.repeat(np.arange(done, stop), sizes[: stop - done])
            done = stop
            yield owners, self._atoms[reached[: len(owners)]]


@kernel
def _walk(
    bounds: Ints,
    successors: Ints,
    starts: Ints,
    first: int,
    together: bool,
    visits: Ints,
    reached: Ints,
    sizes: Ints,
) -> int:
    """Walk breadth first from each start from `first` on, and return the first that was left.

    The nodes of each walk are appended to `reached`, which is also its queue, and their number goes
    in `sizes`. A walk begins only if there is room for every node. `visits` holds the mark of the
    last walk that came to each node, so it need not be cleared in between.
    """
    listed = 0
    for at in range(first, first + len(sizes)):
        if listed + len(visits) > len(reached):
            return at
        mark = 1 if together else at + 1
        begin = listed
        following = listed
        node = starts[at]  # It is not marked, as only a cycle reaches it.
        while node != MISSING:
            for edge in range(bounds[node], bounds[node + 1]):
                successor = successors[edge]
                if visits[successor] != mark:
                    visits[successor] = mark
                    reached[listed] = successor
                    listed += 1
            node = reached[following] if following < listed else MISSING
            following += 1
        sizes[at - first] = listed - begin
    return first + len(sizes)
