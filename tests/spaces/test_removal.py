"""A removed token is spelled nowhere."""

import pickle
from collections import Counter
from itertools import pairwise

import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    LanguageModel,
    ListLink,
    SequenceLink,
    Token,
    TokenInstance,
    TokenLink,
    Word,
    learn,
    learn_grammar,
    observe,
    successors,
)

PIN = ["my", "pin", "is", "4711", "today"]


def test_a_removed_word_is_in_no_statistic_and_no_snapshot():
    space = AtomSpace()
    observe(space, [PIN], level=Word, order=3)
    space.add_stream(PIN, "s", level=Word)[3].values["word"] = "#4711"
    space.remove(Word("4711"), recursive=True)
    assert successors(space, "pin", length=2, level=Word) == {}
    assert b"4711" not in pickle.dumps(space) and Word.sequence("my pin is") in space


def test_a_tokenizer_forgets_a_removed_word(tmp_path):
    tokenizer = learn(["My pin is 4711 today.", "It is 4711."], examples=[PIN], force="4711")
    tokenizer.space.remove(Word("4711"), recursive=True)
    tokenizer.save(tmp_path / "t.atoms")
    assert b"4711" not in (tmp_path / "t.atoms").read_bytes()


WORDS = st.sampled_from(["a", "b", "a b", "ab", "a\\", " a"])


@given(st.lists(WORDS, min_size=1, max_size=7), st.lists(st.integers(0, 6), min_size=1, max_size=2))
def test_just_the_sequences_with_a_removed_word_go(words, picks):
    space, rest = AtomSpace(), AtomSpace()
    observe(space, [words], level=Word, order=3)
    gone = {words[pick % len(words)] for pick in picks}
    space.remove([Word(word) for word in gone], recursive=True)
    parts = [[]]
    for word in words:
        parts.append([]) if word in gone else parts[-1].append(word)
    observe(rest, parts, level=Word, order=3)

    def counted(each):
        return {atom: held for atom, held in content(each).items() if held[0]}

    assert counted(space) == counted(rest)
    assert set(space.atoms(Word.sequence)) == set(rest.atoms(Word.sequence))


@given(st.lists(st.sampled_from("abc"), min_size=2, max_size=8), st.permutations("ab"))
def test_a_stream_reads_on_around_its_removed_words(words, gone):
    space = AtomSpace()
    words = [*words, "end"]
    stream = space.add_stream(words, "s", level=Word, times=range(len(words)))
    frame = space.frame()
    frame.remove([Word(word) for word in gone if word in words], recursive=True)
    assert stream.tokens() == words
    for word in set(gone) & set(words):
        space = space.copy()
        space.remove(Word(word), recursive=True)
    for each in (frame, space, pickle.loads(pickle.dumps(space))):
        left = each.stream("s")
        kept = [(time, word) for time, word in enumerate(words) if word not in gone]
        assert [
            row for row in zip(left.times, left.tokens(), strict=True) if row[1] != "\n"
        ] == kept
        following = Counter(b for a, b in pairwise(words) if a == "c" and b not in gone)
        assert successors(each.streams, ("c",)) == following


@pytest.mark.slow
def test_stored_text_is_still_of_use_without_a_removed_word():
    lines = ["My pin is Zorblat today.", "It is late.", "My cat is here today."]
    tokenizer = learn(lines)
    tokenizer.add_text(lines)
    model = LanguageModel(tokenizer)
    tokenizer.space.remove(Word("zorblat"), recursive=True)
    assert len(tokenizer.space.find('"is" []')) == 2
    assert "zorblat" not in model.distribution("My pin is")
    grammar = learn_grammar(tokenizer, rounds=0)
    assert "\n" not in grammar.generate(seed=0)
    for each in (tokenizer, model, grammar):
        assert b"zorblat" not in pickle.dumps(each).lower()


def test_a_removed_run_of_characters_takes_the_longer_ones():
    space = AtomSpace()
    observe(space, "abcb", order=3)
    space.remove(Token("bc"), recursive=True)
    assert sorted(space.atoms(Token).names) == ["a", "ab", "b", "c", "cb"]


def test_a_long_token_that_is_no_sequence_stays():
    space = AtomSpace()
    space.add([Token("cat"), SequenceLink(Token("at"), ListLink(Token("a"), Token("t")))])
    space.remove(Token("a"), recursive=True)
    assert sorted(space.atoms(Token).names) == ["cat", "t"]


@pytest.mark.usefixtures("compiled")
def test_a_word_that_no_link_holds_takes_its_sequences_too():
    space = AtomSpace()
    first, second = space.add(Word("a")), space.add(Word("b"))
    space.add([Word.sequence("a c"), ListLink(Word.sequence("b c"))])
    space.add(Word("opens the fast path"))
    space.remove(first)
    assert Word.sequence("a c") not in space
    with refused(ValueError, "spells a token"):
        space.remove(second)
    assert second in space


def test_an_instance_made_by_hand_goes_if_it_is_named_for_the_token():
    space = AtomSpace()
    space.add([TokenLink(TokenInstance(name), Word("x")) for name in ("x@1", "first")])
    space.remove(Word("x"), recursive=True)
    assert list(space) == [TokenInstance("first")]
