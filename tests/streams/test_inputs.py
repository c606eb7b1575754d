"""What streams are made from: integers, bytes, tables, files and iterators."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from helpers import refused

from atomese import AtomSpace, EventBuffer, Word, activation, add_entities, add_scenes, cross_pairs
from atomese.atoms.alphabet import ByteToken, IntegerToken


@pytest.mark.parametrize("form", [list, np.array, pd.Series, bytes, bytearray])
def test_integers_and_bytes_come_back_as_they_went_in(form):
    stream = AtomSpace().add_stream(form([7, 10, 7]), "s")
    stream.append(32), stream.append(np.uint8(0)), stream.extend(form([255]))
    stream = pickle.loads(pickle.dumps(stream))
    assert stream.level is (ByteToken if form in (bytes, bytearray) else IntegerToken)
    assert stream.tokens() == stream.to_pandas()["token"].tolist() == [7, 10, 7, 32, 0, 255]
    assert [each.position for each in stream.space.occurrences(form([7]))] == [0, 2]
    assert repr(stream).endswith(": 7, 10, 7, 32, 0, 255>")


def test_the_level_of_an_iterator_is_inferred_too():
    assert AtomSpace().add_streams([[], iter([5])])[1].tokens() == [5]


def test_temporal_results_give_integers():
    space = AtomSpace()
    stream = space.add_stream([1, 1, 10, 2, 2], times=range(5))
    with EventBuffer(stream) as buffer:
        buffer.add(2, 5)
    active, entities = activation(stream, 1), add_entities(stream, 2, tokens=[1, 2])
    assert active.tokens == [1, 10, 2] and dict(active.at(2)) == {10: 1.0, 1: 0.75}
    assert 10 in active.at(2) and "x" not in active.at(2) and active.of(10, [3]).tolist() == [0.5]
    assert 2 in entities and entities.of(1)[0].successors() == {1: 1, 10: 1}
    assert entities.to_pandas()["token"].tolist() == [each.token for each in entities] == [1, 2]
    assert entities[0].similarity(entities[0]) == pytest.approx(1)
    assert [list(scene.tokens) for scene in add_scenes(stream, [3], tokens=1)] == [[1], [2]]
    pairs = cross_pairs(stream, space.add_stream(["1", "b"], level=Word), (0, 0))
    assert dict(pairs) == {(1, "1"): 1, (1, "b"): 1}


def test_a_table_of_events_gives_a_stream_for_each_id():
    when = pd.to_datetime(["2024-01-03", "2024-01-02", "2024-01-01", "2024-01-03"], utc=True)
    table = pd.DataFrame({"user": [9, 4, 9, 9], "did": ["edit", "in", "in", "out"], "time": when})
    table.index = [3, 2, 1, 0]
    nine, four = AtomSpace().add_events(table["user"], table["did"], table["time"])
    assert (nine.name, nine.level, nine.tokens()) == ("9", Word, ["in", "edit", "out"])
    assert list(nine.times) == list(when[[2, 0, 3]]) and four.times == [when[1]]
    untimed = AtomSpace().add_events(table["did"], table["user"])
    assert [(each.name, each.tokens()) for each in untimed[:2]] == [("edit", [9]), ("in", [4, 9])]
    assert AtomSpace().add_events([], [], []) == []


def test_later_events_are_appended_to_their_streams():
    space = AtomSpace()
    space.add_events([1, 2], ["in", "in"], [10, 11])
    three, one = space.add_events([3.0, 1.0, 1.0], ["in", "out", "edit"], [5, 30, 20.5])
    assert (one.tokens(), one.times) == (["in", "edit", "out"], [10, 20.5, 30])
    assert (three.name, list(space.streams)) == ("3", ["1", "2", "3"])
    size = len(space)
    for columns, message in [
        (([4, 1], ["new", "late"], [0, 29]), 'stream "1": times cannot go back'),
        (([1], ["untimed"]), "has times"),
        (([1], [7], [40]), "level=Word"),
    ]:
        with refused(ValueError, message):
            space.add_events(*columns)
    assert len(space) == size


@pytest.mark.parametrize("column", [list, np.array, pd.Series])
def test_times_may_be_iso_text(column):
    space = AtomSpace()
    times = column(["2024-05-17T09:30:00", " 2024-05-16", "2024-05-17 09:30:00.5"])
    [stream] = space.add_events(["a"] * 3, ["x", "y", "z"], times)
    assert stream.tokens() == ["y", "x", "z"] and str(stream.times[1]) == "2024-05-17 09:30:00"
    assert stream.between("2024-05-17").tokens() == ["x", "z"]
    space.add_events(["zoned"], ["x"], column(["2024-05-17T09:30:00Z"]))
    [zoned] = space.add_events(["zoned"], ["y"], column(["2024-05-17T11:31:00+02:00"]))
    assert (zoned.times[1] - zoned.times[0]).seconds == 60
    for text in ("17/05/2024", "1701011200000", ""):
        with refused(ValueError, "convert it"):
            space.add_events(["b"], ["x"], column([text]))


def test_many_streams_take_times_and_a_source():
    streams = AtomSpace().add_streams(["ab", "", "c"], times=[[1, 2], [], [0.5]], source="a:1.txt")
    assert [each.times for each in streams] == [[1, 2], [], [0.5]]
    assert streams[2].origin == ("a:1.txt", 3) and AtomSpace().add_stream("a").origin is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.add_streams(pd.DataFrame({"text": ["ab"]})), "one column"),
        (lambda s: s.add_stream(pd.DataFrame({"a": [1]})), "one column"),
        (lambda s: s.add_stream({"a": 1}), "keys"),
        (lambda s: s.add_stream({"a", "b"}), "no order"),
        (lambda s: s.add_streams({"a", "b"}, ["x", "y"]), "no order"),
        (lambda s: s.add_stream("ab", times={1: 5, 2: 6}), "keys"),
        (lambda s: s.add_stream(np.zeros((2, 2), int)), "rows or columns"),
        (lambda s: s.add_stream([1, 2.5]), "an int"),
        (lambda s: s.add_stream([1], level=Word), "level of their own"),
        (lambda s: s.add_stream(__file__), "names a file"),
        (lambda s: s.add_streams(["a", "b"], times=[[1]]), "1 time list for 2"),
        (lambda s: s.add_streams(["a", "b"], times=[[1], [1, 2]]), "2 times for 1"),
        (lambda s: s.add_events([1, None], ["a", "b"]), "no id"),
        (lambda s: s.add_events(pd.array([1, None]), ["a", "b"]), "no id"),
        (lambda s: s.add_events([1, 2], ["a", np.nan]), "a str"),
        (lambda s: s.add_events([1, 2], ["a", "b"], [0]), "one length"),
    ],
)
def test_what_would_be_taken_for_something_else_is_refused(call, message):
    with refused(Exception, message):
        call(space := AtomSpace())
    assert not len(space)


def test_a_path_gives_a_stream_for_each_line(tmp_path):
    (path := tmp_path / "book.txt").write_bytes(b"\xef\xbb\xbfab\r\n\r\nc\r\n")
    streams = AtomSpace().add_streams(path)
    assert [(each.tokens(), each.origin) for each in streams] == [
        (["a", "b"], ("book.txt", 1)),
        (["c"], ("book.txt", 3)),
    ]


def test_a_record_has_the_line_on_which_it_starts(tmp_path):
    path = tmp_path / "genes.fasta"
    path.write_text(">one\nAC\nGT\n>two\nGG\n")
    origins = [stream.origin for stream in AtomSpace().add_streams(path)]
    assert origins == [("genes.fasta", 1), ("genes.fasta", 4)]


@pytest.mark.parametrize(
    "call",
    [
        lambda s, slow: s.space.add_stream(slow("ab"), times=slow([1, 2])),
        lambda s, slow: s.space.add_streams(slow([slow("a")]), slow("n"), times=slow([slow([1])])),
        lambda s, slow: s.space.add_events(slow("n"), slow("a"), slow([1])),
        lambda s, slow: s.extend(slow("c"), slow([3])),
        lambda s, slow: s.set_times(slow([5, 6])),
        lambda s, slow: EventBuffer(s).update(slow([("c", 3)])),
        lambda s, slow: activation(s, 1).of("a", slow([1])),
        lambda s, slow: add_entities(s, 1, slow("a")),
        lambda s, slow: add_scenes(s, slow([1])),
    ],
)
def test_no_lock_is_held_while_an_iterator_runs(call):
    stream, sizes = AtomSpace().add_stream("ab", times=[1, 2]), []
    with ThreadPoolExecutor(1) as pool:

        def slow(values):
            for value in values:
                sizes.append(pool.submit(len, stream.space).result(timeout=5))
                yield value

        call(stream, slow)
    assert sizes
