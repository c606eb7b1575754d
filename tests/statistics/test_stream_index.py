"""Streams must answer as `observe` does, whatever was done to them."""

import gc
import weakref
from collections import Counter
from random import Random

import numpy as np
import pytest
from helpers import refused
from hypothesis import given, settings
from hypothesis import strategies as st

import atomese as am
from atomese import (
    AtomSpace,
    EvaluationLink,
    LinkTypeNode,
    Token,
    TokenInstance,
    TokenLink,
    Word,
    freedom,
    observe,
    successors,
)
from atomese.atoms.alphabet import ByteToken, IntegerToken
from atomese.statistics.tables import transition_counts
from atomese.streams.index import runs, stream_index

ORDER, WINDOW = 6, 3
SYMBOLS = {
    Token: [*"aab 🐈", "\n"],
    Word: ["a", "a", "b c", " ", " ", "\n"],
    IntegerToken: [-1, 2, 2, 10],
    ByteToken: [0, 10, 10, 255],
}
EDITS = ["append", "append", "add", "remove", "drop first", "drop first", "drop last", "failure"]


def edit(space, level, data, symbols):
    kind, text = data.draw(st.sampled_from(EDITS)), data.draw(symbols)
    stream = space.streams[data.draw(st.integers(0, len(space.streams) - 1))]
    if kind == "append":
        stream.extend(text)
    elif kind == "add":
        space.add_stream(text, level=level)
    elif kind == "failure":
        with pytest.raises(am.AtomeseError):
            stream.extend([*text, SYMBOLS[level][0]], times=[])
    elif kind == "remove" and stream != space.streams[0]:
        space.remove_stream(stream.name)
    elif len(stream) > 3:
        space.remove(stream[0 if kind == "drop first" else -1], recursive=True)


def answers(source, level, context, other, text):
    """Every statistic, in a form that compares."""
    found, n = [], len(context)
    for direction in ("forward", "backward"):
        listing = successors if direction == "forward" else am.predecessors
        found += [list(listing(source, context, level=level, length=k).items()) for k in (1, 2)]
        options = {"level": level, "direction": direction}
        found.append(freedom(source, context, prune=0.6, **options))
        found.append(list(transition_counts(source, n, **options)))
        numbers = [am.probability(source, context, other, **options)]
        for measure in ("entropy", "mi", "probability", "ending", "cohesion"):
            numbers += list(am.profile(source, text, measure, n=n, **options))
        found.append(repr(np.round(numbers, 9) + 0.0))
    found.append(repr(round(am.mutual_information(source, context, other, level=level), 9) + 0.0))
    found.append(am.contexts(source, n, level=level).to_pandas().round(9).to_dict("list"))
    for window in (None, WINDOW):
        pairs, pair = am.pair_counts(source, level=level, window=window), (context[0], other[0])
        found += [pairs[pair], round(pairs.mi(*pair), 9), pairs.total(), list(pairs[:3])]
    return found


def places(streams, run):
    found = []
    for stream in streams:
        skips = stream.level is Word and not any(map(str.isspace, run))
        passed_over = [" "] if skips else []
        kept = [(i, each) for i, each in enumerate(stream.tokens()) if each not in passed_over]
        tokens = [each for _, each in kept]
        found += [(stream, i) for at, (i, _) in enumerate(kept) if tokens[at:][: len(run)] == run]
    return found


@pytest.mark.slow
@settings(max_examples=30)
@given(st.sampled_from(list(SYMBOLS)), st.booleans(), st.booleans(), st.data())
def test_the_index_equals_observe_under_random_edits(level, is_listed, never_rebuild, data):
    def sequences(shortest, longest):
        return st.lists(st.sampled_from(SYMBOLS[level]), min_size=shortest, max_size=longest)

    space = AtomSpace()
    first = space.add_stream(SYMBOLS[level][:1] * 12 + data.draw(sequences(0, 9)), level=level)
    space.add_streams(data.draw(st.lists(sequences(0, 9), max_size=2)), level=level)
    source = [first, first] if is_listed else space.streams
    with pytest.MonkeyPatch.context() as patch:
        # Small limits make short texts take the paths of long ones.
        patch.setattr(stream_index, "_LEAST_REACH", 1)
        patch.setattr(stream_index, "_LONG_STREAM", 4)
        patch.setattr(stream_index, "_EDIT_COST", 0 if never_rebuild else 10)
        patch.setattr(stream_index, "_SMALL_RUN", 1)
        patch.setattr(stream_index, "_LEAST_EDITS", 10**6 if never_rebuild else 20)
        for _ in range(3):
            for _ in range(data.draw(st.integers(1, 4))):
                if data.draw(st.booleans()):
                    freedom(source, SYMBOLS[level][:1])
                edit(space, level, data, sequences(0, 4))
            observe(counted := AtomSpace(), source, ORDER, window=WINDOW)
            question = [data.draw(sequences(1, longest)) for longest in (4, 2, 8)]
            assert answers(source, level, *question) == answers(counted, level, *question)
            found = space.occurrences(question[0], level=level)
            wanted = places(space.streams.values(), question[0])
            assert [each[:2] for each in found] == wanted


@pytest.mark.parametrize("seed", range(4))
def test_long_runs_of_edits_match_brute_force_up_to_the_reach(seed, monkeypatch):
    for name, value in (("REACH", 2), ("EDITS", 3000)):
        monkeypatch.setattr(stream_index, f"_LEAST_{name}", value)
    monkeypatch.setattr(stream_index, "_EDIT_COST", 0)
    random, space = Random(seed), AtomSpace()
    lines = [random.choices("ab ", k=40) for _ in range(2)]
    streams = space.add_streams(lines, level=Word)
    for step in range(120):
        stream, line = random.choice(list(zip(streams, lines, strict=True)))
        if random.random() < 0.5 or len(line) < 9:
            line += (more := random.choices("ab ", k=random.randint(1, 3)))
            stream.extend(more)
        else:
            space.remove(stream[end := random.choice([0, 0, -1])], recursive=True)
            del line[end]
        run = random.choices("ab", k=(n := 2 if step < 80 else 6))
        words = [[word for word in each if word != " "] for each in lines]
        wanted = Counter(s[i + n] for s in words for i in range(len(s) - n) if s[i : i + n] == run)
        assert successors(space.streams, run) == wanted
        assert [each[:2] for each in space.streams.occurrences(run)] == places(streams, run)


@given(st.text("ab\n", max_size=20), st.slices(20), st.text("ab", min_size=1, max_size=3))
def test_a_slice_is_read_as_its_own_text(text, part, context):
    stream = AtomSpace().add_stream(text)
    sliced, alone = stream[part], AtomSpace().add_stream(text[part])
    assert successors(sliced, context) == successors(alone, context)
    stream.extend("abab")
    assert successors([sliced], context, length=2) == successors(alone, context, length=2)


def test_edits_sort_only_what_they_change(monkeypatch):
    sizes, space = [], AtomSpace()
    text = "".join(np.random.default_rng(0).choice([*"abcdefgh"], 200_000))
    long = space.add_stream(text)
    short = space.add_streams([text[i : i + 20] for i in range(0, 20_000, 20)])
    for source in (long, space.streams):
        freedom(source, "ab")
    sort = runs.sort_suffixes
    monkeypatch.setattr(runs, "sort_suffixes", lambda text: sizes.append(len(text)) or sort(text))
    for i in range(40):
        long.append(chr(0x100 + 8 * i) + "".join(map(chr, range(0x101 + 8 * i, 0x108 + 8 * i))))
        long.append("ab" + chr(0x400 + i))
        space.remove(long[0], recursive=True)
        short[i].append("ab" + chr(0x500 + i))
        space.remove_stream(short[-1 - i].name)
        assert (freedom(long, "ab"), freedom(space.streams, "ab")) == (9 + i, 10 + 2 * i)
    assert successors(long, text[-500:]) == {"\u0100": 1}
    assert max(sizes) < 20_000


@pytest.mark.slow
def test_frames_refused_writes_and_unrelated_atoms_sort_nothing_again(monkeypatch):
    space = AtomSpace()
    streams = space.add_streams(["ab" * 5000, "ac"], ["long", "short"])
    for source in (space.streams, streams):
        freedom(source, "a")
    sizes = []
    sort = runs.sort_suffixes
    monkeypatch.setattr(runs, "sort_suffixes", lambda text: sizes.append(len(text)) or sort(text))
    streams[0].append("ad")
    for symbol in "ef":
        with space.frame() as frame:
            frame.stream("long").append("a" + symbol)
            for source in (frame.streams, frame.streams[:]):
                assert set(successors(source, "a")) == {*"bcd", symbol}
            if symbol == "f":
                frame.keep()
    with refused(ValueError, "go back"):
        space.add_streams(["ax"] * 99 + ["ay"], times=[[1, 2]] * 99 + [[2, 1]])
    assert set(successors(space.streams, "a")) == set("bcdf")
    for kind in (am.ConceptNode, Token, LinkTypeNode):
        space.add_nodes(kind, map(str, range(70_000)))
    assert set(successors(space.streams, "a")) == set(successors(streams, "a")) == set("bcdf")
    assert max(sizes) < 1000


def test_a_frame_and_its_parent_have_their_own_answers():
    space = AtomSpace()
    space.add_stream("abab", name="s")
    assert successors(space.streams, "a") == {"b": 2}
    with space.frame() as frame:
        frame.stream("s").append("ac")
        assert successors(frame.streams, "a") == {"b": 2, "c": 1}
    assert successors(space.streams, "a") == {"b": 2}


def test_a_frame_that_was_asked_is_freed_without_the_cycle_collector():
    observe(space := AtomSpace(), "abac", order=2)
    space.add_streams(["abab"] * 200)
    gc.disable()
    try:
        frame = space.frame()
        for source in (frame, frame.streams, frame.streams[:], frame.streams[0][1:]):
            assert successors(source, "a") and am.pair_counts(source).mi("b", "a") > 0
        assert len(frame.streams[0].occurrences("a")) == 2
        store = weakref.ref(frame._store)
        del frame, source
        assert store() is None
    finally:
        gc.enable()


def test_a_long_list_is_known_again_and_its_changes_are_noticed():
    space = AtomSpace()
    streams = space.add_streams(["ab"] * 200)
    assert successors(streams, "a") == successors(space.streams[:], "a") == {"b": 200}
    streams[100] = space.add_stream("ac")
    assert successors(streams, "a") == {"b": 199, "c": 1}


def by_hand(space, name, tokens):
    instances = [TokenInstance(f"{name}{i}") for i in range(len(tokens))]
    for i, token in enumerate(tokens):
        space.add(TokenLink(instances[i], token))
        if i:
            space.add(EvaluationLink(LinkTypeNode(name), instances[i - 1], instances[i]))


def test_streams_that_were_built_by_hand_are_followed():
    space = AtomSpace()
    space.add_stream("ab")
    assert freedom(space.streams, "a") == 1
    by_hand(space, "hand", [*map(Token, "acad")])
    assert freedom(space.streams, "a") == 3
    space.remove(TokenLink(TokenInstance("hand1"), Token("c")))
    with refused(ValueError, "gap"):
        freedom(space.streams, "a")
    space.add(TokenLink(TokenInstance("hand1"), Token("b")))
    assert successors(space.streams, "a") == {"b": 2, "d": 1}
    for odd, cause in ((Word("a"), "mixes the levels"), (Token("xy"), "one character")):
        by_hand(space, "odd", [Token("a"), odd])
        with refused(ValueError, cause):
            freedom(space.streams, "a")
        assert [each.position for each in space.occurrences(odd)] == [1]
        space.remove_stream("odd")
    assert freedom(space.streams, "a") == 2


def test_the_level_is_that_of_the_streams():
    space = AtomSpace()
    words = space.add_stream(["to", "be", "to", "go"], level=Word)
    assert successors(space.streams, "to") == {"be": 1, "go": 1}
    space.add_streams([np.array([1, 2, 1, 30])])
    space.add_stream(b"\x01\x02\x03")
    with refused(ValueError, "several levels; pass level=Word or"):
        freedom(space.streams, "to")
    assert successors(space.streams, 1) == {2: 1, 30: 1}
    assert successors(space.streams, b"\x01", length=2) == {b"\x02\x03": 1}
    space.add_stream("toe")
    assert successors(space.streams, "to") == {"e": 1} and freedom(space.streams, Word("to")) == 2
    with refused(ValueError, "tuple"):
        freedom(words, "to be")


def test_numeric_levels_need_no_naming_in_a_space_either():
    observe(space := AtomSpace(), b"abac", order=2)
    assert successors(space, 97) == {98: 1, 99: 1} and am.contexts(space)["context"] == [97, 98, 99]
    assert am.pair_counts(space).most_common(1) == [((97, 98), 1)]


def test_any_collection_of_streams_is_taken_and_nothing_else():
    space = AtomSpace()
    with refused(ValueError, "no streams"):
        freedom(space.streams, "a")
    streams = space.add_streams(["ab", "ac", "ad"])
    for source in (streams, tuple(streams), iter(streams), space.streams.values()):
        assert freedom(source, "a") == 3
    pairs, tokenizer = am.pair_counts(streams), am.FreedomTokenizer(streams, n=(1, 100))
    gone = streams.pop()
    assert (freedom(streams, "a"), len(pairs), "".join(tokenizer.tokenize("abc"))) == (2, 3, "abc")
    space.remove_stream(gone.name)
    for source, kind, cause in (
        ([], ValueError, "empty"),
        (["ab", "ac"], TypeError, "add_streams"),
        ([*streams, "ab"], TypeError, "a Stream"),
        ([*streams, AtomSpace().add_stream("a")], ValueError, "different spaces"),
        ([*streams, gone], KeyError, "removed"),
    ):
        with refused(kind, cause):
            freedom(source, "a")


def test_an_answer_too_large_to_hold_is_refused(monkeypatch):
    monkeypatch.setattr(stream_index, "MOST_SYMBOLS", 20)
    with refused(ValueError, "shorter sequences"):
        am.contexts(AtomSpace().add_stream("abcdefghijkl"), n=5)
    assert freedom(AtomSpace().add_stream("ab"), "a", length=2**31) == 0


def test_kolonins_tokenizer_cuts_alike_over_streams():
    lines, space = ["the cat sat", "the dog sat", "a cat ran", "the rat ran"], AtomSpace()
    space.add_streams(lines)
    observe(space, lines, order=4)
    cuts = [am.FreedomTokenizer(s, n=(1, 3)).tokenize_batch(lines) for s in (space, space.streams)]
    assert cuts[0] == cuts[1] and len(cuts[0][0]) > 1
