"""What a snapshot must outlive: a killed process, a full disk, and names that cannot be seen."""

import signal
import subprocess
import sys

import pytest
from helpers import refused

from atomese import AtomSpace, FreedomTokenizer, Token, Tokenizer, observe

KILLED_WHILE_SAVING = """
import os, signal, sys
from atomese import AtomSpace
from atomese import Token

space = AtomSpace.load(sys.argv[1])
space.add(Token("new"))
os.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL)
space.save(sys.argv[1])
"""


@pytest.fixture
def saved(tmp_path):
    space = AtomSpace()
    space.add_nodes(Token, map(str, range(5000)))
    space.save(path := tmp_path / "space.atoms")
    return path


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_killed_save_leaves_the_old_file(saved):
    before = saved.read_bytes()
    ended = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, saved], timeout=300)
    assert ended.returncode == -signal.SIGKILL and saved.read_bytes() == before


@pytest.mark.parametrize("share", [0, 0.5, 0.9999])
def test_a_save_without_room_leaves_the_old_file_and_nothing_else(saved, share):
    resource = pytest.importorskip("resource")
    space, before = AtomSpace.load(saved), saved.read_bytes()
    space.add(Token("new"))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with refused(OSError, "cannot write .*space.atoms"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * len(before)), limits[1]))
        try:
            space.save(saved)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


def test_invisible_characters_are_counted_saved_and_printed(tmp_path):
    text = "a\0b\u200bc\x83"
    observe(space := AtomSpace(), text, order=3)
    FreedomTokenizer(space).save(tmp_path / "model.atoms")
    tokenizer = Tokenizer.load(tmp_path / "model.atoms")
    tokens = tokenizer.space.atoms(Token)
    assert set(text) <= set(tokens.names)
    assert "".join(tokenizer.tokenize(text)) == text
    printed = "".join(map(str, tokens))
    assert printed.isprintable() and all(e in printed for e in (r"\x00", r"\u200b", r"\x83"))
