"""The exported dictionary, judged by Link Grammar's own parser."""

import re
import shutil
import subprocess
from random import Random

import pytest

from atomese import AtomeseError, learn_grammar

needs_link_parser = pytest.mark.skipif(not shutil.which("link-parser"), reason="needs link-parser")

ODD_WORDS = [
    '"', "'", ":", ";", "%", "(", "]", "&", "or", "and", ".", "...", "u.s.", "a.b", "3.5", "a_b",
    "_", "/", "/x", '":', 'a";b', "\\", "\\*", "<x>", "#define", "#include", "LEFT-WALL",
    "RIGHT-WALL", "ODD-WORD-0", "é_é", "кот", "猫", "😀", "don't", "--", "x" * 300, "a\u00a0b",
    "*", "!", "A", "=", "a=",
]  # fmt: skip


def link_parser(folder, sentences, *settings):
    # A leading space keeps "!" and "%" from being read as a command and a comment.
    typed = [" " + " ".join(re.sub(r"\s", "_", word) for word in words) for words in sentences]
    script = "\n".join(["!graphics=0", "!null=0", "!spell=0", *settings, *typed]) + "\n"
    done = subprocess.run(["link-parser", folder], input=script, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def verdicts(grammar, folder, sentences):
    grammar.write_dictionary(folder)
    found = re.findall(r"Found \d+ linkage|No complete", link_parser(folder, sentences, "!limit=1"))
    return [each.startswith("Found") for each in found]


@needs_link_parser
@pytest.mark.parametrize("seed", range(3))
def test_link_parser_accepts_the_same_sentences(seed, tmp_path):
    random, words = Random(seed), list("abcdefgh")

    def sentence():
        return sorted(
            random.choices(words, k=random.randint(1, 6)),
            key=lambda w: ord(w[0]) + random.gauss(0, 2),
        )

    grammar = learn_grammar([sentence() for _ in range(25)], n=6)
    words.append("new")
    tried = [random.choices(words, k=random.randint(1, 6)) for _ in range(300)]
    ours = list(map(grammar.accepts, tried))
    assert verdicts(grammar, tmp_path, tried) == ours and 10 < sum(ours) < 290


@needs_link_parser
def test_long_links_and_costs_survive(tmp_path):
    sentence = ["x", *["."] * 30, "y"]
    grammar = learn_grammar([sentence] * 3 + [["x", "y"]])
    assert verdicts(grammar, tmp_path, [sentence]) == [grammar.accepts(sentence)] == [True]
    assert (
        float(re.search(r"DIS= *([\d.]+)", link_parser(tmp_path, [sentence], "!graphics=1"))[1]) > 0
    )


@needs_link_parser
def test_any_word_survives(tmp_path):
    # Unseen words go to the class of the rare ones, so a word that was lost would be refused.
    odd = [["see", word, "now"] for word in ODD_WORDS]
    grammar = learn_grammar(odd * 9 + [["go", f"w{i}"] for i in range(200)], n=5)
    assert all(map(grammar.accepts, odd)) and not grammar.accepts(["see", "lost", "now"])
    found = verdicts(grammar, tmp_path, odd)
    assert [word for word, good in zip(ODD_WORDS, found, strict=True) if not good] == []


def test_only_its_own_dictionary_is_replaced(toy, tmp_path):
    toy.write_dictionary(tmp_path / "new" / "toy")
    toy.write_dictionary(tmp_path / "new" / "toy")
    (tmp_path / "4.0.affix").write_text("mine")
    with pytest.raises(AtomeseError, match="not an atomese dictionary"):
        toy.write_dictionary(tmp_path)
    assert (tmp_path / "4.0.affix").read_text() == "mine" and not (tmp_path / "4.0.dict").exists()
