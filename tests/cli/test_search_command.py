from random import Random

import pytest
from click.testing import CliRunner

from atomese import Tokenizer, from_sexpr
from atomese.cli import main
from atomese.learning.programs import search

WORDS = [Random(i).choices(["ねこ", "いぬ", "はしる", "Aと", "たべる"], k=5) for i in range(80)]
LINES = list(map("".join, WORDS))


def run(*arguments):
    return CliRunner().invoke(
        main, ["search", *arguments, "--budget", "60"], catch_exceptions=False
    )


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "raw.txt").write_text("\r\n".join(LINES), "utf-8-sig", newline="")
    (tmp_path / "cut.txt").write_text("\n".join(map(" ".join, WORDS)), "utf-8")


def test_it_prints_and_saves_what_the_library_finds_and_replaces_no_earlier_model():
    for seed, name in enumerate(["search.msgpack", "search-2.msgpack"]):
        result, found = run("raw.txt", "--seed", str(seed)), search(LINES, budget=60, seed=seed)
        assert found.program in from_sexpr(result.stdout) and name in result.stderr
        model = Tokenizer.load(name)
        assert model.program == found.program
        assert model.space.settings[model.level].sources == ("raw.txt",)


def test_labels_come_from_a_segmented_corpus():
    result = run("cut.txt", "--fitness", "labelled", "-o", "model")
    assert result.exit_code == 1 and "--format segmented" in result.stderr
    assert run("cut.txt", "--fitness", "labelled", "--format", "segmented", "-o", "model").stdout
    found = search(LINES, fitness="labelled", reference=WORDS, budget=60)
    assert Tokenizer.load("model").program == found.program


def test_the_corpus_is_never_replaced():
    result = run("raw.txt", "-o", "raw.txt")
    assert result.exit_code == 1 and "also an input" in result.stderr
