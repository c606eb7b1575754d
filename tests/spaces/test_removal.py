"""A removed token is spelled nowhere."""

import pickle
from collections import Counter
from itertools import pairwise

import pytest
from helpers import content, refused
from hypothesis import given, settings
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    EvaluationLink,
    LanguageModel,
    LinkTypeNode,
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


# Many edited streams are walked all at once.
@pytest.mark.parametrize("copies", [1, pytest.param(70, marks=pytest.mark.slow)])
@settings(max_examples=8)
@given(st.lists(st.lists(st.sampled_from(["a", "b", "4711"]), max_size=5), min_size=1, max_size=3))
def test_the_other_positions_keep_all_that_they_had(copies, lines):
    lines = [["a", "4711", "b", "a"], *lines] * copies
    space = AtomSpace()
    streams = space.add_streams(lines, level=Word)
    streams.annotate("word", lambda word: f"<{word}>")
    first = streams[0]
    note = space.add(EvaluationLink(LinkTypeNode("subject"), first[3], first[0]))
    note.count = 5
    kept = [
        (each, dict(each.values))
        for stream in streams
        for each, word in zip(stream, stream.tokens(), strict=True)
        if word != "4711"
    ]

    space.remove(Word("4711"), recursive=True)

    pairs = Counter(pair for line in lines for pair in pairwise(line) if "4711" not in pair)
    triples = Counter(tuple(line[at : at + 3]) for line in lines for at in range(len(line)))
    assert b"4711" not in pickle.dumps(space)
    for each in (space, pickle.loads(pickle.dumps(space))):
        assert all(dict(each[instance].values) == values for instance, values in kept)
        assert each[note].count == 5
        written = [word for line in each.streams.layer("word") for word in line if word != "\n"]
        assert written == [values["word"] for _, values in kept]
        assert len(each.find('"a" [] "b"')) == triples["a", "a", "b"] + triples["a", "b", "b"]
        for left in "ab":
            following = {right: pairs[left, right] for right in "ab" if pairs[left, right]}
            assert successors(each.streams, (left,)) == following
            for right in set("ab") - {left}:
                assert len(each.find(f'"{left}" "{right}"')) == pairs[left, right]


def test_one_gap_among_many_edited_streams_is_still_named():
    space = AtomSpace()
    streams = space.add_streams(["abcde"] * 70)
    space.remove(Token("b"), recursive=True)
    space.remove(streams[40][3], recursive=True)
    with refused(ValueError, f"{streams[40].name}.* has a gap: it is in 2 parts"):
        successors(space.streams, "c")


@pytest.mark.parametrize("name", ["{token}@{index}f", "{token}@same", "place {index}"])
def test_a_stream_built_by_hand_reads_on_around_its_removed_tokens(name):
    space = AtomSpace()
    instances = [TokenInstance(name.format(token=t, index=i)) for i, t in enumerate("abcde")]
    space.add([TokenLink(each, Token(t)) for each, t in zip(instances, "abcde", strict=True)])
    space.add([EvaluationLink(LinkTypeNode("s"), *pair) for pair in pairwise(instances)])
    space[instances[1]].values["word"] = "B"
    space.remove([Token("b"), Token("d")], recursive=True)
    assert space.stream("s").tokens() == space.stream("s").layer("word") == list("a\nc\ne")


def test_another_line_break_stands_in_for_a_removed_newline():
    space = AtomSpace()
    stream = space.add_stream("a\nbcd")
    space.remove([Token("\n"), Token("c")], recursive=True)
    assert stream.tokens() == list("a\rb\rd")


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


@pytest.mark.usefixtures("compiled")
@pytest.mark.parametrize("add", [AtomSpace.add, lambda space, term: space.add([term])])
def test_a_sequence_that_came_after_other_removals_goes_too(add):
    space = AtomSpace()
    *early, last = space.add_nodes(Word, ["a", "b", "c", "d"])
    for word in early:
        space.remove(word)
    add(space, Word.sequence("d e"))
    space.add(Word("opens the fast path"))
    space.remove(last)
    assert Word.sequence("d e") not in space
