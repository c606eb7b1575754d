"""Fit the default scorer's weights, which `atomese/learning/grammar/fitted.py` holds.

    python benchmarks/grammar_weights.py CORPUS... [--leave-out] [--test CORPUS...]

A corpus is a folder of `.conllu` files, or a `.ull` file of Link Grammar's linkages. One that is
given twice counts twice, and the order does not matter. docs/explanation/grammar.md lists those
that the weights come from. With --leave-out, each is also scored by weights fitted without it.
"""

import argparse
import sys
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from zlib import crc32

import numpy as np

from atomese import AtomSpace, Word, observe, read_corpus
from atomese.learning.grammar.batches import Batch
from atomese.learning.grammar.fitted import EDGE_WEIGHTS, ROOT_WEIGHTS, EdgeWeights, RootWeights
from atomese.learning.grammar.planar import SCORE_INDEX, best_edges
from atomese.learning.grammar.roles import root_scores
from atomese.learning.grammar.scorers import dependency_scores
from atomese.learning.grammar.training import Lesson, choosing, train
from atomese.learning.grammar.word_tables import WordTables
from atomese.support.arrays import ints, offsets_of
from atomese.text.stops import is_punctuation

LESSONS = 3000
LESSON_WORDS = 600
RATE = 1.0
NUDGE = 1.0  # In bits. A right edge that is further than this from being chosen is given up on.
LONGEST = 60


class Treebank:
    """A corpus's sentences without their punctuation, and the counts of its own lowercased text."""

    def __init__(self, path):
        self.name = path.stem
        files = sorted(path.glob("*.conllu")) if path.is_dir() else path
        parsed = [getattr(each, "syntactic", each) for each in read_corpus(files)]
        sentences = [[word.lower() for word in each.words] for each in parsed]
        self.key = crc32(
            " ".join(sentences[0]).encode()
        )  # Orders the corpora, whatever their names.
        space = AtomSpace()
        observe(space, sentences, level=Word, order=2, window=6)
        self.tables = WordTables(space, Word)
        words, lengths, links, roots = [], [], set(), []
        for sentence, each in zip(sentences, parsed, strict=True):
            kept = [i for i, word in enumerate(sentence) if not is_punctuation(word)]
            linked = {i for edge in each.edges for i in edge}
            if 2 <= len(kept) <= LONGEST and linked.issuperset(kept):
                place = {i: len(words) + k for k, i in enumerate(kept)}
                links |= {(place[i], place[j]) for i, j in each.edges if {i, j} <= place.keys()}
                roots += [place[i] for i in each.roots if i in place][:1]
                words += [sentence[i] for i in kept]
                lengths.append(len(kept))
        self.batch = Batch(self.tables.numbers(words), ints(lengths))
        pairs = zip(*(side.tolist() for side in self.batch.pairs()), strict=True)
        self.is_link = np.array([pair in links for pair in pairs])
        self.is_root = np.isin(np.arange(len(words)), roots)
        self.word_bounds = offsets_of(self.batch.lengths)
        self.edge_bounds = offsets_of(self.batch.lengths * (self.batch.lengths - 1) // 2)

    def root_scores(self, weights):
        return root_scores(self.tables, self.batch, weights)

    def edge_scores(self, roots, weights):
        return dependency_scores(self.tables, self.batch, None, roots, weights)

    def some_sentences(self, random):
        count = min(int(LESSON_WORDS / self.batch.lengths.mean()), len(self.batch.lengths))
        first = random.integers(len(self.batch.lengths) - count + 1)
        return first, first + count

    def link_f1(self, root_weights, edge_weights):
        scores = self.edge_scores(self.root_scores(root_weights), edge_weights)
        found = in_best_trees(scores, self.batch.lengths)
        return 2 * found[self.is_link].sum() / (found.sum() + self.is_link.sum())


def in_best_trees(scores, lengths):
    found = np.zeros(len(scores))
    found[best_edges(scores, lengths)[0][:, SCORE_INDEX]] = 1
    return found


def features_of(score, kind):
    """Scores are linear in their weights, so a feature is the score under one weight of 1."""
    return np.stack([score(kind(*unit)) for unit in np.eye(len(kind._fields)).tolist()], 1)


def root_lesson(treebank, features, random):
    """Each sentence that has a root chooses it among its words."""
    first, last = treebank.some_sentences(random)
    words = slice(treebank.word_bounds[first], treebank.word_bounds[last])
    sentences = np.repeat(np.arange(last - first), treebank.batch.lengths[first:last])
    right = treebank.is_root[words]
    rooted = np.bincount(sentences, right)[sentences] > 0
    correction = choosing(right[rooted], sentences[rooted])
    return Lesson(np.arange(features.shape[1]), features[words][rooted], correction)


def edge_lesson(treebank, features, random):
    """Move from the trees that a nudge away from the right edges gives, to those of one towards."""
    first, last = treebank.some_sentences(random)
    edges = slice(treebank.edge_bounds[first], treebank.edge_bounds[last])
    lengths = treebank.batch.lengths[first:last]
    nudge = NUDGE * treebank.is_link[edges]

    def correction(scores):
        return in_best_trees(scores + nudge, lengths) - in_best_trees(scores - nudge, lengths)

    return Lesson(np.arange(features.shape[1]), features[edges], correction)


def fitted(kind, lesson, treebanks, features):
    random = np.random.default_rng(0)
    lessons = (lesson(each, features[each], random) for each in islice(cycle(treebanks), LESSONS))
    weights = train(lessons, LESSONS, len(kind._fields), RATE)
    return kind(*(weights.round(2) + 0.0).tolist())  # Adding 0 turns -0.0 into 0.0.


def fit(treebanks):
    """Fit the roots first, since the scores of the edges depend on them."""
    features = {each: features_of(each.root_scores, RootWeights) for each in set(treebanks)}
    root_weights = fitted(RootWeights, root_lesson, treebanks, features)
    for each in features:
        score = partial(each.edge_scores, each.root_scores(root_weights))
        features[each] = features_of(score, EdgeWeights)
    return root_weights, fitted(EdgeWeights, edge_lesson, treebanks, features)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("--leave-out", action="store_true")
    parser.add_argument("--test", nargs="+", type=Path, default=[], metavar="CORPUS")
    options = parser.parse_args()
    read = {path: Treebank(path) for path in dict.fromkeys(options.corpora)}
    treebanks = sorted(map(read.get, options.corpora), key=lambda each: each.key)
    weights = fit(treebanks)
    print(f"ROOT_WEIGHTS = {weights[0]}\nEDGE_WEIGHTS = {weights[1]}")
    same = weights == (ROOT_WEIGHTS, EDGE_WEIGHTS)
    print(f"These {'are' if same else 'are not'} the package's weights.", file=sys.stderr)
    print("\n| Corpus | Link F1 | Left out |\n|---|---|---|")
    for each in read.values():
        others = [other for other in treebanks if other is not each]
        alone = f"{each.link_f1(*fit(others)):.3f}" if options.leave_out and others else ""
        print(f"| {each.name} | {each.link_f1(*weights):.3f} | {alone} |", flush=True)
    for each in map(Treebank, options.test):
        print(f"| {each.name} | | {each.link_f1(*weights):.3f} |")


if __name__ == "__main__":
    main()
