"""Treebanks, linkages and FASTA records give their texts, and never their annotations."""

import io
import pickle
import sys
import tarfile

import pytest
from helpers import content, refused

import atomese as am
from atomese import AtomSpace, observe, observe_files, read_corpus
from atomese.errors import AtomeseWarning


def table(text):
    return text.replace("|", "\t")


TREEBANK = table("""\
1|I|_|PRON|_|_|4|nsubj|_|_
2-3|don't|_|_|_|_|_|_|_|_
2|do|_|AUX|_|_|4|aux|_|_
3|n't|_|PART|_|_|4|advmod|_|_
4|go|_|VERB|_|_|0|root|_|SpaceAfter=No
4.1|ghost|_|_|_|_|_|_|_|_
5|!|_|_|.|_|4|punct|_|_
""")
PLUS = table("""\
# global.columns = FORM ID LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE
#|1|_|SYM|_|_|2|_|_|SpacesAfter=\\s\\t|*
one|2|_|NUM|_|_|0|_|_|SpacesAfter=\\u00A0|1:VID
more|3|_|ADJ|_|_|2|_|_|SpacesAfter=\\n\\n|1
""")
LINKAGES = """\
[and] a doggie
0 ###LEFT-WALL### 3 doggie
2 a 3 doggie

1 in 2 out

[x] runs
2 runs 1 [x] 0.5
"""
RECORDS = ">one of two\nACGTACGTACGT\nacgtNN\n\n; a comment\n>empty\n>two\nGG CC\n"
SAMPLES = {
    "a.conllu": (TREEBANK, ["I don't go!"]),
    "a.conllup": (PLUS, ["# \tone\xa0more"]),
    "a.ull": (LINKAGES, ["and a doggie", "1 in 2 out", "[x] runs"]),
    "a.fa": (RECORDS, ["ACGTACGTACGTacgtNN", "GGCC"]),
}


@pytest.fixture
def read(tmp_path):
    def read(name, text, **options):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return read_corpus(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("name", SAMPLES)
def test_a_format_is_known_however_it_arrives(read, tmp_path, monkeypatch, name):
    text, texts = SAMPLES[name]
    as_on_windows = "\ufeff\r\n" + text.replace("\n", " \r\n")
    assert read(name, text) == read("a.txt", text) == read("b.txt", as_on_windows) == texts
    assert read(name, text, unit="file")[0].split("\n")[: len(texts)] == texts
    piped = io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode())))
    monkeypatch.setattr(sys, "stdin", piped)
    assert read_corpus("-") == texts
    observe(space := AtomSpace(), texts, order=2)
    assert content(observe_files(tmp_path / "a.txt", 2)) == content(space)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("train.fa", "سلام دنیا"),
        ("mail", "> a\n" + "-" * 40 + "\nb"),
        ("mail", "> you wrote\nyes"),
        ("notes", "# one\n1\ttwo\tthree"),
    ],
)
def test_plain_text_stays_plain(read, name, text):
    assert read(name, text) == text.splitlines()


def test_a_treebank_keeps_its_tags_and_heads(read):
    (sentence,) = pickle.loads(pickle.dumps(read("a.conllu", TREEBANK)))
    assert sentence.words == ["I", "don't", "go", "!"] and sentence.heads == [2, 2, None, 2]
    assert sentence.tags == ["PRON", "AUX", "VERB", "."] and sentence.roots == [2]
    assert sentence.edges == [(0, 2), (1, 2), (2, 3)]
    assert sentence.syntactic.words == ["I", "do", "n't", "go", "!"]
    assert sentence.syntactic.heads == [3, 3, 3, None, 3]


def test_a_written_token_takes_the_head_of_its_highest_word(read):
    (sentence,) = read("a.conllu", TREEBANK.replace("4\taux", "3\taux"))
    assert sentence.heads == [2, 2, None, 2] and sentence.tags[1] == "PART"


def test_a_treebank_without_trees_has_no_heads(read):
    (sentence,) = read("a.conllup", table("# global.columns = FORM UPOS\nHi|INTJ\nyou|PRON\n"))
    assert sentence == "Hi you" and sentence.tags == ["INTJ", "PRON"]
    assert sentence.heads is None and not sentence.edges


def test_linkages_keep_their_links_and_records_their_names(read):
    links = [(each.edges, each.roots) for each in read("a.ull", LINKAGES)]
    assert links == [([(1, 2)], [2]), ([], []), ([(0, 1)], [])]
    names = [(each.name, each.description) for each in read("a.fasta", RECORDS)]
    assert names == [("one", "of two"), ("two", "")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.ull", LINKAGES.replace("2 a 3", "2 a 4"), "line 3: a link"),
        ("a.ull", LINKAGES.replace("\n\n", "\n"), "line 4: a link"),
        ("a.fasta", "ACGT\n" + RECORDS, "line 1: a FASTA record"),
        ("a.fasta", RECORDS.replace("NN", "NN>joined"), "line 3: a FASTA record"),
        ("a.conllup", PLUS.replace("\t*", ""), "line 2: .* 10 more fields"),
        ("a.conllup", PLUS.replace("FORM", "WORD"), "no FORM column"),
    ],
)
def test_a_faulty_line_is_named(read, name, text, cause):
    with refused(ValueError, cause):
        read(name, text)


@pytest.mark.parametrize("text", ["the cat sat on the mat", "кошка сидела на коврике"])
def test_bytes_that_only_happen_to_decode_are_refused(tmp_path, text):
    (path := tmp_path / "wide.txt").write_text(text, encoding="utf-16-le")
    with refused(ValueError, "wide.txt .* utf-16-le"):
        read_corpus(path)
    assert read_corpus(path, encoding="utf-16-le") == [text]
    with tarfile.open(tmp_path / "books.tar.gz", "w:gz") as archive:
        archive.add(path, "wide.txt")
    with refused(ValueError, "archive"):
        read_corpus(tmp_path / "books.tar.gz")


def test_a_folder_gives_neither_litter_nor_snapshots(tmp_path):
    (tmp_path / "__MACOSX").mkdir()
    for name in ("a.txt", "Thumbs.db", "Desktop.ini", "a.txt~", "~$a.docx", "__MACOSX/a.txt"):
        (tmp_path / name).write_text(name)
    AtomSpace().save(tmp_path / "model")
    listed = r"6 files in .*: model \(an atomese snapshot\), .*Thumbs.db \(hidden"
    with pytest.warns(AtomeseWarning, match=listed):
        assert read_corpus(tmp_path) == ["a.txt"]
    assert read_corpus(tmp_path / "a.txt~") == ["a.txt~"]
    with refused(ValueError, "model is a snapshot"):
        read_corpus(tmp_path / "model")


def test_a_folder_does_not_give_what_was_made_from_it(tmp_path):
    (tmp_path / "a.txt").write_text("the cat sat")
    (tmp_path / "b.html").write_text("<!doctype html>")
    corpus = read_corpus(tmp_path)
    words, tokenizer = [corpus[0].split()], am.learn(corpus)
    tokenizer.save_lexicon(tmp_path / "words.csv")
    am.explore(tokenizer, tmp_path / "page.html", title="Cats")
    am.write_sexpr(tokenizer, tmp_path / "atoms.scm")
    am.learn_grammar(words, rounds=0).write_dictionary(tmp_path / "dictionary")
    am.LanguageModel(AtomSpace().add_streams(corpus)).write_arpa(tmp_path / "model.arpa")
    am.write_hif(tokenizer, tmp_path / "atoms.json")
    with pytest.warns(AtomeseWarning, match=r"words.csv \(an atomese lexicon\)"):
        assert read_corpus(tmp_path) == corpus == ["the cat sat", "<!doctype html>"]


@pytest.mark.parametrize(
    "text", ["word,count of words\nis prose", "word\tcount\nis prose", "\\data\\\nngram 1=2"]
)
def test_a_text_that_starts_like_an_output_is_read(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert read_corpus(tmp_path) == text.split("\n")


MAIL = "> you wrote\n" + "-" * 40 + "\nyes it is"


@pytest.mark.parametrize(
    ("name", "text"),
    [("mail", MAIL), ("a.fa", RECORDS), ("a.conllu", TREEBANK), ("a.csv", "a,b"), ("a.srt", "1")],
)
def test_a_named_format_wins(read, tmp_path, name, text):
    lines = list(filter(None, text.split("\n")))
    assert read(name, text, format="text") == lines
    assert [each.words for each in read(name, text, format="segmented")] == [
        line.split() for line in lines
    ]
    observe(space := AtomSpace(), lines, order=2)
    assert content(observe_files(tmp_path / name, 2, format="text")) == content(space)


READS = "@one of two\nACGT\nAC\n+\n@@II\n+I\n\n@two\nGG\n+two\n@I\n"


@pytest.mark.parametrize("suffix", ["afa", "frn", "pep", "FSA", "fa", "fas"])
@pytest.mark.parametrize("comment", ["", "# made today\n", ";old\n"])
def test_records_are_known_by_their_suffix(read, suffix, comment):
    assert read(f"a.{suffix}", f"{comment}>x\n{comment}mkv-\nLL\n") == ["mkv-LL"]


def test_reads_lose_their_qualities(read):
    records = read("a.fq", READS)
    assert records == ["ACGTAC", "GG"] and [each.name for each in records] == ["one", "two"]
    with refused(ValueError, "line 8: a FASTQ record"):
        read("a.fastq", READS.removesuffix("I\n"))


def test_reads_may_be_joined_but_not_cut_short(read):
    assert read("a.fq", READS + "\ufeff" + READS) == ["ACGTAC", "GG"] * 2
    with refused(ValueError, "a FASTQ record.*'@three'"):
        read("b.fq", READS + "@three\n")


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("# made today\n" + RECORDS, "fasta"),
        (">x\n;old\nACGTACGTACGT\n", "fasta"),
        (">x\n" + "mkvl" * 10, "fasta"),
        ("> which film\nGATTACAGATTACA\nis the one I mean", "fasta"),
        ("@x\nACGT\n+\nIIII\n", "fastq"),
    ],
)
def test_a_doubtful_file_is_asked_about(read, text, format):
    with refused(ValueError, f"could be .* --format {format} or --format text"):
        read("a.txt", text)
    assert read("a.txt", text, format=format)


@pytest.mark.parametrize("name", ["film.srt", "film.en.VTT", "film.ass"])
def test_subtitles_are_refused(read, name):
    with refused(ValueError, "subtitles.*--format text"):
        read(name, "1\n00:00:01,000 --> 00:00:02,000\nHello\n")


@pytest.mark.parametrize("columns", ["FORM", "FORM|UPOS", "FORM|ID"])
def test_a_word_may_start_with_a_hash(read, columns):
    words = ["#python", "is", "#", "#a=b"]
    rows = [f"{word}|{n}" if "|" in columns else word for n, word in enumerate(words, 1)]
    heading = f"# global.columns = {columns.replace('|', ' ')}\n# a note\n#sent_id = 7\n"
    (sentence,) = read("a.conllup", heading + table("\n".join(rows)))
    assert sentence.words == words and sentence.sent_id == "7"


def test_a_treebank_keeps_its_layers(read):
    text = TREEBANK.replace("do\t_\tAUX\t_\t_", "do\tdo\tAUX\tVBP\tMood=Ind")
    first, second = read("a.conllu", f"# sent_id = a-1\n{text}\n{text}")
    assert (first.sent_id, first.syntactic.sent_id, second.sent_id) == ("a-1", "a-1", None)
    assert first.layers == {
        "lemma": [None, "do", None, None],
        "upos": ["PRON", "AUX", "VERB", None],
        "xpos": [None, "VBP", None, "."],
        "feats": [None, "Mood=Ind", None, None],
        "deprel": ["nsubj", "aux", "root", "punct"],
    }
    assert first.syntactic.layers["deprel"] == ["nsubj", "aux", "advmod", "root", "punct"]


def test_a_word_numbered_zero_is_refused(read):
    with refused(ValueError, "line 1"):
        read("a.conllu", "0\tA" + "\t_" * 8 + "\n1\tb" + "\t_" * 8 + "\n")


@pytest.mark.parametrize(
    ("name", "text", "unit", "lines"),
    [
        ("a.txt", "a\nb\n\n\nc\n", "line", [1, 2, 5]),
        ("a.txt", "\na\nb\n\n\nc\n", "paragraph", [2, 6]),
        ("a.conllu", f"# text = I\n{TREEBANK}\n{TREEBANK}", "line", [2, 10]),
        ("a.ull", LINKAGES, "line", [1, 5, 7]),
        ("a.fa", RECORDS, "line", [1, 7]),
        ("a.fq", READS, "line", [1, 8]),
    ],
)
def test_a_corpus_knows_where_its_texts_start(read, name, text, unit, lines):
    corpus = read(name, text, unit=unit)
    assert corpus.origins == [(name, line) for line in lines]
    part = pickle.loads(pickle.dumps(corpus[1:]))
    assert part.origins == corpus.origins[1:] and part.unit == unit
    corpus[0] = "another"
    assert corpus.origins == []
