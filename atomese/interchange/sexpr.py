"""Atomese text, from and to files and strings."""

from __future__ import annotations

from contextlib import nullcontext

from atomese.atoms.access import reading
from atomese.errors import AtomeseOSError, AtomeseValueError
from atomese.interchange.sexpr_reader import SexprReader
from atomese.interchange.sexpr_writer import chunks_of
from atomese.spaces.owners import SpaceLike, space_of
from atomese.spaces.space import AtomSpace
from atomese.support.checks import instance
from atomese.support.cycle_collector import collector_paused
from atomese.support.files import PathLike, as_path, replacing
from atomese.text.opening import OPENERS, open_text


def read_sexpr(
    path: PathLike, *, into: AtomSpace | None = None, encoding: str = "utf-8"
) -> AtomSpace:
    """Read a file of Atomese, OpenCog's s-expression format.

    Unknown types are declared as they are met, and no Scheme is evaluated.

    Parameters
    ----------
    path : str or path-like
        The file, which may be compressed as .gz, .bz2 or .xz.
    into : AtomSpace, optional
        A space to merge the atoms into, so that counts add. By default a new space is made.
    encoding : str, default "utf-8"
        The encoding of the file.

    Returns
    -------
    AtomSpace
        The new space, or `into`.

    Raises
    ------
    AtomeseError
        If the file cannot be read, its text has a fault, or a value conflicts with one in `into`.
        A fault is reported with its line and column, and changes nothing.

    Examples
    --------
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

    Parameters
    ----------
    text : str
        Any number of atoms, with their counts and values.
    into : AtomSpace, optional
        A space to merge the atoms into, so that counts add. By default a new space is made.

    Returns
    -------
    AtomSpace
        The new space, or `into`.

    Raises
    ------
    AtomeseError
        If the text has a fault. The message gives its line and column, and nothing is changed.

    Examples
    --------
    >>> from_sexpr('(List (Concept "a" (stv 0.9 1)))')[ConceptNode("a")].values
    {'stv': (0.9, 1.0)}
    """
    return _read(instance("the text", text, str).removeprefix("\ufeff"), "the text", into)


@collector_paused()
def _read(text: str, source: str, into: AtomSpace | None) -> AtomSpace:
    reader = SexprReader(text, source)
    if into is None:
        return reader.read()
    reader.pending.types.preferred.update(instance("into", into, AtomSpace).type_counts())
    into.merge(reader.read())
    return into


@reading
def write_sexpr(space: SpaceLike, path: PathLike) -> None:
    """Write a space as Atomese that OpenCog can load, and that `read_sexpr` reads back whole.

    To keep a space for this library alone, `space.save` is smaller and much quicker.

    Parameters
    ----------
    space : AtomSpace or Tokenizer
        The space to export, or a tokenizer whose space it is.
    path : str or path-like
        The file to write. A name that ends in .gz, .bz2 or .xz is compressed. An older file is
        replaced only on success.

    Raises
    ------
    AtomeseError
        If the file cannot be written, or an atom is too deep or too long to spell as text.

    Examples
    --------
    >>> write_sexpr(from_sexpr('(List (Concept "a"))'), "atoms.scm.gz")
    >>> len(read_sexpr("atoms.scm.gz"))
    2
    """
    store = space_of(space)._store
    compress = OPENERS.get(as_path(path).suffix.lower())
    with replacing(path) as file, compress(file, "wb") if compress else nullcontext(file) as out:
        for chunk in chunks_of(store):
            out.write(chunk.encode())


@reading
def to_sexpr(space: SpaceLike) -> str:
    """Return a space as Atomese text, as `write_sexpr` would write it.

    Parameters
    ----------
    space : AtomSpace or Tokenizer
        The space to export, or a tokenizer whose space it is.

    Returns
    -------
    str
        A line for each atom that no link holds, that has a count or values, or that names a
        stream. Comments at the top declare your own types and each level's settings.

    Examples
    --------
    >>> to_sexpr(from_sexpr('(List (Concept "a"))'))
    '(ListLink (ConceptNode "a"))\\n'
    """
    return "".join(chunks_of(space_of(space)._store))
