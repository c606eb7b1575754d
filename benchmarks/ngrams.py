"""Counting n-grams and Kolonin's tokenizer, beside pygents and bare dicts.

`python benchmarks/ngrams.py FOLDER` takes the paragraphs of the folder's .txt files.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from harness import compare, costs, resident_bytes, serve, timed

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--characters", type=int, default=5_000_000)
parser.add_argument("--rounds", type=int, default=1)
options = parser.parse_args()

ORDER, SAMPLE = 7, 300

texts = [path.read_text("utf-8-sig").lower() for path in sorted(options.folder.glob("*.txt"))]
shares = (text[: options.characters // len(texts)] for text in texts)
lines = [" ".join(p.split()) for text in shares for p in text.split("\n\n") if p.strip()]
sample = lines[:: len(lines) // SAMPLE + 1]


def size(texts):
    return sum(map(len, texts))


def count(build):
    build(sample)
    before = resident_bytes()
    with timed("count"):
        model = build(lines)
    costs["bytes"] = (resident_bytes() - before) / size(lines)
    return model


def tokenize(key, work, texts):
    with timed(key):
        work(texts)
    costs[key] /= size(texts)


def run_atomese():
    import atomese

    def build(texts):
        atomese.observe(space := atomese.AtomSpace(), texts, order=ORDER)
        atomese.freedom(space, texts[0][0])  # The first read builds an index.
        return space

    space = count(build)
    atomese.FreedomTokenizer(build(sample)).tokenize_batch(sample)
    tokenizer = atomese.FreedomTokenizer(space, "peak", [1, 2], 0.5)
    tokenize("batch", tokenizer.tokenize_batch, lines)
    tokenize("single", lambda texts: list(map(tokenizer.tokenize, texts)), sample)


def run_pygents():
    from pygents.token import FreedomBasedTokenizer, FreedomTokenizer

    model = count(lambda texts: FreedomTokenizer(max_n=ORDER - 1, mode="chars").train(texts))
    tokenizer = FreedomBasedTokenizer(model, "peak-", "peak+", [1, 2], 0.5)
    tokenize("single", lambda texts: list(map(tokenizer.tokenize, texts)), sample)
    costs["batch"] = costs["single"]  # It has no batch call.


def run_dicts():
    def build(texts):
        grams = Counter(
            text[i : i + n]
            for text in texts
            for n in range(1, ORDER + 1)
            for i in range(len(text) - n + 1)
        )
        following, preceding = defaultdict(dict), defaultdict(dict)
        for gram, times in grams.items():
            following[gram[:-1]][gram[-1]] = preceding[gram[1:]][gram[0]] = times
        return grams, following, preceding

    count(build)


RUNS = {"atomese": run_atomese, "pygents": run_pygents, "dicts": run_dicts}
serve(RUNS)
print(f"{size(lines):,} characters in {len(lines):,} paragraphs\n")
compare(
    list(RUNS),
    {
        "count": (f"count to order {ORDER}, s", 1),
        "bytes": ("bytes kept a character", 1),
        "batch": ("tokenize in a batch, µs a character", 1e6),
        "single": ("tokenize a paragraph a call, µs a character", 1e6),
    },
    options.rounds,
)
