"""The speed and the memory of `add_text`, beside a loop over sentences that keeps only the words.

    python benchmarks/stored_text.py FOLDER [--rounds N]

The tokenizer learns from the folder's first text, and then all its texts are stored.
"""

import argparse
from pathlib import Path

from harness import compare, costs, resident_bytes, serve, timed

import atomese
from atomese.corpora.opening import corpus_files

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("folder", type=Path)
parser.add_argument("--rounds", type=int, default=1)
asked = parser.parse_args()


def by_hand(tokenizer, path):
    sentences = tokenizer.sentences(path.read_text(encoding="utf-8"))
    words = (tokenizer.words(sentence.lower()) for sentence in sentences)
    tokenizer.space.add_streams(words, level=atomese.Word)


def measure(store):
    paths = corpus_files(asked.folder, ".txt")
    store(atomese.learn(paths[0]), paths[0])
    tokenizer = atomese.learn(paths[0])
    before = resident_bytes()
    with timed("store"):
        for path in paths:
            store(tokenizer, path)
    used = resident_bytes() - before
    words = sum(map(len, tokenizer.space.streams.values()))
    costs["store"] /= words
    costs["memory"] = used / words


workloads = {
    "add_text": lambda: measure(atomese.Tokenizer.add_text),
    "by_hand": lambda: measure(by_hand),
}
serve(workloads)
rows = {"store": ("storing, ns a word", 1e9), "memory": ("bytes a word", 1)}
compare(list(workloads), rows, asked.rounds)
