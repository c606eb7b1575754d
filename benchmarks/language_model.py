"""The language model's perplexity and speed, beside KenLM's.

    python benchmarks/language_model.py FOLDER

FOLDER holds a tagged corpus such as Brown, in `*.tagged.txt` files that have a sentence of word/tag
tokens on each line. KENLM_BIN may name the folder of KenLM's programs `lmplz` and `query`.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from atomese import AtomSpace, LanguageModel, Word, learn, repeats

ORDER = 5
QUOTES = {"``": '"', "''": '"'}


costs, cpu_costs = {}, {}


@contextmanager
def timed(name):
    """Record the time on the clock, and the CPU time of this process and its children."""
    start, cpu_start = time.perf_counter(), sum(os.times()[:4])
    yield
    costs[name], cpu_costs[name] = time.perf_counter() - start, sum(os.times()[:4]) - cpu_start


def row(name, perplexity):
    return f"| {name} | {perplexity:.2f} | {costs[name]:.2f} | {cpu_costs[name]:.2f} |"


def read_split(folder):
    """Hold out every tenth sentence, and make one word of all that the others have only once."""
    paths = sorted(folder.glob("*.tagged.txt"))
    lines = [line.split() for path in paths for line in path.read_text("utf-8").splitlines()]
    words = [[token.rpartition("/")[0].lower() for token in line] for line in lines if line]
    sentences = [[QUOTES.get(word, word) for word in line] for line in words]
    train = [line for number, line in enumerate(sentences) if number % 10 != 9]
    seen = Counter(word for line in train for word in line)
    parts = train, sentences[9::10]
    return [[[w if seen[w] > 1 else "UNK" for w in line] for line in part] for part in parts]


def with_atomese(name, train, test, classes):
    with timed(name):
        space = AtomSpace()
        space.add_streams(train, level=Word)
        model = LanguageModel(space.streams, ORDER, classes=classes)
        perplexity = model.perplexity(test)
    return model, row(name, perplexity)


def with_kenlm(name, folder, commands):
    with timed(name):
        done = subprocess.run(commands, shell=True, cwd=folder, check=True, capture_output=True)
    perplexity = float(re.search(rb"including OOVs:\s*(\S+)", done.stdout)[1])
    return row(name, perplexity)


def main(corpus, folder):
    train, test = read_split(corpus)
    warm, _ = with_atomese("compiling", train[:2000], test[:10], classes=True)
    repeats(warm)
    LanguageModel(warm).write_arpa(folder / "ours.arpa")
    print("| | Perplexity | Seconds | CPU seconds |\n|---|---|---|---|")
    model, first = with_atomese("LanguageModel", train, test, classes=False)
    print(first, with_atomese("with classes", train, test, classes=True)[1], sep="\n")
    with timed("write_arpa"):
        model.write_arpa(folder / "ours.arpa")
    if "KENLM_BIN" in os.environ:
        for name, part in (("train", train), ("test", test)):
            (folder / name).write_text("".join(" ".join(line) + "\n" for line in part), "utf-8")
        estimate = f'"$KENLM_BIN/lmplz" -o {ORDER} -S 1G <train >theirs.arpa'
        query = '"$KENLM_BIN/query" -v summary {}.arpa <test'
        print(with_kenlm("KenLM", folder, f"{estimate} && {query.format('theirs')}"))
        print(with_kenlm("KenLM's query on our ARPA file", folder, query.format("ours")))
    with timed("surprisal"):
        for sentence in test:
            model.surprisal(sentence)
    with timed("repeats"):
        repeats(model)
    tokenizer = learn(map(" ".join, train))
    tokenizer.add_text(map(" ".join, train))
    of_text = LanguageModel(tokenizer, ORDER)
    texts = list(map(" ".join, test))
    of_text.score(texts)  # Loads the kernels.
    with timed("score"):
        words = len(of_text.score(texts))
    print(f"\nIn CPU time, one surprisal: {cpu_costs['surprisal'] / len(test) * 1e6:.0f} µs.")
    print(f"score, from raw text: {cpu_costs['score'] / words * 1e6:.1f} µs a word.")
    print(f"write_arpa: {cpu_costs['write_arpa']:.2f} s. repeats: {cpu_costs['repeats']:.2f} s.")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
with tempfile.TemporaryDirectory() as scratch:
    main(parser.parse_args().folder, Path(scratch))
