"""Word F1 and cost of `search` at its defaults, beside a random search with the same budget.

Each corpus is a .conllu file, or one with words between spaces, or a folder of .conllu files. The
searches see it with the spaces taken out. "Loaded" is the first batch after `Tokenizer.load`.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from atomese import Tokenizer, learn, read_corpus, search, span_score
from atomese.learning.programs import FITNESS_NAMES
from atomese.text.sample import sample_sentences


def timed(work, *arguments, **options):
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def words_of(path):
    texts = read_corpus(path, format="conllu" if path.is_dir() else "segmented")
    return [["".join(word.split()) for word in text.words] for text in texts]


def measure(words, fitnesses, seeds, show):
    lines = ["".join(sentence) for sentence in words]
    size = sum(map(len, lines))

    def f1(tokenizer):
        return span_score(tokenizer.tokenize_batch(lines), words).f1

    def mean_f1(**options):
        return f"{mean(f1(search(lines, seed=seed, **options).best) for seed in seeds):.3f}"

    def speed(tokenizers):
        seconds = median(timed(each.tokenize_batch, lines)[1] for each in tokenizers)
        return f"{size / seconds / 1e6:.1f}"

    runs = [timed(search, lines, seed=seed) for seed in seeds]
    found, scores = runs[0][0], [f1(each.best) for each, _ in runs]
    if show:
        print(found, end="\n\n")
    with tempfile.TemporaryDirectory() as folder:
        found.best.save(Path(folder, "model"))
        loaded = [Tokenizer.load(Path(folder, "model")) for _ in range(3)]
    column = {
        "characters": f"{size:,}",
        "F1, `search`": f"{mean(scores):.3f}",
        "F1, its worst seed": f"{min(scores):.3f}",
        "F1, random search": mean_f1(strategy="random"),
        "F1, `learn`": f"{f1(learn(lines)):.3f}",
        "atoms": str(found.deme[0].atoms),
        "tail exponent": f"{found.tail_exponent:.1f}",
        "CPU seconds": f"{mean(seconds for _, seconds in runs):.1f}",
        "M characters/s": speed([found.best] * 3),
        "M characters/s, loaded": speed(loaded),
    }
    for name in fitnesses:
        reference = words if name == "labelled" else None
        column[f"F1, {name}"] = mean_f1(fitness=name, reference=reference)
    return column


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path, help="default: Python's own help")
    parser.add_argument("--seeds", type=int, default=1, help="how many seeds to average")
    parser.add_argument("--fitness", nargs="+", default=[], choices=FITNESS_NAMES, help="also try")
    parser.add_argument("--show", action="store_true", help="print each first seed's program")
    options = parser.parse_args()
    corpora = {path.stem: words_of(path) for path in options.corpora}
    search(map("".join, sample_sentences()[:200]), budget=200)  # Compiles the kernels.
    columns = {
        name: measure(words, options.fitness, range(options.seeds), options.show)
        for name, words in (corpora or {"Python's help": sample_sentences()}).items()
    }
    print("| | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for row in next(iter(columns.values())):
        print(f"| {row} | " + " | ".join(column[row] for column in columns.values()) + " |")


if __name__ == "__main__":
    main()
