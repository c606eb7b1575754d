"""From a folder of texts to a table of surprisals, and tables in every command."""

import csv
import io
import json
import os
from pathlib import Path

import pytest
from helpers import run

from atomese import LanguageModel, Tokenizer
from atomese.corpora.opening import is_regular

BOOK = 'The cat sat down. "The dog ran," she\nsaid. She ran off!\n\n' * 5


def rows_of(line, **options):
    result = run(line, **options)
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("novels").mkdir()
    Path("novels/a.txt").write_text(BOOK)
    assert run("learn novels --keep-text -o m").exit_code == 0
    return LanguageModel(Tokenizer.load("m"))


def bits_in(rows):
    return pytest.approx([float(row["bits"]) for row in rows], abs=1e-6)


def test_a_folder_becomes_a_table_of_surprisals(model):
    rows = rows_of("score m novels")
    assert [row["word"] for row in rows] == BOOK.split()
    assert model.score(BOOK)["bits"].tolist() == bits_in(rows)
    assert [*rows[9].values()][:5] == ["a.txt", "2", "2", "0", "She"]
    for _ in range(2):
        result = run("score m novels -o novels/out.csv")
        assert list(csv.DictReader(Path("novels/out.csv").read_text().splitlines())) == rows
    assert result.stderr.startswith("Warning: passed over 1 file in novels: out.csv")
    assert "--overwrite" in run("score m - -o novels/a.txt", input="The cat").stderr


def test_a_table_of_reading_times_keeps_its_rows(model):
    words = ['"The', "dog", 'ran,"', "=emu"]
    lines = [f"{reader}\t{word}\t-0.5" for word in words for reader in "AB"]
    Path("times.tsv").write_text("\n".join(["reader\tword\tcount", *lines, "A\t\t1"]))
    *rows, blank = rows_of("score m times.tsv --column word --by reader")
    assert list(blank.items()) == [
        *[("reader", "A"), ("word", ""), ("count", "1")],
        *[("bits", ""), ("model_count", "0"), ("unknown", "False")],
    ]
    assert model.score(" ".join(words))["bits"].repeat(2).tolist() == bits_in(rows)
    assert [row["word"] for row in rows[::2]] == [*words[:3], "'=emu"]
    assert {row["count"] for row in rows} == {"-0.5"} and rows[-1]["unknown"] == "True"


def test_a_column_of_texts_gets_a_row_for_each_word(model):
    Path("items.csv").write_text("id,text\n7,The cat\n8,\n9,She ran off\n")
    rows = rows_of("score m items.csv --field text")
    assert [(row["id"], row["word"]) for row in rows[1:3]] == [("7", "cat"), ("9", "She")]
    assert model.score(["The cat", "She ran off"])["bits"].tolist() == bits_in(rows)
    assert len(rows_of("score m items.csv --field text --cells words")) == 3


def test_a_model_without_text_is_refused():
    run("learn novels -o bare")
    assert "--keep-text" in run("score bare novels").stderr


@pytest.mark.parametrize(
    "command",
    ["learn -o out", "count -o out", "tokenize m", "score m", "explore m -o out --text"],
)
def test_a_command_reads_a_named_field_and_no_other(command):
    Path("a.jsonl").write_text(json.dumps({"id": "secret", "text": "The cat sat."}))
    assert "has the fields 'id', 'text'" in run(f"{command} a.jsonl").stderr
    result = run(f"{command} a.jsonl --field text")
    written = Path("out").read_bytes() if "-o" in command else result.stdout_bytes
    assert result.exit_code == 0 and b"cat" in written and b"secret" not in written


def test_a_pipe_is_no_regular_file_even_if_it_says_it_can_seek():
    class WindowsPipe(io.TextIOWrapper):
        def seekable(self):
            return True

    reader, writer = os.pipe()
    with WindowsPipe(os.fdopen(reader, "rb")) as pipe, Path("novels/a.txt").open() as file:
        os.close(writer)
        assert is_regular(file) and not is_regular(pipe)
