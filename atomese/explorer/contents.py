"""Gathering all that the page shows, as plain data for its script."""

from collections import defaultdict
from collections.abc import Sequence
from math import isfinite
from typing import Any

import numpy as np

from atomese.atoms.access import MISSING, reading
from atomese.atoms.alphabet import is_numeric
from atomese.atoms.types import AtomType, LinkTypeNode, Token, TokenInstance, Word
from atomese.display.printing import clip
from atomese.explorer import neighbours, passages, prose, samples
from atomese.explorer.cuts import CutSample, cut_sample
from atomese.explorer.excerpt import NAMES_PER_NODE, ROUTINE_LINKS, Excerpt, commonest_nodes, exact
from atomese.explorer.grammars import GrammarView
from atomese.explorer.labels import noun_of
from atomese.explorer.passages import Passage, Quoted
from atomese.explorer.texts import at_level, texts_data
from atomese.learning.grammar.atom_types import (
    ClassSet,
    Connector,
    ConnectorDir,
    Section,
    WordSense,
)
from atomese.learning.tokenizer import Tokenizer, saved_tokenizer
from atomese.learning.words import LearnedTokenizer
from atomese.learning.words.sentences import UsageLink
from atomese.spaces.owners import SpaceLike, space_of
from atomese.spaces.space import AtomSpace
from atomese.statistics.counting.observing import observe
from atomese.statistics.readers.protocol import DIRECTIONS
from atomese.support.arrays import Ints, distinct, ints, joined

Tokens = dict[tuple[AtomType, int], Ints]
Sides = dict[int, tuple[neighbours.TokenNeighbours, ...]]

_SAMPLE_SYMBOLS = 100
_SAMPLED_PASSAGES = 5000
# The workings of a stored text or a model, which mean nothing to a reader who searches or browses.
_INNER_TYPES = TokenInstance, UsageLink, ClassSet, WordSense, Section, Connector, ConnectorDir
# To what order the page counts streams that nobody has counted. Runs of words thin out sooner.
_CHARACTER_ORDER = 5
_OTHER_ORDER = 3


@reading
def gather(
    source: SpaceLike, nodes: int, quoted: Quoted | None, given: list[Any]
) -> dict[str, Any]:
    """Return the page's data. Without `quoted`, the space's streams are quoted."""
    own = space_of(source)
    tokenizer = source if isinstance(source, Tokenizer) else saved_tokenizer(own)
    space = own
    counted_here = None
    if _lacks_counts(own):
        stored = passages.first_passages(passages.of_streams(own))
        quoted = quoted or stored
        if stored.passages:
            counted_here = stored
            space = _with_counts(own, stored.passages)
    quoted = quoted or passages.first_passages(passages.of_streams(own))

    ranked = commonest_nodes(space, nodes * NAMES_PER_NODE)
    asked = list(samples.asked_for(space, tokenizer, given))
    sentences = []
    if not asked:
        sentences = samples.as_sentences(tokenizer, quoted.passages[:_SAMPLED_PASSAGES])
    grammar = GrammarView.of(space, tokenizer, asked, sentences)
    cut = []
    if tokenizer or not grammar:
        shown = asked or _some_passages(space, tokenizer, sentences, ranked[:nodes])
        cut = [cut_sample(space, tokenizer, passage) for passage in shown]
    in_samples = ints([cell.node for sample in cut for cell in sample.cells])
    in_grammar = grammar.nodes if grammar else ints([])
    detailed = distinct(np.concatenate([ranked[:nodes], in_samples, in_grammar]))
    detailed = detailed[detailed != MISSING]

    tokens = neighbours.by_level_and_length(space, detailed)
    sides, reasons = _neighbours_both_ways(space, tokens)
    mentioned = joined(side.ids for pair in sides.values() for side in pair)
    excerpt = Excerpt(space, detailed, mentioned, ranked, nodes)
    details = _details(excerpt, detailed, sides, reasons)
    if grammar:
        for node, number in grammar.classes_of(tokens).items():
            details[node]["class"] = number

    types = space.type_counts()
    classes = grammar.classes if grammar else None
    omissions = list(prose.omissions(len(space), len(excerpt.ids), len(detailed), quoted))
    if counted_here:
        omissions.append(f"Counting the text for this page added {len(space) - len(own):,} atoms.")
    return {
        "total": len(space),
        "lead": list(prose.lead(space, tokenizer, classes, counted_here)),
        "facts": list(prose.facts(space, tokenizer)),
        "omissions": omissions,
        "texts": texts_data(space, tokenizer, quoted.passages),
        "textIsWhole": quoted.whole,
        "levels": [_level_data(space, tokenizer, level) for level in space.levels],
        "types": [_type_data(space, excerpt, kind, size) for kind, size in types.items()],
        "atoms": excerpt.columns({kind._code: i for i, kind in enumerate(types)}),
        "details": dict(zip(excerpt.numbers(detailed), details.values(), strict=True)),
        "samples": [_sample_data(excerpt, sample) for sample in cut],
        "grammar": grammar and grammar.data(excerpt.numbers),
    }


def _lacks_counts(space: AtomSpace) -> bool:
    store = space._store
    if space.settings or store.counts(store.ids(Token._family)).any():
        return False
    return not any(neighbours.longest_context(space, level) for level in space.levels)


def _with_counts(space: AtomSpace, stored: list[Passage]) -> AtomSpace:
    """Count a space's stored text into a copy of it, so that there is something to browse."""
    lines: defaultdict[AtomType, list[Sequence[str]]] = defaultdict(list)
    for passage in stored:
        lines[passage.level].append(passage.symbols)
    copy = space.copy()
    for level, ours in lines.items():
        order = _CHARACTER_ORDER if level is Token else _OTHER_ORDER
        # As a str, a line such as "a.txt" might be taken for a file's name.
        observe(copy, map(list, ours), order, level=level)
    return copy


def _some_passages(
    space: AtomSpace, tokenizer: Tokenizer | None, text: list[Passage], commonest: Ints
) -> list[Passage]:
    """Choose samples from the text, or else make one up, for the tokenizer if there is one."""
    cuttable = at_level(tokenizer.level, tokenizer, text) if tokenizer else []
    chosen = samples.choose(cuttable or text, _SAMPLE_SYMBOLS)
    chosen = chosen or samples.generate(space, neighbours.by_level_and_length(space, commonest))
    return [samples.spelled_out(passage, tokenizer) for passage in chosen]


def _neighbours_both_ways(space: AtomSpace, tokens: Tokens) -> tuple[Sides, dict[int, str]]:
    """Return what follows and precedes each token, or else why that is unknown."""
    found: Sides = {}
    reasons: dict[int, str] = {}
    for (level, n), nodes in tokens.items():
        longest = neighbours.longest_context(space, level)
        if n <= longest:
            ways = [neighbours.neighbours_of(space, level, nodes, n, way) for way in DIRECTIONS]
            found.update(zip(nodes.tolist(), zip(*ways, strict=True), strict=True))
        else:
            runs = f"runs of more than {longest + 1}" if longest else "runs of"
            reasons |= dict.fromkeys(nodes.tolist(), f"{runs} {noun_of(level)}s were not counted")
    return found, reasons


def _details(
    excerpt: Excerpt, detailed: Ints, sides: Sides, reasons: dict[int, str]
) -> dict[int, dict[str, Any]]:
    """Give each token its neighbours, or else why they are unknown."""
    details: dict[int, dict[str, Any]] = {node: {} for node in detailed.tolist()}
    for node, pair in sides.items():
        details[node]["neighbours"] = [_side_data(excerpt, side) for side in pair]
    for node, reason in reasons.items():
        details[node]["why"] = reason
    return details


def _side_data(excerpt: Excerpt, side: neighbours.TokenNeighbours) -> list[Any]:
    mi = [round(value, 2) if isfinite(value) else None for value in side.mi.tolist()]
    counts = list(map(exact, side.counts.tolist()))
    return [side.freedom, round(side.entropy, 2), excerpt.numbers(side.ids), counts, mi]


def _sample_data(excerpt: Excerpt, sample: CutSample) -> dict[str, Any]:
    numbers = excerpt.numbers(ints([cell.node for cell in sample.cells]))
    cells = [cell._replace(node=n) for cell, n in zip(sample.cells, numbers, strict=True)]
    return {
        "name": sample.name,
        **sample.method._asdict(),
        "causes": sample.causes(),
        "cells": cells,
    }


def _level_data(space: AtomSpace, tokenizer: Tokenizer | None, level: AtomType) -> dict[str, Any]:
    """Return what the search needs to know of a level. `order` is None if it was not observed."""
    settings = space.settings.get(level)
    learned = tokenizer if level is Word and isinstance(tokenizer, LearnedTokenizer) else None
    return {
        "noun": noun_of(level, tokenizer),
        "characters": level is Token,
        "numeric": is_numeric(learned.level if learned else level),
        "unspaced": learned is not None and learned.separator != " ",
        "cased": _is_cased(space, level),
        "order": settings and settings.order,
        "minCount": settings and settings.min_count,
    }


def _is_cased(space: AtomSpace, level: AtomType) -> bool:
    """Tell whether capitals were counted apart from small letters."""
    store = space._store
    ids = store.ids([level._code])
    names = "".join(store.names(ids[store.counts(ids) > 0]))
    return names != names.lower()


def _type_data(space: AtomSpace, excerpt: Excerpt, kind: AtomType, size: int) -> dict[str, Any]:
    level = next((i for i, each in enumerate(space.levels) if kind in (each, each.sequence)), None)
    is_listed = not kind.is_link and kind is not TokenInstance
    return {
        "name": kind.name,
        "about": clip(vars(kind).get("__doc__") or ""),
        "total": size,
        "level": level,
        "runs": level is not None and not kind.is_level,
        "routine": kind in (*ROUTINE_LINKS, LinkTypeNode, TokenInstance),
        "inner": kind in _INNER_TYPES,
        "leftOut": excerpt.commonest_left_out(kind._code) if is_listed else None,
    }
