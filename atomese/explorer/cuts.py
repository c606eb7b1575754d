"""A sample's cuts, each with what made it. Use these under `reading`."""

from collections.abc import Sequence
from math import isfinite, log1p
from typing import NamedTuple

import numpy as np

from atomese.atoms.access import MISSING
from atomese.atoms.spelling import compose
from atomese.atoms.types import Token, Word
from atomese.display.printing import clip, counted
from atomese.explorer.labels import noun_of
from atomese.explorer.neighbours import find_words, longest_context, neighbours_of
from atomese.explorer.passages import Passage
from atomese.learning.kolonin import FreedomTokenizer
from atomese.learning.token_lists import word_name
from atomese.learning.tokenizer import Tokenizer
from atomese.learning.words import LearnedTokenizer
from atomese.spaces.space import AtomSpace
from atomese.statistics.profiles.profiler import profile
from atomese.statistics.readers import counts_of
from atomese.statistics.readers.links import has_transitions
from atomese.statistics.readers.protocol import DIRECTIONS
from atomese.support.arrays import Flags, distinct, ints, ranges
from atomese.text.clusters import joined_to_next
from atomese.text.encoded import Encoded

_LONGEST_TEXT = 60
_CONTEXTS_SHOWN = 4
_CAUSES = {
    "counts": "cut by the counts",
    "rule": "cut by a fixed rule",
    "taught": "cut to follow the examples or corrections that were given",
    "program": "cut by the program",
}
_METRICS = {
    "freedom": "how high the freedom is there",
    "derivative": "how far the freedom rises there",
    "variance": "how far the freedom there lies above the line's mean",
    "peak": "how far the freedom there stands above that of the gaps beside it",
}


class Cell(NamedTuple):
    """A part of a sample that a reader can select: a token, or a symbol with the gap after it."""

    text: str
    node: int  # That of the token which it is in, or MISSING.
    cut: str  # What cut the text after it: a key of _CAUSES, or "" for nothing.
    bar: float | None = None  # From 0 to 1.
    note: str = ""


class Method(NamedTuple):
    """How a sample was cut, in words, and what its bars show."""

    explanation: str
    bars: str = ""
    at_gaps: bool = False  # Whether a bar belongs to the gap after its cell, or to the cell.
    threshold: float | None = None


class CutSample(NamedTuple):
    name: str
    method: Method
    cells: list[Cell]

    def causes(self) -> dict[str, str]:
        """Describe each cause that made one of the cuts."""
        used = {cell.cut for cell in self.cells}
        return {cause: text for cause, text in _CAUSES.items() if cause in used}


def cut_sample(space: AtomSpace, tokenizer: Tokenizer | None, passage: Passage) -> CutSample:
    """Cut a passage by the tokenizer, or else by freedom. Words are not cut further."""
    level = passage.level
    if tokenizer is None or tokenizer.level is not level:
        if level.is_a(Word) or not has_transitions(space._store, level, "forward"):
            return _uncut(space, passage)
        lengths = range(1, int(min(longest_context(space, level), 2)) + 1)
        default = FreedomTokenizer(space, n=lengths, level=level)
        preface = "No way of cutting was saved with the counts, so the page used a simple one. "
        return _by_freedom(space, default, passage, preface)
    if isinstance(tokenizer, LearnedTokenizer):
        return _by_words(space, tokenizer, passage)
    if isinstance(tokenizer, FreedomTokenizer):
        return _by_freedom(space, tokenizer, passage, "")
    spans = tokenizer.offsets(passage.symbols)
    cells = [
        Cell(_written(passage, *span), node, "program" if span != spans[-1] else "")
        for span, node in zip(spans, _token_nodes(space, passage, spans), strict=True)
    ]
    program = clip(repr(tokenizer).strip("<>"))
    return CutSample(passage.name, Method(f"A program made the cuts. It is {program}"), cells)


def _written(passage: Passage, start: int, stop: int) -> str:
    joint = "" if passage.level is Token else " "
    return clip(joint.join(passage.symbols[start:stop]), _LONGEST_TEXT)


def _token_nodes(space: AtomSpace, passage: Passage, spans: list[tuple[int, int]]) -> list[int]:
    """Return the counted sequence that each token is, or MISSING."""
    counts = counts_of(space, passage.level, 1)
    return [counts.find(passage.symbols[start:stop]) for start, stop in spans]


def _by_freedom(
    space: AtomSpace, tokenizer: FreedomTokenizer, passage: Passage, preface: str
) -> CutSample:
    """Show the very scores that the tokenizer compared with its threshold."""
    name, level, symbols = passage[:3]
    text = Encoded.of([symbols], level)
    scores = np.full(len(symbols), np.nan)
    lines, kept = text.countable_part()
    joined = np.zeros(len(symbols), np.bool_)
    if len(lines):
        places = slice(None) if kept is None else kept
        scores[places] = tokenizer._scores(lines)
        joined[places] = joined_to_next(lines)
    freedoms = {
        n: [
            profile(tokenizer, symbols, n=n, direction=way, level=level, prune=tokenizer.prune)
            for way in DIRECTIONS
        ]
        for n in tokenizer.n[:_CONTEXTS_SHOWN]
    }

    def note(gap: int) -> str:
        sides = []
        for n, (forward, backward) in freedoms.items():
            if isfinite(forward[gap]):
                before = _written(passage, gap + 1 - n, gap + 1)
                sides.append(f"{forward[gap]:,.0f} after “{before}”")
            if isfinite(backward[gap]):
                after = _written(passage, gap + 1, gap + 1 + n)
                sides.append(f"{backward[gap]:,.0f} before “{after}”")
        listed = f" The freedom is {', '.join(sides)}." if sides else ""
        return f"The gap after it scores {scores[gap]:.2f}.{listed}"

    spans = tokenizer.offsets(symbols)
    cells = []
    for (start, stop), node in zip(spans, _token_nodes(space, passage, spans), strict=True):
        # A letter is drawn together with the marks that combine with it.
        for gap in (gap for gap in range(start, stop) if not joined[gap]):
            written = _written(passage, start, gap + 1)
            start = gap + 1
            cause = "counts" if scores[gap] >= tokenizer.threshold else "rule"
            cut = cause if start == stop < len(symbols) else ""
            if start < len(symbols) and isfinite(scores[gap]):
                cells.append(Cell(written, node, cut, round(max(scores[gap], 0), 3), note(gap)))
            else:
                cells.append(Cell(written, node, cut))
    explanation = (
        f"{preface}A gap's freedom is the number of different {noun_of(level)}s that were seen "
        "after the text to its left, or before the text to its right. It is often high between "
        "words. "
        f"Each gap is scored by {_METRICS[tokenizer.metric]}, as a share of the line's highest "
        f"score. The text is cut wherever the score reaches {tokenizer.threshold:g}."
    )
    method = Method(explanation, "score of the gap", at_gaps=True, threshold=tokenizer.threshold)
    return CutSample(name, method, cells)


def _decisions(tokenizer: LearnedTokenizer, symbols: Sequence[str]) -> tuple[Flags, Flags]:
    """Tell which positions are left to the counts, and where cuts fall before any revision."""
    cutter = tokenizer._cutter()
    by_counts = np.zeros(len(symbols), np.bool_)
    starts, stops = cutter.scan(Encoded.of([symbols], tokenizer.level)).pieces()
    by_counts[ranges(starts, stops - starts - 1)] = True
    return by_counts, cutter.first_cuts([symbols])[1]


def _by_words(space: AtomSpace, tokenizer: LearnedTokenizer, passage: Passage) -> CutSample:
    """Tell the cuts of rules from those of counts, and show the counts where they decided."""
    store = space._store
    name, level, symbols = passage[:3]
    if level is Token:
        symbols = compose("".join(symbols))
        passage = passage._replace(symbols=symbols)
    spans = tokenizer.offsets(symbols)
    by_counts, unrevised = _decisions(tokenizer, symbols)
    names = [word_name(symbols[start:stop], level) for start, stop in spans]
    nodes = find_words(store, names)
    pairs = counts_of(space, Word, 1)
    counts = store.counts(nodes).tolist()
    noun = noun_of(Word, tokenizer)
    forced = {word_name(list(map(str, word)), level) for word in tokenizer.forced}
    is_forced = [each in forced for each in pairs.cased(names)]
    cells = []
    full_bar = log1p(max([*counts, 1]))
    for i, (start, stop) in enumerate(spans):
        if counts[i]:
            note = f"It was seen {counted(counts[i], 'time')}."
        else:
            note = "White space is not counted." if names[i].isspace() else "It was never seen."
        if stop == len(symbols):
            cut = ""
        elif not unrevised[stop - 1] or any(is_forced[i : i + 2]):
            cut = "taught"
        elif by_counts[stop - 1]:
            cut = "counts"
            together = store.counts(ints([pairs.find(names[i : i + 2])])).item()
            note += f" The next {noun} followed it {counted(together, 'time')}."
        else:
            cut = "rule"
        was_weighed = by_counts[max(start - 1, 0) : stop].any()
        bar = round(log1p(counts[i]) / full_bar, 3) if was_weighed else None
        cells.append(Cell(_written(passage, start, stop), int(nodes[i]), cut, bar, note))
    return CutSample(name, _method_of_words(level is Token, bool(by_counts.any()), noun), cells)


def _method_of_words(has_rules: bool, has_counts: bool, noun: str) -> Method:
    rules = ""
    if has_rules:
        rules = "Fixed rules cut where the writing shows a boundary, such as a space. "
    if not has_counts:
        return Method(f"{rules}No counts were needed to cut this text.")
    return Method(
        f"{rules}Where nothing marks the end of a {noun}, the program picks the likeliest row of "
        f"{noun}s. It weighs how often each {noun} and each pair was seen, and it judges an unseen "
        f"{noun} by its spelling.",
        f"times the {noun} was seen, on a log scale",
    )


def _uncut(space: AtomSpace, passage: Passage) -> CutSample:
    """Show symbols as they were given, each with its forward freedom if that is known."""
    name, level, symbols = passage[:3]
    symbols = [each for each in symbols if not (level.is_a(Word) and each.isspace())]
    nodes = find_words(space._store, symbols, level)
    noun = noun_of(level)
    cells = [
        Cell(clip(symbol, _LONGEST_TEXT), node, "")
        for symbol, node in zip(symbols, nodes.tolist(), strict=True)
    ]
    explanation = f"Nothing was cut here. Each box is one {noun}, as it was given."
    known = distinct(nodes[nodes != MISSING])
    if not len(known) or not longest_context(space, level):
        return CutSample(name, Method(explanation), cells)
    sides = neighbours_of(space, level, known, 1, "forward")
    freedoms = {node: side.freedom for node, side in zip(known.tolist(), sides, strict=True)}
    full_bar = max(*freedoms.values(), 1)
    for i, cell in enumerate(cells):
        freedom = freedoms.get(cell.node, 0)
        note = f"It was followed by {counted(freedom, f'different {noun}')}."
        cells[i] = cell._replace(bar=round(freedom / full_bar, 3), note=note)
    return CutSample(name, Method(explanation, f"different {noun}s seen after it"), cells)
