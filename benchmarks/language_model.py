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
from collections import Counter
from pathlib import Path

from harness import costs, timed

from atomese import AtomSpace, Word
from atomese.learning.prediction import LanguageModel
from atomese.statistics.repeat_finding import repeats

ORDER = 5
QUOTES = {"``": '"', "''": '"'}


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
    return model, f"| {name} | {perplexity:.2f} | {costs[name]:.2f} |"


def with_kenlm(name, folder, commands):
    with timed(name):
        done = subprocess.run(commands, shell=True, cwd=folder, check=True, capture_output=True)
    perplexity = float(re.search(rb"including OOVs:\s*(\S+)", done.stdout)[1])
    return f"| {name} | {perplexity:.2f} | {costs[name]:.2f} |"


def main(corpus, folder):
    train, test = read_split(corpus)
    warm, _ = with_atomese("compiling", train[:2000], test[:10], classes=True)
    repeats(warm)
    LanguageModel(warm).write_arpa(folder / "ours.arpa")
    print("| | Perplexity | Seconds |\n|---|---|---|")
    model, row = with_atomese("LanguageModel", train, test, classes=False)
    print(row, with_atomese("with classes", train, test, classes=True)[1], sep="\n")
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
    print(f"\nOne surprisal: {costs['surprisal'] / len(test) * 1e6:.0f} µs.")
    print(f"write_arpa: {costs['write_arpa']:.2f} s. repeats: {costs['repeats']:.2f} s.")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
with tempfile.TemporaryDirectory() as scratch:
    main(parser.parse_args().folder, Path(scratch))
