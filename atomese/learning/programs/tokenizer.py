"""The tokenizer that runs a program."""

from __future__ import annotations

from hashlib import sha256
from itertools import pairwise
from typing import Any, Self

import numpy as np

from atomese.atoms.access import writing
from atomese.atoms.terms import Term, detached
from atomese.atoms.types import AtomType, ConceptNode, Link, level_of_key, library_type
from atomese.learning.kolonin import FreedomTokenizer
from atomese.learning.programs import primitives as links
from atomese.learning.programs.gaps import Gaps
from atomese.learning.programs.language import BackwardNode, ForwardNode, check_program, numeral
from atomese.learning.programs.running import Interpreter
from atomese.learning.tokenizer import Tokenizer
from atomese.spaces.owners import SpaceLike, space_of
from atomese.spaces.space import AtomSpace
from atomese.statistics.readers.sources import default_level
from atomese.support.arrays import Flags, distinct
from atomese.support.checks import instance
from atomese.text.encoded import Encoded

ProgramLink = library_type(
    Link, "ProgramLink", "ProgramLink(ConceptNode name, program): a stored program."
)

_CHUNK_SYMBOLS = 1 << 18


class ProgramTokenizer(Tokenizer):
    """Cuts where a program says, reading the counts in `space` as they are at each call.

    The program is checked, and then stored in the space under a `ProgramLink`, so making the
    tokenizer writes to the space. A program's thresholds suit the counts that it was found on.
    Each n-gram is measured when it is first met, and its value is remembered until the next write,
    so the first batch after loading a model is the slowest.

    Parameters
    ----------
    space : AtomSpace or Tokenizer
        A space observed to an order above the program's longest context, or a tokenizer with one.
    program : Term
        A term that gives cuts, built from the primitives in `atomese.learning.programs`.
    level : AtomType, optional
        The type of the symbols. The default is Token. For a tokenizer it is Word if its space has
        counts of Words, and otherwise the tokenizer's level.

    Raises
    ------
    AtomeseTypeError
        If the program is ill-typed, or does not give cuts.
    AtomeseValueError
        If the space lacks the counts that the program reads.

    Examples
    --------
    >>> from atomese.learning.programs import AtLeastLink, ForwardNode, FreedomLink, NumberNode
    >>> space = AtomSpace()
    >>> observe(space, ["thecat", "thedog", "therat"], order=3)
    >>> program = AtLeastLink(FreedomLink(ForwardNode("2")), NumberNode("3"))
    >>> ProgramTokenizer(space, program).tokenize("thedog")
    ['the', 'dog']
    """

    _kind = "program"

    def __init__(self, space: SpaceLike, program: Term, *, level: AtomType | None = None) -> None:
        self.space = space_of(space)
        self.level = default_level(space, level)
        check_program(program)
        self.program = detached(program)
        self._install()

    @writing
    def _install(self) -> None:
        """Store the program, unless the space lacks what it reads or a primitive refuses it."""
        self._store_program()
        self._cuts(Encoded.of([["0", "1"]], self.level))

    def _store_program(self) -> str:
        name = "program-" + sha256(str(self.program).encode()).hexdigest()[:12]
        link = ProgramLink(ConceptNode(name), self.program)
        if link not in self.space:
            self.space.add(link)
        return name

    def _cuts(self, text: Encoded) -> Flags:
        """Run on a few lines at a time, so that a program's many signals stay small."""
        wanted = np.append(np.arange(0, len(text), _CHUNK_SYMBOLS), len(text))
        edges = distinct(text.bounds[text.bounds.searchsorted(wanted)]).tolist()
        chunks = (Gaps(self.space, text.part(start, stop)) for start, stop in pairwise(edges))
        return np.concatenate([Interpreter(gaps).cuts(self.program) for gaps in chunks])

    def _settings(self) -> dict[str, Any]:
        return {"program": self._store_program(), "level": self.level._key}

    @classmethod
    def _restore(cls, space: AtomSpace, settings: dict[str, Any]) -> Self:
        name = space[ConceptNode(settings["program"])]
        [link] = name.incoming(ProgramLink, position=0)
        return cls(space, link.out[1], level=level_of_key(settings["level"]))

    def __repr__(self) -> str:
        return f"<ProgramTokenizer: {self.program!r}>"


def kolonin_program(tokenizer: FreedomTokenizer) -> Term:
    """Write one of Kolonin's tokenizers as a program that cuts in the same places.

    Parameters
    ----------
    tokenizer : FreedomTokenizer
        The tokenizer whose metric, context lengths, threshold and pruning are written out.

    Returns
    -------
    Term
        A program for `ProgramTokenizer`, or for the `start` of a search.

    Examples
    --------
    >>> from atomese.learning.programs import kolonin_program
    >>> space = AtomSpace()
    >>> observe(space, "the cat sat\\nthe dog sat\\na cat ran\\nthe rat ran", order=2)
    >>> tokenizer = FreedomTokenizer(space, metric="freedom", n=1, threshold=0.9)
    >>> ProgramTokenizer(space, kolonin_program(tokenizer)).tokenize("the cat ran")
    ['the', ' ', 'cat', ' ', 'ran']
    """
    instance("tokenizer", tokenizer, FreedomTokenizer)

    def side(direction: AtomType, derivative: AtomType) -> Term:
        steps = {"derivative": derivative, "variance": links.AboveMeanLink, "peak": links.PeakLink}
        terms = []
        for n in tokenizer.n:
            context = direction(str(n))
            if tokenizer.prune:
                context = links.PrunedLink(context, numeral(tokenizer.prune))
            freedom = links.FreedomLink(context)
            terms.append(steps[tokenizer.metric](freedom) if tokenizer.metric in steps else freedom)
        return links.OverMaxLink(links.PlusLink(*terms) if len(terms) > 1 else terms[0])

    either = links.MaxLink(side(ForwardNode, links.RiseLink), side(BackwardNode, links.DropLink))
    return links.AtLeastLink(either, numeral(tokenizer.threshold))
