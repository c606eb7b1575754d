"""Fit the weights of the clues by logistic regression, as a start for `discovery.WEIGHTS`.

    python benchmarks/words_weights.py FOLDER

FOLDER is read as by words.py. Every corpus has the same say, whatever its size.
"""

import sys
from pathlib import Path

import numpy as np
from words import cuts_of, morpheme_gold, unspaced_gold

from atomese.learning.words.cutting.unicode_rules import Rules
from atomese.learning.words.training.clues import symbol_clues, word_clues
from atomese.learning.words.training.discovery import settled
from atomese.learning.words.word_counts import Fingerprints, spans_of
from atomese.support.arrays import ranges
from atomese.text.encoded import Encoded


def prepared(name, gold):
    """Return a corpus's pieces, their free gaps, and which of those are boundaries."""
    rules = Rules(None, "phono" not in name, "phono" not in name)
    text = rules.folded(Encoded.of(map("".join, gold)))
    layout = rules.layout(text)
    starts, stops = layout.pieces()
    pieces, at = spans_of(text, starts, stops), ranges(starts, stops - starts)
    free = ~pieces.line_ends() & ~layout.joined[at]
    return pieces, free, cuts_of(token for line in gold for token in line)[at][free]


def fit(title, clues, answers):
    """Print the weights, and return each corpus's log-odds under them."""
    tables = [np.stack(np.broadcast_arrays(*each.values()), axis=1) for each in clues]
    picks = [np.random.default_rng(0).choice(len(each), 15_000) for each in answers]
    x, y = (np.concatenate(list(map(np.ndarray.__getitem__, a, picks))) for a in (tables, answers))
    weights = np.zeros(x.shape[1])
    for _ in range(10):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * p * (1 - p)) @ x + np.eye(len(weights))
        weights += np.linalg.solve(curvature, x.T @ (y - p) - weights)
    print(f"| {title} | weight |\n|---|---|")
    print(*(f"| {n} | {w:.2f} |\n" for n, w in zip(clues[0], weights, strict=True)), sep="")
    return [table @ weights for table in tables]


for units, read in (("words", unspaced_gold), ("morphemes", morpheme_gold)):
    if corpora := [prepared(name, gold) for name, gold in read(Path(sys.argv[1]))]:
        answers = [answer for _, _, answer in corpora]
        first = [dict(symbol_clues(pieces, free)) for pieces, free, _ in corpora]
        second = []
        for (pieces, free, _), odds in zip(corpora, fit(units, first, answers), strict=True):
            fingerprints = Fingerprints(pieces.codes)
            cuts = settled(pieces, free, odds, fingerprints)
            second.append(dict(word_clues(pieces, free, cuts, fingerprints), carried=odds))
        fit(f"{units}, reviewed", second, answers)
