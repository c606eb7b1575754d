from helpers import content, refused

from atomese import AtomSpace, ListLink, SequenceLink, Token, freedom, observe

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


def test_every_kind_of_write_to_a_parent_ends_its_frames():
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


def test_single_writes_to_a_frame_stay_there():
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


def test_atoms_follow_frames_that_are_kept_in_turn():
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
