"""`compare_parses`: how far parses agree with a treebank, with linkages, or with other parses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from atomese.atoms.spelling import lower
from atomese.atoms.types import Word
from atomese.corpora.annotated import LinkedSentence, TreebankSentence
from atomese.display.printing import clip
from atomese.display.tables import Table, Tabular
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.parses import Edge, Parse, word_positions
from atomese.support.checks import instance, ordered, wrong_type
from atomese.text.stops import is_punctuation

Parsed: TypeAlias = Parse | LinkedSentence

LONG = 4  # Links of this length or more share the last row.


@dataclass(frozen=True, repr=False)
class Attachment(Tabular):
    """How far parses agree with a reference. Its rows go by the length of the link.

    The columns are "length", where neighbours are 1 apart and the last row is "4+"; how many links
    of that length are in the "reference", were "found", and are "shared"; "precision" and "recall".

    Attributes
    ----------
    undirected : float
        The F1 of the links. Between trees, that is the share of the reference's links found.
    directed : float or None
        The share of words with the right head, or None if either side has no heads.
    roots : float or None
        The share of sentences with the right root, of those in which the reference has one.
    by_length : Table
        The rows.
    """

    undirected: float
    directed: float | None
    roots: float | None
    by_length: Table

    def table(self) -> Table:
        """Return the rows as a `Table`."""
        return self.by_length

    def __len__(self) -> int:
        return len(self.by_length)

    def __getitem__(self, index: Any) -> Any:
        return self.by_length[index]

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.by_length)

    def __contains__(self, item: object) -> bool:
        return item in self.by_length

    def __repr__(self) -> str:
        shares = {"undirected": self.undirected, "directed": self.directed, "roots": self.roots}
        listed = (f"{name} {share:.3f}" for name, share in shares.items() if share is not None)
        return f"<Attachment: {', '.join(listed)}>"


class _Graph(NamedTuple):
    """One sentence, with positions that count only the words that are scored."""

    words: list[str]
    edges: set[Edge]
    heads: list[int | None] | None  # A head that is not scored is -1.
    roots: set[int]


def compare_parses(
    found: Iterable[Parsed], reference: Iterable[Parsed], *, punctuation: bool = False
) -> Attachment:
    """Score parses against a treebank, against Link Grammar's linkages, or against other parses.

    Parameters
    ----------
    found : iterable of Parse
        The parses to judge, as `parse_batch` returns them.
    reference : iterable of Parse, or Corpus
        The same sentences in the same order, parsed otherwise or as `read_corpus` gives them from a
        .conllu or .ull file. Letter case may differ, and either side may leave out punctuation that
        is not scored.
    punctuation : bool, default False
        Whether to score the links of punctuation too, and to count it in a link's length.

    Returns
    -------
    Attachment
        The scores `undirected`, `directed` and `roots`, and a row for each length of link.

    Raises
    ------
    AtomeseValueError
        If the two differ in their words, or the reference has no links.

    Examples
    --------
    >>> from atomese.learning.grammar import Parse
    >>> words = ["the", "cat", "sat"]
    >>> ours = Parse(words, [(0, 1), (1, 2)], [0, 0], root=2)
    >>> compare_parses([ours], [Parse(words, [(0, 2), (1, 2)], [0, 0], root=2)])
    <Attachment: undirected 0.500, directed 0.667, roots 1.000>
    """
    punctuation = instance("punctuation", punctuation, bool)
    ours, theirs = (
        [_graph(each, punctuation) for each in ordered(name, parses, "a list of parses")]
        for name, parses in (("found", found), ("reference", reference))
    )
    if len(ours) != len(theirs):
        raise AtomeseValueError(
            f"there are {len(ours):,} parses and {len(theirs):,} sentences in the reference; "
            "give one parse for each"
        )
    links = Counter[tuple[str, int]]()
    heads = list[bool]()
    roots = list[bool]()
    for number, (our, their) in enumerate(zip(ours, theirs, strict=True), 1):
        if our.words != their.words:
            raise AtomeseValueError(
                f"sentence {number:,} has other words than the reference: "
                f"{clip(repr(our.words), 80)} and {clip(repr(their.words), 80)}"
            )
        kinds = {"reference": their.edges, "found": our.edges, "shared": our.edges & their.edges}
        links.update((kind, min(j - i, LONG)) for kind, edges in kinds.items() for i, j in edges)
        if our.heads is not None and their.heads is not None:
            heads += [a == b != -1 for a, b in zip(our.heads, their.heads, strict=True)]
        if their.roots:
            roots.append(bool(our.roots & their.roots))
    return _scores(links, heads, roots)


def _graph(parsed: Parsed, punctuation: bool) -> _Graph:
    heads: list[int | None] | None
    if isinstance(parsed, Parse):
        level = parsed.level
        heads = parsed.heads()
    elif isinstance(parsed, LinkedSentence):
        level = Word
        heads = parsed.heads if isinstance(parsed, TreebankSentence) else None
        if heads is None and isinstance(parsed, TreebankSentence):
            raise AtomeseValueError(f"the treebank gives no heads for {clip(repr(parsed), 60)}")
    else:
        raise wrong_type("a parse", "a Parse, or a sentence of a .conllu or .ull file", parsed)
    words = parsed.words
    marks = level.is_a(Word) and not punctuation
    kept = [i for i in word_positions(words, level) if not (marks and is_punctuation(words[i]))]
    place = {position: number for number, position in enumerate(kept)}
    edges = {(place[i], place[j]) for i, j in parsed.edges if i in place and j in place}
    names = [lower(words[i], level) for i in kept]
    if heads is None:
        assert isinstance(parsed, LinkedSentence)
        return _Graph(names, edges, None, {place[i] for i in parsed.roots if i in place})
    kept_heads = (heads[i] for i in kept)
    own = [None if head is None else place.get(head, -1) for head in kept_heads]
    return _Graph(names, edges, own, {i for i, head in enumerate(own) if head is None})


def _scores(links: Counter[tuple[str, int]], heads: list[bool], roots: list[bool]) -> Attachment:
    lengths = range(1, LONG + 1)
    kinds = ("reference", "found", "shared")
    counts = {kind: np.array([links[kind, length] for length in lengths]) for kind in kinds}
    reference, found, shared = counts.values()
    if not reference.any():
        raise AtomeseValueError("the reference has no links between words, so nothing is scored")
    shares = {"precision": shared / found.clip(1), "recall": shared / reference.clip(1)}
    return Attachment(
        float(2 * shared.sum() / (found.sum() + reference.sum())),
        sum(heads) / len(heads) if heads else None,
        sum(roots) / len(roots) if roots else None,
        Table({"length": [*map(str, lengths[:-1]), f"{LONG}+"], **counts, **shares}),
    )
