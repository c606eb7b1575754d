"""The built-in filter primitives. docs/reference/primitives.md lists them."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from atomese.atoms.types import AtomType, UnorderedLink, library_type
from atomese.errors import AtomeseValueError
from atomese.learning.programs.gaps import Gaps, GapSide
from atomese.learning.programs.language import Kind, primitive
from atomese.statistics.formulas import check_prune
from atomese.statistics.profiles import steps as profile_steps
from atomese.support.arrays import Flags, Floats, share

CUTS, SIGNAL, NUMBER = Kind.CUTS, Kind.SIGNAL, Kind.NUMBER
CONTEXT, SYMBOLS = Kind.CONTEXT, Kind.SYMBOLS

Context: TypeAlias = tuple[GapSide, ...]
Symbols: TypeAlias = Callable[[str], object]


def _total(values: Iterable[Floats]) -> Floats:
    return reduce(np.add, values)


# Recognizers.


def _recognizer(name: str, combine: Callable[[Flags, Flags], Flags], which: str) -> AtomType:
    register = primitive(name, [SYMBOLS], CUTS, doc=f"{which} is in the set.")
    return register(lambda gaps, symbols: combine(*gaps.beside(symbols)))


FollowsLink = _recognizer("FollowsLink", lambda before, _: before, "The symbol before the gap")
PrecedesLink = _recognizer("PrecedesLink", lambda _, after: after, "The symbol after the gap")
BesideLink = _recognizer("BesideLink", np.logical_or, "Either symbol beside the gap")
BorderLink = _recognizer("BorderLink", np.logical_xor, "Exactly one symbol beside the gap")
OutsideLink = _recognizer("OutsideLink", lambda a, b: ~(a & b), "At most one symbol beside the gap")


# Statistics of a context, summed over its sides.


def _statistic(name: str, measure: str, powers: tuple[float, ...] = ()) -> AtomType:
    def measured(gaps: Gaps, context: Context, p: float = 1.0) -> Floats:
        return _total(gaps.measure(measure, side, p) for side in context)

    doc = f"The context's {measure}, summed over its sides."
    inputs = [CONTEXT, NUMBER] if powers else [CONTEXT]
    return primitive(name, inputs, SIGNAL, constants=powers or (1,), doc=doc)(measured)


FreedomLink = _statistic("FreedomLink", "freedom")
EntropyLink = _statistic("EntropyLink", "entropy")
WeightedEntropyLink = _statistic("WeightedEntropyLink", "weighted_entropy")
BranchingEntropyLink = _statistic("BranchingEntropyLink", "branching_entropy")
PowerSumLink = _statistic("PowerSumLink", "power_sum", (-1, 0.5, 1))
NormLink = _statistic("NormLink", "norm", (0.5, 2))


def _backed_off(gaps: Gaps, measure: str, side: GapSide) -> Floats:
    """Where a transition was never counted, or the line is too short, read a shorter context."""
    values = gaps.measure(measure, side)
    shorter = _backed_off(gaps, measure, side._replace(n=side.n - 1)) if side.n > 1 else 0.0
    return np.where(np.isfinite(values), values, shorter)


@primitive("ProbabilityLink", [CONTEXT], SIGNAL)
def ProbabilityLink(gaps: Gaps, context: Context) -> Floats:
    """The probability of the step across the gap, given the context."""
    return _total(_backed_off(gaps, "probability", side) for side in context)


@primitive("MutualInformationLink", [CONTEXT], SIGNAL)
def MutualInformationLink(gaps: Gaps, context: Context) -> Floats:
    """The MI between the context and the symbol across the gap."""
    return _total(_backed_off(gaps, "mi", side) for side in context)


@primitive("EntropyGainLink", [CONTEXT], SIGNAL)
def EntropyGainLink(gaps: Gaps, context: Context) -> Floats:
    """How much branching entropy the symbol next to the gap adds to the rest of its context."""

    def gain(side: GapSide) -> Floats:
        whole = gaps.measure("branching_entropy", side)
        if side.n == 1:
            return whole
        rest = gaps.measure("branching_entropy", side._replace(n=side.n - 1))
        rest = profile_steps.shift(rest, gaps.bounds, -1 if side.direction == "forward" else 1)
        return np.where(np.isnan(rest), 0.0, whole - rest)

    return _total(map(gain, context))


@primitive("PrunedLink", [CONTEXT, NUMBER], CONTEXT, constants=(0.01, 0.1))
def PrunedLink(gaps: Gaps, context: Context, prune: float) -> Context:
    """It ignores transitions under that share of its commonest."""
    return tuple(side._replace(prune=check_prune(prune)) for side in context)


# Steps along a line.


def _step(name: str, step: Callable[..., Floats], doc: str) -> AtomType:
    register = primitive(name, [SIGNAL], SIGNAL, doc=doc)
    return register(lambda gaps, signal: step(signal, gaps.bounds, "forward"))


RiseLink = _step("RiseLink", profile_steps.rise, "The value less the one before.")
DropLink = _step("DropLink", profile_steps.drop, "The value less the one after.")
PeakLink = _step("PeakLink", profile_steps.peak, "The rise plus the drop.")


@primitive("AboveMeanLink", [SIGNAL], SIGNAL, whole_line=True)
def AboveMeanLink(gaps: Gaps, signal: Floats) -> Floats:
    """How far a value lies above its line's mean, or 0."""
    return profile_steps.above_line_mean(signal, gaps.bounds)


@primitive("OverMaxLink", [SIGNAL], SIGNAL, whole_line=True)
def OverMaxLink(gaps: Gaps, signal: Floats) -> Floats:
    """The value over its line's largest."""
    return profile_steps.over_line_max(signal, gaps.bounds)


@primitive("ShiftLink", [SIGNAL, NUMBER], SIGNAL, constants=(-1, 1))
def ShiftLink(gaps: Gaps, signal: Floats, by: float) -> Floats:
    """The value so many gaps later."""
    if not by.is_integer():
        raise AtomeseValueError(f"a ShiftLink moves by a whole number of gaps, not by {by}")
    return profile_steps.shift(signal, gaps.bounds, int(min(max(by, -len(gaps)), len(gaps))))


def _neighbours(gaps: Gaps, signal: Floats) -> Floats:
    """Average the two neighbouring gaps. One that is missing is stood in for by the other."""
    before, after = (profile_steps.shift(signal, gaps.bounds, by) for by in (-1, 1))
    mean = np.fmax(before, after)
    mean += np.fmin(before, after, out=before)
    mean /= 2
    return mean


@primitive("SmoothLink", [SIGNAL], SIGNAL)
def SmoothLink(gaps: Gaps, signal: Floats) -> Floats:
    """The mean of the value and its neighbours' mean."""
    return (signal + _neighbours(gaps, signal)) / 2


@primitive("SharpenLink", [SIGNAL, NUMBER], SIGNAL, constants=(0.2, 0.35, 0.5, 0.7, 1))
def SharpenLink(gaps: Gaps, signal: Floats, amount: float) -> Floats:
    """The value less so much of its neighbours' mean."""
    return signal - amount * _neighbours(gaps, signal)


# Arithmetic, thresholds and logic.


def _operator(name: str | AtomType, kind: Kind, operation: Any, doc: str) -> AtomType:
    variadic = operation not in (np.subtract, share)  # Their order matters.
    register = primitive(name, [kind, kind], kind, variadic=variadic, doc=doc)
    return register(lambda gaps, *values: reduce(operation, values))


PlusLink = _operator("PlusLink", SIGNAL, np.add, "Their sum.")
TimesLink = _operator("TimesLink", SIGNAL, np.multiply, "Their product.")
MaxLink = _operator("MaxLink", SIGNAL, np.fmax, "The largest that is not NaN.")
MinLink = _operator("MinLink", SIGNAL, np.fmin, "The smallest that is not NaN.")
MinusLink = _operator("MinusLink", SIGNAL, np.subtract, "The first less the second.")
DivideLink = _operator("DivideLink", SIGNAL, share, "The first over the second.")
AndLink = _operator(
    library_type(UnorderedLink, "AndLink"), CUTS, np.logical_and, "All of them cut."
)
OrLink = _operator(library_type(UnorderedLink, "OrLink"), CUTS, np.logical_or, "Any of them cuts.")


@primitive("LogLink", [SIGNAL], SIGNAL)
def LogLink(gaps: Gaps, signal: Floats) -> Floats:
    """log2(1 + |x|), with the sign of x."""
    return np.asarray(np.copysign(np.log2(1 + np.abs(signal)), signal))


@primitive("AtLeastLink", [SIGNAL, SIGNAL], CUTS)
def AtLeastLink(gaps: Gaps, signal: Floats, threshold: Floats) -> Flags:
    """The first reaches the second. NaN never does."""
    return signal >= threshold


@primitive("IndicatorLink", [CUTS], SIGNAL)
def IndicatorLink(gaps: Gaps, cuts: Flags) -> Floats:
    """1 at a cut, and 0 elsewhere."""
    return cuts.astype(np.float64)


@primitive("NotLink", [CUTS], CUTS)
def NotLink(gaps: Gaps, cuts: Flags) -> Flags:
    """A cut wherever there was none."""
    return ~cuts
