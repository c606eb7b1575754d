"""How does Kolonin's tokenizer depend on its metric, context length and threshold?

Removes the spaces from a segmented text, cuts it again under every setting, and draws word F1 as
heat maps. The best cell is tuned on the labels, so it flatters the method.
"""

import argparse

import numpy as np
from matplotlib import pyplot

from atomese import AtomSpace, FreedomTokenizer, observe, read_corpus, span_score
from atomese.text.sample import sample_sentences

METRICS = ["freedom", "derivative", "variance", "peak"]
LENGTHS = [[1], [2], [3], [4], [5], [1, 2], [3, 4, 5]]
THRESHOLDS = [0.05, 0.1, 0.2, 0.3, 0.5, 0.7]
SCORED_LINES = 150

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("gold", nargs="?", help="words between spaces (default: Python's help)")
path = parser.parse_args().gold
gold = (
    [line.tokens for line in read_corpus(path, format="segmented")] if path else sample_sentences()
)

space = AtomSpace()
observe(space, ["".join(words) for words in gold], order=6, lowercase=True)
scored = gold[:: len(gold) // SCORED_LINES + 1]
lines = ["".join(words) for words in scored]


def f1(metric, n, threshold):
    found = FreedomTokenizer(space, metric, n, threshold).tokenize_batch(lines)
    return span_score(found, scored).f1


scores = np.array([[[f1(m, n, t) for t in THRESHOLDS] for n in LENGTHS] for m in METRICS])
best = np.unravel_index(scores.argmax(), scores.shape)

figure, axes = pyplot.subplots(1, 4, figsize=(11, 3.3), sharey=True, layout="constrained")
for ax, metric, grid in zip(axes, METRICS, scores, strict=True):
    image = ax.imshow(grid, cmap="Blues", vmin=scores.min(), vmax=scores.max())
    for (row, column), score in np.ndenumerate(grid):
        ax.text(
            column, row, f"{score:.2f}".removeprefix("0"), ha="center", va="center", size=9,
            color="white" if image.norm(score) > 0.6 else "black",
            weight="bold" if score == scores.max() else "normal",
        )  # fmt: skip
    ax.set_xticks(range(len(THRESHOLDS)), THRESHOLDS)
    ax.set_yticks(range(len(LENGTHS)), ["+".join(map(str, n)) for n in LENGTHS])
    ax.set(title=metric, xlabel="threshold")
axes[0].set_ylabel("n")
figure.colorbar(image, ax=axes, label="word F1", shrink=0.9)
figure.savefig("kolonin_heatmap.png")

print(
    f"Best word F1: {scores.max():.3f} on {len(scored)} of {len(gold):,} lines, with "
    f"metric={METRICS[best[0]]}, n={LENGTHS[best[1]]}, threshold={THRESHOLDS[best[2]]}"
)
print("Wrote kolonin_heatmap.png")
