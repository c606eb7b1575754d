"""Learning from lines of text, alone or on top of what a space already holds."""

from collections import Counter
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from atomese.atoms.spelling import Symbols
from atomese.atoms.types import Token, Word
from atomese.learning.sentences.periods import find_abbreviations
from atomese.learning.sentences.usage import Usage
from atomese.learning.token_lists import encode_lines, split_encoded, word_name
from atomese.learning.words.cutting.compiled_pass import Scan
from atomese.learning.words.cutting.cutter import Cutter
from atomese.learning.words.cutting.listed_words import CLITIC, COMPOUND, UNDIVIDED
from atomese.learning.words.cutting.unicode_rules import SPACE, SPACED, Rules
from atomese.learning.words.model_atoms import words_of
from atomese.learning.words.training.discovery import discover, distinct_pieces
from atomese.learning.words.training.fitted import WEIGHTS
from atomese.learning.words.training.spacing import decide_spacing, letters_by_script, script_places
from atomese.learning.words.training.whole_words import commonest_words, find_clitics
from atomese.learning.words.word_counts import Fingerprints, WordCounts, spans_of, token_spans
from atomese.support.arrays import Flags, Ints, group, offsets_of
from atomese.text.encoded import Encoded

SAMPLE_SYMBOLS = 1 << 21

_LEAST_BY_ITSELF = 1000  # The letters that it takes to seek the words of a script apart.
_LEAST_RECALLED = 1 << 18
_LONGEST_SAMPLED_LINE = 1 << 16


def sample_of(lines: list[Any], seed: int) -> list[Any]:
    """Return the lines, or a random choice of them with about SAMPLE_SYMBOLS symbols."""
    if sum(map(len, lines)) <= SAMPLE_SYMBOLS:
        return lines
    step = _LONGEST_SAMPLED_LINE
    parts = [line[at : at + step] for line in lines for at in range(0, len(line), step)]
    order = np.random.default_rng(seed).permutation(len(parts))
    sizes = np.fromiter(map(len, parts), np.int64)[order].cumsum()
    return [parts[i] for i in np.sort(order[sizes <= SAMPLE_SYMBOLS]).tolist()]


def with_spacing(known: Cutter, sample: list[Any], units: str) -> Cutter:
    """Return a cutter whose rules have a decision on each script of a composed sample."""
    if known.level is not Token:
        return known
    rules = known.rules
    counts = known.counts
    text = rules.folded(Encoded.of(sample).unbroken()[0])
    if units == "morphemes":
        unspaced = {*rules.unspaced, *letters_by_script(text, rules)}
        return replace(known, rules=replace(rules, unspaced=tuple(sorted(unspaced))))
    weights = np.repeat(counts.counts, np.diff(counts.words.bounds))
    letters = letters_by_script(counts.words, rules, weights)
    return replace(known, rules=decide_spacing(text, rules, letters))


def trained(known: Cutter, sample: list[Any], usage: Usage, units: str, seed: int) -> Cutter:
    """Return a cutter that has also learned from a composed sample, whose spacing it knows."""
    rules = known.rules
    level = known.level
    text = rules.folded(Encoded.of(sample, level).unbroken()[0])
    found = _marked_words(known, sample, text, usage) if level is Token else {}
    if level is Token and set(rules.unspaced).isdisjoint(map(rules.script, text.alphabet)):
        return replace(known, found=found)
    if units == "morphemes":
        words = _count_spans(text, *known.scan(text).pieces())
        words.update(known.frequencies)
        found |= dict.fromkeys(commonest_words(words), UNDIVIDED)
    wanted = min(max(4 * len(text), _LEAST_RECALLED), SAMPLE_SYMBOLS)
    recalled = _recalled(known.plain_counts, wanted, seed)
    if recalled:
        text = rules.folded(Encoded.of([*recalled, *sample], level).unbroken()[0])
    scan = known.scan(text)
    parts = [distinct_pieces(text, scan, which) for which in _pieces_by_script(text, scan, rules)]
    counts = discover(parts, WEIGHTS[units])
    return replace(known, counts=counts, found=known.lexicon_roles | found)


def cut_words(cutter: Cutter, lines: list[Any], units: str) -> Encoded:
    """Cut lines into the names of their Words, in the text's own case.

    A separator becomes a space, which pairs skip. Between morphemes it becomes a line break, so
    that the model knows which of them begin and end words.
    """
    if cutter.level is Token:
        words = encode_lines(lines, cutter.text_cuts)
        gap = "\n" if units == "morphemes" else " "
        return words.renamed(lambda word: gap if cutter.rules.kind(word[0]) == SPACE else word)
    encoded = Encoded.of(lines, cutter.level).unbroken()[0]
    tokens = split_encoded(encoded, cutter.cuts(encoded))
    names = {word: word_name(word, cutter.level) for word in set(chain.from_iterable(tokens))}
    return Encoded.of([list(map(names.__getitem__, line)) for line in tokens], Word)


def _count_spans(text: Encoded, starts: Ints, stops: Ints) -> Counter[Any]:
    same = group(Fingerprints(text.codes)(starts, stops))
    words = words_of(spans_of(text, starts[same.firsts], stops[same.firsts]))
    return Counter(dict(zip(words, same.counts.tolist(), strict=True)))


def _marked_words(
    known: Cutter, sample: list[str], text: Encoded, usage: Usage
) -> dict[Symbols, int]:
    """Find the abbreviations and the clitics of the spaced scripts, with their roles."""
    rules = known.rules
    if not rules.punctuation or SPACED not in map(rules.kind, text.alphabet):
        return {}
    scan = known.scan(text)
    starts, stops = token_spans(scan.cuts)
    spaced = scan.kinds[starts] == SPACED
    words = _count_spans(text, starts[spaced], stops[spaced])
    words.update(known.frequencies)
    clitics = [word for word, role in known.lexicon_roles.items() if role == CLITIC]
    roles: dict[Symbols, int] = dict.fromkeys(find_clitics(words, map(str, clitics)), CLITIC)
    for word in find_abbreviations(sample, usage):
        if rules.kind(word[0]) == SPACED:
            roles[rules.keys(word)] = COMPOUND
    return roles


def _pieces_by_script(text: Encoded, scan: Scan, rules: Rules) -> list[Flags]:
    """Group the pieces by the script of most of their letters. Rare scripts join the commonest."""
    starts, stops = scan.pieces()
    rest = np.ones(len(starts), np.bool_)
    groups = []
    letters = letters_by_script(text, rules) if text.level is Token else Counter()
    scripts = [script for script, _ in letters.most_common() if script in rules.unspaced]
    for script in scripts[1:]:
        if letters[script] >= _LEAST_BY_ITSELF:
            before = offsets_of(script_places(text, rules, script))
            groups.append(2 * (before[stops] - before[starts]) > stops - starts)
            rest &= ~groups[-1]
    return [rest, *groups]


def _recalled(counts: WordCounts, symbols: int, seed: int) -> list[Any]:
    """Stand in for the text that was learned before, which is not kept.

    Each piece is a walk from an edge along the counted pairs, which uses none more often than it
    was seen. So the pieces have the old text's words, and their neighbours.
    """
    rng = np.random.default_rng(seed)
    words = words_of(counts.words)
    edge = len(words)  # It is numbered as one more word.
    every = np.arange(edge)
    edges = np.full(edge, edge)
    lefts = np.concatenate([counts.pairs.lefts, every, edges])
    rights = np.concatenate([counts.pairs.rights, edges, every])
    times = np.concatenate([counts.pairs.counts, counts.closings(), counts.openings()])
    times *= min(1, 2 * SAMPLE_SYMBOLS / (times.sum() + 1))
    repeats = np.int64(times + rng.random(len(times)))  # Rounded up or down at random.
    steps = rng.permutation(np.repeat(np.arange(len(times)), repeats))
    ahead: list[list[int]] = [[] for _ in range(edge + 1)]
    for left, right in zip(lefts[steps].tolist(), rights[steps].tolist(), strict=True):
        ahead[left].append(right)
    pieces = []
    while ahead[edge] and symbols > 0:
        walk = []
        word = ahead[edge].pop()
        while word != edge and symbols > 0:
            walk.append(words[word])
            symbols -= len(words[word])
            word = ahead[word].pop() if ahead[word] else edge
        pieces.append("".join(walk) if counts.words.level is Token else list(chain(*walk)))
    return pieces
