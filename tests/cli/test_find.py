import csv

import pytest
from click.testing import CliRunner

from atomese import AtomSpace, Word
from atomese.cli import main


@pytest.fixture
def find(tmp_path):
    space = AtomSpace()
    lines = ["take a lot of tea", "=1+1 a cup of \x1b", "a lot of"]
    space.add_streams(map(str.split, lines), level=Word, source="book.txt")
    space.add_events(["u"] * 2, ["in", "out"], ["2024-01-01T00:00", "2024-01-01T00:05"])
    space.save(tmp_path / "model.atoms")
    return lambda *words: CliRunner().invoke(main, ["find", str(tmp_path / "model.atoms"), *words])


def test_lines_are_aligned_under_their_file_and_line(find):
    assert find('"a" [] "of"', "--sort", "left").stdout.splitlines() == [
        "book.txt:3       [a lot of]",
        "book.txt:2  =1+1 [a cup of] \\x1b",
        "book.txt:1  take [a lot of] tea",
    ]


def test_csv_keeps_text_as_text(find):
    rows = list(csv.DictReader(find('"a" x:[] "of"', "--csv").stdout.splitlines()))
    assert [rows[1][key] for key in ("left", "x", "file", "line")] == [
        "'=1+1 ",
        "cup",
        "book.txt",
        "2",
    ]


def test_hits_can_be_counted_and_bounded(find):
    assert find('"a" x:[] "of"', "--count-by", "x").stdout == "2\tlot\n1\tcup\n"
    assert "--sort orders lines" in find('"lot"', "--count-by", "file", "--sort", "left").stderr
    assert find('"lot"', "--count-by", "file", "--csv").stdout == "file,count\nbook.txt,2\n"
    assert find("[]", "--sample", "4", "--count").stdout == "4\n"
    counts = [find('"in" "out"', "--count", "--within", time).stdout for time in ("299", "300")]
    assert counts == ["0\n", "1\n"]


def test_a_mistake_is_one_line(find):
    result = find('"a" [')
    assert result.exit_code == 1 and result.stderr.startswith("Error: column 6 of the query")


@pytest.mark.parametrize("options", [[], ["--count-by", "x"]])
def test_csv_sends_no_control_character_to_a_terminal(find, monkeypatch, options):
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True, raising=False)
    printed = find('"cup" "of" x:[]', "--csv", *options).stdout
    assert "\\x1b" in printed and "\x1b" not in printed
