"""The tokenizer that runs a program."""

from hashlib import sha256
from itertools import pairwise
from typing import Any, Self

import numpy as np

from atomese.atoms.access import writing
from atomese.atoms.terms import Term, detached
from atomese.atoms.types import AtomType, ConceptNode, Link, type_named
from atomese.learning.kolonin import FreedomTokenizer
from atomese.learning.programs import primitives as links
from atomese.learning.programs.gaps import Gaps
from atomese.learning.programs.language import (
    BackwardNode,
    ForwardNode,
    check_program,
    numeral,
)
from atomese.learning.programs.running import Interpreter
from atomese.learning.tokenizer import Tokenizer
from atomese.spaces.space import AtomSpace
from atomese.statistics.level_counts import default_level
from atomese.support.arrays import Flags, distinct
from atomese.support.checks import instance
from atomese.text.encoded import Encoded

ProgramLink = Link.subtype(
    "ProgramLink", "ProgramLink(ConceptNode name, program): a stored program."
)

_CHUNK_SYMBOLS = 1 << 18


class ProgramTokenizer(Tokenizer):
    """Cuts where a program says, reading the counts in `space` as they are at each call.

    The program is checked, and then stored in the space under a `ProgramLink`.

    >>> from atomese.learning.programs import AtLeastLink, ForwardNode, FreedomLink, NumberNode
    >>> space = AtomSpace()
    >>> observe(space, ["thecat", "thedog", "therat"], order=3)
    >>> program = AtLeastLink(FreedomLink(ForwardNode("2")), NumberNode("3"))
    >>> ProgramTokenizer(space, program).tokenize("thedog")
    ['the', 'dog']
    """

    kind = "program"

    def __init__(self, space: AtomSpace, program: Term, *, level: AtomType | None = None) -> None:
        self.space = instance("space", space, AtomSpace)
        self.level = default_level(space, level)
        check_program(program)
        self.program = detached(program)
        self._install()

    @writing
    def _install(self) -> None:
        """Store the program, unless the space lacks what it reads or a primitive refuses it."""
        self._store_program()
        self._cuts(Encoded.of([["a", "b"]], self.level))

    def _store_program(self) -> str:
        name = "program-" + sha256(str(self.program).encode()).hexdigest()[:12]
        if (link := ProgramLink(ConceptNode(name), self.program)) not in self.space:
            self.space.add(link)
        return name

    def _cuts(self, text: Encoded) -> Flags:
        """Run on a few lines at a time, so that a program's many signals stay small."""
        wanted = np.append(np.arange(0, len(text), _CHUNK_SYMBOLS), len(text))
        edges = distinct(text.bounds[text.bounds.searchsorted(wanted)]).tolist()
        chunks = (Gaps(self.space, text.part(start, stop)) for start, stop in pairwise(edges))
        return np.concatenate([Interpreter(gaps).cuts(self.program) for gaps in chunks])

    def _settings(self) -> dict[str, Any]:
        return {"program": self._store_program(), "level": self.level.name}

    @classmethod
    def _restore(cls, space: AtomSpace, settings: dict[str, Any]) -> Self:
        name = space[ConceptNode(settings["program"])]
        [link] = name.incoming(ProgramLink, position=0)
        return cls(space, link.out[1], level=type_named(settings["level"]))

    def __repr__(self) -> str:
        return f"<ProgramTokenizer: {self.program!r}>"


def kolonin_program(tokenizer: FreedomTokenizer) -> Term:
    """Write one of Kolonin's tokenizers as a program that cuts in the same places."""
    instance("tokenizer", tokenizer, FreedomTokenizer)

    def side(direction: AtomType, derivative: AtomType) -> Term:
        steps = {"derivative": derivative, "variance": links.AboveMeanLink, "peak": links.PeakLink}
        terms = []
        for n in tokenizer.n:
            context = direction(str(n))
            if tokenizer.prune:
                context = links.PrunedLink(context, numeral(tokenizer.prune))
            freedom = links.FreedomLink(context)
            terms.append(
                freedom if tokenizer.metric == "freedom" else steps[tokenizer.metric](freedom)
            )
        return links.OverMaxLink(links.PlusLink(*terms) if len(terms) > 1 else terms[0])

    either = links.MaxLink(side(ForwardNode, links.RiseLink), side(BackwardNode, links.DropLink))
    return links.AtLeastLink(either, numeral(tokenizer.threshold))
