"""ARPA files, read back by the format's rules, and by KenLM if KENLM_BIN names its programs."""

import gzip
import os
import random
import re
import subprocess
from urllib.parse import unquote

import numpy as np
import pytest
from helpers import ODD_NAMES, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, LanguageModel, Token, Word
from atomese.learning.prediction import arpa

MARKS = ["<s>", "</s>", "<unk>", "<UNK>", "<empty>", "%3Cs>", "%", "%20", "a b", "\\end\\", "#"]
ODD = [name for name in ODD_NAMES + MARKS if not name.isspace()]
CORPORA = [
    (["a"], Token),
    (["the cat\tsat", "the\u00a0rat ran 100%20"], Token),
    ([ODD, ODD[::-1], ODD[::2]], Word),
    ([[1, -2, 3], [1, 3]], None),
    ([b"a b\n\0", b"\xff b"], None),
]

needs_kenlm = pytest.mark.skipif("KENLM_BIN" not in os.environ, reason="KENLM_BIN is not set")


def plain_scores(path, line):
    head, *sections, end = path.read_text("utf-8").split("\n\n")
    assert end == "\\end\\\n"
    rows = [[row.split("\t") for row in section.split("\n")[1:]] for section in sections]
    assert [int(size) for size in re.findall(r"=(\d+)", head)] == list(map(len, rows))
    table = {tuple(r[1].split()): (*map(float, r[::2]), 0) for part in rows for r in part}
    assert len(table) == sum(map(len, rows))

    def score(ngram):
        if ngram in table:
            return table[ngram][0]
        return table.get(ngram[:-1], (0, 0))[1] + score(ngram[1:])

    words = ("<s>", *(w if (w,) in table else "<unk>" for w in line.split()), "</s>")
    return [score(words[: i + 1]) for i in range(1, len(words))]


def kenlm(program, *arguments, text):
    command = [f"{os.environ['KENLM_BIN']}/{program}", *arguments]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout


def kenlm_scores(path, line):
    output = kenlm("query", "-v", "word", path, text=line + "\n")
    return [float(score) for score in re.findall(rb"=\d+ \d+ (\S+)\t", output)]


@pytest.mark.parametrize("scores", [plain_scores, pytest.param(kenlm_scores, marks=needs_kenlm)])
@pytest.mark.parametrize("order", [1, 2, 5])
@pytest.mark.parametrize(("lines", "level"), CORPORA)
def test_a_reader_scores_as_the_model_does(lines, level, order, scores, tmp_path, monkeypatch):
    monkeypatch.setattr(arpa, "_CHUNK_BYTES", 200)
    model = LanguageModel(AtomSpace().add_streams(lines[:2], level=level), order)
    model.write_arpa(path := tmp_path / "model.arpa")
    for line in (*lines, lines[0][::-1] + lines[-1]):
        expected = model.surprisal(line) * -np.log10(2)
        assert scores(path, model.arpa_line(line)) == pytest.approx(expected, abs=1e-5)


@needs_kenlm
def test_kenlm_estimates_the_same_model(tmp_path):
    rng = random.Random(0)
    lines = [[str(int(rng.paretovariate(0.5))) for _ in range(8)] for _ in range(3000)]
    text = "".join(" ".join(line) + "\n" for line in lines[5:])
    options = "-o", "3", "-S", "200M", "-T", tmp_path, "--discount_fallback"
    (path := tmp_path / "model.arpa").write_bytes(kenlm("lmplz", *options, text=text))
    model = LanguageModel(AtomSpace().add_streams(lines[5:], level=Word), 3)
    for line in (*lines[:5], ["new", "1"]):
        expected = model.surprisal(line) * -np.log10(2)
        assert kenlm_scores(path, " ".join(line)) == pytest.approx(expected, abs=0.005)


@given(st.text("%20<s>/ \0é\u2028", min_size=1) | st.sampled_from(MARKS))
def test_an_escaped_name_is_one_word_and_reads_back(name):
    word = arpa.arpa_name(name)
    assert word.split() == [word] and word not in MARKS[:5] and unquote(word) == name


@given(st.floats(-99, 0))
def test_numbers_are_written_in_decimal(number):
    buffer = np.zeros(arpa._NUMBER_BYTES, np.uint8)
    written = buffer[: arpa._write_number(number, buffer, 0)].tobytes()
    assert float(written) == pytest.approx(number, abs=1e-7)


def test_compression_and_classes(tmp_path):
    stream = AtomSpace().add_stream("abracadabra")
    for name in ("model.arpa", "model.arpa.gz"):
        LanguageModel(stream).write_arpa(tmp_path / name)
    plain = (tmp_path / "model.arpa").read_bytes()
    assert gzip.decompress((tmp_path / "model.arpa.gz").read_bytes()) == plain
    with refused(ValueError, "classes=False"):
        LanguageModel(stream, classes=True).write_arpa(tmp_path / "model.arpa")
    assert (tmp_path / "model.arpa").read_bytes() == plain
