"""One sentence's parse, and the forms in which it is shown and exported."""

from __future__ import annotations

import re
from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from atomese.atoms.types import AtomType, Word
from atomese.display import html
from atomese.display.html import Shown
from atomese.display.printing import counted, preview, visible
from atomese.display.tables import screen_width

if TYPE_CHECKING:
    import networkx as nx

Edge = tuple[int, int]

_BREAKS_A_ROW = re.compile(r"[\t\n-\r\x1c-\x1e\x85\u2028\u2029]")
_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_STROKES = " │││─╯╮┤─╰╭├─┴┬┼"  # Indexed by the directions in which a cell's lines leave it.


def word_positions(words: list[str], level: AtomType) -> list[int]:
    """List the positions that take edges: all but the separators between words."""
    spaced = level.is_a(Word)
    return [i for i, word in enumerate(words) if not (spaced and word.isspace())]


@dataclass(frozen=True, repr=False, slots=True)
class Parse(Shown):
    """One sentence's words, and undirected edges between them. `print` draws the edges.

    Parameters
    ----------
    words : list of str
        The sentence, with any spaces between its words.
    edges : list of (int, int)
        Each edge as two positions (i, j) in `words`, with i < j.
    scores : list of float
        The score of each edge.
    extra : list of (int, int), optional
        Those of the edges that a maximal graph adds to the tree.
    level : AtomType, default Word
        The level that the words belong to.
    root : int, optional
        The position of the word that `heads` hangs the tree from. By default it is the word with
        the most edges.
    """

    words: list[str]
    edges: list[Edge]
    scores: list[float]
    extra: list[Edge] = field(default_factory=list)
    level: AtomType = Word
    root: int | None = None

    @property
    def score(self) -> float:
        """The sum of the edges' scores."""
        return sum(self.scores, 0.0)

    def heads(self) -> list[int | None]:
        """Hang the tree from its root, and give each position's head.

        Returns
        -------
        list of int or None
            The position of each word's head; None for the root, and for a space between words.
        """
        partners: list[list[int]] = [[] for _ in self.words]
        for i, j in set(self.edges).difference(self.extra):
            partners[i].append(j)
            partners[j].append(i)
        heads: list[int | None] = [None] * len(self.words)
        busiest = sorted(range(len(heads)), key=lambda i: -len(partners[i]))[:1]
        waiting = deque(busiest if self.root is None else [self.root])
        while waiting:
            head = waiting.popleft()
            for word in partners[head]:
                partners[word].remove(head)
                heads[word] = head
                waiting.append(word)
        return heads

    def to_conllu(self) -> str:
        """Write the parse as a CoNLL-U sentence.

        Returns
        -------
        str
            The sentence and the blank line after it. HEAD comes from `heads`, and DEPS also has any
            extra edges. Spaces between words get no row.
        """
        positions, heads = word_positions(self.words, self.level), self.heads()
        numbers = {None: 0} | {position: k for k, position in enumerate(positions, 1)}
        forms = [
            _BREAKS_A_ROW.sub(lambda m: visible(m[0]), self.words[i]) or "_" for i in positions
        ]
        lines = [f"# text = {' '.join(forms)}"]
        for position, form in zip(positions, forms, strict=True):
            head = numbers[heads[position]]
            every = sorted([head, *(numbers[i] for i, j in self.extra if j == position)])
            deps = "|".join(f"{k}:{'dep' if k else 'root'}" for k in every) if self.extra else "_"
            fields = numbers[position], form, *"____", head, "dep" if head else "root", deps, "_"
            lines.append("\t".join(map(str, fields)))
        return "\n".join(lines) + "\n\n" if positions else ""

    def to_networkx(self) -> nx.Graph:
        """Convert the parse to a NetworkX graph.

        Returns
        -------
        networkx.Graph
            Its nodes are positions, each with a "word", and each edge has a "score".
        """
        import networkx as nx

        graph = nx.Graph()
        positions = word_positions(self.words, self.level)
        graph.add_nodes_from((i, {"word": self.words[i]}) for i in positions)
        for (i, j), score in zip(self.edges, self.scores, strict=True):
            graph.add_edge(i, j, score=score)
        return graph

    def __str__(self) -> str:
        middles, labels, width = {}, [], 0
        for i in word_positions(self.words, self.level):
            labels.append(visible(self.words[i]) or '""')
            size = max(screen_width(labels[-1]), 1)
            middles[i], width = width + (size - 1) // 2, width + size + 1
        rows: list[list[int]] = []
        heights = [0] * len(self.words)  # Of the arcs so far over the gap after each position.
        for i, j in sorted(self.edges, key=lambda edge: edge[1] - edge[0]):
            height, left, right = max(heights[i:j]), middles[i], middles[j]
            heights[i:j] = [height + 1] * (j - i)
            if height == len(rows):
                rows.append([0] * width)
            for column in range(left, right):
                rows[height][column] |= _RIGHT
                rows[height][column + 1] |= _LEFT
            for column in (left, right):
                rows[height][column] |= _DOWN
                for row in rows[:height]:
                    row[column] |= _UP | _DOWN
        arcs = ("".join(_STROKES[cell] for cell in row).rstrip() for row in reversed(rows))
        return "\n".join([*arcs, " ".join(labels)])

    def __repr__(self) -> str:
        edges = (f"{self.words[i]!r}–{self.words[j]!r}" for i, j in self.edges)
        listed = preview(edges, len(self.edges))
        kind, size = type(self).__name__, counted(len(self.edges), "edge")
        return f"<{kind} with {size}{': ' if listed else ''}{listed}>"

    def _html(self) -> str:
        return html.drawing(str(self))


class Rejection(NamedTuple):
    """Where a sentence failed to be accepted, and why. `print` gives the reason.

    Attributes
    ----------
    position : int
        The position in the sentence of the word at which it failed.
    reason : str
        What is wrong there, in plain words.
    """

    position: int
    reason: str

    def __str__(self) -> str:
        return self.reason


@dataclass(frozen=True, repr=False, slots=True, kw_only=True)
class Linkage(Parse):
    """A `Parse` by a `Grammar`. Each edge's score is minus the bits of its dependent's section.

    Attributes
    ----------
    cost : float
        The bits that the grammar needs to encode the sentence with this tree. Less is likelier.
    accepted : bool
        Whether the grammar accepts the sentence.
    classes : list of int or None
        The number of each word's class, or None for a space between words.
    rejection : Rejection or None
        Where the sentence failed and why, or None if it is accepted.
    """

    cost: float
    accepted: bool
    classes: list[int | None]
    rejection: Rejection | None = None
