"""Atomese text, from and to files and strings."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import cast

from atomese.atoms.access import reading
from atomese.corpora.opening import open_text
from atomese.display.printing import counted, preview
from atomese.errors import AtomeseOSError, AtomeseValueError, AtomeseWarning
from atomese.interchange.exported_atoms import EXPORT_DOCS, Exportable, ExportedAtoms
from atomese.interchange.scheme_forms import SchemeReader
from atomese.interchange.sexpr_reader import STRING
from atomese.interchange.sexpr_writer import chunks_of
from atomese.spaces.space import AtomSpace
from atomese.support.checks import instance, names_a_file
from atomese.support.cycle_collector import collector_paused
from atomese.support.docstrings import fill_docstring
from atomese.support.files import WRITING_DOCS, PathLike, as_path, replacing

_HEADING = b"; A dump that atomese wrote.\n"  # This tells it from a file of the user's own.
_SHOWN_SKIPS = 100
_UP_TO_FIRST_LINE_END = re.compile(rf'(?:[^";\r\n]++|{STRING}|;[^\r\n]*+)*+(\r\n?|\n)', re.DOTALL)

_READING_DOCS = {
    "into_and_skip_code": """
        into : AtomSpace, optional
            A space to merge the atoms into, so that counts add. By default a new space is made.
        skip_code : bool, default False
            Whether to skip each top-level form that holds Scheme code, rather than refuse the
            text. A warning then lists their lines.
        """
}


@fill_docstring(_READING_DOCS)
def read_sexpr(
    path: PathLike,
    *,
    into: AtomSpace | None = None,
    skip_code: bool = False,
    encoding: str = "utf-8",
) -> AtomSpace:
    """Read a file of Atomese, OpenCog's s-expression format.

    Unknown types are guessed from their names. No Scheme is evaluated, but the usual preamble is
    passed over, and `(define name ATOM)` is understood.

    Parameters
    ----------
    path : str or path-like
        The file, which may be compressed as .gz, .bz2 or .xz.
    %(into_and_skip_code)s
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
            cast(io.TextIOWrapper, file).reconfigure(newline="")  # A name may hold a raw CR.
            text = file.read()
    except AtomeseOSError as error:
        if isinstance(path, str) and path.lstrip().startswith(("(", ";")):
            raise AtomeseValueError("read_sexpr takes a path; for text use from_sexpr") from error
        raise
    first = _UP_TO_FIRST_LINE_END.match(text)
    if first:  # A name of several lines has the same ends.
        text = text.replace(first[1], "\n")
    return _read(text, str(path), into, skip_code)


@fill_docstring(_READING_DOCS)
def from_sexpr(text: str, *, into: AtomSpace | None = None, skip_code: bool = False) -> AtomSpace:
    """Read Atomese from a string, as `read_sexpr` reads a file.

    Parameters
    ----------
    text : str
        Any number of atoms, with their counts and values.
    %(into_and_skip_code)s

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
    text = instance("the text", text, str).removeprefix("\ufeff")
    if "(" not in text and names_a_file(text):
        raise AtomeseValueError(f"from_sexpr takes text, and {text!r} names a file; use read_sexpr")
    return _read(text, "the text", into, skip_code)


def _read(text: str, source: str, into: AtomSpace | None, skip_code: bool) -> AtomSpace:
    reader = SchemeReader(text, source, skip_code=instance("skip_code", skip_code, bool))
    if into is not None:
        reader.pending.types.preferred.update(instance("into", into, AtomSpace).type_counts())
    with collector_paused():
        space = reader.read()
    skipped = reader.skipped
    if skipped:
        lines = preview(map(str, _lines_skipped(reader)), len(skipped), _SHOWN_SKIPS)
        message = f"{source}: skipped {counted(len(skipped), 'form')} of Scheme, at line {lines}"
        warnings.warn(message, AtomeseWarning, stacklevel=3)
    if into is None:
        return space
    into.merge(space)
    return into


def _lines_skipped(reader: SchemeReader) -> Iterator[int]:
    line = 1
    for previous, start in pairwise([0, *reader.skipped]):
        line += reader.line_breaks(previous, start)
        yield line


@fill_docstring(EXPORT_DOCS | WRITING_DOCS)
def write_sexpr(space: Exportable, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a space as Atomese that OpenCog can load, and that `read_sexpr` reads back whole.

    To keep a space for this library alone, `space.save` is smaller and much quicker.

    Parameters
    ----------
    %(exported)s
    path : str or path-like
        The file to write. A name that ends in .gz, .bz2 or .xz is compressed. An older file is
        replaced only on success.
    %(overwrite)s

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
    _write(ExportedAtoms(space), path, overwrite)


@reading
def _write(selection: ExportedAtoms, path: PathLike, overwrite: bool) -> None:
    with replacing(path, "dump", overwrite) as out:
        out.write(_HEADING)
        for chunk in chunks_of(selection):
            out.write(chunk.encode())


@fill_docstring(EXPORT_DOCS)
def to_sexpr(space: Exportable) -> str:
    """Return a space as Atomese text, as `write_sexpr` writes it below its heading.

    Parameters
    ----------
    %(exported)s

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
    return _text(ExportedAtoms(space))


@reading
def _text(selection: ExportedAtoms) -> str:
    return "".join(chunks_of(selection))
