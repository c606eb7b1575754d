"""Scene quality on spliced passages, and the speed of scenes and activation on a million words.

python benchmarks/scenes.py [--segmented] [CORPUS ...]

A corpus is plain text, or with --segmented a sentence to a line with spaces between its words. The
default is the language reference that comes with Python. NLTK's TextTiling runs if it imports.
"""

import argparse
import random
import re
import time
from collections import Counter
from contextlib import suppress
from itertools import accumulate, chain, cycle, islice
from pydoc_data.topics import topics
from statistics import mean

from atomese import AtomSpace, Word, activation, add_entities, read_corpus, scenes
from atomese.learning.temporal import pk

# Texts, passages in each, and the least and most sentences in a passage.
SETTINGS = [(20, 10, 10, 30), (20, 10, 3, 11), (5, 10, 60, 120), (1, 200, 10, 30)]
PEER_WORDS = 10_000  # TextTiling's time grows with the square of the length.


def read(paths, segmented):
    if segmented:
        return [line.split() for line in read_corpus(paths) if line.strip()]
    text = "\n".join(read_corpus(paths) if paths else topics.values())
    split = (re.findall(r"\w+|[^\w\s]", each) for each in re.split(r"(?<=[.!?])\s+", text))
    return [sentence for sentence in split if sentence]


def splice(sentences, rng, passages, least, most):
    lengths = [rng.randint(least, most) for _ in range(passages)]
    firsts = [rng.randrange(len(sentences) - length) for length in lengths]
    text = [
        s for at, length in zip(firsts, lengths, strict=True) for s in sentences[at : at + length]
    ]
    return text, list(accumulate(lengths))[:-1]


def text_tiling(text):
    """Run TextTiling, a sentence to a paragraph. It reads only a to z, so words are recoded."""
    counts = Counter(word.lower() for word in chain(*text))
    letters = str.maketrans("0123456789", "abcdefghij")
    code = {word: str(i).translate(letters) for i, word in enumerate(counts)}
    lines = [" ".join(code[word.lower()] for word in sentence) + "\n\n" for sentence in text]
    common = [code[word] for word, _ in counts.most_common(30)]
    with suppress(ValueError):  # It refuses a short text.
        tiles = TextTilingTokenizer(stopwords=common).tokenize("".join(lines))
        starts = accumulate(tile.count("\n\n") for tile in tiles[:-1])
        return [
            start + 1 for start in starts if start + 1 < len(text)
        ]  # A tile stops before a break.
    return []


def seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def quality(sentences, methods):
    print(f"| Pk, by passages × sentences | {' | '.join(methods)} |\n|---{'|---' * len(methods)}|")
    for texts, passages, least, most in SETTINGS:
        rng = random.Random(0)
        spliced = [splice(sentences, rng, passages, least, most) for _ in range(texts)]
        small = sum(map(len, spliced[0][0])) < PEER_WORDS
        cells = [
            f"{mean(pk(method(text), starts, len(text)) for text, starts in spliced):.3f}"
            if small or method is not text_tiling
            else "–"
            for method in methods.values()
        ]
        print(f"| {passages} × {least} to {most} | {' | '.join(cells)} |")


def speed(sentences, methods):
    print("\n| Seconds | 10,000 words | 100,000 | 1,000,000 |\n|---|---|---|---|")
    rows = {}
    for size in (PEER_WORDS, PEER_WORDS, 10**5, 10**6):  # The first run compiles.
        totals = accumulate(map(len, cycle(sentences)))
        text = list(islice(cycle(sentences), next(i for i, n in enumerate(totals, 1) if n >= size)))
        stream = AtomSpace().add_stream(chain(*text), level=Word)
        works = {
            "`scenes`": (scenes, text),
            "`scenes` of a stream": (scenes, stream),
            "activation at every instance": (
                lambda each: activation(each, 100).on_arrival(),
                stream,
            ),
            "`add_entities`": (add_entities, stream, 5000),
        }
        if "TextTiling" in methods and size == PEER_WORDS:
            works["TextTiling"] = text_tiling, text
        for name, work in works.items():
            rows.setdefault(name, {})[size] = f"{seconds(*work):.2g}"
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells.get(10**n, '–') for n in (4, 5, 6))} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="*")
    parser.add_argument("--segmented", action="store_true")
    options = parser.parse_args()
    corpus = read(options.corpus, options.segmented)
    compared = {"atomese": scenes, "no cuts": lambda text: []}
    with suppress(ImportError):
        from nltk.tokenize import TextTilingTokenizer

        compared["TextTiling"] = text_tiling
    quality(corpus, compared)
    speed(corpus, compared)
