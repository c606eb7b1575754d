"""Writes are whole, under interrupts and under threads."""

import gc
import itertools
import os
import signal
import sys
import threading
import tracemalloc

import pytest
from helpers import content, race, refused

from atomese import (
    AtomSpace,
    ChoiceLink,
    ListLink,
    NameLink,
    Rule,
    SequenceLink,
    SetLink,
    Token,
    Variable,
    freedom,
    observe,
    pair_counts,
    prune,
)
from atomese.atoms.access import writing
from atomese.storage import atom_table, locking, segments


def prepared():
    space = AtomSpace()
    observe(space, "abcab", order=2)
    space.add_stream("abc", "s")[1].values["k"] = 1
    space.atoms(SequenceLink)[0].values["k"] = 1
    return space


def other_space():
    other = prepared()
    other.add_stream("xy", "t")[0].increment()
    return other


def keep_a_frame(space):
    frame = space.frame()
    frame.stream("s").append("x")
    return frame.keep


def remove_a_link(space):
    link = space.atoms(SequenceLink)[0]
    return lambda: space.remove(link)


def end_a_frame(space):
    frame = space.frame()
    atom = frame.add(term := ListLink(Token("tried")))

    def write():
        try:
            space.add_nodes(Token, ["x", "y"])
        finally:
            sys.setprofile(None)
            assert atom == term and (Token("x") in space or term in frame)

    return write


WRITES = {
    "observe": lambda space: (
        lambda: observe(space, "abd" + "".join(map(chr, range(300, 320))), order=2)
    ),
    "append": lambda space: lambda: space.stream("s").append("abz"),
    "remove": lambda space: lambda: space.remove(Token("b"), recursive=True),
    "merge": lambda space: lambda other=other_space(): space.merge(other),  # noqa: B008
    "prune": lambda space: lambda: prune(space, 2),
    "keep": keep_a_frame,
    "add a term": lambda space: lambda: space.add(ListLink(Token("new"), ListLink(Token("newer")))),
    "remove a link": remove_a_link,
    "end a frame": end_a_frame,
}
SHORT_WRITES = ("add a term", "remove a link", "end a frame")


def interrupted(write, step):
    """Raise KeyboardInterrupt where Python would: on the way into or out of a function."""
    steps = itertools.count()

    def interrupt(frame, event, argument):
        ours = frame.f_globals.get("__name__", "").startswith("atomese")
        if ours and event in ("call", "c_return") and next(steps) == step:
            raise KeyboardInterrupt

    sys.setprofile(interrupt)
    try:
        write()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITES)
def test_ctrl_c_leaves_all_of_a_write_or_none(name, each_way):
    # In an interpreted kernel, Ctrl-C can fall at every read of an array, so there are more steps.
    short_stride, long_stride = (5, 293) if each_way == "interpreted" else (1, 13)
    stride = short_stride if name in SHORT_WRITES else long_stride
    before, done = content(prepared()), prepared()
    WRITES[name](done)()
    after = content(done)
    for step in itertools.count(0, stride):
        space = prepared()
        if not interrupted(WRITES[name](space), step):
            break
        if content(space) != after:
            assert content(space) == before and space.settings == prepared().settings
            WRITES[name](space)()
        assert content(space) == after == content(space.copy()) and len(space) == len(after)
    assert step > 3


def test_an_error_in_the_input_undoes_earlier_chunks(monkeypatch):
    monkeypatch.setattr("atomese.statistics.counting.observing.CHUNK_SYMBOLS", 4)
    space = prepared()
    before = content(space)
    with refused(TypeError):
        observe(space, ["abcdef", "xyzxyz", "more", 5], order=2)
    assert content(space) == before and freedom(space, "c") == 1


@pytest.mark.slow
def test_threads_share_a_space(each_way):
    space, other = AtomSpace(), AtomSpace()
    observe(space, "xy", order=2)
    other.add(Token("other"))

    def work(worker):
        for i in range(400):
            space.add_link(
                ListLink, [space.add_node(Token, f"n{i}"), space.add_node(Token, "hub")]
            ).increment()
            if i % 40 == worker:
                observe(space, "xyx", order=2)
                counts = pair_counts(space).to_dict()
                assert counts["x", "y"] == counts["y", "x"] + 1
                space.merge(other) if worker % 2 else other.add_links(
                    ListLink, space.atoms(Token)[:1]
                )

    race(work, 4)
    assert space[Token("hub")].incoming().counts.tolist() == [4] * 400
    assert pair_counts(space)["y", "x"] == 40 and len(space) == len(list(space))


def test_changing_a_space_while_iterating_visits_the_atoms_from_before():
    space = AtomSpace()
    space.add_nodes(Token, map(str, range(100)))
    seen = [space.add(ListLink(atom)) for atom in space]
    assert len(seen) == 100 and len(space) == 200


def test_the_limits_refuse_and_leave_the_space_whole(monkeypatch):
    space = prepared()
    before = content(space)
    monkeypatch.setattr(atom_table, "MAX_ATOMS", 100)
    monkeypatch.setattr(segments, "MAX_POSITIONS", 10)
    with refused(ValueError, "at most 100 atoms"):
        space.add_nodes(Token, map(str, range(100)))
    with refused(ValueError, "at most 10 stream positions"):
        space.add_stream("z" * 8)
    assert content(space) == before


def test_a_refused_write_inside_another_is_undone_alone():
    space = AtomSpace()

    def lines():
        space.add(Token("kept")).increment()
        with refused(TypeError):
            space.add(SequenceLink(Token("q"), Token("r")))
        with refused(ValueError):
            space.atoms()[[0, 0]].increment(2**62)
        yield "a"

    observe(space, lines(), order=1)
    assert {atom.name: atom.count for atom in space} == {"kept": 1, "a": 1}


def test_an_atom_that_a_test_kept_from_a_failed_write_keeps_its_meaning():
    space, x = AtomSpace(), Variable("x")
    space.add(ListLink(Token("a")))
    frame, kept = space.frame(), []
    other = frame.add(Token("of the frame"))

    def fail(row):
        kept.append(row[x])
        raise KeyboardInterrupt

    wrap = Rule(ListLink(x), add=SetLink(ChoiceLink(x)))
    with pytest.raises(KeyboardInterrupt):
        space.saturate(wrap, Rule(SetLink(x), add=NameLink(x, x), where=fail))
    assert kept == [ChoiceLink(Token("a"))] and other.increment() == 1
    with refused(KeyError):
        kept[0].increment()
    space.add_nodes(Token, list("xyz"))
    assert kept == [ChoiceLink(Token("a"))]


@pytest.mark.parametrize("in_frame", [False, True])
def test_a_large_undone_write_gives_its_memory_back(in_frame):
    space = prepared().frame() if in_frame else prepared()
    before, names = content(space), list(map(str, range(200_000)))

    @writing
    def fail(space, count):
        space.add_links(ListLink, space.add_nodes(Token, names[:count]))
        space.add_stream("a" * 10 * count)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail(space, len(names))  # This compiles the kernels, whose memory stays.
    tracemalloc.start()
    with pytest.raises(KeyboardInterrupt):
        fail(space, len(names))
    gc.collect()
    left = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert left < 500_000 and content(space) == before
    assert space.add_nodes(Token, names[:100]).names == names[:100]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("waits_for_the_child", [False, True])
def test_a_forked_child_sees_the_space_between_two_calls(waits_for_the_child, monkeypatch):
    monkeypatch.setattr(locking, "_FORK_PATIENCE", 0.05 if waits_for_the_child else 30)
    space, begun, forked = AtomSpace(), threading.Event(), threading.Event()

    @writing
    def write(space):
        space.add(Token("first"))
        begun.set()
        forked.wait(30 if waits_for_the_child else 0.05)
        space.add(Token("second"))

    writer = threading.Thread(target=write, args=[space])
    writer.start()
    begun.wait()
    child = os.fork()
    if not child:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(20)
        space.add(Token("third"))
        os._exit(len(space))
    forked.set()
    writer.join()
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == (1 if waits_for_the_child else 3)
    assert len(space) == 2
