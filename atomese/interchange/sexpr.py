"""Atomese text, from and to files and strings."""

from contextlib import nullcontext

from atomese.atoms.access import reading
from atomese.errors import AtomeseOSError, AtomeseValueError
from atomese.interchange.sexpr_reader import SexprReader
from atomese.interchange.sexpr_writer import chunks_of
from atomese.spaces.space import AtomSpace
from atomese.support.checks import instance
from atomese.support.cycle_collector import collector_paused
from atomese.support.files import PathLike, as_path, replacing
from atomese.text.opening import OPENERS, open_text


def read_sexpr(
    path: PathLike, *, into: AtomSpace | None = None, encoding: str = "utf-8"
) -> AtomSpace:
    """Read a file of Atomese, plain or compressed, as a new space or merged `into` one.

    Unknown types are declared, and nothing is evaluated. A fault is reported with its line and
    column, and changes nothing.

    >>> space = AtomSpace()
    >>> _ = space.add(ListLink(Token("a"), Token("b"))).increment(3)
    >>> write_sexpr(space, "atoms.scm")
    >>> read_sexpr("atoms.scm").atoms(ListLink)[0].count
    3
    """
    try:
        with open_text(as_path(path), encoding) as file:
            text = file.read()
    except AtomeseOSError as error:
        if isinstance(path, str) and path.lstrip().startswith(("(", ";")):
            raise AtomeseValueError("read_sexpr takes a path; for text use from_sexpr") from error
        raise
    return _read(text, str(path), into)


def from_sexpr(text: str, *, into: AtomSpace | None = None) -> AtomSpace:
    """Read Atomese from a string, as `read_sexpr` reads a file.

    >>> from_sexpr('(List (Concept "a" (stv 0.9 1)))')[ConceptNode("a")].values
    {'stv': (0.9, 1.0)}
    """
    return _read(instance("the text", text, str).removeprefix("\ufeff"), "the text", into)


@collector_paused()
def _read(text: str, source: str, into: AtomSpace | None) -> AtomSpace:
    reader = SexprReader(text, source)
    if into is None:
        return reader.read()
    instance("into", into, AtomSpace).merge(reader.read())
    return into


@reading
def write_sexpr(space: AtomSpace, path: PathLike) -> None:
    """Write a space as Atomese that OpenCog can load, and that `read_sexpr` reads back whole.

    A name that ends in .gz, .bz2 or .xz is compressed. An older file is replaced only on success.
    """
    store = instance("space", space, AtomSpace)._store
    compress = OPENERS.get(as_path(path).suffix.lower())
    with replacing(path) as file, compress(file, "wb") if compress else nullcontext(file) as out:
        for chunk in chunks_of(store):
            out.write(chunk.encode())


@reading
def to_sexpr(space: AtomSpace) -> str:
    """Return the text that `write_sexpr` would write.

    >>> to_sexpr(from_sexpr('(List (Concept "a"))'))
    '(ListLink (ConceptNode "a"))\\n'
    """
    return "".join(chunks_of(instance("space", space, AtomSpace)._store))
