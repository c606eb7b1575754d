"""Commands under a real shell: redirections, full disks and closed streams."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from atomese import AtomSpace, learn
from atomese.cli import main

pytestmark = pytest.mark.slow

TEXT = "the cat sat\nthe dog ran\n"

needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("books").mkdir()
    for name in ("a.txt", "b.txt", "books/c.txt"):
        Path(name).write_text(TEXT)
    learn(TEXT.splitlines()).save("m")


def shell(arguments):
    line = f"{shlex.quote(sys.executable)} -m atomese {arguments}"
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    return subprocess.run(line, shell=True, capture_output=True, text=True, env=buffered)


def run(arguments):
    return CliRunner().invoke(main, arguments.split(), catch_exceptions=False)


def assert_one_line(result, cause):
    assert result.returncode == 1 and cause in result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr


@pytest.mark.parametrize(
    "arguments",
    ["learn b.txt", "count b.txt", "search b.txt --budget 3", "merge m", "lexicon m", "explore m"],
)
def test_an_output_replaces_only_its_own_kind(arguments):
    result = run(f"{arguments} -o a.txt")
    assert result.exit_code == 1 and "--overwrite" in result.stderr
    assert Path("a.txt").read_text() == TEXT
    assert run(f"{arguments} -o a.txt --overwrite").exit_code == 0
    assert Path("a.txt").read_bytes() != TEXT.encode()
    assert run(f"{arguments} -o a.txt").exit_code == 0


def test_the_explorer_keeps_a_page_of_somebody_elses():
    Path("index.html").write_text(page := "<!doctype html>\n<title>My site</title>")
    assert "--overwrite" in run("explore m -o index.html").stderr
    assert Path("index.html").read_text() == page


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("learn - -o a.txt --overwrite < a.txt", "also an input"),
        ("tokenize m a.txt >> a.txt", "where the output goes"),
        ("tokenize m < a.txt >> a.txt", "where the output goes"),
    ],
)
def test_an_input_is_never_written(arguments, cause):
    assert_one_line(shell(arguments), cause)
    assert Path("a.txt").read_text() == TEXT


def test_a_log_behind_standard_output_is_kept():
    assert shell("lexicon m -o /dev/stdout >> a.txt").returncode == 0
    assert Path("a.txt").read_text().startswith(TEXT + "word\tcount\nthe\t2\n")


def test_a_dash_is_standard_output():
    assert shell("merge m -o - > copy").returncode == 0
    assert len(AtomSpace.load("copy")) == len(AtomSpace.load("m")) and not Path("-").exists()


def test_a_command_never_reads_its_own_output():
    Path("books/out.txt").write_text("earlier\n")
    assert run("learn books -o books/model").exit_code == 0
    assert shell("tokenize m books >> books/out.txt").returncode == 0
    assert Path("books/out.txt").read_text() == "earlier\n" + TEXT


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        pytest.param("info m > /dev/full", "No space left", marks=needs_full_device),
        pytest.param("lexicon m > /dev/full", "No space left", marks=needs_full_device),
        pytest.param("--version > /dev/full", "No space left", marks=needs_full_device),
        pytest.param("merge m -o /dev/full", "No space left", marks=needs_full_device),
        ("info m >&-", "cannot write"),
        ("tokenize m <&-", "cannot read standard input"),
    ],
)
def test_a_failing_stream_gives_one_line(arguments, cause):
    assert_one_line(shell(arguments), cause)


def test_streams_that_a_command_does_not_need_may_be_closed():
    assert shell("count a.txt -o counts <&- >&- 2>&-").returncode == 0
    assert len(AtomSpace.load("counts"))
