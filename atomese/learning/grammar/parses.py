"""One sentence's parse, and the forms in which it is shown and exported."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from atomese.atoms.types import AtomType, Word
from atomese.display import html
from atomese.display.html import Shown
from atomese.display.printing import counted, preview, visible
from atomese.learning.grammar.diagrams import diagram

if TYPE_CHECKING:
    import networkx as nx

Edge = tuple[int, int]

_BREAKS_A_ROW = re.compile(r"[\t\n-\r\x1c-\x1e\x85\u2028\u2029]")


def word_positions(words: list[str], level: AtomType) -> list[int]:
    """List the positions that take edges: all but the separators between words."""
    if level.is_a(Word) and any(map(str.isspace, words)):
        return [i for i, word in enumerate(words) if not word.isspace()]
    return list(range(len(words)))


@dataclass(frozen=True, repr=False, slots=True)
class Parse(Shown):
    """One sentence's words, and undirected edges between them. `print` draws the tree.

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
        if self.root is None:
            waiting = deque(sorted(range(len(heads)), key=lambda i: -len(partners[i]))[:1])
        else:
            waiting = deque([self.root])
        while waiting:
            head = waiting.popleft()
            for word in partners[head]:
                partners[word].remove(head)
                heads[word] = head
                waiting.append(word)
        return heads

    def to_conllu(self, sent_id: str | int | None = None) -> str:
        """Write the parse as a CoNLL-U sentence.

        Parameters
        ----------
        sent_id : str or int, optional
            The sentence's id. A `Linkage` has one of its own.

        Returns
        -------
        str
            The sentence and the blank line after it. HEAD comes from `heads`, and DEPS also has any
            extra edges. A `Linkage` gives its text as it was written, and each word's class as
            XPOS. Spaces between words get no row.
        """
        return self._conllu(sent_id, None, [None] * len(self.words))

    def _conllu(self, sent_id: object, text: str | None, classes: list[int | None]) -> str:
        positions = word_positions(self.words, self.level)
        if not positions:
            return ""
        heads = self.heads()
        numbers = {None: 0} | {position: k for k, position in enumerate(positions, 1)}
        forms = [_on_one_row(self.words[i]) or "_" for i in positions]
        text = " ".join(forms) if text is None else _on_one_row(" ".join(text.split()))
        lines = [] if sent_id is None else [f"# sent_id = {_on_one_row(str(sent_id))}"]
        lines.append(f"# text = {text}")
        for position, form, touches in zip(positions, forms, _touching(forms, text), strict=True):
            head = numbers[heads[position]]
            deps = "_"
            if self.extra:
                every = sorted([head, *(numbers[i] for i, j in self.extra if j == position)])
                deps = "|".join(f"{k}:{_relation(k)}" for k in every)
            xpos = "_" if classes[position] is None else classes[position]
            misc = "SpaceAfter=No" if touches else "_"
            number = numbers[position]
            lines.append(
                f"{number}\t{form}\t_\t_\t{xpos}\t_\t{head}\t{_relation(head)}\t{deps}\t{misc}"
            )
        return "\n".join(lines) + "\n\n"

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
        words = {i: self.words[i] for i in word_positions(self.words, self.level)}
        return diagram(words, self.edges, self.heads())

    def __repr__(self) -> str:
        edges = (f"{self.words[i]!r}–{self.words[j]!r}" for i, j in self.edges)
        listed = preview(edges, len(self.edges))
        kind = type(self).__name__
        size = counted(len(self.edges), "edge")
        return f"<{kind} with {size}{': ' if listed else ''}{listed}>"

    def _html(self) -> str:
        return html.drawing(str(self))


def _on_one_row(text: str) -> str:
    return text if text.isprintable() else _BREAKS_A_ROW.sub(lambda found: visible(found[0]), text)


def _relation(head: int) -> str:
    return "dep" if head else "root"


def _touching(forms: list[str], text: str) -> Iterator[bool]:
    """Tell for each word whether the text goes on after it without a space."""
    end = 0
    for form in forms:
        start = text.find(form, end)
        if start >= 0:
            end = start + len(form)
        yield start >= 0 and end < len(text) and text[end] != " "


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
    text : str or None
        The sentence as it was written, unless it was given as a list of words.
    sent_id : str
        The id that the sentence had in its treebank, or else its number in the batch, from 1.
    """

    cost: float
    accepted: bool
    classes: list[int | None]
    rejection: Rejection | None = None
    text: str | None = field(default=None, compare=False)
    sent_id: str = field(default="1", compare=False)

    def to_conllu(self, sent_id: str | int | None = None) -> str:
        """Write the parse as a CoNLL-U sentence, with its id and text, and each class as XPOS.

        Parameters
        ----------
        sent_id : str or int, optional
            An id to write in place of the sentence's own.

        Returns
        -------
        str
            The sentence and the blank line after it.
        """
        return self._conllu(self.sent_id if sent_id is None else sent_id, self.text, self.classes)
