"""The exported dictionary, judged by Link Grammar's own parser."""

import re
import shutil
import subprocess
from itertools import product
from random import Random

import pytest

from atomese import AtomeseError, learn_grammar
from atomese.learning.grammar.unseen_words import MOST_CLASSES

needs_link_parser = pytest.mark.skipif(not shutil.which("link-parser"), reason="needs link-parser")

ODD_WORDS = [
    '"', "'", ":", ";", "%", "(", "]", "&", "or", "and", ".", "...", "u.s.", "a.b", "3.5", "a_b",
    "_", "/", "/x", '":', 'a";b', "\\", "\\*", "<x>", "#define", "#include", "LEFT-WALL",
    "RIGHT-WALL", "ODD-WORD-0", "é_é", "кот", "猫", "😀", "don't", "--", "x" * 300, "a\u00a0b",
    "*", "!", "A", "=", "a=", "x" * 250, "я" * 125, "猫" * 84, "می\u200cروم", "👩\u200d👩\u200d👧",
    "a\u200b", "_\u2060/",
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


@needs_link_parser
def test_the_pieces_of_a_joined_word_are_still_unseen_words(tmp_path):
    text = [["see", "a\u200cb", "now"]] * 200 + [["go", f"w{i}"] for i in range(200)]
    grammar = learn_grammar(text, n=5)
    tried = [text[0], ["see", "b", "now"], ["go", "a"], ["go", "b"]]
    tried.append(["go", "a\u200cb"])
    ours = list(map(grammar.accepts, tried))
    assert verdicts(grammar, tmp_path, tried) == ours and ours[0] and ours[2]


@needs_link_parser
def test_link_parser_does_without_a_final_mark_too(stopped, tmp_path):
    words = ["the", "cat", "ran", "saw", "."]
    tried = [list(each) for n in (2, 3, 4) for each in product(words, repeat=n)]
    ours = list(map(stopped.accepts, tried))
    assert verdicts(stopped, tmp_path, tried) == ours and sum(ours) >= 2


@needs_link_parser
def test_link_parser_guesses_the_same_few_classes_for_an_unseen_word(tmp_path):
    kinds = [f"k{i}" for i in range(12)]
    text = [
        [kind, f"w{i}{'abcdefghijkl'[k] * 2}"] for k, kind in enumerate(kinds) for i in range(60)
    ]
    grammar = learn_grammar(text + [["mr", f"N{i}"] for i in range(60)], n=26)
    tried = list(map(list, product([*kinds, "mr"], ["newaa", "newll", "new", "Newaa"])))
    ours = list(map(grammar.accepts, tried))
    assert verdicts(grammar, tmp_path, tried) == ours
    assert grammar.accepts(["k11", "newll"]) and not grammar.accepts(["k11", "newaa"])
    assert sum(grammar.accepts([kind, "new"]) for kind in kinds) <= MOST_CLASSES


def test_only_its_own_dictionary_is_replaced(toy, tmp_path):
    toy.write_dictionary(tmp_path / "new" / "toy")
    toy.write_dictionary(tmp_path / "new" / "toy")
    (tmp_path / "4.0.affix").write_text("mine")
    with pytest.raises(AtomeseError, match="not an atomese dictionary"):
        toy.write_dictionary(tmp_path)
    assert (tmp_path / "4.0.affix").read_text() == "mine" and not (tmp_path / "4.0.dict").exists()
