import contextlib
import errno
import io
import os
import pickle
import subprocess
import sys
import zlib
from datetime import date
from itertools import product
from pathlib import Path

import msgpack
import numpy as np
import pytest
from helpers import ODD_NAMES, content, refused
from hypothesis import given, settings
from hypothesis import strategies as st

from atomese import (
    AtomeseError,
    AtomSpace,
    EvaluationLink,
    LinkTypeNode,
    ListLink,
    SetLink,
    Token,
    TokenInstance,
    TokenLink,
    Word,
    observe,
    read_sexpr,
)
from atomese.atoms.access import writing
from atomese.interchange import envelope
from atomese.interchange.snapshots import from_bytes, to_bytes

FIXTURES = Path(__file__).parent / "fixtures"


def sample():
    """A space with something of every kind. The fixtures hold it, so it never changes."""
    space, phone = AtomSpace(), Token.subtype("Phone")
    space.add(Token("gone"))
    observe(space, "abab", order=3, window=2)
    space.add_nodes(Token, [*ODD_NAMES, "\u200b\x83"]).increment(2**53 + 1)
    first, second, _ = space.add_streams(
        [["x", "y"], ["ʃ", "i", "p"], []], ["s", "t@", "empty"], level=phone
    )
    first.append("x")
    first[2].increment(3)
    link = space.add(SetLink(first[1], ListLink(first[0], first[0]), ListLink()))
    link.values.update(
        {"mi": 0.1 + 0.2, Word("key"): (True, -(2**63), "ね", (ListLink(phone("a")),))}
    )
    second[0].values["note"] = "first"
    space.remove([Token("gone"), TokenLink(second[1], phone("i"))])
    remove_but_for_its_instances(space, space[phone("i")])
    return space


@writing
def remove_but_for_its_instances(space, token):
    """The releases that wrote the older fixtures left a removed token's instances."""
    space._store.remove(np.array([token._id]))


def sealed(records, version=1):
    body = b"\xdd" + (len(records) + 3).to_bytes(4)
    body += b"".join(
        map(msgpack.packb, ["atomese snapshot", version, *records, {"end crc32": bytes(4)}])
    )[:-4]
    return body + zlib.crc32(body).to_bytes(4)


def test_ten_cycles_change_nothing(tmp_path):
    space = sample()
    for _ in range(10):
        space.save(tmp_path / "space")
        space = AtomSpace.load(tmp_path / "space")
    assert content(space) == content(sample()) and space.settings == sample().settings
    assert list(space.streams) == ["s", "t@", "empty"] and space.stream("s").tokens() == list("xyx")
    assert [path.name for path in tmp_path.iterdir()] == ["space"]


@pytest.mark.parametrize("version", range(1, envelope.VERSION + 1))
def test_every_format_version_opens_whole(version):
    space = AtomSpace.load(FIXTURES / f"version-{version}.msgpack")
    assert content(space) == content(sample()) and space.settings == sample().settings


def timed_sample():
    """Times in every form that format 2 had: in blocks, with holes, and on an instance."""
    space = AtomSpace()
    long = space.add_stream("ab" * 520, "long", times=range(0, 2080, 2))
    space.remove(long[0], recursive=True)
    space.add_stream("xy", "dated", times=[date(2020, 1, 1), date(2021, 1, 1)])
    edited = space.add_stream("ab", "edited", times=[0.5, 1])
    own = space.add(TokenInstance("by hand"))
    space.add([TokenLink(own, Token("c")), EvaluationLink(LinkTypeNode("edited"), edited[1], own)])
    own.values["time"] = 7
    return space


def test_the_times_of_format_2_open_whole():
    assert content(AtomSpace.load(FIXTURES / "version-2-times.msgpack")) == content(timed_sample())
    assert content(read_sexpr(FIXTURES / "version-2-times.scm.gz")) == content(timed_sample())


def columns_sample():
    """A column of each kind, on stored atoms and on positions."""
    space = AtomSpace()
    words = space.add_nodes(Word, map(str, range(300)))
    words.set_values("mi", np.arange(300) / 7)
    words.set_values(Word("key"), np.arange(300) % 3 == 0)
    words[:3].set_values("vector", np.eye(3, dtype=np.float32))
    stream = space.add_stream("abc" * 100, "s", times=range(300))
    stream.instances().set_values("tag", ["x", "y", "ね"] * 100)
    return space


def test_the_columns_of_format_3_open_whole():
    space = AtomSpace.load(FIXTURES / "version-3-columns.msgpack")
    assert content(space) == content(columns_sample())
    assert space.atoms(Word)[:3].get_values("vector").dtype == np.float32


@pytest.mark.parametrize("field", ["key", "dtype", "shape", "names", "narrowed"])
def test_a_tampered_column_loads_whole_or_is_refused(field):
    header, *records = msgpack.unpackb(to_bytes(columns_sample()))[2:-1]
    for number, wrong in product(range(5), [None, 1, "O", "<u2", "|b1", ["x"], [0], [3, 1], {}]):
        entries = list(header["value_columns"])
        entries[number] = entries[number] | {field: wrong}
        with contextlib.suppress(AtomeseError):
            space = from_bytes(sealed([header | {"value_columns": entries}, *records], 3))
            assert dict(space.stream("s")[1].values) and dict(space[Word("1")].values)


def test_users_types_open_in_a_fresh_process():
    script = "import sys, atomese; space = atomese.AtomSpace.load(sys.argv[1])\n"
    script += "print(space.stream('empty').level.sequence)"
    command = [sys.executable, "-c", script, FIXTURES / "version-1.msgpack"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "PhoneSequence\n"


def test_each_kind_of_damage_is_named():
    whole = to_bytes(sample())
    for i in range(len(whole)):
        with refused(ValueError, "cut short"):
            from_bytes(whole[:i])
        with refused(ValueError, "altered" if i < len(whole) - 17 else "altered|cut short"):
            from_bytes(whole[:i] + bytes([whole[i] ^ 4]) + whole[i + 1 :])
    for foreign in (b"plain text", msgpack.packb({"a": 1}), pickle.dumps(sample())):
        with refused(ValueError, "not an atomese snapshot"):
            from_bytes(foreign)
    with refused(ValueError, "newer atomese"):
        from_bytes(sealed([], version=envelope.VERSION + 1))


@settings(max_examples=400)
@given(st.data())
def test_a_tampered_file_with_a_valid_checksum_loads_whole_or_is_refused(data):
    records = RECORDS.copy()
    at = data.draw(st.integers(1, len(records) - 2))
    chunk = bytearray(records[at][1])
    chunk[data.draw(st.integers(0, len(chunk) - 1))] = data.draw(
        st.sampled_from([0, 1, 2, 5, 40, 128, 255])
    )
    records[at] = [records[at][0], bytes(chunk)]
    with contextlib.suppress(AtomeseError):
        space = from_bytes(sealed(records))
        for atom in space:
            assert space[atom] == atom and all(atom in member.incoming() for member in atom.out)
        assert len(content(space)) == len(space)


RECORDS = msgpack.unpackb(to_bytes(sample()))[2:-1]


def test_large_columns_are_split_into_chunks(monkeypatch):
    monkeypatch.setattr("atomese.interchange.snapshots._CHUNK_BYTES", 16)
    snapshot = to_bytes(sample())
    assert len(msgpack.unpack(io.BytesIO(snapshot))) > 50
    assert content(from_bytes(snapshot)) == content(sample())


@pytest.mark.parametrize(
    "failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()]
)
def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch, failure):
    (path := tmp_path / "space").write_bytes(old := to_bytes(AtomSpace()))

    def fail(descriptor):
        raise failure

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        sample().save(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == old


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and modes")
def test_saving_keeps_a_link_and_a_private_mode(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    sample().save(link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600 and len(AtomSpace.load(real))


def test_missing_places_are_named(tmp_path):
    with refused(FileNotFoundError, "cannot read .*nowhere"):
        AtomSpace.load(tmp_path / "nowhere")
    with refused(FileNotFoundError, "cannot write .*nowhere"):
        sample().save(tmp_path / "nowhere" / "space")
