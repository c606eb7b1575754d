import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import run

from atomese import learn
from atomese.corpora import pipes

COMMAND = [sys.executable, "-m", "atomese"]
BOOK = "It returns the\r\nname of the class. It is\r\nshort.\r\n\r\nA title\r\n\r\n我们要发\r\n展。"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    learn(["The cat sat. It is old.", "A dog ran."], force="发展").save("m")
    Path("books").mkdir()
    Path("books/a.txt").write_bytes(BOOK.encode("utf-8-sig"))


@pytest.mark.parametrize("read_bytes", [1, 7, 1 << 20])
def test_lines_and_sentences_do_not_depend_on_how_the_bytes_arrive(monkeypatch, read_bytes):
    monkeypatch.setattr(pipes, "_READ_BYTES", read_bytes)
    assert len(run("tokenize m books").stdout.splitlines()) == len(BOOK.splitlines())
    *english, chinese = run("tokenize m books --sentences").stdout.splitlines()
    assert english == ["It returns the name of the class .", "It is short .", "A title"]
    assert "发展" in chinese.split()


def test_sentences_by_unit_and_as_json():
    sentences = run("tokenize m books --sentences").stdout
    assert run("tokenize m books --sentences --unit paragraph").stdout == sentences
    assert run("tokenize m books --sentences --unit line").stdout.startswith("It returns the\n")
    records = map(json.loads, run("tokenize m books --sentences --json").stdout.splitlines())
    assert "".join(token for each in records for token in each["tokens"]) == BOOK.replace("\r", "")


def test_morphemes_are_marked_and_their_words_kept_apart(tmp_path):
    (tmp_path / "text").write_text("Kitapları  'evde.\n", encoding="utf-8")
    (tmp_path / "affixes").write_text("kitap-\n'ev-\nlar\n-ı\n-de\n", encoding="utf-8")
    run("learn text -o m --method morphemes --force affixes --letters '")
    assert run("tokenize m text --mark -").stdout == "Kitap-lar-ı 'ev-de.\n"
    assert "does not apply" in run("tokenize m text --mark - --json").stderr


def test_any_model_finds_sentences():
    run("learn books -o k --method kolonin")
    found = [run(f"tokenize {model} books --sentences").stdout for model in "km"]
    assert found[0].replace(" ", "") == found[1].replace(" ", "")


@pytest.mark.parametrize("options", [[], ["--sentences"]])
def test_each_line_of_a_pipe_is_answered_while_it_stays_open(options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [*COMMAND, "tokenize", "m", *options]
    with ThreadPoolExecutor(1) as reader, subprocess.Popen(command, **pipes) as child:
        try:
            for line in ("The cat sat.", "A dog ran!"):
                print(line, file=child.stdin, flush=True)
                answer = reader.submit(child.stdout.readline).result(timeout=300)
                assert answer == f"{line[:-1]} {line[-1]}\n"
        finally:
            child.kill()


def test_its_own_output_is_never_read():
    wanted = run("tokenize m books").stdout
    with Path("books/out.txt").open("w") as output:
        subprocess.run([*COMMAND, "tokenize", "m", "books"], stdout=output, check=True, timeout=300)
    assert Path("books/out.txt").read_text(encoding="utf-8") == wanted
    with Path("books/out.txt").open("a") as output:
        command = [*COMMAND, "tokenize", "m", "books/out.txt"]
        done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, timeout=300)
    assert done.returncode == 1 and b"where the output goes" in done.stderr
