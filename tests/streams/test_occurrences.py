"""Occurrences that are kept across writes, and those of symbols that are not text."""

from helpers import refused

from atomese import AtomSpace, Word, repeats, successors


def places(hits):
    return [(hit.stream.name, hit.position) for hit in hits]


def test_kept_occurrences_stay_with_their_instances():
    space = AtomSpace()
    stream = space.add_stream([*"abcdede"], level=Word)
    found, runs = space.occurrences(Word("d"), width=1), stream.occurrences(("d", "e"))
    before = [each.instance for each in found]
    space.remove(stream[0], recursive=True)
    assert [each[1:5] for each in found] == [(2, ("c",), "d", ("e",)), (4, ("e",), "d", ("e",))]
    assert [each.instance for each in found] == before
    space.remove(stream[-1], recursive=True)
    stream.append("x")
    assert runs[0].token == "d e"
    with refused(IndexError, "was removed"):
        list(runs)
    name = stream.name
    space.remove_stream(name)
    space.add_stream([*"ddddddd"], name, level=Word)
    with refused(IndexError, "was removed"):
        found[0]
    assert "was removed" in repr(found)


def test_integers_and_bytes_come_back_as_they_went_in():
    numbers, data = AtomSpace().add_stream([5, 10, 7]), AtomSpace().add_stream(b"abc")
    assert numbers.occurrences(10)[0][2:5] == ((5,), 10, (7,))
    assert repr(numbers.occurrences([10, 7])[0]) == "5 [10 7]"
    assert data.occurrences(b"bc")[0][2:5] == (b"a", b"bc", b"")


def test_all_streams_and_lists_of_them_can_be_searched():
    space = AtomSpace()
    streams = space.add_streams([["to", "be"], ["be", "to", "be"]], ["a", "b"], level=Word)
    assert places(space.streams.occurrences(("to", "be"))) == [("a", 0), ("b", 1)]
    assert places(streams[::-1].occurrences("be")) == [("b", 0), ("b", 2), ("a", 1)]
    with refused(ValueError, "empty"):
        streams[:0].occurrences("be")


def test_separators_and_line_breaks_can_be_looked_for():
    space = AtomSpace()
    space.add_stream("a\nb\na\nb")
    space.add_stream(["a", " ", "b", "a", "b"], level=Word)
    assert [each.position for each in space.occurrences("a\nb")] == [0, 4]
    for run, positions in ((("a", "b"), [0, 3]), (("a", " ", "b"), [0])):
        assert [each.position for each in space.occurrences(run, level=Word)] == positions


def test_occurrences_agree_with_statistics_on_words_stored_with_their_spaces():
    lines = [["see", " ", "you", "  ", word] for word in ("soon", "later", "then", "there")]
    streams = AtomSpace().add_streams([*lines, ["see", "\n", "you"]], level=Word)
    for hits in (streams.occurrences(("see", "you")), streams.find('"see" "you"')):
        assert [(hit.position, hit.end, hit.token) for hit in hits] == [(0, 3, "see you")] * 4
    assert successors(streams, "see") == {"you": 4}
    assert repeats(streams)[0][:3] == (("see", "you"), 2, 4)
