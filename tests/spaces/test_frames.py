import itertools
import tracemalloc

import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, ListLink, SequenceLink, SetLink, Token, freedom, observe
from atomese.atoms.access import writing

a, b = map(Token, "ab")


def test_a_frame_has_its_own_incoming_sets():
    space, link = AtomSpace(), ListLink(a, b)
    space.add(link)
    before, sizes = content(space), []
    with space.frame() as frame:
        for step in (frame.remove, frame.add, frame.remove):
            step(link)
            sizes.append(len(frame[a].incoming()))
            assert len(space[a].incoming()) == 1
    assert sizes == [0, 1, 0] and content(space) == before
    with refused(ValueError, "discarded"):
        len(frame)


def test_statistics_and_snapshots_see_the_frame(tmp_path):
    observe(space := AtomSpace(), "ab", order=2)
    with space.frame() as frame:
        observe(frame, "ac" + "".join(map(chr, range(256, 900))), order=2)
        assert (freedom(space, "a"), freedom(frame, "a")) == (1, 2)
        frame.save(tmp_path / "frame")
        atom = frame[Token("c")]
        frame.keep()
    assert content(AtomSpace.load(tmp_path / "frame")) == content(space)
    assert atom.increment() == 2 == space[Token("c")].count


def test_every_kind_of_write_to_a_parent_ends_its_frames(each_way):
    space = AtomSpace()
    atom = space.add(a)
    for write in (
        lambda: space.add_node(Token, "new"),
        lambda: atom.increment(),
        lambda: atom.values.update(k=1),
        lambda: space.remove(Token("new")),
    ):
        space.add_node(Token, "a")
        frame = space.frame()
        inner = frame.frame()
        held = frame.add_node(Token, "b")
        write()
        for call in (frame.keep, held.increment, lambda: held.count, inner.copy):  # noqa: B023
            with refused(ValueError, "no longer"):
                call()


def test_single_writes_to_a_frame_stay_there(each_way):
    space = AtomSpace()
    space.add_node(Token, "a").increment()
    with space.frame() as frame:
        for i in range(500):
            frame.add_node(Token, "a").increment()
            frame.add_node(Token, str(i))
        assert (len(space), space[a].count, len(frame), frame[a].count) == (1, 1, 501, 501)


def test_a_refused_write_to_a_parent_ends_no_frame():
    space = AtomSpace()
    space.add(b)
    space.remove(b)
    worked, idle = space.frame(), space.frame()
    worked.add(Token("work"))
    inner = worked.frame()
    with refused(TypeError):
        space.add_links(SequenceLink, [b] * 999, [Token(str(i)) for i in range(999)])
    assert (len(space), len(idle), list(idle), list(inner)) == (0, 0, [], [Token("work")])
    space.add(a)
    with refused(ValueError, "no longer"):
        len(inner)


def test_atoms_follow_frames_that_are_kept_in_turn(each_way):
    space = AtomSpace()
    outer = space.frame()
    (middle := outer.frame()).keep()
    atom = (inner := middle.frame()).add(a)
    inner.keep(), outer.keep()
    assert atom.increment() == space[a].count == 1


def test_a_stream_that_is_removed_and_added_again_is_no_change():
    space = AtomSpace()
    space.add_stream("abc", "s")[1].increment()
    with space.frame() as frame:
        frame.remove_stream("s")
        stream = frame.add_stream("abc", "s")
        assert frame.changes().recounted == [stream[1]]
        stream[1].increment()
        assert not any(frame.changes())


TEXTS = st.lists(st.text("ab", max_size=5), min_size=2, max_size=2)


@given(TEXTS, TEXTS, st.lists(st.integers(0, 99), max_size=2), st.booleans())
def test_streams_that_are_replaced_differ_as_their_atoms_do(old, new, holes, by_hand):
    space = AtomSpace()
    space.add(a)
    for text, name in zip(old, "st", strict=True):
        space.add_stream(text, name)
    before = set(content(space))
    with space.frame() as frame:
        for text, name in zip(new, "st", strict=True):
            links = frame.stream(name).atoms()
            frame.remove_stream(name)
            frame.add(links) if by_hand and name == "t" else frame.add_stream(text, name)
        for hole in holes:
            if len(frame):
                frame.remove(frame.atoms()[hole % len(frame)], recursive=True)
        now, changes = set(content(frame)), frame.changes()
        assert set(map(str, changes.added)) == now - before
        assert set(map(str, changes.removed)) == before - now


def fill(frame, trial):
    nodes = frame.add_nodes(Token, [f"{trial} {i}" for i in range(1000)])
    assert len(frame.add_links(ListLink, a, nodes)) == len(frame[a].incoming()) == 1000


ENDINGS = {
    "discarded": lambda space, frame: frame.discard(),
    "dropped": lambda space, frame: None,
    "ended by a write": lambda space, frame: space.add(Token(str(len(space)))),
    "ended by keeping another": lambda space, frame: space.frame().keep(),
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.usefixtures("compiled")
def test_frames_give_their_memory_back(ending, nested):
    space = AtomSpace().frame() if nested else AtomSpace()
    space.add(a)

    def memory_after(trials):
        for trial in trials:
            fill(frame := space.frame(), trial)
            ENDINGS[ending](space, frame)
        return tracemalloc.get_traced_memory()[0]

    memory_after(range(3))
    tracemalloc.start()
    early, late = memory_after(range(3, 6)), memory_after(range(6, 40))
    tracemalloc.stop()
    assert late < early + 200_000 and not space[a].incoming()


def test_one_large_frame_gives_its_memory_back():
    space = AtomSpace()
    space.add(ListLink(a, b))
    tracemalloc.start()
    with space.frame() as frame:
        frame.add_nodes(Token, map(str, range(100_000)))
    del frame
    memory = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert memory < 100_000 and space.add(ListLink(b, a)) in space[a].incoming()


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_atoms_of_ended_frames_never_come_to_mean_others(order):
    space = AtomSpace()
    frames = [space.frame(), space.frame()]
    terms = [ListLink(Token("shared"), SetLink(Token(str(i)), a)) for i in range(3)]
    atoms = [frame.add(term) for frame, term in zip(frames, terms, strict=False)]
    frames.append(frames[0].frame())
    atoms.append(frames[2].add(terms[2]))
    listed = frames[2].atoms()
    texts = list(map(str, listed))
    for i in order:
        frames[i].discard()
        with space.frame() as other:
            fill(other, i)
        assert atoms == terms and list(map(str, listed[:])) == texts
    assert space.add(terms[::-1]) == atoms[::-1] and atoms[0] != atoms[0].out[1]


def test_a_write_that_takes_over_a_dropped_frames_ids_is_undone_whole(each_way):
    space = AtomSpace()
    fill(space.frame(), 0)

    @writing
    def fail(space):
        space.add(a), space.add(b).increment()
        space[Token("absent")]

    with refused(KeyError):
        fail(space)
    assert not content(space) and space.add(b).count == 0
