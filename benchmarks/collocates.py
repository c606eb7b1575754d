"""Collocates of streams, and observing many short streams.

`python benchmarks/collocates.py FOLDER` takes the paragraphs of the folder's .txt files, split into
words. The peers are NLTK, if NLTK_PYTHON or this interpreter can import it, and plain Counters.
"""

import argparse
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

from harness import compare, costs, serve, timed

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--rounds", type=int, default=1)
options = parser.parse_args()

WINDOW = 5
texts = [path.read_text("utf-8-sig").lower() for path in sorted(options.folder.glob("*.txt"))]
paragraphs = (paragraph for text in texts for paragraph in text.split("\n\n"))
lines = [words for words in (re.findall(r"\w+", each) for each in paragraphs) if words]
asked = [word for word, _ in Counter(w for line in lines for w in line).most_common(1000)[99::100]]
short = [line[at : at + 3] for line in lines for at in range(0, len(line), 3)]


def ask_each(ask):
    with timed("next"):
        for word in asked:
            ask(word)
    costs["next"] /= len(asked)


def run_atomese():
    from atomese import AtomSpace, Word, collocates, observe

    def stored(lines):
        space = AtomSpace()
        space.add_streams(lines, level=Word)
        return space.streams

    collocates(stored(lines[::7]), "the")  # Loads the kernels.
    observe(AtomSpace(), stored(short[::7]), 2)
    with timed("first"):
        streams = stored(lines)
        collocates(streams, "the", window=WINDOW)
    ask_each(lambda word: collocates(streams, word, window=WINDOW))
    streams = stored(short)
    with timed("observe"):
        observe(AtomSpace(), streams, 2)


def run_nltk():
    from nltk.collocations import BigramCollocationFinder
    from nltk.metrics import BigramAssocMeasures

    words = [word for line in lines for word in [*line, *[None] * WINDOW]]

    def ask(word):
        pairs = (pair for pair in finder.ngram_fd if word in pair)
        return sorted(finder.score_ngram(BigramAssocMeasures.dice, *pair) for pair in pairs)

    with timed("first"):
        finder = BigramCollocationFinder.from_words(words, WINDOW + 1)
        ask("the")
    ask_each(ask)


def run_counters():
    def ask(word):
        near = Counter()
        for line in lines:
            for at in (at for at, each in enumerate(line) if each == word):
                near.update(line[max(at - WINDOW, 0) : at] + line[at + 1 : at + 1 + WINDOW])
        return sorted(count / (uses[word] + uses[other]) for other, count in near.items())

    with timed("first"):
        uses = Counter(word for line in lines for word in line)
        ask("the")
    ask_each(ask)
    with timed("observe"):
        Counter(word for line in short for word in line)
        Counter(pair for line in short for pair in pairwise(line))


RUNS = {"atomese": run_atomese, "nltk": run_nltk, "counters": run_counters}
serve(RUNS)
print(f"{sum(map(len, lines)):,} words, which also make {len(short):,} streams of three\n")
rows = {
    "first": ("From lists of words to the first collocates, s", 1),
    "next": ("The collocates of another word, ms", 1e3),
    "observe": ("Counting the words and pairs of the short streams, s", 1),
}
compare(list(RUNS), rows, options.rounds)
