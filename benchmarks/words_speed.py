"""The speed of `learn` and of its tokenizer, beside SentencePiece's unigram model.

    python benchmarks/words_speed.py TEXT_TO_LEARN [TEXT_TO_CUT] [--characters N] [--rounds N]

Each text is a file or a folder. It is lowercased and loses its spaces, and any `/tag` after a word
of a `*.tagged.txt` file. Without a second text, the first is cut.
"""

import argparse
import os
import re
import resource
from io import BytesIO
from itertools import accumulate
from pathlib import Path

from harness import compare, costs, serve, timed

import atomese
from atomese.corpora.opening import corpus_files

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("learned", type=Path)
parser.add_argument("cut", type=Path, nargs="?")
parser.add_argument("--characters", type=int, default=5_000_000)
parser.add_argument("--rounds", type=int, default=1)
asked = parser.parse_args()


def unspaced(source):
    lines = []
    for path in corpus_files(source, ".txt"):
        tagged = path.name.endswith(".tagged.txt")
        for line in atomese.read_corpus(path, "line" if tagged else "paragraph"):
            lines.append(re.sub(r"/[^/\s]+(?!\S)|\s" if tagged else r"\s", "", line).lower())
    sizes = accumulate(map(len, lines))
    return [line for line, size in zip(lines, sizes, strict=True) if size <= asked.characters]


def measure(learn):
    lines, new = unspaced(asked.learned), unspaced(asked.cut or asked.learned)
    learn(lines[:500])(lines[:50])
    with timed("learn"):
        cut = learn(lines)
    costs["peak"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    with timed("cut"):
        cut(new)
    costs["cut"] /= sum(map(len, new))


def sentencepiece(lines):
    import sentencepiece as spm

    spm.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=(model := BytesIO()), vocab_size=16_000,
        hard_vocab_limit=False, add_dummy_prefix=False, num_threads=os.cpu_count(), minloglevel=2,
    )  # fmt: skip
    processor = spm.SentencePieceProcessor(model_proto=model.getvalue())
    return lambda new: processor.encode(new, out_type=str)


workloads = {
    "atomese": lambda: measure(lambda lines: atomese.learn(lines).tokenize_batch),
    "sentencepiece": lambda: measure(sentencepiece),
}
serve(workloads)
rows = {
    "learn": ("learning, s", 1),
    "peak": ("peak memory, MB", 1e-6),
    "cut": ("tokenizing, ns a character", 1e9),
}
compare(list(workloads), rows, asked.rounds)
