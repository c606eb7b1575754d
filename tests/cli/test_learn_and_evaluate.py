import json
import random
import subprocess
import sys

import pytest
from helpers import refused, run

from atomese import FreedomTokenizer, Tokenizer, learn
from atomese.learning.evaluation import evaluate

PICK, WORDS = (
    random.Random(0),
    ["the", "cat", "dog", "sat", "ran", "on", "mat", "big", "small", "red", "house"],
)
GOLD = [PICK.choices(WORDS, k=6) for _ in range(200)]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "raw").write_text("\n".join(map("".join, GOLD)))
    (tmp_path / "gold").write_text("\n".join(map("  ".join, GOLD)))
    (tmp_path / "list").write_text("bigcat\n")
    rows = [("1", "Cat", "SpaceAfter=No"), ("2", "s", "_"), ("3", "sat", "_")]
    table = "".join(
        "\t".join([number, form, *"_______", misc]) + "\n" for number, form, misc in rows
    )
    (tmp_path / "tree.conllu").write_text(table)


def test_learn_reports_the_separator_and_takes_another():
    assert "no separator" in run("learn raw -o m").stderr
    assert "separator ' '" in run("learn gold -o m").stderr
    assert "no separator" in run("learn gold -o m --separator none").stderr


def test_methods_by_name_refuse_the_options_of_others():
    assert "morphemes" in run("learn gold -o m --method morphemes").stderr
    run("learn raw -o m --method kolonin -n 3")
    assert isinstance(Tokenizer.load("m"), FreedomTokenizer)
    assert "has no lexicon" in run("lexicon m").stderr
    for line in ("raw --threshold 1", "raw --method kolonin --force list", "--from m --keep-case"):
        assert "does not apply" in run(f"learn -o n {line}").stderr


def test_a_model_is_corrected_and_goes_on_learning():
    run("learn raw -o m")
    once = dict(line.split("\t") for line in run("lexicon m").stdout.splitlines()[1:])
    assert once == {word: str(sum(line.count(word) for line in GOLD)) for word in WORDS}
    run("learn --from m -o m --force list")
    run("learn raw --from m -o m")
    tokenizer = Tokenizer.load("m")
    assert tokenizer.tokenize("thebigcat") == ["the", "bigcat"]
    assert ("dog", 2 * int(once["dog"])) in tokenizer.lexicon()
    assert run("lexicon m -o m").exit_code == run("learn raw -o list --force list").exit_code == 1


def test_evaluate_gives_each_model_the_spaces_that_it_learned_with():
    for corpus in ("raw", "gold"):
        run(f"learn {corpus} -o m")
        assert run("evaluate m gold").stdout.splitlines()[1].split() == ["words", *["1.000"] * 3]
    scores = json.loads(run("evaluate m tree.conllu --json").stdout)
    assert scores["words"] == {"precision": 0.5, "recall": 1 / 3, "f1": 0.4}
    assert json.loads(run("evaluate m . --json").stdout) == scores
    assert scores["words and spaces"]["recall"] == 0.5
    assert json.loads(run("evaluate m gold --no-spaces --json").stdout)["words"]["f1"] == 0


def test_evaluate_refuses_what_is_no_gold():
    for kind, gold in ((ValueError, []), (TypeError, ["a b"]), (TypeError, [[1]])):
        with refused(kind):
            evaluate(learn("a b"), gold)


def test_evaluate_lists_the_commonest_errors():
    run("learn gold -o m")
    assert run("evaluate m tree.conllu --errors 5").stdout.endswith("1  joined   Cats -> Cat s\n")
    errors = json.loads(run("evaluate m tree.conllu --errors 5 --json").stdout)["errors"]
    assert errors == [{"found": "Cats", "wanted": "Cat s", "kind": "joined", "count": 1}]


def test_examples_teach_a_new_model_or_an_old_one(tmp_path):
    (tmp_path / "cut").write_text("\n".join(map(" ".join, GOLD[:60])).replace("the ", "the"))
    run("learn raw -o m --examples cut")
    run("learn raw -o n")
    run("learn --from n -o n --examples cut")
    for model in "mn":
        assert run(f"tokenize {model}", input="thecatsat").stdout == "thecat sat\n"
    assert "no example has two words" in run("learn raw -o m --examples raw").stderr
    assert "also an input" in run("learn raw -o cut --examples cut --overwrite").stderr


def test_a_model_replaces_no_text_unless_told_to(tmp_path):
    before = (tmp_path / "gold").read_bytes()
    assert "--overwrite" in run("learn raw -o gold").stderr
    with (tmp_path / "gold").open() as text:
        command = [sys.executable, "-m", "atomese", "learn", "-", "-o", "gold", "--overwrite"]
        assert b"also an input" in subprocess.run(command, stdin=text, capture_output=True).stderr
    assert (tmp_path / "gold").read_bytes() == before
    assert run("learn raw -o gold --overwrite").exit_code == 0 and Tokenizer.load("gold")


@pytest.mark.parametrize("options", ["", "--unit paragraph", "--unit file"])
def test_kept_text_has_whole_words_in_whole_sentences(tmp_path, options):
    (tmp_path / "book").write_text("The light was\ndelightful. A slight\nlight came.\n")
    run(f"learn book -o m --keep-text {options}")
    space = Tokenizer.load("m").space
    assert len(space.occurrences("light")) == 2
    assert {stream.origin[1]: " ".join(stream.tokens()) for stream in space.streams.values()} == {
        1: "the light was delightful .",
        2: "a slight light came .",
    }


def test_kept_text_knows_its_file_and_line(tmp_path):
    (tmp_path / "book").write_text("a cat\n\na dog\n")
    run("learn book list -o m --keep-text")
    origins = [stream.origin for stream in Tokenizer.load("m").space.streams.values()]
    assert sorted(origins) == [("book", 1), ("book", 3), ("list", 1)]
