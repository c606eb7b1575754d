"""Making well-typed programs at random, and small changes to them."""

import math
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, NumberNode
from atomese.learning.programs import primitives as links
from atomese.learning.programs.language import (
    CONTEXT_TYPES,
    PRIMITIVES,
    BothWaysNode,
    Kind,
    SymbolNode,
    UnicodeNode,
    kind_of,
    numeral,
    parts_of,
)
from atomese.learning.programs.reducing import reduced_link, weighted
from atomese.learning.programs.running import Interpreter
from atomese.support.arrays import Floats

Path = tuple[int, ...]

_PROBES = 4000  # Gaps at which a signal is read to choose a weight or a threshold for it.
_COMMON_SYMBOLS = 12
_EXTENSIBLE = (Kind.SIGNAL, Kind.CUTS)
_UNICODE_CLASSES = (
    "Punctuation Symbol Digit Space Letter Uppercase Latin Greek Cyrillic Arabic Hebrew "
    "Devanagari Thai Lao Khmer Myanmar Tibetan Hangul Han Hiragana Katakana"
)
# How often a primitive is drawn, where that is not 1. These seldom help, or are slow.
_ODDS: dict[AtomType, float] = {
    links.BranchingEntropyLink: 3,
    links.MutualInformationLink: 3,
    links.EntropyGainLink: 2,
    links.LogLink: 3,
    links.SharpenLink: 3,
    links.PeakLink: 2,
    links.EntropyLink: 0.5,
    links.WeightedEntropyLink: 0.3,
    links.NormLink: 0.3,
    links.AboveMeanLink: 0.3,
    links.OverMaxLink: 0.3,
    links.SmoothLink: 0.3,
    links.PrunedLink: 0.1,
    links.PlusLink: 0.3,
    links.MinusLink: 0.3,
    links.DivideLink: 0.5,
    links.NotLink: 0.3,
}


class Breeder:
    """Draws programs from a set of primitives, with numbers that suit the interpreter's text.

    Signals differ widely in scale, so a change to one would usually spoil the weight and the
    threshold above it. Those are therefore moved with it, to keep its spread and its rate of cuts.
    Sums, weights, thresholds, and, and or hold a program together, and are always available.
    """

    def __init__(
        self, interpreter: Interpreter, allowed: Sequence[AtomType], longest: int, random: Random
    ) -> None:
        self._interpreter = interpreter
        self._longest = longest
        self._random = random
        self._links = [kind for kind in allowed if kind is not links.AtLeastLink]
        inner = interpreter.gaps._inner()
        self._probes = inner[:: len(inner) // _PROBES + 1]
        text = interpreter.gaps.text
        commonest = np.argsort(-np.bincount(text.codes), kind="stable")[:_COMMON_SYMBOLS]
        self._symbols = [SymbolNode(text.alphabet[code]) for code in commonest.tolist()]
        # A class that holds every symbol, or hardly any, tells no gaps apart.
        self._classes = [
            node
            for node in map(UnicodeNode, _UNICODE_CLASSES.split())
            if 0.001 < text.where(interpreter.value(node, Kind.SYMBOLS)).mean() < 1
        ]
        # By the kind of value that they give: the links that need only constants, and the others.
        self._sources = {kind: [t for t in self._links if _is_source(t, kind)] for kind in Kind}
        self._steps = {
            kind: [t for t in self._links if _output(t) is kind and not _is_source(t, kind)]
            for kind in Kind
        }

    def fresh(self) -> Term:
        """Draw a whole program: a threshold on a few signals, or a rule, and maybe more rules."""
        program = self._grown(Kind.CUTS, 1)
        while self._random.random() < 0.5:
            program = self._extended(program, None)
        return program

    def changed(self, program: Term, mate: Term) -> Term:
        """Change one place in a program, perhaps with a part of another."""
        random = self._random
        sites = list(_sites(program, ()))
        roll = random.random()
        knobs = [(path, part) for path, part in sites if _knob(part) is not None]
        if roll < 0.3 and knobs:
            path, part = random.choice(knobs)
            return self._put(program, path, self._tuned(part), rescale=False)
        if roll < 0.6:
            sums = [(path, part) for path, part in sites if kind_of(part) in _EXTENSIBLE]
            # A term that is added near the top has the most effect, so those places are favoured.
            path, part = random.choices(sums, [0.6 ** len(path) for path, _ in sums])[0]
            return self._put(program, path, self._extended(part, mate))
        path, part = random.choice(
            [(path, part) for path, part in sites if part.type is not NumberNode]
        )
        changes = [self._swapped, self._wrapped, self._shrunk, self._regrown]
        [change] = random.choices(changes, [3, 3, 2, 2])
        return self._put(program, path, change(part))

    def simpler(self, program: Term) -> Iterator[Term]:
        """Yield every program that has one link, or one member of a sum or the like, left out."""
        for path, part in _sites(program, ()):
            for smaller in _smaller(part):
                yield self._put(program, path, smaller)

    # Changes to one part.

    def _tuned(self, part: Term) -> Term:
        """Shift a threshold, scale a weight, or draw another of a primitive's constants."""
        random = self._random
        members = list(part.out)
        at = _knob(part) or 0
        value = float(members[at].name)
        step = random.gauss(0, random.choice([0.1, 0.3, 0.8]))
        if part.type is links.AtLeastLink:
            members[at] = numeral(value + 0.3 * step * self._spread(members[0]), 3)
        elif PRIMITIVES[part.type].variadic:
            members[at] = numeral(value * math.exp(step), 2)
        else:
            members[at] = numeral(random.choice(PRIMITIVES[part.type].constants))
        return reduced_link(part.type, *members)

    def _extended(self, part: Term, mate: Term | None) -> Term:
        """Add a weighted term to a signal, or a condition to cuts."""
        random = self._random
        kind = kind_of(part)
        if part.type is links.AtLeastLink and random.random() < 0.5 and part.out[0].out:
            return self._put(part, (0,), self._extended(part.out[0], mate))
        borrowed = [p for p in parts_of(mate) if kind_of(p) is kind] if mate else []
        if borrowed and random.random() < 0.2:
            other = random.choice(borrowed)
        else:
            other = self._grown(kind, random.choice([0, 1] if kind is Kind.SIGNAL else [0]))
        if kind is Kind.CUTS:
            # A condition that holds at most gaps can only usefully veto cuts; a rare one adds some.
            mostly = self._probed(other, kind).sum() > len(self._probes) / 2
            return reduced_link(links.AndLink if mostly else links.OrLink, part, other)
        weight = random.choice([-1, 1]) * random.uniform(0.1, 0.7) * self._spread(part)
        return reduced_link(links.PlusLink, part, weighted(weight / self._spread(other), other, 2))

    def _swapped(self, part: Term) -> Term:
        """Keep a link's members, and change what it does with them."""
        ours = PRIMITIVES[part.type]
        alike = [
            kind
            for kind in self._links
            if kind is not part.type
            and _output(kind) is ours.output
            and PRIMITIVES[kind].slots(len(part.out))[:1] == ours.inputs[:1]
            and PRIMITIVES[kind].variadic == ours.variadic
        ]
        if not part.out or not alike:
            return self._regrown(part)
        kind = self._drawn(alike)
        if ours.variadic:
            return reduced_link(kind, *part.out)
        return self._built(kind, 0, part.out[0])

    def _wrapped(self, part: Term) -> Term:
        """Put a part under a link that gives the same kind of value."""
        kind = kind_of(part)
        steps = [step for step in self._steps[kind] if PRIMITIVES[step].inputs[0] is kind]
        if not steps or self._random.random() > sum(_ODDS.get(step, 1) for step in steps):
            return self._regrown(part)
        return self._built(self._drawn(steps), 0, part)

    def _shrunk(self, part: Term) -> Term:
        smaller = _smaller(part)
        return self._random.choice(smaller) if smaller else self._regrown(part)

    def _regrown(self, part: Term) -> Term:
        return self._grown(kind_of(part), self._random.choice([0, 0, 1]))

    def _put(self, term: Term, path: Path, part: Term, rescale: bool = True) -> Term:
        """Replace the part at a path, and move the weights and thresholds above it to match."""
        if not path:
            return part
        members = list(term.out)
        old = members[path[0]]
        new = self._put(old, path[1:], part, rescale)
        members[path[0]] = new
        knob = _knob(term)
        if knob is not None and term.type is links.AtLeastLink:
            rate = self._probed(term, Kind.CUTS).sum() / max(len(self._probes), 1)
            return self._threshold(new, rate)
        if knob is not None and term.type is links.TimesLink and rescale:
            weight = float(members[knob].name) * self._spread(old) / self._spread(new)
            members[knob] = numeral(weight, 2)
        return reduced_link(term.type, *members)

    # New parts.

    def _grown(self, kind: Kind, depth: int) -> Term:
        """Draw a part that gives a kind of value, with about `depth` links above its sources."""
        random = self._random
        sources = self._sources
        if kind is Kind.CONTEXT:
            lengths = range(1, self._longest + 1)
            n = random.choices(lengths, [1 / n for n in lengths])[0]
            return random.choice([*CONTEXT_TYPES, BothWaysNode])(str(n))
        if kind is Kind.SYMBOLS:
            classes = self._classes and random.random() < 0.75
            return random.choice(self._classes if classes else self._symbols)
        can_compare = kind is Kind.CUTS and sources[Kind.SIGNAL]
        chance_of_comparing = 0.85 if depth else 0.1
        if can_compare and (not sources[kind] or random.random() < chance_of_comparing):
            signal = self._grown(Kind.SIGNAL, random.choice([0, 1, 1, 2]))
            if random.random() < 0.3:
                signal = weighted(-1, signal)
            return self._threshold(signal, random.uniform(0.05, 0.7))
        if depth and self._steps[kind] and sources[kind]:
            return self._built(self._drawn(self._steps[kind]), depth - 1)
        if not sources[kind]:
            return links.IndicatorLink(self._grown(Kind.CUTS, 0))
        return self._built(self._drawn(sources[kind]), 0)

    def _built(self, kind: AtomType, depth: int, *given: Term) -> Term:
        """Make a link from its first members, and grow the rest."""
        primitive = PRIMITIVES[kind]
        rest = [
            numeral(self._random.choice(primitive.constants))
            if slot is Kind.NUMBER
            else self._grown(slot, depth)
            for slot in primitive.slots(0)[len(given) :]
        ]
        return reduced_link(kind, *given, *rest)

    def _drawn(self, kinds: Sequence[AtomType]) -> AtomType:
        return self._random.choices(kinds, [_ODDS.get(kind, 1) for kind in kinds])[0]

    # Numbers that suit the text.

    def _probed(self, term: Term, kind: Kind) -> Floats:
        values: Floats = self._interpreter.value(term, kind)[self._probes]
        return values

    def _finite(self, signal: Term) -> Floats:
        values = self._probed(signal, Kind.SIGNAL)
        return values[np.abs(values) < 1e100]

    def _spread(self, signal: Term) -> float:
        """Return a signal's standard deviation, or 1 if it has none to divide by."""
        values = self._finite(signal)
        spread = float(values.std()) if len(values) else 0.0
        return spread if spread > 1e-9 else 1.0

    def _threshold(self, signal: Term, rate: float) -> Term:
        """Compare a signal with the number that it reaches at this share of the gaps."""
        values = np.append(self._finite(signal), 0.0)
        below = min(max(len(values) - round(rate * len(self._probes)), 0), len(values) - 1)
        return links.AtLeastLink(signal, numeral(np.partition(values, below)[below], 3))


def can_start(allowed: Sequence[AtomType]) -> bool:
    """Tell whether any of these links reads the text, and so can lie at a program's leaves."""
    return any(_is_source(kind, Kind.SIGNAL) or _is_source(kind, Kind.CUTS) for kind in allowed)


def _output(kind: AtomType) -> Kind:
    return PRIMITIVES[kind].output


def _is_source(kind: AtomType, output: Kind) -> bool:
    """Tell whether a link makes this kind of value from constants alone."""
    primitive = PRIMITIVES[kind]
    return primitive.output is output and not {output, Kind.SIGNAL, Kind.CUTS} & {*primitive.inputs}


def _knob(term: Term) -> int | None:
    """Return the place of a link's number, if it has one."""
    return next((i for i, member in enumerate(term.out) if member.type is NumberNode), None)


def _smaller(term: Term) -> list[Term]:
    members = term.out
    if len(members) > 2 and PRIMITIVES[term.type].variadic:
        fewer = (members[:i] + members[i + 1 :] for i in range(len(members)))
        return [reduced_link(term.type, *kept) for kept in fewer]
    return [member for member in members if kind_of(member) is kind_of(term)]


def _sites(term: Term, path: Path) -> Iterator[tuple[Path, Term]]:
    yield path, term
    for i, member in enumerate(term.out):
        yield from _sites(member, (*path, i))
