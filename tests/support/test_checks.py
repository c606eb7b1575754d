"""Nothing is taken for something that it is not."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from atomese import AtomeseError, AtomSpace, Token, Word, from_sexpr, learn, observe, read_corpus
from atomese.display.tables import Table
from atomese.support.checks import flat, items, lines_of, ordered

LINES = ["thecatsat", "thedogsat", "acatran"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("books").mkdir()
    for name in ("a", "a.txt", "b.txt", "my book (1).TXT", "books/c"):
        Path(name).write_text("\n".join(LINES))


@pytest.mark.parametrize("check", [items, ordered, flat, lines_of])
@pytest.mark.parametrize(
    ("value", "way_out"),
    [
        ({"a": 1}, "values"),
        (Counter("ab"), "keys"),
        (pd.DataFrame({"text": LINES}), "one column"),
        (Table({"text": LINES}), "one column"),
    ],
)
def test_mappings_and_tables_are_no_collections(check, value, way_out):
    with pytest.raises(AtomeseError, match=way_out):
        check("x", value, "a list")


@pytest.mark.parametrize("check", [items, ordered, flat, lines_of])
def test_columns_and_views_are_collections(check):
    series = pd.Series(["a", "b"], index=["columns", "rows"])
    for value in (series, np.array(["a", "b"]), {"a": 1, "b": 2}.keys(), iter("ab")):
        assert list(check("x", value, "a list")) == ["a", "b"]


def test_sets_and_grids_are_taken_only_where_they_make_sense():
    assert list(lines_of("x", set("cab"), "lines")) == ["a", "b", "c"]
    assert len(list(lines_of("x", np.zeros((3, 2)), "lines"))) == 3
    for check, value in [(ordered, {1}), (flat, np.zeros((2, 2))), (lines_of, np.zeros((3, 1)))]:
        with pytest.raises(AtomeseError, match="pass"):
            check("x", value, "a list")


@pytest.mark.parametrize(
    "names",
    ["a.txt", ["a.txt", "b.txt"], ["typo.txt", "b.txt"], "my book (1).TXT", "books/", "*.txt"],
)
def test_a_name_is_not_learned_as_text(folder, names):
    space = AtomSpace()
    for call in (learn, lambda x: observe(space, x), lambda x: observe(space, x, level=Word)):
        with pytest.raises(AtomeseError, match="Path"):
            call(names)
    assert not len(space)


@pytest.mark.parametrize("text", ["a", ".", "/", "and/or", ["a.txt", "a cat"], [list("a.txt")]])
def test_a_text_works_whatever_files_there_are(folder, text):
    observe(space := AtomSpace(), text)
    assert Token((text if isinstance(text, str) else text[0])[0]) in space


def test_a_name_is_still_cut_and_a_file_may_list_names(folder):
    assert "".join(learn(LINES).tokenize("a.txt")) == "a.txt"
    Path("names").write_text("a.txt\nb.txt\n")
    observe(space := AtomSpace(), read_corpus("names"))
    assert space[Token("x")].count == 2


def test_a_table_is_not_learned_as_its_column_names():
    table = pd.DataFrame({"text": LINES})
    tokenizer = learn(table["text"])
    for call in (learn, tokenizer.tokenize_batch):
        with pytest.raises(AtomeseError, match="one column"):
            call(table)


def test_a_name_is_not_read_as_atomese(folder):
    with pytest.raises(AtomeseError, match="use read_sexpr"):
        from_sexpr("a.txt", skip_code=True)
