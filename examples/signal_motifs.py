"""Recover the motifs planted in a noisy signal, with no labels, and score them.

python examples/signal_motifs.py [NOISE]

Eight motifs of 4 to 9 samples follow each other at random, with nothing between them. Their samples
lie on six levels one apart, and NOISE is the standard deviation of what is added.
"""

import sys
from collections import Counter

import numpy as np

from atomese import AtomSpace, Quantiser, Token, boundary_score, learn, span_score

NOISE = float(sys.argv[1]) if sys.argv[1:] else 0.3
LEVELS, MOTIFS, PLANTED = 6, 8, 4000

rng = np.random.default_rng(0)
motifs = [tuple(rng.integers(LEVELS, size=rng.integers(4, 10)).tolist()) for _ in range(MOTIFS)]
planted = [motifs[i] for i in rng.integers(MOTIFS, size=PLANTED)]
clean = np.concatenate(planted)
signal = clean + rng.normal(0, NOISE, len(clean))

# From here to the scoring, only the signal is used.
quantiser = Quantiser.fit(signal, bins=LEVELS, method="kmeans")
stream = AtomSpace().add_stream(quantiser(signal), level=Token.subtype("Sample"))
tokens = learn(stream).tokenize(stream)
commonest = Counter(tokens).most_common(MOTIFS)

shapes = [tuple(round(x) for x in quantiser.decode(token)) for token, _ in commonest]
wrong = np.mean(quantiser.decode(stream.tokens()).round() != clean)
print(f"{len(signal):,} samples; noise puts {wrong:.1%} of them in the wrong bin.\n")
for shape, (token, count) in zip(shapes, commonest, strict=True):
    print(f"{count:>5} × {' '.join(token):<28} {'planted' if shape in motifs else 'not planted'}")
print(f"\nMotifs recovered: {len(set(shapes) & set(motifs))} of {MOTIFS}")

symbols = iter(stream.tokens())
reference = [tuple(next(symbols) for _ in motif) for motif in planted]
print(f"F1 of their occurrences: {span_score([tokens], [reference]).f1:.3f}")
print(f"F1 of their boundaries: {boundary_score([tokens], [reference]).f1:.3f}")
