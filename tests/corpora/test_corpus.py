import bz2
import gzip
import lzma

import pytest
from helpers import refused

from atomese import AtomSpace, Word, observe, pair_counts, read_corpus

TEXT = "ねこ قط\n🐈 two\n\nthree\n"
LINES = ["ねこ قط", "🐈 two", "three"]


def row(number, form, misc="_"):
    return "\t".join([number, form, "lemma", "NOUN", *"_____", misc]) + "\n"


CONLLU = (
    "# sent_id = 1\n" + row("1-2", "don't") + row("1", "do") + row("2", "n't")
    + row("3", "go", "SpaceAfter=No") + row("3.1", "ghost") + row("4", "!")
    + "\n# text = Yes, 1 000\n" + row("1", "Yes") + row("2", ",") + row("3", "1 000")
)  # fmt: skip


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", TEXT.encode()),
        ("bom.txt", TEXT.encode("utf-8-sig")),
        ("windows.txt", TEXT.replace("\n", "\r\n").encode()),
        ("mac.txt", TEXT.replace("\n", "\r").rstrip().encode()),
        ("text.GZ", gzip.compress(TEXT.encode("utf-8-sig"))),
        ("text.txt.bz2", bz2.compress(TEXT.encode())),
        ("text.xz", lzma.compress(TEXT.encode())),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    assert read_corpus(path) == LINES == read_corpus(str(path), encoding="UTF8")
    assert read_corpus(path, unit="paragraph") == ["ねこ قط 🐈 two", "three"]
    assert read_corpus(path, unit="file")[0].rstrip() == TEXT.rstrip()


def test_wrapped_chinese_gains_no_spaces(tmp_path):
    (path := tmp_path / "book.txt").write_text("我们，\n他们\n \t\n  a\nb\n", encoding="utf-8")
    assert read_corpus(path, unit="paragraph") == ["我们，他们", "a b"]


def test_folders_are_read_in_order_without_hidden_files(tmp_path):
    (tmp_path / "inner").mkdir()
    for name in ("z.txt", "inner/b.txt", "a.txt", ".DS_Store"):
        (tmp_path / name).write_text(name)
    corpus = read_corpus(tmp_path)
    assert corpus == ["a.txt", "inner/b.txt", "z.txt"] and corpus[1:].sources == (
        "a.txt",
        "b.txt",
        "z.txt",
    )


@pytest.mark.parametrize(
    "text", [CONLLU, CONLLU.replace("\n\n# text = Yes, 1 000\n", "\n# text = Yes, 1 000\n\n")]
)
def test_a_treebank_gives_its_sentences(tmp_path, text):
    (path := tmp_path / "bank.CoNLLU.gz").write_bytes(gzip.compress(text.encode()))
    corpus = read_corpus(path)
    assert corpus == ["don't go!", "Yes, 1 000"] and corpus[1].words == ["Yes", ",", "1 000"]


def test_segmented_text_loses_its_spaces_and_keeps_its_words(tmp_path):
    (path := tmp_path / "gold.txt").write_text("a  b\u3000c\n", encoding="utf-8")
    corpus = read_corpus(path, format="segmented")
    observe(space := AtomSpace(), corpus, level=Word)
    assert corpus == ["abc"] and set(pair_counts(space, level=Word)) == {("a", "b"), ("b", "c")}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("latin.txt", "café".encode("latin-1"), "latin.txt is not utf-8 .*--encoding"),
        ("wide.txt", "café".encode("utf-16"), "wide.txt is not utf-8 .*--encoding"),
        ("cut.gz", gzip.compress(b"text" * 99)[:-9], "cut.gz"),
        ("false.gz", b"plain", "false.gz"),
        ("false.xz", b"plain text, not xz", "false.xz"),
        ("spaces.conllu", CONLLU.replace("\t", " ").encode(), "spaces.conllu, line 2"),
    ],
)
def test_an_unreadable_file_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with refused(match=cause):
        read_corpus(tmp_path)


def test_other_encodings_are_an_option(tmp_path):
    (path := tmp_path / "latin.txt").write_bytes("café".encode("latin-1"))
    assert read_corpus(path, encoding="latin-1") == ["café"]
    with refused(ValueError, "not a text encoding"):
        read_corpus(path, encoding="base64")
    with refused(FileNotFoundError, "missing.txt"):
        read_corpus([path, tmp_path / "missing.txt"])
