"""`search`: finding a short program that tokenizes a text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from math import inf
from random import Random
from typing import Any

import numpy as np

from atomese.atoms.settings import MAX_ORDER
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, Token
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.learning.programs import fitness as measures
from atomese.learning.programs.breeding import Breeder, can_start
from atomese.learning.programs.deme import BITS_PER_UNIT, Deme, Scored
from atomese.learning.programs.fitness import Fitness, Segmentation, Trial
from atomese.learning.programs.gaps import Gaps
from atomese.learning.programs.language import PRIMITIVES, check_program, size_of
from atomese.learning.programs.reducing import reduce_program
from atomese.learning.programs.result import SearchResult
from atomese.learning.programs.running import Interpreter
from atomese.learning.programs.sample import CorpusSample
from atomese.learning.programs.tokenizer import ProgramTokenizer
from atomese.learning.scoring import token_lines
from atomese.learning.tokenizer import Tokenizer
from atomese.learning.words.tokenizer import learn
from atomese.spaces.space import AtomSpace
from atomese.support.checks import instance, integer, items, number, one_of, ordered, wrong_type
from atomese.text.sources import Source, TextSource

FITNESS_NAMES = ("agreement", *measures.INTRINSIC, "cross-split", "labelled")
STRATEGIES = ("deme", "random")

_RANDOM_SHARE = 0.1  # Of the budget, spent on random programs before any is elaborated.
_SIMPLIFY_EVERY = 200  # Proposals between tries at dropping each part of the best program.
_PATIENCE = 2000  # Proposals in a row that are not new, after which there are taken to be no more.


def search(
    lines: TextSource,
    *,
    fitness: str | Tokenizer | Fitness = "agreement",
    reference: Iterable[Sequence[Any]] | None = None,
    budget: int = 8000,
    seed: int = 0,
    temperature: float = 0.2,
    complexity: float = 0.04,
    deme_size: int = 50,
    max_atoms: int = 40,
    strategy: str = "deme",
    primitives: Iterable[AtomType] | None = None,
    start: Iterable[Term] = (),
    level: AtomType | None = None,
    order: int | None = None,
    lowercase: bool | None = None,
    sample: int = 1_000_000,
    progress: bool = True,
) -> SearchResult:
    """Find a short program that tokenizes a text, with no labels. Ctrl-C returns the best so far.

    The search assembles primitives into programs, and keeps changing the best of them. By default
    it scores a program by its agreement with the model from `learn`, so it distils that model: the
    result is readable, and less accurate than its teacher.

    Parameters
    ----------
    lines : iterable of str, str, Path or Stream
        The text, as `observe` takes it.
    fitness : str, Tokenizer or callable, default "agreement"
        A name in `programs.FITNESS_NAMES`, a tokenizer to agree with, or a function from a
        `Segmentation` to a number. Higher is better, and a gain of 0.01 counts as one bit.
    reference : iterable of list of str, optional
        The tokens of each line. It goes with ``fitness="labelled"``, and only with that.
    budget : int, default 8000
        How many distinct programs are scored.
    seed : int, default 0
        With the other arguments, it fixes the result.
    temperature : float, default 0.2
        A program that is this many bits behind is elaborated half as often. 0 is hill climbing.
    complexity : float, default 0.04
        The bits that each atom of a program costs.
    deme_size : int, default 50
        How many programs are kept.
    max_atoms : int, default 40
        The size of the largest program, from 4 to 100.
    strategy : {"deme", "random"}, default "deme"
        "random" elaborates no program and goes on drawing new ones, as a baseline.
    primitives : iterable of AtomType, optional
        The links to draw; by default all that are registered. Sums, weights, thresholds, and, and
        or are always available.
    start : Term or iterable of Term, default ()
        Programs to score first.
    level : AtomType, optional
        The type of the symbols. The default is a stream's own level, or else Token.
    order : int, optional
        The longest n-gram to count. By default it is 3 to 6, as often as the n-grams repeat.
    lowercase : bool, optional
        Whether to count in lower case. Unlike `observe`, the default does so at the level Token.
    sample : int, default 1_000_000
        About how many symbols are counted, from random lines. Programs are scored on 50,000.
    progress : bool, default True
        Whether to show a progress bar on a terminal.

    Returns
    -------
    SearchResult
        The best `program`, the tokenizer `best` that runs it, and the record of the search.

    Raises
    ------
    AtomeseValueError
        If no line has two symbols, or the primitives make no program that is small enough.

    Examples
    --------
    >>> from random import Random
    >>> pick, words = Random(0).choices, "the quick brown fox jumps over lazy dogs".split()
    >>> found = search(["".join(pick(words, k=6)) for _ in range(200)], budget=300)
    >>> found.best.tokenize("thelazyfoxjumps")
    ['the', 'lazy', 'fox', 'jumps']
    """
    budget = integer("budget", budget, 1)
    max_atoms = integer("max_atoms", max_atoms, 4, 100)
    deme = Deme(integer("deme_size", deme_size, 1), number("temperature", temperature, 0))
    complexity = number("complexity", complexity, 0, 1e6)
    order = None if order is None else integer("order", order, 2, MAX_ORDER)
    elaborate = one_of("strategy", strategy, STRATEGIES) == "deme"
    random = Random(integer("seed", seed, 0))
    allowed = _allowed(primitives)
    starts = _starts(start, max_atoms)
    instance("progress", progress, bool)
    _check_fitness(fitness, reference)
    text = Source(lines, level)
    lowercase = text.level is Token if lowercase is None else instance("lowercase", lowercase, bool)
    drawn = CorpusSample(text, integer("sample", sample, 2), order, lowercase, random)
    if primitives is None and not drawn.has_whole_lines:
        allowed = [kind for kind in allowed if not PRIMITIVES[kind].whole_line]

    from tqdm import tqdm

    scores: list[tuple[float, int]] = []
    interrupted = False
    hidden = None if progress else True  # With None, tqdm shows only on a terminal.
    with tqdm(desc="preparing", total=budget, unit=" programs", leave=False, disable=hidden) as bar:
        score_of = _fitness(fitness, reference, drawn)
        trial = Trial(drawn.trial)
        interpreter = Interpreter(Gaps(drawn.observed(drawn.lines), drawn.trial))
        breeder = Breeder(interpreter, allowed, drawn.order - 1, random)
        proposals = _proposals(breeder, deme, random, _RANDOM_SHARE * budget if elaborate else inf)
        bar.reset()
        try:
            for program, atoms in _new(chain(starts, proposals), max_atoms):
                found = Segmentation(program, trial, interpreter.cuts(program))
                score = number("what the fitness returns", score_of(found), -1e300, 1e300)
                scores.append((score, atoms))
                merit = BITS_PER_UNIT * score - complexity * atoms
                deme.offer(Scored(program, score, atoms, merit), np.packbits(found.cuts).tobytes())
                bar.set_description_str(f"best {deme.best.score:.3f}", refresh=False)
                bar.update()
                if len(scores) == budget:
                    break
        except KeyboardInterrupt:
            if not deme:
                raise
            interrupted = True
    if not deme:
        raise AtomeseValueError(f"these primitives make no program of {max_atoms} atoms or fewer")
    ranked = deme.ranked()
    best = _tokenizer(ranked[0].program, drawn, interpreter.gaps.space)
    return SearchResult(best, ranked, _history(scores), interrupted)


def _allowed(primitives: Iterable[AtomType] | None) -> list[AtomType]:
    """List the links to draw, in the order of their registration, on which a seed relies."""
    links = [kind for kind in PRIMITIVES if kind.is_link]
    if primitives is None:
        return links
    chosen = list(items("primitives", primitives, "a list of link types"))
    for kind in chosen:
        if not isinstance(kind, AtomType) or kind not in links:
            raise wrong_type("a primitive", "a registered link type, such as PeakLink", kind)
    if not can_start(chosen):
        raise AtomeseValueError(
            "primitives needs one that reads the text, such as FreedomLink or BesideLink"
        )
    return [kind for kind in links if kind in chosen]


def _starts(start: Iterable[Term], max_atoms: int) -> list[Term]:
    programs = []
    for program in [start] if isinstance(start, Term) else ordered("start", start, "programs"):
        check_program(program)
        programs.append(reduce_program(program))
        atoms = size_of(programs[-1])
        if atoms > max_atoms:
            raise AtomeseValueError(f"a start has {atoms} atoms, and max_atoms is {max_atoms}")
    return programs


def _check_fitness(fitness: object, reference: object) -> None:
    if isinstance(fitness, str):
        one_of("fitness", fitness, FITNESS_NAMES)
    elif not (callable(fitness) or isinstance(fitness, Tokenizer)):
        raise wrong_type("fitness", "a name, a Tokenizer or a function", fitness)
    if (fitness == "labelled") != (reference is not None):
        raise AtomeseValueError(
            'fitness="labelled" and reference=, the tokens of each line, go together'
        )


def _fitness(
    fitness: str | Tokenizer | Fitness,
    reference: Iterable[Sequence[Any]] | None,
    sample: CorpusSample,
) -> Fitness:
    if reference is not None:
        return measures.matching(sample.trial_cuts(token_lines("reference", reference)))
    if fitness == "agreement":
        fitness = learn(sample.lines, level=sample.level, lowercase=sample.lowercase)
    if isinstance(fitness, Tokenizer):
        if fitness.level is not sample.level:
            raise AtomeseValueError(
                f"the text is at the level {sample.level}, and the fitness at {fitness.level}"
            )
        return measures.matching(fitness._token_ends(sample.trial))
    if fitness == "cross-split":
        return measures.across_halves(sample)
    return measures.INTRINSIC[fitness] if isinstance(fitness, str) else fitness


def _proposals(breeder: Breeder, deme: Deme, random: Random, fresh: float) -> Iterator[Term]:
    """Yield `fresh` random programs, and then changes to those in the deme."""
    for proposed in count():
        if proposed < fresh or not deme:
            yield breeder.fresh()
        elif proposed % _SIMPLIFY_EVERY == 0:
            yield from breeder.simpler(deme.best.program)
        else:
            yield breeder.changed(deme.pick(random).program, deme.pick(random).program)


def _new(proposals: Iterator[Term], max_atoms: int) -> Iterator[tuple[Term, int]]:
    """Pass on each program that is small enough, once, with its size."""
    seen: set[Term] = set()
    wasted = 0
    for program in proposals:
        atoms = size_of(program)
        if atoms <= max_atoms and program not in seen:
            seen.add(program)
            wasted = 0
            yield program, atoms
        else:
            wasted += 1
            if wasted > _PATIENCE:
                return


def _tokenizer(program: Term, sample: CorpusSample, space: AtomSpace) -> ProgramTokenizer:
    """Keep no longer n-grams than the program reads, and measure them all ahead of use."""
    gaps = Gaps(space, sample.trial)
    Interpreter(gaps).cuts(program)  # This shows how long its longest n-gram is.
    order = max(gaps._order, 2)
    if order < sample.order:
        space = sample.observed(sample.lines, order)
    tokenizer = ProgramTokenizer(space, program, level=sample.level)
    tokenizer._token_ends(sample.text)
    return tokenizer


def _history(scores: list[tuple[float, int]]) -> Table:
    score, atoms = map(np.array, zip(*scores, strict=True))
    evaluation = np.arange(1, len(score) + 1)
    best = np.maximum.accumulate(score)
    return Table({"evaluation": evaluation, "score": score, "atoms": atoms, "best": best})
