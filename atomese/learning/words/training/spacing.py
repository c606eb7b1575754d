"""Which scripts of a text separate their words, and by what."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import regex

from atomese.learning.words.cutting.unicode_rules import (
    CASED,
    DIGIT,
    SPACE,
    Rules,
    is_dense,
    kind_of,
)
from atomese.learning.words.training.clues import symbol_entropy
from atomese.support.arrays import Flags, Floats, Ints, run_starts
from atomese.text.encoded import Encoded

# Symbols times their entropy. A word has 15 to 30 bits on average, and a phrase over 100.
_MEAN_WORD_BITS = 55
_PHRASE_BITS = 100
_IN_PHRASES = 0.2  # The most of a spaced script's letters that may lie in runs as long as phrases.
_CHUNKS_PER_LINE = 1.25  # A separator parts a script's lines into at least so many chunks.
_MAJOR_SHARE = 0.2  # A script with less of the letters is a guest in the text.
_SEPARATOR_SHARE = 0.1  # A text has a separator if spaced scripts have so much of its letters.
_ENOUGH_LETTERS = 1000  # Fewer do not show that a script which usually has spaces has none.

_INHERITED = regex.compile(r"\p{Inherited}")
_TERMINAL = regex.compile(r"\p{Terminal_Punctuation}")


class Script(NamedTuple):
    """How one script is written in a text."""

    name: str
    letters: int
    cased: bool
    dense: bool
    mean_run: float  # In letters.
    spaced: bool  # The separators part it into stretches as short as words.
    in_phrases: bool  # Its runs of letters are too long for words.


def letters_by_script(text: Encoded, rules: Rules, weights: Floats | None = None) -> Counter[str]:
    """Count the letters of each script, each as often as its position's weight says."""
    letters = Counter[str]()
    counts = np.bincount(text.codes, weights, len(text.alphabet)).tolist()
    for character, count in zip(text.alphabet, counts, strict=True):
        script = rules.script(character)
        if count and script is not None:
            letters[script] += int(count)
    return letters


def script_places(text: Encoded, rules: Rules, script: str) -> Flags:
    return text.where(lambda character: rules.script(character) == script)


def decide_spacing(text: Encoded, rules: Rules, known: Counter[str]) -> Rules:
    """Return the rules with a decision on each script of a folded text, and on the separator.

    `known` has the letters that were learned before. A script that is known keeps its decision,
    unless the text has more of it and clearly says otherwise.
    """
    marks = text.where(_INHERITED.match)  # They belong to any script.
    if marks.any():
        text = text.select(~marks)
    if not rules.detect and rules.separator is not None:
        return rules
    scripts = _measured(text, rules)
    letters = known + Counter({script.name: script.letters for script in scripts})
    if rules.detect:
        scripts = [each for each in scripts if each.letters > known[each.name]]
        separator = _find_separator(text, rules, scripts, letters)
        if separator != rules.separator:
            rules = replace(rules, separator=separator)
            scripts = [each for each in _measured(text, rules) if each.letters > known[each.name]]
    unspaced = set(rules.unspaced)
    for script in scripts:
        is_new = not known[script.name]
        share = letters[script.name] / letters.total()
        ample = script.letters >= _ENOUGH_LETTERS or (is_new and share >= _MAJOR_SHARE)
        clearly = script.dense or (script.in_phrases and ample)
        if script.spaced and rules.detect:
            unspaced.discard(script.name)
        elif clearly or (is_new and not _comes_as_words(script, scripts, rules, unspaced)):
            unspaced.add(script.name)
    return replace(rules, unspaced=tuple(sorted(unspaced)))


def _comes_as_words(script: Script, every: list[Script], rules: Rules, unspaced: set[str]) -> bool:
    """Judge a script that has short runs and few separators, such as Latin names amid Chinese."""
    if rules.separator is not None:
        return True
    if not script.cased:
        return False
    letters = sum(each.letters for each in every)
    if sum(each.letters for each in every if not each.cased) >= _MAJOR_SHARE * letters:
        return True
    # Single letters amid another cased script are part of its spelling, as θ is in phonetics.
    return bool(unspaced) and script.mean_run >= 1.5


def _measured(text: Encoded, rules: Rules) -> list[Script]:
    """Measure each script, the commonest first."""
    separators = text.where(lambda character: rules.kind(character) == SPACE)
    ends = text.line_ends()
    lines = ends.cumsum(dtype=np.int32) - ends
    chunks = (ends | separators).cumsum(dtype=np.int32)
    chunks -= ends
    scripts = []
    for name, letters in letters_by_script(text, rules).most_common():
        at = script_places(text, rules, name).nonzero()[0]
        runs = np.diff(run_starts(at - np.arange(letters) + lines[at]), append=letters)
        bits = max(symbol_entropy(text.codes[at]), 1)
        parts = _distinct(chunks[at])
        phrases = runs[runs * bits > _PHRASE_BITS].sum() > _IN_PHRASES * letters
        spaced = parts >= _CHUNKS_PER_LINE * _distinct(lines[at]) and not phrases
        commonest = text.alphabet[int(np.bincount(text.codes[at]).argmax())]
        scripts.append(
            Script(
                name,
                letters,
                cased=rules.punctuation and kind_of(commonest) == CASED,
                dense=rules.punctuation and is_dense(commonest),
                mean_run=letters / len(runs),
                spaced=spaced and letters * bits < _MEAN_WORD_BITS * parts,
                in_phrases=bool(phrases or letters * bits >= _MEAN_WORD_BITS * len(runs)),
            )
        )
    return scripts


def _distinct(ordered: Ints) -> int:
    return len(run_starts(ordered))


def _find_separator(
    text: Encoded, rules: Rules, scripts: list[Script], letters: Counter[str]
) -> str | None:
    """Return the symbol that parts the words of a good share of the text, if any does."""
    if rules.separator is not None and not rules.separator.isspace():
        return rules.separator
    least = _SEPARATOR_SHARE * letters.total()
    has_spaces = sum(script.letters for script in scripts if script.spaced) >= least
    for script in scripts:
        if not script.spaced and script.letters >= least:
            symbol = _other_separator(text, rules, script.name)
            # Beside spaced text, an ASCII mark is more likely to come from paths or code.
            if symbol and not (symbol.isascii() and (has_spaces or rules.separator)):
                return symbol
    spaces = text.codes[text.where(str.isspace)]
    if rules.separator is None and has_spaces and len(spaces):
        return text.alphabet[int(np.bincount(spaces).argmax())]
    return rules.separator


def _other_separator(text: Encoded, rules: Rules, script: str) -> str | None:
    """Try the commonest symbols of the lines that are mostly in one script.

    A separator avoids itself and the edges of lines, and is followed by what starts lines.
    """
    lengths = np.diff(text.bounds)
    own = np.add.reduceat(script_places(text, rules, script), text.bounds[:-1], dtype=np.int64)
    mostly = 3 * own > lengths
    if not mostly.all():
        text = text.select(np.repeat(mostly, lengths))
    counts = np.bincount(text.codes)
    lines = len(text.bounds) - 1
    ends = text.line_ends()
    for code in np.argsort(-counts, kind="stable")[:3].tolist():
        there = text.codes == code
        symbol = text.alphabet[int(code)]
        misplaced = np.sum(there & (ends | np.roll(ends | there, 1)))
        if kind_of(symbol) > DIGIT:
            least = 100 if _TERMINAL.match(symbol) else 4
            separates = counts[code] >= least and misplaced <= 0.05 * counts[code] + lines
        else:  # Many letters never double, so a letter has more to prove.
            separates = (
                there.mean() * lines > 20
                and misplaced < 0.002 * there.mean() * (counts[code] + 2 * lines)
                and _overlap(text, np.roll(there, 1), np.roll(ends, 1)) > 0.5
            )
        if separates and not symbol.isspace():
            parted = _measured(text, replace(rules, separator=symbol))
            if any(each.spaced for each in parted if each.name == script):
                return symbol
    return None


def _overlap(text: Encoded, some: Flags, others: Flags) -> float:
    """Tell, from 0 to 1, how alike the symbols at two sets of positions are."""
    shares = (np.bincount(text.codes, places) / places.sum() for places in (some, others))
    return float(np.minimum(*shares).sum())
