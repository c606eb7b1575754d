import pytest
from click.testing import CliRunner
from helpers import content

from atomese import AtomSpace, Token, Word, observe
from atomese.cli import main

TEXTS = {"a": "The ねこ sat\nthe 🐈 sat on قط\n", "b": "the ねこ ran\nOn قط"}


def run(command, **options):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False, **options)


def saved(command, **options):
    result = run(f"{command} -o out", **options)
    assert result.exit_code == 0 and result.stderr.startswith("Saved out: "), result.output
    return AtomSpace.load("out")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in TEXTS.items():
        (tmp_path / f"{name}.txt").write_text(text, "utf-8")
        run(f"count {name}.txt -o {name} --order 3")
    return tmp_path


def test_count_gives_what_the_library_does(folder):
    observe(wanted := AtomSpace(), [folder / "a.txt", folder / "b.txt"], min_count=2)
    found = saved("count a.txt b.txt --min-count 2 --workers 3 --chunk-size 5 --temp-dir .")
    assert content(found) == content(wanted) and found.settings == wanted.settings


def test_count_takes_words_from_standard_input():
    sentences = [line.split() for line in TEXTS["a"].splitlines()]
    observe(wanted := AtomSpace(), sentences, 2, level=Word, window=6, lowercase=True)
    found = saved(
        "count - --words --window 6 --lowercase --encoding utf-16",
        input=TEXTS["a"].encode("utf-16"),
    )
    assert content(found) == content(wanted)
    assert found.settings[Word].sources == ("standard input",)


@pytest.mark.parametrize("min_count", [1, 2])
def test_merging_equals_counting_together(min_count):
    wanted = saved(f"count a.txt b.txt --order 3 --min-count {min_count}")
    found = saved(f"merge a b --min-count {min_count}")
    assert content(found) == content(wanted) and found.settings == wanted.settings


def test_merged_counts_are_exact_or_refused(folder):
    space = AtomSpace()
    space.add(Token("a")).increment(2**62 - 1)
    space.save("big")
    assert saved("merge big big")[Token("a")].count == 2**63 - 2
    assert "2**63 - 1" in run("merge big big big -o more").stderr
    assert not (folder / "more").exists()


@pytest.mark.parametrize(
    "command, message",
    [
        ("merge a pruned -o out", "pruned: the Token counts were pruned"),
        ("merge pruned a -o out", "pruned: the Token counts were pruned"),
        ("merge a longer -o out", "longer: the Token counts were made with order=3"),
        ("merge a b.txt -o out", "b.txt"),
        ("merge a gone -o out", "cannot read gone"),
        ("merge a b -o a", "a is also an input"),
        ("count a.txt gone -o out", "cannot read gone"),
        ("count a.txt -o a.txt", "a.txt is also an input"),
        ("count a.txt -o out --order 0", "order must be at least 1"),
        ("count a.txt -o out --scheduler=", "--scheduler is empty"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(folder, command, message):
    run("count b.txt -o pruned --order 3 --min-count 2")
    run("count b.txt -o longer --order 4")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = run(command)
    assert result.exit_code == 1 and message in result.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
