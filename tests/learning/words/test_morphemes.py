"""What a linguist does with a tokenizer of morphemes: teach it, correct it and read the result."""

from collections import Counter
from itertools import chain, product

import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import Token, Tokenizer, Word, boundary_score, learn, learn_morphemes

STEMS = [
    "kitap",
    "okul",
    "adam",
    "kol",
    "masal",
    "bardak",
    "sokak",
    "yol",
    "tavan",
    "duvar",
    "kalar",
    "larva",
    "orman",
    "kazan",
]
GOLD = [
    [part for part in parts if part]
    for parts in product(STEMS, ["", "lar"], ["", "ı", "da", "dan"])
]
WORDS = ["".join(parts) for parts in GOLD]


def as_cut(tokenizer, lines):
    return Counter(chain.from_iterable(tokenizer.words(line.lower()) for line in lines))


def test_examples_teach_the_size_of_a_morpheme():
    coarse = [[parts[0], "".join(parts[1:])] if parts[1:] else parts for parts in GOLD]
    for gold in (GOLD, coarse):
        tokenizer = learn_morphemes(WORDS, examples=gold[:48])
        assert boundary_score(tokenizer.tokenize_batch(WORDS[48:]), gold[48:]).f1 > 0.85


def test_the_lexicon_agrees_with_the_cuts_after_every_step(tmp_path):
    lines = [" ".join(WORDS[::3]).title() + ".", *WORDS]
    assert dict((t := learn_morphemes(lines, examples=GOLD[:9])).lexicon()) == as_cut(t, lines)
    tokenizer = learn_morphemes(lines)
    before = dict(tokenizer.lexicon())
    for step in (
        lambda: tokenizer.update(examples=[["ki", "tap", "la", "r"], ["o", "kul", "la", "r"]]),
        lambda: tokenizer.force(["-an", "ka-", "asa"]),
        lambda: tokenizer.forbid("da"),
        lambda: tokenizer.update(lines.append("evlerde evler") or lines[-1:]),
    ):
        step()
        assert dict(tokenizer.lexicon()) == as_cut(tokenizer, lines) != before
        before = dict(tokenizer.lexicon())
    tokenizer.save(tmp_path / "model")
    assert dict(Tokenizer.load(tmp_path / "model").lexicon()) == before
    tokenizer.space.add(Word("zz")).increment(3)
    assert ("zz", 3) in list(tokenizer.lexicon())


def test_the_lexicon_follows_at_other_levels():
    tokenizer = learn_morphemes(list(map(list, WORDS)), level=Token.subtype("Phone"))
    tokenizer.force([("a", "l")])
    found = Counter(chain.from_iterable(tokenizer.tokenize_batch(map(list, WORDS))))
    assert dict(tokenizer.lexicon()) == found and found["a", "l"]


def test_an_affix_is_forced_at_its_edge_alone(tmp_path):
    learn_morphemes(["stem"], force=["-lar", "un-", "-ı", "-ları"]).save(tmp_path / "model")
    tokenizer = Tokenizer.load(tmp_path / "model")
    assert tokenizer.forced == ["-lar", "-ları", "-ı", "un-"]
    wanted = "stem-lar Un-stem-ları, un-lar."
    assert tokenizer.segment(wanted.replace("-", "")) == wanted
    for word in ("larstem", "stemlarstem", "stemun"):
        assert tokenizer.tokenize(word) == learn_morphemes(["stem"]).tokenize(word)


@given(st.lists(st.text("ab", min_size=1, max_size=3), max_size=3), st.text("ab", min_size=1))
def test_a_word_gives_up_its_longest_prefix_and_then_its_longest_suffix(affixes, word):
    tokenizer = learn_morphemes(
        ["c"], force=[f"{a}-" for a in affixes] + [f"-{a}" for a in affixes]
    )
    tokens = tokenizer.tokenize(word)
    prefix = max(filter(word.startswith, affixes), key=len, default="")
    suffix = max(filter(word.removeprefix(prefix).endswith, affixes), key=len, default="")
    assert "".join(tokens) == word
    assert prefix in ("", tokens[0]) and suffix in ("", tokens[-1])


def test_an_affix_splits_no_cluster():
    tokenizer = learn_morphemes(["stem"], force=["x-", "-\u0301"])
    assert tokenizer.tokenize("x\u0301") == ["x\u0301"]


def test_the_last_correction_of_an_affix_holds():
    tokenizer = learn_morphemes(WORDS, forbid="a", force=["a-", "-a", "-um-", "-"])
    assert (tokenizer.forced, tokenizer.forbidden) == (["-", "-a", "a-", "um"], [])
    tokenizer.uncorrect(["a-", "-um-", "-"])
    assert tokenizer.forced == ["-a"]
    before = content(tokenizer.space)
    with refused(ValueError, "one edge"):
        tokenizer.forbid(["kol", "-a"])
    assert content(tokenizer.space) == before
    tokenizer.forbid("a")
    assert (tokenizer.forced, tokenizer.forbidden) == ([], ["a"])
    assert learn(["a b"], force="-a").forced == ["-a"]  # Among words, a hyphen is a hyphen.


@pytest.mark.parametrize("apostrophe", "'’")
def test_an_apostrophe_can_be_a_letter(apostrophe, tmp_path):
    stems = ["'ola", "ka'", "ma'u", "'iki", "pele", "no'", "'umi", "hale", "t'aq", "wik'"]
    gold = [[stem, end] for stem in stems for end in ("'ana", "ku", "ni'", "mo", "'e")]
    gold = [[part.replace("'", apostrophe) for part in parts] for parts in gold]
    words = list(map("".join, gold))
    learn_morphemes(words, examples=gold[::3], letters="'").save(tmp_path / "model")
    tokenizer = Tokenizer.load(tmp_path / "model")
    assert boundary_score(tokenizer.tokenize_batch(words), gold).f1 > 0.9
    assert apostrophe not in tokenizer.lexicon()
    line = " ".join(words)
    assert learn(line, letters="'").words(line + ".") == [*words, "."]
    with refused(ValueError, "white space"):
        learn_morphemes(words, letters="' ")
