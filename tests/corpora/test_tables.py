"""A table gives the texts of one field, and never its other fields."""

import csv
import io
import json

import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, learn, observe, observe_files, read_corpus
from atomese.corpora.tables import field_texts

TEXTS = ['He said "no", twice.', "вот; так", "two\nlines", "tab\there"]


def written(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


ROWS = [["id", "text", "note"], *([n, text, "x"] for n, text in enumerate(TEXTS)), [9, "", "x"]]
FILES = {
    "a.csv": written(ROWS),
    "excel.CSV": "\ufeffsep=;\r\n\r\n" + written(ROWS, delimiter=";") + ";;\r\n\r\n",
    "capitals.csv": written(ROWS).replace("text", " Text", 1),
    "padded.csv": written(ROWS, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "a.tsv": written(ROWS, delimiter="\t"),
    "r.tsv": written(ROWS, delimiter="\t", quoting=csv.QUOTE_NONNUMERIC),
    "a.jsonl": "\n\n".join(json.dumps({"id": 1, "text": text}) for text in [*TEXTS, None]),
}


@pytest.fixture
def save(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", FILES)
def test_a_named_field_is_read(save, name):
    path = save(name, FILES[name])
    assert read_corpus(path, field="text") == TEXTS
    assert read_corpus(path, unit="paragraph", field="text")[2] == "two lines"
    observe(space := AtomSpace(), TEXTS, order=2)
    assert content(observe_files(path, 2, field="text")) == content(space)


@pytest.mark.parametrize("name", FILES)
def test_without_its_field_a_table_is_refused_with_a_list(save, name):
    path = save(name, FILES[name])
    for read in (read_corpus, learn, observe_files, AtomSpace().add_streams):
        with refused(ValueError, "has the fields 'id', ' ?[tT]ext'.*--field"):
            read(path)
    with refused(ValueError, "no field 'body'.* 'id', "):
        read_corpus(path, field="body")


def test_a_text_knows_the_line_of_its_record(save):
    corpus = read_corpus(save("a.csv", FILES["a.csv"]), field="text")
    assert corpus.origins == [("a.csv", line) for line in (2, 3, 4, 6)]


@pytest.mark.parametrize("layout", ["{}", "{}\t1", "1\t{}"])
def test_the_quotes_of_plain_tsv_are_the_texts_own(save, layout):
    words = ['"Well,', "he", 'said."', '"No"', '"', '"Yes," I said']
    path = save("a.tsv", "\n".join(map(layout.format, ["word", *words])))
    assert read_corpus(path, field="word") == words


@given(st.lists(st.text('ab ",;\n', max_size=6), max_size=5), st.sampled_from(",;\t"))
def test_any_texts_come_back_from_the_standard_writer(texts, delimiter):
    rows = [["id", "text"], *enumerate(texts)]
    lines = io.StringIO(written(rows, delimiter=delimiter, lineterminator="\n"))
    found = field_texts(lines, "a", "tsv" if delimiter == "\t" else "csv", "text")
    assert [text for _, text in found] == texts


def test_a_cell_may_hold_a_book(save):
    book = "a line\n" * 30_000
    for name, delimiter in [("a.csv", ","), ("a.tsv", "\t")]:
        path = save(name, written([["id", "text"], [1, book]], delimiter=delimiter))
        assert read_corpus(path, field="text") == [book]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "id,text\n1,Yes, I do\n", "line 2: the row has 3 cells"),
        ("a.csv", 'id,text\n1,"Yes\n2,No\n', "line 2: the row is not well formed"),
        ("a.csv", "text,text\n", "2 columns named"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b', "line 2: JSON Lines"),
        ("a.jsonl", '{"text": "a"}\n{"body": "b"}', "line 2, has no field"),
        ("a.jsonl", '{"text": ["a"]}', "not a string"),
        ("a.json", '[{"text": "a"}]', "line 1: JSON Lines"),
        ("a.txt", "text\na", "read as text, which has no field"),
    ],
)
def test_a_fault_is_named(save, name, text, cause):
    with refused(ValueError, cause):
        read_corpus(save(name, text), field="text")


def test_a_folder_of_tables_gives_no_readme(save, tmp_path):
    save("a.jsonl", FILES["a.jsonl"])
    save("README", "About these texts")
    with pytest.warns(UserWarning, match=r"README \(of another format\)"):
        assert read_corpus(tmp_path, field="text") == TEXTS
