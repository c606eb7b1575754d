"""Writing a file never destroys another, and never leaves half of one."""

import bz2
import gzip
import lzma
import os
import subprocess
import sys
from functools import partial

import pytest
from helpers import content, refused

from atomese import (
    AtomSpace,
    LanguageModel,
    explore,
    from_sexpr,
    learn,
    read_sexpr,
    write_hif,
    write_sexpr,
)
from atomese.support.files import replacing


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "kept").write_text("precious")
    return path


def test_a_snapshot_replaces_only_a_snapshot_or_an_empty_file(path):
    for owner in (from_sexpr('(Concept "a")'), learn(["the cat sat"])):
        path.write_text("precious")
        with refused(ValueError, "not an atomese snapshot.*overwrite=True"):
            owner.save(path)
        assert path.read_text() == "precious"
        owner.save(path, overwrite=True)
        assert len(AtomSpace.load(path))
    for size in (30, 0):  # One that was cut short, and one from `tempfile`.
        os.truncate(path, size)
        AtomSpace().save(path)
        assert not len(AtomSpace.load(path))


@pytest.fixture(scope="module")
def writers():
    tokenizer = learn(['the cat, "the" =dog sat'])
    tokenizer.force(["new york"])
    streams = AtomSpace().add_stream("ab")
    return [
        tokenizer.save_lexicon,
        LanguageModel(streams).write_arpa,
        LanguageModel(streams, order=1).write_arpa,
        *(partial(write, tokenizer) for write in (write_sexpr, write_hif, explore)),
        partial(write_sexpr, from_sexpr('(Concept "a")')),
    ]


USERS_FILES = {
    "corpus": b"Call me Ishmael.\n",
    "word list": b"word,count of syllables\ncat,1\n",
    "unranked list": b"word,count\ncat,1\ndog,2\n",
    "annotated list": b"word\tcount\ncat\t2\tcheck this\n",
    "scheme": b'(ConceptNode "mine")\n',
    "kenlm": b"\\data\\\nngram 1=3\n\n\\1-grams:\n-1\t<unk>\t0\n0\t<s>\t0\n",
    "hif": b'{"network-type": "undirected", "metadata": {}, "incidences": []}',
    "page": b"<!doctype html>\n<title>mine</title>",
    "damaged archive": b"\x1f\x8b not really",
}


@pytest.mark.parametrize("what", [*USERS_FILES, "snapshot", "renamed snapshot"])
def test_an_export_replaces_another_kind_of_file_only_if_told_to(path, writers, what):
    AtomSpace().save(saved := path.with_name("a.gz" if "renamed" in what else "a"))
    precious = USERS_FILES.get(what) or saved.read_bytes()
    for write in writers:
        path.write_bytes(precious)
        with refused(ValueError, "not an atomese.*overwrite=True"):
            write(path)
        assert path.read_bytes() == precious
        write(path, overwrite=True)
        assert path.read_bytes() != precious


@pytest.mark.parametrize("name", ["out", "out.csv", "out.tsv.xz"])
def test_an_export_replaces_its_own_kind(tmp_path, writers, name):
    for write in writers:
        write(path := tmp_path / name)
        first = path.read_bytes()
        write(path)
        assert path.read_bytes() == first
        path.unlink()


def test_a_file_that_appears_during_the_writing_is_kept(tmp_path):
    with refused(ValueError, "not an atomese dump"), replacing(tmp_path / "new", "dump"):
        (tmp_path / "new").write_text("precious")
    assert (tmp_path / "new").read_text() == "precious"


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_a_snapshot_is_compressed_by_its_name(tmp_path, suffix, module):
    space, path = from_sexpr('(Concept "a")'), tmp_path / f"space.atoms.{suffix}"
    space.save(tmp_path / "plain")
    path.write_bytes(plain := (tmp_path / "plain").read_bytes())  # As the first release saved it.
    for _ in range(2):
        assert content(AtomSpace.load(path)) == content(space)
        space.save(path)
        assert module.decompress(path.read_bytes()) == plain
    os.truncate(path, 40)
    with refused(ValueError, "cannot decompress"):
        AtomSpace.load(path)


def test_a_read_only_file_is_kept(path, monkeypatch):
    path.chmod(0o444)
    if os.access(path, os.W_OK):  # Root may write anything.
        monkeypatch.setattr(os, "access", lambda path, _: path.stat().st_mode & 0o200)
    for write in (
        lambda: AtomSpace().save(path, overwrite=True),
        lambda: write_sexpr(AtomSpace(), path),
    ):
        with refused(OSError, "read-only"):
            write()
    assert path.read_text() == "precious"


@pytest.mark.parametrize("nameless", [True, False])
def test_a_file_is_replaced_whole_and_keeps_its_mode(path, monkeypatch, nameless):
    if not nameless:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), replacing(path, "dump", True) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert path.read_text() == "precious" and list(path.parent.iterdir()) == [path]
    with replacing(path, "dump", True) as file:
        file.write(b"whole")
    assert path.read_text() == "whole" and path.stat().st_mode & 0o777 == 0o600
    assert list(path.parent.iterdir()) == [path]


def test_a_killed_process_leaves_no_part_behind(path):
    try:
        os.close(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY))
    except (AttributeError, OSError):
        pytest.skip("this file system has no nameless files")
    script = (
        "import os, sys; from atomese.support.files import replacing\n"
        "with replacing(sys.argv[1], 'dump', True) as file: file.write(bytes(99999)); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert path.read_text() == "precious" and list(path.parent.iterdir()) == [path]


def test_a_descriptor_is_written_through_even_behind_a_link(path):
    with path.open("a") as log:
        (link := path.with_name("link")).symlink_to(f"/dev/fd/{log.fileno()}")
        with replacing(link, "snapshot") as file:
            file.write(b" and")
        log.write(" more")
    assert path.read_text() == "precious and more"


def test_the_name_inside_a_gzip_file_is_its_own(tmp_path):
    write_sexpr(from_sexpr('(Concept "a")'), path := tmp_path / "a.scm.gz")
    data = path.read_bytes()
    assert data[10:16] == b"a.scm\0" and b'"a"' in gzip.decompress(data)
    assert len(read_sexpr(path)) == 1
