"""A save never replaces a snapshot that changed since its space read or wrote it."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import refused

from atomese import AtomeseError, AtomSpace, Tokenizer, Word, learn


@pytest.fixture(params=["s.atoms", "s.atoms.gz", "s.atoms.bz2", "s.atoms.xz"])
def path(request, tmp_path):
    AtomSpace().save(tmp_path / request.param)
    return tmp_path / request.param


def with_word(path, word):
    space = AtomSpace.load(path)
    space.add(Word(word))
    return space


def test_the_second_of_two_saves_is_refused(path):
    first, second = with_word(path, "a"), with_word(path, "b")
    first.save(path)
    for stale in (second, second.copy(), second.frame()):
        with refused(ValueError, "has changed since"):
            stale.save(path)
    assert list(AtomSpace.load(path)) == [Word("a")]
    second.save(path, overwrite=True)
    with refused(ValueError, "has changed since"):
        first.save(path)
    second.save(path)


def test_a_file_that_was_touched_or_deleted_is_saved_again(path):
    space = with_word(path, "a")
    os.utime(path, (0, 0))
    space.save(path)
    path.unlink()
    space.save(path)
    assert list(AtomSpace.load(path)) == [Word("a")]


def test_a_frame_saves_for_its_parent_only_once_it_is_kept(path):
    space = AtomSpace.load(path)
    frame = space.frame()
    frame.add(Word("a"))
    frame.save(path)
    with refused(ValueError, "has changed since"):
        space.save(path)
    frame.keep()
    space.save(path)


def test_a_tokenizer_is_guarded_too(tmp_path):
    learn(["a cat sat"]).save(path := tmp_path / "t.atoms")
    first, second = Tokenizer.load(path), Tokenizer.load(path)
    first.force("a cat")
    first.save(path)
    with refused(ValueError, "has changed since"):
        second.save(path)


def test_of_saves_that_race_just_one_wins(tmp_path):
    AtomSpace().save(path := tmp_path / "s.atoms")
    start = threading.Barrier(4)

    def try_to_save(word):
        space = with_word(path, word)
        start.wait()
        try:
            space.save(path)
        except AtomeseError:
            return []
        return [Word(word)]

    with ThreadPoolExecutor(4) as pool:
        winners = [word for won in pool.map(try_to_save, "abcd") for word in won]
    assert winners == list(AtomSpace.load(path))
