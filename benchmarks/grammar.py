"""Speed beside NLTK, and the quality of classes and parses beside their baselines.

    python benchmarks/grammar.py FOLDER

FOLDER is searched for treebanks, which are folders of `.conllu` files, and for a tagged corpus such
as Brown, in `*.tagged.txt` files that have a sentence of word/tag tokens on each line. Speed is
measured on the tagged corpus, or else on the treebanks, in CPU time.
"""

import re
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from atomese import AtomSpace, Word, observe, pair_counts
from atomese.learning import grammar
from atomese.text.conllu import annotated_sentences
from atomese.text.opening import open_text

FORM, TAG, HEAD = 1, 3, 6
TAG_MARKS = re.compile("-tl|-hl|-nc|fw-")  # Brown's marks for titles, headlines and the like.


def read_tagged(path):
    with open_text(path) as file:
        lines = [[token.rpartition("/") for token in line.split()] for line in file]
    return [[(word.lower(), TAG_MARKS.sub("", tag)) for word, _, tag in s] for s in lines if s]


def read_trees(folder):
    for path in sorted(folder.glob("*.conllu")):
        with open_text(path) as file:
            for sentence in annotated_sentences(file, path.name):
                yield [row for row in sentence.rows if row[0].isdigit()]


def tags_of(trees):
    return [[(row[FORM].lower(), row[TAG]) for row in rows] for rows in trees]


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


def gold_trees(trees):
    """Yield each sentence's words and undirected edges, without punctuation."""
    for rows in trees:
        rows = [row for row in rows if row[TAG] != "PUNCT"]
        place = {row[0]: i for i, row in enumerate(rows)}
        ends = ((i, place[row[HEAD]]) for i, row in enumerate(rows) if row[HEAD] in place)
        yield [row[FORM].lower() for row in rows], {(min(each), max(each)) for each in ends}


def quality_row(name, trees):
    tagged, (sentences, gold) = tags_of(trees), zip(*gold_trees(trees), strict=True)
    space, total = observed(words_of(tagged), 6), max(sum(map(len, gold)), 1)
    classes = grammar.word_classes(space, 50)
    scores = [sum(j - i == 1 for edges in gold for i, j in edges) / total]
    for options in ({"scorer": "mi"}, {}, {"classes": classes}):
        parses = zip(grammar.Parser(space, **options).parse_batch(sentences), gold, strict=True)
        scores.append(sum(len(edges.intersection(each.edges)) for each, edges in parses) / total)
    for each in (classes, grammar.reiterate(space, words_of(tagged), classes)):
        scores.append(grammar.compare_classes(each, tagged).many_to_one)
    return name, f"{sum(map(len, tagged)):,}", *(f"{score:.3f}" for score in scores)


def main(root):
    folders = sorted({path.parent for path in root.rglob("*.conllu")})
    treebanks = [(folder.name, list(read_trees(folder))) for folder in folders]
    tagged = [each for path in sorted(root.rglob("*.tagged.txt")) for each in read_tagged(path)]
    sentences = words_of(tagged or [each for _, trees in treebanks for each in tags_of(trees)])
    if not sentences:
        sys.exit(f"{root} has no .conllu or .tagged.txt files")
    print_table([f"{sum(map(len, sentences)):,} words", "atomese", "NLTK"], speed_rows(sentences))
    if tagged:
        found = grammar.compare_classes(grammar.word_classes(observed(sentences), 50), tagged)
        row = "50 classes", f"{found.many_to_one:.3f}", f"{found.v_measure:.3f}"
        print_table(["Tagged corpus", "many-to-one", "V-measure"], [row])
    header = "Treebank", "words", "baseline", "MI", "default", "with classes", "tags", "reiterated"
    print_table(header, [quality_row(*each) for each in treebanks])


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
