import bz2
import gzip
import lzma
import os
import re
import subprocess
import sys
import threading
import tracemalloc
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    EvaluationLink,
    Token,
    Word,
    observe,
    observe_files,
    prune,
    read_corpus,
)
from atomese.atoms.spelling import sequence_name
from atomese.statistics.counting import corpora, reading, runs
from atomese.statistics.counting import workers as local

TREEBANK = "".join(
    f"{i}\t{form}\t_\t_\t_\t_\t0\t_\t_\t{misc}\n" + "\n" * (form == ".")
    for i, form, misc in [(1, "New York", "_"), (2, "sleeps", "SpaceAfter=No"), (3, ".", "_")] * 2
)


def observed(lines, order=7, min_count=1, level=Token, **options):
    observe(space := AtomSpace(), lines, order, level=level, **options)
    prune(space, min_count, level=level)
    return space


def assert_same(found, wanted):
    assert content(found) == content(wanted)
    [(level, settings)] = found.settings.items()
    assert replace(settings, sources=()) == replace(wanted.settings[level], sources=())


@given(
    texts=st.lists(
        st.text("aaabAİΣ\\\0ね  \t\x85\x1c\u3000\n\r", max_size=70), min_size=1, max_size=3
    ),
    level=st.sampled_from([Token, Word]),
    order=st.sampled_from([1, 2, 3, 4, 7, 9, 17]),
    min_count=st.integers(1, 3),
    window=st.sampled_from([None, 1, 2, 6]),
    lowercase=st.booleans(),
    chunk_size=st.sampled_from([1, 3, 10, 40, 1000]),
    block=st.sampled_from([1, 2, 7, 1000]),
)
@pytest.mark.slow
def test_any_chunk_size_gives_what_observe_and_prune_give(
    tmp_path_factory, texts, level, order, min_count, window, lowercase, chunk_size, block
):
    paths = [tmp_path_factory.getbasetemp() / f"{i}.txt" for i in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    lines = [line for text in texts for line in re.split("[\r\n]", text)]
    options = {"level": level, "window": window, "lowercase": lowercase}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpora, "_LEAST_EFFORT", 1)
        patch.setattr(reading, "BLOCK", block)
        found = observe_files(paths, order, min_count, chunk_size=chunk_size, **options)
    lines = lines if level is Token else [line.split() for line in lines]
    assert_same(found, observed(lines, order, min_count, **options))
    assert found.settings[level].sources == tuple(path.name for path in paths)


@pytest.mark.parametrize("level, order", [(Token, 13), (Word, 5)])
@pytest.mark.parametrize("buckets", ["hashed", "one"])
def test_counts_match_brute_force(book, small_chunks, monkeypatch, level, order, buckets):
    if buckets == "one":  # Identity must not rest on the hash.
        monkeypatch.setattr(runs, "GOLDEN_MULTIPLIER", 0)
    monkeypatch.setattr(local, "_KEPT_IN_MEMORY", 1)
    space = observe_files(book, order, 2, level=level, window=3, chunk_size=100)
    lines = [line if level is Token else line.split() for line in read_corpus(book)]
    places = [(line, i) for line in lines for i in range(len(line))]
    grams = Counter(
        tuple(line[i : i + n])
        for line, i in places
        for n in range(1, order + 1)
        if i + n <= len(line)
    )
    pairs = Counter((line[i], right) for line, i in places for right in line[i + 1 : i + 4])
    assert {atom.name: atom.count for atom in space.atoms(Token)} == {
        sequence_name(gram, level): n for gram, n in grams.items() if n > 1 or len(gram) == 1
    }
    windowed = (link for link in space.atoms(EvaluationLink) if link.out[0].name == "window-3")
    assert {(link.out[1].name, link.out[2].name): link.count for link in windowed} == {
        pair: n for pair, n in pairs.items() if n > 1
    }


def test_the_number_of_threads_changes_not_even_the_order_of_atoms(book, small_chunks):
    one, many = (observe_files(book, 3, chunk_size=100, workers=n) for n in (1, 5))
    assert list(map(str, one)) == list(map(str, many))


@pytest.mark.parametrize("suffix, packer", [(".gz", gzip), (".BZ2", bz2), (".xz", lzma)])
def test_compressed_files_with_a_bom_and_crlf(book, tmp_path, suffix, packer):
    path = tmp_path / f"book.txt{suffix}"
    path.write_bytes(packer.compress(b"\xef\xbb\xbf" + book.read_bytes().replace(b"\n", b"\r\n")))
    assert_same(observe_files(path, 3, 2), observed(book, 3, 2))


def test_one_huge_line(tmp_path):
    text = "abcab" * 250_000 + "z"
    (path := tmp_path / "line.txt").write_text(text)
    space = observe_files(path, 7, 2, chunk_size=1)
    assert space[Token("abcabab")].count == 249_999
    assert_same(space, observed(text, 7, 2))
    assert observe_files(path, level=Word)[Word(text)].count == 1


@pytest.mark.parametrize("level", [Token, Word])
@pytest.mark.parametrize("unit", ["line", "paragraph", "file"])
@pytest.mark.parametrize("name", ["text", "segmented", "conllu"])
def test_formats_and_units_are_those_of_read_corpus(tmp_path, small_chunks, level, unit, name):
    path, form = tmp_path / f"a.{name}", name
    path.write_text(TREEBANK if name == "conllu" else "ねこ が  a\nb ねこ\n\n c が\n" * 9, "utf-8")
    texts = read_corpus(path, unit, form)
    if level is Word and name == "text":
        texts = [text.split() for text in texts]
    found = observe_files(path, 3, level=level, window=4, unit=unit, format=form, chunk_size=30)
    assert_same(found, observed(texts, 3, level=level, window=4))


def test_an_empty_file_gives_no_atoms_and_the_settings(tmp_path):
    (path := tmp_path / "empty.txt").touch()
    space = observe_files(path, 3, 2, window=2)
    assert len(space) == 0 and space.settings == observed(path, 3, 2, window=2).settings


def test_memory_does_not_follow_the_rare_ngrams(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "_KEPT_IN_MEMORY", 1)
    monkeypatch.setattr(reading, "BLOCK", 1 << 16)
    peaks = []
    for size in (1000, 300_000, 2_400_000):
        noise = np.random.default_rng(0).integers(33, 127, size, np.uint8)
        (path := tmp_path / "noise.txt").write_bytes(noise.tobytes())
        tracemalloc.start()
        observe_files(path, 7, 1000, workers=1, chunk_size=1 << 16)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


@pytest.mark.parametrize(
    "name, data, kind",
    [
        ("missing.txt", None, FileNotFoundError),
        ("latin.txt", b"fine\n" * 5000 + b"caf\xe9\n", ValueError),
        ("cut.gz", gzip.compress(b"abc" * 1000)[:-6], ValueError),
        ("plain.bz2", b"abc", OSError),
        ("short.conllu", b"1\tword\n", ValueError),
    ],
)
def test_an_unreadable_file_is_named(book, tmp_path, name, data, kind):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    with refused(kind, name):
        observe_files([book, tmp_path / name, book])


@pytest.mark.parametrize(
    "options",
    [
        {"paths": []}, {"paths": 3}, {"order": 0}, {"min_count": 0}, {"window": 1.5},
        {"level": "word"}, {"unit": "page"}, {"format": "csv"}, {"encoding": "none"},
        {"workers": 0}, {"chunk_size": 0}, {"progress": "yes"}, {"temp_dir": "no/such/folder"},
        {"client": "a scheduler"},
    ],
    ids=str,
)  # fmt: skip
def test_wrong_arguments_are_refused(book, options):
    with refused():
        observe_files(**{"paths": book} | options)


@pytest.mark.parametrize("failure", [KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize(
    "module, step",
    [(reading, "add_tokens"), (runs, "total_shares"), (corpora, "add_ngrams_of_nodes")],
)
def test_a_failure_leaves_no_file_and_no_thread(
    book, tmp_path, small_chunks, monkeypatch, failure, module, step
):
    work, calls, files = getattr(module, step), iter(range(10**6)), []

    def failing(*arguments):
        if next(calls) == 9:
            raise failure
        return work(*arguments)

    def remembered(*arguments, make=local.tempfile.SpooledTemporaryFile, **options):
        files.append(make(*arguments, **options))
        return files[-1]

    monkeypatch.setattr(module, step, failing)
    monkeypatch.setattr(local, "_KEPT_IN_MEMORY", 1)
    monkeypatch.setattr(local.tempfile, "SpooledTemporaryFile", remembered)
    with pytest.raises(failure):
        observe_files(book, 3, chunk_size=100, temp_dir=tmp_path)
    assert [file.closed for file in files] == [True] and not any(tmp_path.iterdir())
    assert not [each for each in threading.enumerate() if each.name.startswith("atomese_")]


def test_a_script_needs_no_main_guard_and_may_read_a_pipe(book, tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from atomese import observe_files\n"
        "print(len(observe_files('-', 3, workers=3, progress=True)))"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        [sys.executable, script], input=book.read_bytes(), capture_output=True, env=environment
    )
    assert done.stdout.split() == [b"%d" % len(observed(book, 3))]
    assert b"counting" in done.stderr and b"summing: 100%" in done.stderr
