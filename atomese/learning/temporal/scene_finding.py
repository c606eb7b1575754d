"""Scenes: the stretches of a text or a stream between changes of its vocabulary."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from atomese.atoms.alphabet import level_for_lines
from atomese.atoms.types import AtomType, Word
from atomese.learning.temporal.change_points import find_changes
from atomese.streams.listings import Streams
from atomese.streams.stream import Stream
from atomese.support.arrays import ints
from atomese.support.checks import integer, items, lines_of, number
from atomese.text.encoded import Encoded
from atomese.text.sources import Source
from atomese.text.stops import LONGEST_SENTENCE, sentence_bounds

STEM = 5  # Letters. Cutting words to these joins inflected forms, with no table for any language.
BLOCK = 16  # The most positions that are taken as one unit, in a stream with no sentences.


def scenes(
    sentences: Iterable[Sequence[Any]] | Stream | Streams,
    *,
    length: float | None = None,
    level: AtomType | None = None,
) -> list[int]:
    """Find where a text's vocabulary changes, and so where each new scene starts.

    The number of scenes is found from the text, and is one if nothing changes. Words are compared
    by their first five letters, in lowercase. A stream's times play no part.

    Parameters
    ----------
    sentences : iterable of list of str, or Stream
        The sentences, each as a list of words, or a stream.
    length : float, optional
        Ask for scenes of about this mean size: in sentences, or for a stream in positions.
    level : AtomType, optional
        The level of the symbols, by default `Word` or a stream's own. Pass `Token` for sentences
        that are not cut into words.

    Returns
    -------
    list of int
        The index of each sentence that starts a scene, or for a stream its position. The first
        scene's 0 is not listed. Nothing is stored; `add_scenes` does that.

    Examples
    --------
    >>> sea = [["the", "ship", "sails"], ["a", "wave", "hits", "the", "ship"]] * 20
    >>> farm = [["the", "cow", "grazes"], ["a", "goat", "sees", "the", "cow"]] * 30
    >>> scenes(sea + farm), scenes(farm)
    ([40], [])
    """
    length = None if length is None else number("length", length, 1, 1e12)
    if isinstance(sentences, Streams):
        sentences = sentences[:]
    if isinstance(sentences, Stream):
        return _in_stream(_folded(Source(sentences, level).encoded()), length)
    rows = list(lines_of("sentences", sentences, "a list of sentences, or a Stream"))
    if level is None and not (rows and isinstance(rows[0], Stream)):
        level = level_for_lines(rows, None, Word)
    return _in_units(_folded(Source(rows, level).encoded()), length, sentences=True)


def pk(found: Iterable[int], gold: Iterable[int], size: int) -> float:
    """Score the starts of scenes against the true ones, by Beeferman's Pk.

    Parameters
    ----------
    found : iterable of int
        The indexes of the sentences that were found to start a scene.
    gold : iterable of int
        The true indexes.
    size : int
        The number of sentences.

    Returns
    -------
    float
        The share of places, half a mean gold scene apart, that are wrongly together or wrongly
        apart. Lower is better, and 0 is perfect.

    Examples
    --------
    >>> pk([10], [10], 20), pk([11], [10], 20), pk([], [10], 20)
    (0.0, 0.133..., 0.333...)
    """
    size = integer("size", size, 2, 2**31)
    ours = checked_cuts("found", found, size)
    theirs = checked_cuts("gold", gold, size)
    places = np.arange(size)
    gap = max(round(size / (len(theirs) + 1) / 2), 1)
    first, second = (np.searchsorted(starts, places, "right") for starts in (ours, theirs))
    return float(np.mean((first[gap:] == first[:-gap]) != (second[gap:] == second[:-gap])))


def checked_cuts(name: str, starts: Iterable[int], size: int) -> list[int]:
    """Return the distinct starts of scenes after 0, in order."""
    given = items(name, starts, "a list of the scenes' starts")
    last = max(size - 1, 0)
    return sorted({integer("the start of a scene", each, 0, last) for each in given} - {0})


def _folded(text: Encoded) -> Encoded:
    """Join the forms of a word. Symbols of other levels are labels, and are left as they are."""
    if not text.level.is_a(Word):
        return text
    return text.renamed(lambda word: word.lower()[:STEM] if word.isalpha() else word.lower())


def _in_units(text: Encoded, length: float | None, *, sentences: bool) -> list[int]:
    """Return the lines that start a scene. A line with only spaces goes with the one before."""
    lines = np.repeat(np.arange(len(text.bounds) - 1), np.diff(text.bounds))
    kept = ~text.where(str.isspace)
    lines = lines[kept]
    symbols = ints(text.codes[kept])
    sizes = np.bincount(lines)
    used = sizes.nonzero()[0]
    units = ints((sizes > 0).cumsum() - 1)[lines]
    if sentences:  # How long sentences are is a mark of style, and so one more symbol.
        units = np.append(units, np.arange(len(used)))
        symbols = np.append(symbols, len(text.alphabet) + ints(2 * np.log2(sizes[used])))
    found: list[int] = used[ints(find_changes(units, symbols, len(used), length))].tolist()
    return found


def _in_stream(text: Encoded, length: float | None) -> list[int]:
    if not len(text):
        return []
    bounds = sentence_bounds(text)
    step = 0
    if len(text) > LONGEST_SENTENCE * (len(bounds) - 1):
        # Repeats within a block are not counted, so a block is short beside the alphabet.
        shares = np.bincount(text.codes) / len(text)
        step = int(np.clip(1 / (shares @ shares) / 3, 1, BLOCK))
        bounds = np.append(np.arange(0, len(text), step), len(text))
    units = None if length is None else max(1, length * (len(bounds) - 1) / len(text))
    cuts = bounds[ints(_in_units(replace(text, bounds=bounds), units, sentences=not step))]
    return _sharpened(text, cuts.tolist(), step) if step > 1 else list(map(int, cuts))


def _sharpened(text: Encoded, cuts: list[int], step: int) -> list[int]:
    """Move each cut, by under a block, to the position that best parts its two scenes."""
    shares = np.bincount(text.codes) / len(text)
    edges = [0, *cuts, len(text)]
    for i, (cut, stop) in enumerate(pairwise(edges[1:])):
        start = edges[i]
        low = max(cut - step, start + 1)
        high = min(cut + step, stop - 1)
        near = text.codes[low:high]
        left, right = (
            ((side == near[:, None]).sum(axis=1) + step * shares[near]) / (len(side) + step)
            for side in (text.codes[start:low], text.codes[high:stop])
        )
        edges[i + 1] = low + int(np.append(0, np.log(left / right).cumsum()).argmax())
    return edges[1:-1]
