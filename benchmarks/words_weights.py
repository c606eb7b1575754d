"""Fit the weights of `learn`'s clues, and score each language with weights that never saw it.

    python benchmarks/words_weights.py FOLDER [--write] [--leave-out]

FOLDER is read as by words.py. The fit is a logistic regression for each round of discovery, on the
clues that the rounds before it give. Every corpus has the same say, and nothing is random. The
script tells whether the package's record is the result, and `--write` makes it so.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from words import boundary_f1, cuts_of, morpheme_gold, score_of, table, unspaced_gold, word_f1

import atomese
from atomese.learning.words.cutting.cutter import Cutter
from atomese.learning.words.cutting.unicode_rules import Rules
from atomese.learning.words.training import fitted
from atomese.learning.words.training.clues import symbol_clues
from atomese.learning.words.training.corpus_pass import with_spacing
from atomese.learning.words.training.discovery import (
    distinct_pieces,
    review_clues,
    settled,
    weighed,
)
from atomese.learning.words.word_counts import Fingerprints
from atomese.text.encoded import Encoded

REVIEWS = 2
CHARACTERS, GAPS = 200_000, 15_000  # What is taken from each corpus, evenly.
NEWTON_STEPS, RIDGE, DECIMALS = 10, 1.0, 2
# Two Latin alphabets cannot show what these clues are worth, so morphemes take the words' weights.
BORROWED = "symbol bits", "script change", "script habit"
LANGUAGES = {"br-": "english", "brown": "english", "pku": "chinese", "msr": "chinese"}


class Corpus:
    """A corpus's distinct pieces, which of their free gaps are boundaries, and the first clues."""

    def __init__(self, name, gold, units):
        known = (language for start, language in LANGUAGES.items() if name.startswith(start))
        self.language = next(known, name.removeprefix("ud_").partition("_")[0])
        self.name, self.gold, self.is_code = name, gold, "phono" in name
        gold = gold[:: 1 + sum(len("".join(line)) for line in gold) // CHARACTERS]
        lines, rules = list(map("".join, gold)), Rules(None, not self.is_code, not self.is_code)
        cutter = with_spacing(Cutter.of(atomese.AtomSpace(), rules, atomese.Token), lines, units)
        text = rules.folded(Encoded.of(lines))
        self.pieces, self.free, places = distinct_pieces(text, cutter.scan(text))
        self.answers = cuts_of(token for line in gold for token in line)[places][self.free]
        self.clues = dict(symbol_clues(self.pieces, self.free))

    def reviewed(self, odds, first_odds):
        """Return the clues of the round that follows these odds."""
        fingerprints = Fingerprints(self.pieces.codes)
        cuts = settled(self.pieces, self.free, odds, fingerprints)
        return dict(review_clues(self.pieces, self.free, cuts, fingerprints, first_odds))


def regression(corpora, clues, fixed):
    """Fit one round's weights, but for those that are `fixed`."""
    names, rows, answers = list(clues[0]), [], []
    for corpus, each in zip(corpora, clues, strict=True):
        gaps = np.arange(GAPS) * len(corpus.answers) // GAPS
        rows.append(np.stack(np.broadcast_arrays(*each.values()), axis=1)[gaps])
        answers.append(corpus.answers[gaps])
    x, y = np.concatenate(rows), np.concatenate(answers)
    weights, free = np.array([fixed.get(name, 0.0) for name in names]), ~np.isin(names, list(fixed))
    weights[names.index("constant")] = -np.mean(x @ weights)  # Newton's method needs a mild start.
    for _ in range(NEWTON_STEPS):
        p, varied = 1 / (1 + np.exp(-x @ weights)), x[:, free]
        curvature = (varied.T * p * (1 - p)) @ varied + RIDGE * np.eye(free.sum())
        weights[free] += np.linalg.solve(curvature, varied.T @ (y - p) - RIDGE * weights[free])
    return dict(zip(names, (weights.round(DECIMALS) + 0.0).tolist(), strict=True))


def fit(corpora, lender=None):
    """Return the weights of each round. Those that are BORROWED come from `lender`, if given."""
    fixed = [{n: w[n] for n in BORROWED if n in w} for w in lender or [{}] * (1 + REVIEWS)]
    clues = [corpus.clues for corpus in corpora]
    rounds = [regression(corpora, clues, fixed[0])]
    first = [weighed(each.items(), rounds[0]) for each in clues]
    for borrowed in fixed[1:]:
        odds = (weighed(each.items(), rounds[-1]) for each in clues)
        clues = list(map(Corpus.reviewed, corpora, odds, first))
        rounds.append(regression(corpora, clues, borrowed))
    return rounds


def score(corpus, units, weights):
    """Learn the whole corpus with these weights."""
    fitted.WEIGHTS[units], lines = weights, list(map("".join, corpus.gold))
    if units == "morphemes":
        return score_of(atomese.learn_morphemes(lines), corpus.gold, boundary_f1)
    tokenizer = atomese.learn(lines, lowercase=not corpus.is_code, punctuation=not corpus.is_code)
    return score_of(tokenizer, corpus.gold, word_f1)


def left_out_rows(corpora, units, record):
    weights, lender = record[units], None if units == "words" else record["words"]
    for language in dict.fromkeys(corpus.language for corpus in corpora):
        without = fit([corpus for corpus in corpora if corpus.language != language], lender)
        for corpus in (corpus for corpus in corpora if corpus.language == language):
            yield corpus.name, [score(corpus, units, each) for each in (weights, without)]


def write(record):
    path = Path(fitted.__file__)
    head, assignment, _ = path.read_text("utf-8").partition(" = {")
    body = json.dumps(record, indent=4).removeprefix("{")
    path.write_text(f"{head}{assignment}{body}  # fmt: skip\n", "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the package's record")
    parser.add_argument("--leave-out", action="store_true", help="fit without each language too")
    asked = parser.parse_args()
    corpora = {
        units: [Corpus(name, gold, units) for name, gold in read(asked.folder)]
        for units, read in (("words", unspaced_gold), ("morphemes", morpheme_gold))
    }
    record = {"words": fit(corpora["words"])}
    record["morphemes"] = fit(corpora["morphemes"], record["words"])
    print("The package has", "these" if record == fitted.WEIGHTS else "other", "weights.")
    if asked.write:
        write(record)
    for units in record if asked.leave_out else ():
        columns = [f"F1 of {units}", "fitted on all", "language left out"]
        table(columns, left_out_rows(corpora[units], units, record))


if __name__ == "__main__":
    main()
