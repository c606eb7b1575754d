from itertools import accumulate, pairwise

import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import Tokenizer, learn
from atomese.learning.words import read_lexicon

WORDS = st.lists(st.text("abc", min_size=1, max_size=3), max_size=4)


def test_corrections_survive_saving_and_further_learning(toy, invented, tmp_path):
    toy.force(["BigCat", "c++"])
    toy.forbid("house")
    toy.save(tmp_path / "model")
    tokenizer = Tokenizer.load(tmp_path / "model")
    tokenizer.update(map("".join, invented(seed=1)))
    tokens = tokenizer.tokenize("abigcatc++house")
    assert tokens[:3] == ["a", "bigcat", "c++"] and "house" not in tokens
    assert (tokenizer.forced, tokenizer.forbidden) == (["bigcat", "c++"], ["house"])
    words = tokenizer.lexicon()["word"]
    assert "c++" in words and "house" not in words


def test_the_last_correction_of_a_word_holds(toy):
    toy.forbid("bigcat")
    toy.force("bigcat")
    assert toy.tokenize("bigcat") == ["bigcat"] and not toy.forbidden
    toy.uncorrect(["bigcat", "unheard"])
    assert toy.tokenize("bigcat") == ["big", "cat"] and not toy.forced


def test_corrections_in_spaced_text():
    tokenizer = learn(["a b c"], force=["new york", "the"], forbid=["cannot", "."])
    tokenizer.update(["can not"])
    assert "|".join(tokenizer.tokenize("New York other cannot go.")) == (
        "New York| |other| |can|not| |go."
    )


def test_a_forced_word_wins_over_an_abbreviation():
    tokenizer = learn(["the u.s. is big"])
    assert tokenizer.tokenize("u.s.") == ["u.s."]
    tokenizer.force("u.s")
    assert tokenizer.tokenize("u.s.") == ["u.s", "."]


@given(WORDS, WORDS, st.text("abc", min_size=1, max_size=14))
@pytest.mark.slow
def test_corrections_always_win(forced, forbidden, text):
    tokenizer = learn(["abcab", "cabba", "bcabc"], force=forced, forbid=forbidden)
    tokens, wanted, at = tokenizer.tokenize(text), set(), 0
    while at < len(text):
        length = max((len(word) for word in forced if text.startswith(word, at)), default=0)
        wanted |= {(at, at + length)} if length else set()
        at += length or 1
    spans = list(pairwise(accumulate(map(len, tokens), initial=0)))
    assert wanted <= set(spans)
    walls = {0, len(text), *(end for span in wanted for end in span)}
    for token, span in zip(tokens, spans, strict=True):
        if token in set(forbidden) - set(forced):  # Only if there is no way to cut around it.
            assert walls.issuperset(span) and all(letter in forbidden for letter in token[:1])


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("plain.txt", "\ufeffnew york\r\n\r\n  a,b \r\n"),
        ("counted.txt", "Word\tCount\nnew york\t3\na,b\t1\n"),
        ("table.CSV", 'word,count\r\nnew york,3\r\n"a,b",1\r\n'),
        ("titled.tsv", "My words\ncount\tword\n3\tnew york\n1\ta,b\n"),
        ("one column.csv", 'word\nnew york\n"a,b"\n'),
        ("semicolons.csv", "word;count\nnew york;3\na,b;1\n"),
    ],
)
def test_lexicon_files(toy, tmp_path, name, data):
    (tmp_path / name).write_bytes(data.encode())
    toy.force(tmp_path / name)
    assert toy.forced == ["a,b", "new york"]


@pytest.mark.parametrize("name", ["words.csv", "words.tsv", "words.txt"])
def test_a_saved_lexicon_reads_back(tmp_path, name):
    tokenizer = learn(['word count " , ; = -- ねこ'], force=["=1+1", "'=x", "a b"])
    tokenizer.save_lexicon(tmp_path / name)
    assert read_lexicon(tmp_path / name) == tokenizer.lexicon()["word"]
    assert name == "words.txt" or "\n=" not in (tmp_path / name).read_text(encoding="utf-8")


def test_bad_corrections_change_nothing(toy, tmp_path):
    before = content(toy.space)
    (tmp_path / "open.csv").write_text('a\n"b\n')
    for kind, words in (
        (ValueError, ["ok", "a\nb"]),
        (ValueError, "lexicon.txt"),
        (TypeError, ["ok", 3]),
        (FileNotFoundError, tmp_path / "missing"),
        (ValueError, tmp_path / "open.csv"),
    ):
        with refused(kind):
            toy.force(words)
    assert content(toy.space) == before


@pytest.mark.parametrize(("one", "other"), [("don't", "don’t"), ("don’t", "don't")])
def test_spellings_that_are_cut_alike_are_corrected_alike(one, other):
    tokenizer = learn([f"we {one} go", f"they {one} stay"])
    tokenizer.force(one)
    tokenizer.forbid(other)
    assert (tokenizer.forced, tokenizer.forbidden) == ([], [other])
    assert tokenizer.tokenize(one) != [one] and one not in tokenizer.lexicon()
    tokenizer.uncorrect(one)
    assert not tokenizer.forbidden
    assert tokenizer.tokenize(one) == [one] and one in tokenizer.lexicon()
