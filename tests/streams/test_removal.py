"""Removed means gone, and what was returned before keeps its meaning."""

import gc
import pickle
import tracemalloc
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import content, refused
from hypothesis import given, settings
from hypothesis import strategies as st

from atomese import (
    AtomeseError,
    AtomSpace,
    ListLink,
    Token,
    TokenLink,
    Word,
    add_scenes,
    write_sexpr,
)
from atomese.atoms.access import writing
from atomese.storage import positions


def merged(space):
    (other := AtomSpace()).merge(space)
    return other


@pytest.mark.parametrize("route", [lambda space: space, AtomSpace.copy, merged])
@pytest.mark.parametrize("gone", [[0, 1], [1], [1, 2]])
def test_removed_words_and_their_times_are_in_no_copy(route, gone, tmp_path):
    space, words = AtomSpace(), ["pin", "4711", "changed"]
    stream = space.add_stream(words, "s", level=Word, times=[1, 0x5ECBE7, 2**40])
    whole = pickle.dumps(space)
    assert b"4711" in whole and b"\x5e\xcb\xe7" in whole
    space.remove([*stream.instances()[gone], *(Word(words[i]) for i in gone)], recursive=True)
    saved = pickle.dumps(route(space))
    assert b"4711" not in saved and b"\x5e\xcb\xe7" not in saved
    assert len(pickle.dumps(space)) < len(whole)
    assert content(pickle.loads(saved)) == content(space)
    write_sexpr(route(space), path := tmp_path / "space.scm")
    assert "4711" not in path.read_text() and str(0x5ECBE7) not in path.read_text()


def test_edited_streams_that_the_first_release_saved_open_whole():
    space = AtomSpace.load(Path(__file__).with_name("edited_in_0_1.atoms"))
    window, gapped = space.streams["window"], space.streams["gapped"]
    assert (window.tokens(), window.times) == (["changed", "to", "this"], [30, 40, 50])
    assert space.stream("one").tokens() == list("abc") and space.stream("two")[-1].count == 3
    with refused(ValueError, "gap"):
        gapped.tokens()
    window.append("one", 60)
    assert window.times[-2:] == [50, 60] and b"4711" not in pickle.dumps(space)
    assert content(space.copy()) == content(space)


def test_slices_and_times_stay_on_their_instances():
    space = AtomSpace()
    stream = space.add_stream("abcdef", times=[10, 20, 30, 40, 50, 60])
    part, first, backward = stream.between(20, 50), stream[:2], stream[:1:-2]
    times, key = part.times, hash(part)
    space.remove(stream[0], recursive=True)
    assert (part.tokens(), times, hash(part)) == (list("bcd"), [20, 30, 40], key)
    assert part == stream[:3] and backward.tokens() == ["f", "d"]
    assert pickle.loads(pickle.dumps(part)).tokens() == list("bcd")
    with refused(IndexError, "lost part of this slice"):
        first.tokens()


def test_a_slice_does_not_pass_to_a_new_stream_of_its_name():
    space = AtomSpace()
    part = space.add_stream("abc", "s")[1:]
    space.remove_stream("s")
    space.add_stream("xyz", "s")
    with refused(IndexError, "lost"):
        part.tokens()


def test_times_that_were_positions_are_refused_once_those_have_moved():
    stream = AtomSpace().add_stream("abcd")
    part = stream.between(2, 4)
    stream.space.remove(stream[0], recursive=True)
    assert part.tokens() == ["c", "d"] and stream.times == [0, 1, 2]
    with refused(ValueError, "moved"):
        list(part.times)


def test_a_scene_keeps_its_tokens():
    stream = AtomSpace().add_stream("aabbb")
    first, second = add_scenes(stream, [2])
    stream.space.remove(stream[0], recursive=True)
    assert second.stream.tokens() == list("bbb")
    with refused(ValueError, "lost part of this scene"):
        _ = first.stream


def test_removing_a_stream_takes_its_counts_values_and_holders():
    space = AtomSpace()
    kept = space.add_stream("ab" * 900)
    kept[-1].increment(), space.add(ListLink(kept[-1]))
    before, stream = content(space), space.add_stream("ba" * 900, "s")
    stream[0].increment(), stream[1500].values.update(note="x")
    space.add(ListLink(ListLink(stream.atoms()[-1])))
    with refused(ValueError, "recursive=True"):
        space.remove_stream("s")
    assert len(stream) == 1800
    space.remove_stream("s", recursive=True)
    assert content(space) == before
    assert content(space.copy()) == content(space)


@pytest.mark.parametrize("edited", [False, True])
def test_a_removed_stream_takes_the_tokens_that_nothing_else_needs(edited):
    space = AtomSpace()
    space.add_stream(["shared"], "other", level=Word)
    words = ["4711", "shared", "counted", "valued", "linked", "4711", "last"]
    stream = space.add_stream(words, "s", level=Word)
    space[Word("counted")].increment()
    space[Word("valued")].values["note"] = 1
    space.add(ListLink(Word("linked")))
    if edited:
        space.remove(stream.atoms()[2])  # A step, which leaves a gap.
    space.remove_stream("s")
    assert sorted(space.atoms(Word).names) == ["counted", "linked", "shared", "valued"]
    assert b"4711" not in pickle.dumps(space)
    space.remove_stream("other")
    assert Word("shared") not in space


def test_a_token_stays_while_any_stream_has_it():
    space = AtomSpace()
    space.add_streams(["a"] * 5, list("01234"))
    for name in "0413":
        space.remove_stream(name)
        assert space.stream("2").tokens() == ["a"] and Token("a") in space
    space.remove_stream("2")
    assert len(space) == 0


def retained(work, rounds):
    """Return how many bytes some more rounds of the work leave behind."""
    tracemalloc.start()
    try:
        sizes = []
        for _ in range(2):
            for _ in range(rounds):
                work()
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    return sizes[1] - sizes[0]


def test_removed_streams_give_back_their_memory():
    space, text, handles = AtomSpace(), "ab" * 50_000, []

    def work():
        handles.append(stream := space.add_stream(text))
        assert len(stream) == len(text)
        space.remove_stream(stream.name)

    assert retained(work, 10) < len(text)


@pytest.mark.slow
def test_sliding_windows_do_not_grow():
    space, clock = AtomSpace(), iter(range(10**9))
    streams = space.add_streams(["a" * 3000] * 2, times=[[0] * 3000] * 2)

    def work():
        for stream in streams:
            space.remove(stream[:2000].instances(), recursive=True)
            stream.extend("b" * 2000, [next(clock)] * 2000)

    assert retained(work, 30) < 400_000  # All the new positions and times take 1.8 MB.
    assert len(streams[0].times) == 3000


def test_a_removed_atom_keeps_its_structure_after_its_stream_was_freed():
    space = AtomSpace()
    stream = space.add_stream("ab" * 20_000, "s")
    instance, links = stream[3], stream[5:6].atoms()
    space.remove_stream("s")
    assert not len(space._store._positions.tokens.pages())
    assert instance.name == "b@s:3" and links[0].out[1] == Token("b") and instance not in space
    assert space.add(instance) == instance


sizes = st.sampled_from([1, 2, 700, 1500])
actions = st.sampled_from(["append", "front", "back", "restart", "copy", "frame", "fail"])


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(st.tuples(actions, st.sampled_from("st"), sizes), max_size=16))
def test_timed_streams_that_lose_their_ends_match_lists(steps):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(positions.Positions, "are_worth_freeing", lambda self: True)
        space, events = AtomSpace(), {name: [("a", 0)] for name in "st"}
        for name in events:
            space.add_stream("a", name, times=[0])

        def edit(space, action, name, size, now):
            stream, old, symbol = space.stream(name), events[name], "abc"[now % 3]
            cut = min(size, len(old) - 1)
            if action == "append":
                stream.extend(symbol * size, [now] * size)
                return old + [(symbol, now)] * size
            if action == "restart":
                space.remove_stream(name)
                space.add_stream(symbol * size, name, times=[now] * size)
                return [(symbol, now)] * size
            part = slice(cut) if action == "front" else slice(len(old) - cut, None)
            space.remove(stream[part].instances(), recursive=True)
            return old[cut:] if action == "front" else old[: len(old) - cut]

        @writing
        def fail(space, name, size, now):
            for action in ("append", "front", "back", "append", "restart"):
                edit(space, action, name, size, now)
            raise AtomeseError("halfway")

        for now, (action, name, size) in enumerate(steps):
            if action == "copy":
                space = space.copy() if size % 2 else merged(space)
            elif action == "fail":
                with suppress(AtomeseError):
                    fail(space, name, size, now)
            elif action == "frame":
                with space.frame() as trial:
                    edit(trial, "restart", name, size, now)
                with space.frame() as trial:
                    events[name] = edit(trial, "append", name, size, now)
                    trial.keep()
            else:
                events[name] = edit(space, action, name, size, now)
            for name, listed in events.items():
                stream = space.stream(name)
                assert list(zip(stream.tokens(), stream.times, strict=True)) == listed
                assert stream.index(space[stream[-1].type(stream[-1].name)]) == len(listed) - 1
            symbols = [symbol for listed in events.values() for symbol, _ in listed]
            assert len(space.add(Token("a")).incoming(TokenLink)) == symbols.count("a")
            assert len(space) == len(space.atoms()) == 3 * len(symbols) + len(space.atoms(Token))
