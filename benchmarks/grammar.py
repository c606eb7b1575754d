"""The quality and the speed of classes, parses and the learned grammar, beside their baselines.

    python benchmarks/grammar.py FOLDER [--book FILE] [--pairs FOLDER [--novels FILE...]]

FOLDER is searched for treebanks, which are folders of `.conllu` files or `.ull` files, and for a
tagged corpus such as Brown, in `*.tagged.txt` files that have a sentence of word/tag tokens on each
line. Speed is measured on the tagged corpus and on the book, in CPU time. --pairs names Zorro's
minimal pairs, as `.tsv` files with the grammatical sentence first. They are judged after learning
from the tagged corpus and the novels.
"""

import argparse
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from math import log2
from pathlib import Path
from statistics import mean

from atomese import (
    AtomSpace,
    LanguageModel,
    Word,
    learn,
    learn_grammar,
    observe,
    pair_counts,
    read_corpus,
)
from atomese.corpora.opening import open_text
from atomese.learning import grammar
from atomese.text.stops import is_punctuation

TAG_MARKS = re.compile("-tl|-hl|-nc|fw-")  # Brown's marks for titles, headlines and the like.


def read_tagged(path):
    with open_text(path) as file:
        lines = [[token.rpartition("/") for token in line.split()] for line in file]
    return [[(word.lower(), TAG_MARKS.sub("", tag)) for word, _, tag in s] for s in lines if s]


def words_of(tagged):
    return [[word for word, _ in sentence] for sentence in tagged]


def observed(sentences, window=None):
    space = AtomSpace()
    observe(space, sentences, level=Word, order=2, window=window)
    return space


def seconds(work, rounds=1):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(rounds))


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |", flush=True)
    print()


def nltk_mi(sentences):
    from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

    return BigramCollocationFinder.from_documents(sentences).score_ngrams(BigramAssocMeasures.pmi)


def speed_rows(sentences):
    def ours():
        return pair_counts(observed(sentences), level=Word).arrays().mi

    warm = observed(sentences[:50], 6)  # Loads the kernels.
    grammar.parse(warm, sentences[0], classes=grammar.word_classes(warm, 5))
    took, peer = seconds(ours, 3), "–"
    if find_spec("nltk"):
        nltk_mi(sentences[:5])
        theirs = seconds(lambda: nltk_mi(sentences))
        peer = f"{theirs:.2f} s ({theirs / took:.0f}×)"
    yield "pair counts and MI", f"{took:.2f} s", peer
    space = observed(sentences, 6)
    for n in (50, 1000):
        yield f"{n:,} classes", f"{seconds(lambda n=n: grammar.word_classes(space, n)):.1f} s", "–"
    words = [sentence[len(sentence) // 2] for sentence in sentences[:: len(sentences) // 200 + 1]]
    grammar.nearest(space, words[0])
    times = sorted(seconds(lambda word=word: grammar.nearest(space, word)) for word in words)
    median, slowest = times[len(times) // 2] * 1e3, times[-1] * 1e3
    yield "nearest words, median and slowest", f"{median:.1f} ms, {slowest:.1f} ms", "–"
    parser, parses = grammar.Parser(space), []
    parser.parse(sentences[0])
    took = seconds(lambda: parses.extend(parser.parse_batch(sentences)))
    yield "parsing in batch", f"{len(sentences) / took:,.0f} sentences/s", "–"
    some = sentences[::20]
    took = seconds(lambda: [grammar.parse(space, sentence) for sentence in some])
    yield "parsing one at a time", f"{len(some) / took:,.0f} sentences/s", "–"
    yield (
        "counting sections",
        f"{seconds(lambda: grammar.count_sections(space, parses)):.1f} s",
        "–",
    )


def link_parser_seconds(learned, sentences):
    """Time link-parser at finding one linkage of each sentence, less its time to start."""

    def run(lines):
        script = "\n".join(["!graphics=0", "!null=0", "!limit=1", *map(" ".join, lines), ""])
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(["link-parser", folder], input=script, capture_output=True, text=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    with tempfile.TemporaryDirectory() as folder:
        learned.write_dictionary(folder)
        return run(sentences) - run([])


def sense_accuracy(learned, tagged):
    """Score the words with two common tags, each of three senses taking its commonest tag."""
    tags, senses = defaultdict(Counter), defaultdict(lambda: defaultdict(Counter))
    for sentence, words in zip(tagged, words_of(tagged), strict=True):
        for (word, tag), sense in zip(sentence, learned.senses(words), strict=True):
            tags[word][tag] += 1
            senses[word][sense][tag] += 1
    right = total = 0
    for word, counts in tags.items():
        if counts.total() >= 50 and sum(n >= counts.total() / 5 for n in counts.values()) > 1:
            first, *others = sorted(senses[word].values(), key=Counter.total, reverse=True)
            right += sum(max(each.values()) for each in [sum(others[2:], first), *others[:2]])
            total += counts.total()
    return right / total


def grammar_rows(tagged):
    """Learn from nine sentences in ten, and judge the others of 5 to 12 words."""
    seen, sentences = [each for i, each in enumerate(tagged) if i % 10 != 9], words_of(tagged)
    start, learned = time.process_time(), learn_grammar(words_of(seen))
    yield "learning", f"{time.process_time() - start:.0f} s"
    yield "senses", f"{sense_accuracy(learned, seen):.3f}"
    real, shuffler = [each for each in sentences[9::10] if 5 <= len(each) <= 12], random.Random(0)
    shuffled = [shuffler.sample(each, len(each)) for each in real]
    for name, some in (("unseen sentences", real), ("their shuffles", shuffled)):
        yield f"{name} accepted", f"{sum(map(learned.accepts, some)) / len(some):.2f}"
    times = {
        "parse_batch": seconds(lambda: learned.parse_batch(real), 2),
        "parse": seconds(lambda: list(map(learned.parse, real))),
    }
    if shutil.which("link-parser"):
        times["link-parser"] = link_parser_seconds(learned, real)
    yield from ((name, f"{len(real) / took:,.0f} sentences/s") for name, took in times.items())


def quality_row(name, paths):
    """Learn from a treebank's lowercased words, and parse them without punctuation."""
    gold = [getattr(each, "syntactic", each) for each in read_corpus(paths)]
    sentences = [[word.lower() for word in each.words] for each in gold]
    bare = [[word for word in words if not is_punctuation(word)] for words in sentences]
    learned = learn_grammar(sentences)
    chains = [grammar.Parse(words, list(pairwise(range(len(words)))), []) for words in bare]
    cells = [f"{grammar.compare_parses(chains, gold).undirected:.3f}"]
    for parser in (grammar.Parser(learned), learned):
        score = grammar.compare_parses(parser.parse_batch(bare), gold)
        cells += [f"{score.undirected:.3f}", f"{score['recall'][-1]:.2f}", f"{score.roots:.2f}"]
    return name, f"{sum(map(len, sentences)):,}", *cells


def taught_row(name, paths):
    """Teach a hundred sentences, and count the right heads of 500 others, punctuation aside."""
    bank = [each.syntactic for each in read_corpus(paths) if len(each.syntactic.words) <= 60]
    random.Random(0).shuffle(bank)
    sentences = [[word.lower() for word in each.words] for each in bank]
    cells = []
    for examples in ((), bank[:100]):
        parses = learn_grammar(sentences, examples=examples).parse_batch(sentences[100:600])
        right = mean(
            found == wanted
            for parse, gold in zip(parses, bank[100:600], strict=True)
            for found, wanted, tag in zip(parse.heads(), gold.heads, gold.tags, strict=True)
            if tag != "PUNCT"
        )
        cells.append(f"{right:.3f}")
    return name, *cells


def pair_rows(sentences, folder):
    """Tell how often each judge prefers the grammatical twin. A tie counts as a half."""
    pairs = [
        (path.name.startswith("agreement"), *map(str.split, line.split("\t")))
        for path in sorted(folder.glob("*.tsv"))
        for line in read_corpus(path, format="text")
    ]
    counts = Counter(word for words in sentences for word in words)
    total = counts.total()
    learned = learn_grammar(sentences)
    streams = AtomSpace().add_streams(sentences, level=Word)
    plain = LanguageModel(streams, order=5)
    classy = LanguageModel(streams, order=5, classes=True)
    costs = {
        "word frequency alone": lambda s: sum(log2(total / (counts[w] + 1)) for w in s),
        "Grammar.accepts": lambda words: not learned.accepts(words),
        "Grammar.parse(...).cost": lambda words: learned.parse(words).cost,
        "LanguageModel, order 5": lambda words: plain.surprisal(words).sum(),
        "with classes=True": lambda words: classy.surprisal(words).sum(),
    }
    for name, cost in costs.items():
        gaps = [(kind, cost(bad) - cost(good)) for kind, good, bad in pairs]
        points = [(kind, 0.5 if abs(gap) < 1e-9 else float(gap > 0)) for kind, gap in gaps]
        agreement = mean(point for kind, point in points if kind)
        yield name, f"{mean(point for _, point in points):.3f}", f"{agreement:.3f}"
    good, bad = (mean(learned.accepts(pair[k]) for pair in pairs) for k in (1, 2))
    yield "accepted: grammatical, twins", f"{good:.2f}", f"{bad:.2f}"


def stored(paths):
    tokenizer = learn(read_corpus(paths))
    tokenizer.add_text(paths)
    return tokenizer


def book_rows(path, examples):
    """Time the way from a book to its parses, without examples and with."""
    tokenizer = stored(path)
    for name, taught in {"untaught": (), "taught": examples}.items():
        start = time.process_time()
        learned = learn_grammar(tokenizer, examples=taught)
        took = time.process_time() - start
        yield name, f"{took:.1f} s", f"{seconds(partial(learned.parse_batch, path), 2):.1f} s"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--book", type=Path)
    parser.add_argument("--pairs", type=Path)
    parser.add_argument("--novels", type=Path, nargs="+")
    options = parser.parse_args()
    root = options.folder
    treebanks = defaultdict(list)
    for path in sorted([*root.rglob("*.conllu"), *root.rglob("*.ull")]):
        treebanks[path.parent.name].append(path)
    tagged = [each for path in sorted(root.rglob("*.tagged.txt")) for each in read_tagged(path)]
    if not (tagged or treebanks):
        sys.exit(f"{root} has no .conllu, .ull or .tagged.txt files")
    sentences = words_of(tagged)
    if sentences:
        size = f"{sum(map(len, sentences)):,} words"
        print_table([size, "atomese", "NLTK"], speed_rows(sentences))
        found = grammar.compare_classes(grammar.word_classes(observed(sentences), 50), tagged)
        row = "50 classes", f"{found.many_to_one:.3f}", f"{found.v_measure:.3f}"
        print_table(["Tagged corpus", "many-to-one", "V-measure"], [row])
        print_table(["Grammar", ""], grammar_rows(tagged))
    header = "Treebank", "words", "chain", "parse", "long", "roots", "Grammar", "long", "roots"
    print_table(header, [quality_row(*each) for each in treebanks.items()])
    headed = {name: paths for name, paths in treebanks.items() if paths[0].suffix == ".conllu"}
    print_table(["Right heads", "untaught", "taught"], [taught_row(*e) for e in headed.items()])
    if options.book:
        examples = read_corpus(next(iter(headed.values())))[:100] if headed else ()
        print_table([options.book.name, "learning", "parsing"], book_rows(options.book, examples))
    if options.pairs:
        if options.novels:
            sentences += [each.tokens() for each in stored(options.novels).space.streams.values()]
        print_table(["Minimal pairs", "all", "agreement"], pair_rows(sentences, options.pairs))


if __name__ == "__main__":
    main()
