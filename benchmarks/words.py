"""How well words, morphemes and sentences are found without labels, beside the peers.

    python benchmarks/words.py FOLDER [--peers kolonin sentencepiece morfessor] [--only TEXT]

Below FOLDER, these are taken for gold:

- the `.conllu` files of one folder: a treebank, scored without spaces, with them, and for sentences
- `*gold*.txt` and `br-*.txt`: words between spaces (SIGHAN, Brent); `*phono*` is a phonetic code
- the `*.tagged.txt` files of one folder: word/tag pairs (Brown), of which every tenth line is used
- `LANGUAGE.word.*.tsv`: a word, a tab, and its morphemes joined by " @@" (SIGMORPHON 2022)

Every method learns from the text that it is scored on. The peers get the same lowercasing and the
same punctuation rules, and "tuned" is the best of a grid, chosen by the labels. Morfessor takes
many minutes, so it runs only when named.
"""

import argparse
import random
import re
from collections import defaultdict
from functools import partial
from importlib.util import find_spec
from io import BytesIO
from itertools import pairwise, product
from pathlib import Path

import numpy as np

import atomese
from atomese.learning.scoring import score_counts
from atomese.learning.words.cutting.cutter import Cutter
from atomese.learning.words.cutting.scanner import OPEN
from atomese.learning.words.cutting.unicode_rules import CASED
from atomese.learning.words.model_atoms import words_of
from atomese.learning.words.word_counts import spans_of
from atomese.text.encoded import Encoded


def grouped(paths, name):
    groups = defaultdict(list)
    for path in sorted(paths):
        groups[name(path)].append(path)
    return groups.items()


def treebanks(folder):
    for name, paths in grouped(folder.rglob("*.conllu"), lambda path: path.parent.name):
        yield name, [sentence.tokens for sentence in atomese.read_corpus(paths)]


def unspaced_gold(folder):
    for path in sorted([*folder.rglob("*gold*.txt"), *folder.rglob("br-*.txt")]):
        yield path.stem, [line.split() for line in atomese.read_corpus(path) if line.strip()]
    for name, paths in grouped(folder.rglob("*.tagged.txt"), lambda path: path.parent.name):
        lines = [line for line in atomese.read_corpus(paths) if line.strip()][::10]
        words = ([pair.rpartition("/")[0] for pair in line.split()] for line in lines)
        yield name, [[re.sub("``|''", '"', word) for word in line] for line in words]
    for name, gold in treebanks(folder):
        yield name, [["".join(t.split()) for t in line if not t.isspace()] for line in gold]


def morpheme_gold(folder):
    for name, paths in grouped(folder.rglob("*.word.*.tsv"), lambda path: path.name.split(".")[0]):
        rows = (line.split("\t") for line in atomese.read_corpus(paths, format="text"))
        parts = {row[0]: row[1].split(" @@") for row in rows if " " not in row[0]}
        yield name, [split for word, split in parts.items() if "".join(split) == word]


def cuts_of(tokens):
    ends = np.cumsum([len(token) for token in tokens])
    return np.bincount(ends - 1) > 0


# A peer yields the cuts of the pieces, joined end to end, for each setting of its grid.


def kolonin(pieces, text, in_piece, _):
    """This is our FreedomTokenizer. It does better on whole lines than on pieces."""
    atomese.observe(space := atomese.AtomSpace(), words_of(text), order=6)
    lengths = [1], [2], [3], [4], [1, 2], [2, 3], [1, 2, 3], [2, 3, 4], [3, 4, 5]
    for metric, n in product(("variance", "derivative", "peak"), lengths):
        scores = atomese.FreedomTokenizer(space, metric, n)._scores(text)[in_piece]
        yield from (scores >= least for least in (1e-4, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7))


def sentencepiece(pieces, *_):
    import sentencepiece as spm

    symbols = len(set("".join(pieces)))
    for size in (500, 2000, 8000):
        spm.SentencePieceTrainer.train(
            sentence_iterator=iter(pieces), model_writer=(model := BytesIO()), minloglevel=2,
            vocab_size=symbols + size, hard_vocab_limit=False, character_coverage=1,
            add_dummy_prefix=False, normalization_rule_name="identity",
        )  # fmt: skip
        found = spm.SentencePieceProcessor(model_proto=model.getvalue()).encode(
            pieces, out_type=str
        )
        yield cuts_of(token for line in found for token in line)


def morfessor(pieces, text, in_piece, word_list):
    """Its defaults suit a word list, but leave longer pieces whole: those start cut at random."""
    import morfessor

    random.seed(0)
    morfessor.utils.show_progress_bar = False
    model, start = morfessor.BaselineModel(), None if word_list else 0.5
    model.load_data(((1, piece) for piece in dict.fromkeys(pieces)), init_rand_split=start)
    model.train_batch()
    cut = model.segment if word_list else lambda piece: model.viterbi_segment(piece, 0)[0]
    yield cuts_of(token for piece in pieces for token in cut(piece))


PEERS = {
    "kolonin": ("Kolonin, tuned", kolonin),
    "sentencepiece": ("SentencePiece, tuned", sentencepiece),
    "morfessor": ("Morfessor", morfessor),
}


def word_f1(found, gold, ends):
    agreed = (found & gold)[found | gold]
    return score_counts(agreed[0] + (agreed[1:] & agreed[:-1]).sum(), found.sum(), gold.sum()).f1


def boundary_f1(found, gold, ends):
    return score_counts(*(np.sum(cuts & ~ends) for cuts in (found & gold, found, gold))).f1


def score_of(tokenizer, gold, score):
    text = Encoded.of(map("".join, gold))
    wanted = cuts_of(token for line in gold for token in line)
    return score(tokenizer._token_ends(text), wanted, text.line_ends())


def row(gold, learner, score, peers, plain=False):
    """Score our learner on all, then on both halves after learning one, and then the peers."""
    ours = partial(score_of, score=score)
    lines, options = ["".join(line) for line in gold], {"lowercase": not plain}
    options |= {"punctuation": False} if plain else {}
    half = learner(lines[::2], **options)
    cells = [ours(learner(lines, **options), gold), ours(half, gold[::2]), ours(half, gold[1::2])]
    text, wanted = half._rules.folded(Encoded.of(lines)), cuts_of(t for s in gold for t in s)
    scan = Cutter.of(atomese.AtomSpace(), half._rules, atomese.Token).scan(text)
    pieces, in_piece = words_of(spans_of(text, *scan.pieces())), scan.kinds <= CASED

    def placed(cuts):
        whole = scan.cuts.copy()
        whole[in_piece] |= cuts & (scan.gaps[in_piece] == OPEN)
        return score(whole, wanted, text.line_ends())

    given = pieces, text, in_piece, learner is atomese.learn_morphemes
    return cells + [max(map(placed, peer(*given))) for _, peer in peers]


def taught_row(gold):
    """Score morphemes on up to 15,000 words, without and with 100 others as examples."""
    gold = random.Random(0).sample(gold, min(len(gold), 15_100))
    words = ["".join(parts) for parts in gold]
    tokenizers = (atomese.learn_morphemes(words, examples=given) for given in ([], gold[:100]))
    return [score_of(tokenizer, gold[100:], boundary_f1) for tokenizer in tokenizers]


def spaced_row(gold):
    """Score spaced words, and the sentences of paragraphs of ten, beside regular expressions."""
    lines = ["".join(tokens) for tokens in gold]
    tokenizer, words, naive = atomese.learn(lines), None, None
    if tokenizer.separator is not None:
        words = atomese.span_score(tokenizer.tokenize_batch(lines), gold).f1
        naive = atomese.span_score([re.findall(r"\w+|\W", line) for line in lines], gold).f1
    joint = " " if sum(" " in line for line in lines) > len(lines) / 4 else ""
    groups = pairwise(range(0, len(lines) + 10, 10))
    paragraphs = [[line + joint for line in lines[start:stop]] for start, stop in groups]
    running = ["".join(sentences) for sentences in paragraphs]
    splitters = atomese.learn(running).sentences, re.compile(r".*?[.!?。！？]+\s*|.+").findall
    return [words, naive] + [
        atomese.boundary_score(list(map(split, running)), paragraphs).f1 for split in splitters
    ]


def table(columns, rows):
    print("| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
    for name, cells in rows:
        shown = ("–" if cell is None else f"{cell:.3f}".removeprefix("0") for cell in cells)
        print(f"| {name} | {' | '.join(shown)} |", flush=True)
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=["kolonin", "sentencepiece"])
    parser.add_argument("--only", default="", help="a pattern for the names of corpora")
    asked = parser.parse_args()
    peers = [PEERS[name] for name in asked.peers if name == "kolonin" or find_spec(name)]
    columns = ["atomese", "half, seen", "half, unseen", *(label for label, _ in peers)]

    def chosen(corpora):
        return ((n, gold) for n, gold in corpora(asked.folder) if re.search(asked.only, n))

    table(
        ["Word F1 without spaces", *columns],
        (
            (n, row(g, atomese.learn, word_f1, peers, "phono" in n))
            for n, g in chosen(unspaced_gold)
        ),
    )
    table(
        ["Morpheme boundary F1", *columns],
        (
            (n, row(g, atomese.learn_morphemes, boundary_f1, peers))
            for n, g in chosen(morpheme_gold)
        ),
    )
    table(
        ["Morpheme boundary F1", "no examples", "100 examples"],
        ((name, taught_row(gold)) for name, gold in chosen(morpheme_gold)),
    )
    table(
        ["Text as written", "word F1", r"`\w+\|\W`", "sentence boundary F1", "every `.!?`"],
        ((name, spaced_row(gold)) for name, gold in chosen(treebanks)),
    )


if __name__ == "__main__":
    main()
