import json
import os
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from atomese import Tokenizer
from atomese.cli import main

LINES = ["ねこ sat on قط", "", "the 🐈 sat,  a\0b\u200bc\x83", "the ねこ ran"] * 5


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    (folder / "book.txt").write_text("\r\n".join(LINES), encoding="utf-8-sig", newline="")
    result = run("learn", folder / "book.txt", "-o", folder / "model", "--keep-text")
    assert result.exit_code == 0, result.output
    return folder


def test_the_command_line_and_the_library_agree_in_any_locale(folder):
    wanted = Tokenizer.load(folder / "model").tokenize_batch(LINES)
    command = [sys.executable, "-m", "atomese", "tokenize", folder / "model", folder / "book.txt"]
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = subprocess.run(command, capture_output=True, env=os.environ | ascii_only)
    assert done.stderr == b""
    lines = done.stdout.decode().split("\n")[:-1]
    assert [line.split() for line in lines] == [" ".join(tokens).split() for tokens in wanted]


def test_json_lines_are_lossless(folder):
    output = run("tokenize", folder / "model", "--json", input="\n".join(LINES).encode()).stdout
    for line, record in zip(LINES, map(json.loads, output.splitlines()), strict=True):
        assert "".join(record["tokens"]) == line
        assert [line[start:end] for start, end in record["offsets"]] == record["tokens"]


def test_info_says_what_a_model_holds_and_how_it_was_made(folder):
    output = run("info", folder / "model").stdout
    assert all(part in output for part in ("book.txt", "TokenInstance", "Streams: 6", "Tokenizer:"))


def test_mistakes_get_one_line_and_lose_nothing(folder):
    book, before = folder / "book.txt", (folder / "book.txt").read_bytes()
    (folder / "latin.txt").write_bytes(b"caf\xe9")
    (folder / "empty.txt").touch()
    for arguments, cause in (
        (["learn", book, "-o", book], "also an input"),
        (["learn", folder / "latin.txt", "-o", folder / "new"], "latin.txt .* --encoding"),
        (["learn", folder / "empty.txt", "-o", folder / "new"], "no text"),
        (["learn", book, "-o", folder / "nowhere" / "new"], "does not exist"),
        (["tokenize", book, book], "not an atomese snapshot"),
        (["info", folder / "missing"], "cannot read"),
    ):
        result = run(*arguments)
        assert result.exit_code == 1 and re.fullmatch(f"Error: .*{cause}.*\n", result.stderr)
    assert book.read_bytes() == before and not (folder / "new").exists()


@pytest.mark.slow
def test_the_demo_finds_words():
    printed = run("demo").stdout
    # It scores 0.78 on Python 3.11, and the text differs a little in other versions.
    assert float(re.search(r"Word F1.*?(\d\.\d+)", printed)[1]) > 0.75
    commonest = re.search(r"words found: (.*)", printed)[1].split()
    assert commonest[0] == "the" and {"is", "in", "of", "to", "and"} <= set(commonest)
