"""A small edit does no more work in a large space. Work is Python calls and scratch memory."""

import cProfile
import pstats
import tracemalloc

from helpers import refused

from atomese import AtomSpace


def calls_and_bytes(work):
    """Return how many calls some work makes, and the most memory that it takes."""
    tracemalloc.start()
    try:
        with cProfile.Profile() as profile:
            work()
        return pstats.Stats(profile).total_calls, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_step_of_a_sliding_window_is_the_same_at_any_length():
    def step_of(length):
        stream = AtomSpace().add_stream("a" * length, times=range(length))

        def step():
            stream.space.remove(stream[0], recursive=True)
            stream.append("b", length)

        for _ in range(3):
            step()
        return calls_and_bytes(step)

    (calls, size), (calls_when_long, size_when_long) = step_of(1000), step_of(100_000)
    assert calls_when_long < 1.2 * calls and size_when_long < size + 50_000


def test_adding_a_stream_does_not_visit_the_others():
    def calls_among(count):
        space = AtomSpace()
        name = space.add_streams(["ab"] * count)[0].name

        def add():
            with space.frame() as frame:
                frame.add_stream("abc")
            with refused(ValueError, "in use"):
                space.add_stream("abc", name)

        add()
        return calls_and_bytes(add)[0]

    assert calls_among(20_000) < 1.2 * calls_among(200)


def test_removing_a_stream_does_not_list_its_atoms():
    space, length = AtomSpace(), 1_000_000
    for _ in range(2):  # The first round loads the kernels.
        space.add_stream("a" * length, "s")
        calls, size = calls_and_bytes(lambda: space.remove_stream("s"))
    assert calls < 2000 and not space.streams
    assert size < 8 * length  # The ids of its instances alone would take that much.
