"""The AtomSpace: the one object through which users reach a graph."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Self, TypeVar, overload
from weakref import WeakSet

import numpy as np

from atomese.atoms import resolve
from atomese.atoms.access import MISSING, SpaceOwner, reading, writing
from atomese.atoms.atom import Atom, atom_of, new_object
from atomese.atoms.atom_array import AtomArray, array_of
from atomese.atoms.numerals import number_name
from atomese.atoms.settings import Settings, all_settings
from atomese.atoms.shapes import check_shapes
from atomese.atoms.terms import Term
from atomese.atoms.types import TYPE_OF_CODE, AtomType, check_type
from atomese.display import html
from atomese.display.html import Shown
from atomese.display.printing import clip, counted, preview
from atomese.errors import AtomeseValueError
from atomese.spaces import merging, removal
from atomese.spaces.changes import Changes, changes_of
from atomese.spaces.methods import SPACE_DOCS
from atomese.spaces.parts import copy_part
from atomese.spaces.query_methods import QueryMethods
from atomese.spaces.stream_methods import StreamMethods
from atomese.storage import frames
from atomese.storage.flat_columns import flatten_store, restore
from atomese.storage.store import Store
from atomese.storage.translation import translate
from atomese.support.arrays import Ints, ints
from atomese.support.checks import instance, items, ordered
from atomese.support.docstrings import fill_docstring
from atomese.support.files import PathLike

T = TypeVar("T")

_find_under_lock = reading(resolve.find)


@fill_docstring(SPACE_DOCS)
class AtomSpace(QueryMethods, StreamMethods, Shown):
    """A set of unique atoms, with their counts, values and incoming sets.

    A new space is empty. ``term in space``, ``space[term]``, ``len(space)`` and iteration work as
    for a collection, and ``space[term]`` raises a KeyError for a term that is not there. No read
    ever inserts an atom. A write happens entirely or not at all, and threads may share a space.

    Examples
    --------
    >>> space = AtomSpace()
    >>> link = space.add(ListLink(Token("A"), Token("B")))
    >>> link.increment(5), len(space), link in space[Token("A")].incoming()
    (5, 3, True)
    """

    __slots__ = ("__weakref__", "_store")

    def __init__(self) -> None:
        self._store = Store()  # The library's own way in, which `atomese.storage` describes.

    @overload
    def add(self, term: Term) -> Atom: ...
    @overload
    def add(self, term: Iterable[Term]) -> AtomArray: ...
    def add(self, term: Any) -> Atom | AtomArray:
        """Add a term and all that it holds, or find it if it is already there.

        Adding does not count: a new atom's count is 0. Of an atom from another space only the
        structure is copied, without its count or values.

        Parameters
        ----------
        term : Term or iterable of Term
            A term such as ``Token("a")``, or an atom of any space; or many, to add in one step.

        Returns
        -------
        Atom or AtomArray
            The term's atom in this space, or an atom for each of the terms.

        Raises
        ------
        AtomeseTypeError
            If a SequenceLink or a TokenLink has members of the wrong shape.
        """
        add = self._store._fast_path.add  # Python looks this up more slowly as a method.
        try:
            id = add(term._tag, term._packed)
        except (AttributeError, TypeError):
            id = None
        if id is None:
            return self._add_one(term) if isinstance(term, Term) else self._add_many(term)
        atom = new_object(Atom)  # This is `atom_of`, without the cost of a call.
        atom._space = self
        atom._id = id
        return atom

    def _add_one(self, term: Term) -> Atom:
        self._store._open_fast_path(to_writes=True)
        id = self._store._fast_path.add(term._tag, term._packed)
        return atom_of(self, self._add(term) if id is None else id)

    def _add_many(self, terms: Iterable[Term]) -> AtomArray:
        listed: Any = _listed("what is added", terms, items)
        return self._beside(_spaces_of([listed]), lambda: AtomArray(self, self._add_column(listed)))

    @writing
    def _add(self, term: Term) -> int:
        return resolve.add(self._store, term)

    def add_node(self, type: AtomType, name: str) -> Atom:
        """Add one node, or find it if it is already there. This spares making its term.

        Parameters
        ----------
        type : AtomType
            A node type, such as `Token`.
        name : str
            The node's name, which is kept exactly as given.

        Returns
        -------
        Atom
            The node.
        """
        add = self._store._fast_path.add
        try:
            encode_name = type._encode_name
            id = add(type._tag, encode_name(name))
        except (AttributeError, TypeError, UnicodeError):
            id = None
        if id is None:
            return self.add(check_type(type, link=False)(name))
        atom = new_object(Atom)
        atom._space = self
        atom._id = id
        return atom

    def add_link(self, type: AtomType, members: Iterable[Any]) -> Atom:
        """Add one link, or find it if it is already there. This spares making its term.

        Parameters
        ----------
        type : AtomType
            A link type, such as `ListLink`.
        members : iterable of Term
            The terms or atoms that the link holds. Any that the space lacks are added.

        Returns
        -------
        Atom
            The link.
        """
        add_link = self._store._fast_path.add_link
        id = None
        try:
            if type._is_well_shaped is None:
                match members:  # Packing the ids would add a quarter to such a call.
                    case [a, b, c] if a._space is b._space is c._space is self:
                        id = add_link(type._code, a._id, b._id, c._id)
                    case [a, b] if a._space is b._space is self:
                        id = add_link(type._code, a._id, b._id, MISSING)
        except AttributeError:
            pass
        if id is None:
            check = items if check_type(type, link=True).is_unordered else ordered
            term = type(*check("members", members, "a list of atoms"))
            return self._add_one(term)
        atom = new_object(Atom)
        atom._space = self
        atom._id = id
        return atom

    def add_nodes(self, type: AtomType, names: Iterable[str]) -> AtomArray:
        """Add a node for each name, in one step.

        Parameters
        ----------
        type : AtomType
            A node type, such as `Token`.
        names : iterable of str
            The names. A single str is refused.

        Returns
        -------
        AtomArray
            The node for each name, in order. A repeated name gives the same node again.
        """
        check_type(type, link=False)
        names = items("names", names, "a list of str")
        return self._add_nodes(type, list(map(number_name, names) if type._is_number else names))

    @writing
    def _add_nodes(self, type: AtomType, names: list[str]) -> AtomArray:
        return AtomArray(self, self._store.add_nodes(type._code, names))

    def add_links(self, type: AtomType, *columns: Term | Iterable[Term]) -> AtomArray:
        """Add many links in one step. The members are given by column, not by link.

        Parameters
        ----------
        type : AtomType
            A link type, such as `ListLink`.
        *columns : AtomArray, iterable of Term, or Term
            The first member of every link, then the second, and so on. A single term is shared by
            all the links.

        Returns
        -------
        AtomArray
            The link for each row, in order.

        Raises
        ------
        AtomeseValueError
            If there is no column, or the columns differ in length.
        """
        check_type(type, link=True)
        listed = [_listed("a column", column, ordered) for column in columns]
        return self._beside(_spaces_of(listed), lambda: self._add_links(type, listed))

    def _add_links(self, type: AtomType, columns: Sequence[Term | Iterable[Term]]) -> AtomArray:
        found = [self._add(c) if isinstance(c, Term) else self._add_column(c) for c in columns]
        lengths = {len(column) for column in found if not isinstance(column, int)}
        if len(lengths) > 1 or not found:
            raise AtomeseValueError(
                f"add_links takes one or more columns of one length, not of {sorted(lengths)}"
            )
        length = lengths.pop() if lengths else 1
        members = [np.broadcast_to(column, length) for column in found]
        if type._has_rules:
            check_shapes(self._store, type, np.array(members).T)
        return AtomArray(self, self._store.add_columns(type._code, members))

    def _add_column(self, column: Iterable[Term]) -> Ints:
        store = self._store
        if not isinstance(column, AtomArray):
            return ints([resolve.add(store, each) for each in column])
        if column._store is store and store.is_alive(column._ids).all():
            return column._ids
        return translate(column._store, column._ids, store, add=True)

    def _beside(self, others: Iterable[AtomSpace], work: Callable[[], T]) -> T:
        """Write here while reading other spaces. Locks are taken in one order, against deadlock."""
        spaces = sorted({self, *others}, key=lambda space: id(space._store.lock))
        return _holding(spaces[0], spaces[1:], partial(_written, self, work))

    def __contains__(self, term: Any) -> bool:
        find = self._store._fast_path.find
        try:
            id = find(term._tag, term._packed)
            if id is not None:
                return id >= 0
        except (AttributeError, TypeError):
            pass
        return isinstance(term, Term) and self._find(term) >= 0

    def _find(self, term: Term) -> int:
        id = self._store.find_packed(term._tag, term._packed) if isinstance(term, Term) else None
        return _find_under_lock(self._store, term) if id is None else id

    def __getitem__(self, term: Term) -> Atom:
        id = self._find(term)
        if id == MISSING:
            raise resolve.not_there(term)
        return atom_of(self, id)

    def get(self, term: Term) -> Atom | None:
        """Look up a term without adding it.

        Parameters
        ----------
        %(term)s

        Returns
        -------
        Atom or None
            The term's atom, or None if it is not in the space.
        """
        id = self._find(term)
        return atom_of(self, id) if id >= 0 else None

    @reading
    def __len__(self) -> int:
        return len(self._store)

    def __iter__(self) -> Iterator[Atom]:
        return iter(self.atoms())

    @reading
    def atoms(self, type: AtomType | None = None, *, subtypes: bool = True) -> AtomArray:
        """List the atoms of one type, or all atoms.

        Parameters
        ----------
        type : AtomType, optional
            The type to list. By default every atom is listed.
        subtypes : bool, default True
            Whether to include the types below it. `Word` is below `Token`, so ``atoms(Token)``
            lists words too.

        Returns
        -------
        AtomArray
            The atoms as they are now. Later writes do not change the array.
        """
        if type is None:
            return AtomArray(self, self._store.ids())
        check_type(type)
        return AtomArray(self, self._store.ids(type._family if subtypes else (type._code,)))

    @reading
    def type_counts(self) -> dict[AtomType, int]:
        """Count how many atoms there are of each exact type.

        Returns
        -------
        dict of AtomType to int
            The number of atoms, not the sum of their counts, with the commonest type first.
        """
        counts = self._store.cached("type counts", self._store.type_counts, counts=False)
        commonest_first = sorted(counts, key=lambda code: -counts[code])
        return {TYPE_OF_CODE[code]: counts[code] for code in commonest_first}

    def remove(self, atoms: Term | Iterable[Term], recursive: bool = False) -> None:
        """Remove one atom or several, with their counts and values. Their members stay.

        A token takes with it the nodes whose names spell it: the n-grams of its level that contain
        it, and its instances. Inside a stream a line break takes each instance's place, so that the
        stream can still be read. Integers and bytes have no line break, and leave a gap.

        Parameters
        ----------
        atoms : Term or iterable of Term
            What to remove.
        %(recursive)s

        Raises
        ------
        AtomeseKeyError
            If one of the atoms is not in the space.
        AtomeseValueError
            If another link holds one of them and `recursive` is False.
        """
        store = self._store
        if (
            type(atoms) is Atom
            and atoms._space is self
            and recursive is False
            and store._fast_path.remove(atoms._id)
        ):
            return
        instance("recursive", recursive, bool)
        if isinstance(atoms, Term):
            id = self._find(atoms)
            if store.remove_if_unheld(id, removal.may_be_spelled):
                return
        self._remove(_listed("atoms", atoms, items), recursive)

    def _ids_of(self, atoms: Term | Sequence[Term]) -> Ints:
        """Return the ids of atoms that must be in the space. Call this under `reading`."""
        if isinstance(atoms, AtomArray) and atoms._store is self._store:
            return atoms._current_ids()
        terms = [atoms] if isinstance(atoms, Term) else atoms
        return ints([resolve.require(self._store, term) for term in terms])

    @writing
    def _remove(self, atoms: Term | Sequence[Term], recursive: bool) -> None:
        removal.remove(self, self._ids_of(atoms), recursive)

    def _array_of(self, ids: Ints) -> AtomArray:
        """Make an array for an atom, whose own module cannot import arrays."""
        return array_of(self, ids)

    @property
    @reading
    def levels(self) -> tuple[AtomType, ...]:
        """The token types that have symbols here, or were observed."""
        found = {kind for kind in self.type_counts() if kind.is_level} | self.settings.keys()
        return tuple(sorted(found, key=lambda level: level._code))

    @property
    @reading
    def settings(self) -> dict[AtomType, Settings]:
        """A dict from each observed level to the `Settings` with which it was counted."""
        return all_settings(self._store)

    def copy(self, atoms: Term | Iterable[Term] | None = None) -> AtomSpace:
        """Copy the space, or a part of it, with its counts, values, streams and settings.

        Parameters
        ----------
        atoms : Term or iterable of Term, optional
            The atoms to copy, which come with their members at any depth. A position of a stream
            brings its token, its stream's name, and the step from the position before if that is
            copied too. By default the whole space is copied.

        Returns
        -------
        AtomSpace
            An independent space, in which removed atoms take no room. To try out a change, `frame`
            is cheaper.

        Raises
        ------
        AtomeseKeyError
            If one of the atoms is not in the space.

        Examples
        --------
        >>> space = AtomSpace()
        >>> links = space.add_links(ListLink, map(Word, "ab"), map(Word, "bc"))
        >>> links.increment([5, 7])
        >>> part = space.copy(links[links.counts > 5])
        >>> part.atoms(Word).names, part.atoms(ListLink).counts
        (['b', 'c'], array([7]))
        """
        if atoms is None:
            return self._copy_whole()
        return self._copy_listed(_listed("atoms", atoms, items))

    @reading
    def _copy_whole(self) -> AtomSpace:
        twin = AtomSpace()
        restore(twin._store, flatten_store(self._store))
        twin._store.known_files.update(self._store.known_files)
        return twin

    @reading
    def _copy_listed(self, atoms: Term | Sequence[Term]) -> AtomSpace:
        return self._copy_part(self._ids_of(atoms))[0]

    @reading
    def _copy_part(self, ids: Ints) -> tuple[AtomSpace, Ints]:
        """Like `copy` for atoms that are in the space. Also return each one's id in the copy.

        The ids are the same again after the copy has been pickled or saved.
        """
        twin = AtomSpace()
        return twin, copy_part(twin._store, self._store, ids)

    def __copy__(self) -> AtomSpace:
        return self.copy()

    def __deepcopy__(self, memo: object) -> AtomSpace:
        return self.copy()

    def merge(self, other: AtomSpace | SpaceOwner) -> None:
        """Add all the atoms, counts, values and streams of another space to this one.

        Counts add up, so merging the same space twice counts it twice.

        Parameters
        ----------
        other : AtomSpace or Tokenizer
            The space to read, or a tokenizer that has one.

        Raises
        ------
        AtomeseValueError
            If the spaces disagree about a value, a level's settings or a stream of one name, or if
            either was pruned. Nothing is written then.
        """
        source = other.space if isinstance(other, SpaceOwner) else other
        self._beside([instance("other", source, AtomSpace)], lambda: merging.merge(self, source))

    def frame(self) -> Frame:
        """Start a trial version of this space, in constant time.

        Returns
        -------
        Frame
            A space with the same content, whose writes stay apart until `Frame.keep`. A write to
            this space ends its open frames.
        """

        return Frame(self)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the whole space to a snapshot, which `load` reads.

        Parameters
        ----------
        path : str or Path
            The file to write. An existing file is replaced only once the new one is complete.
            A name that ends in .gz, .bz2 or .xz gives a compressed snapshot.
        overwrite : bool, default False
            Whether to replace a file that is not a snapshot, or a snapshot that has changed since
            this space read or wrote it.

        Raises
        ------
        AtomeseOSError
            If the file cannot be written.
        AtomeseValueError
            If the file exists and is not a snapshot, or has changed.
        """
        from atomese.interchange.snapshots import save

        save(self, path, overwrite=overwrite)

    @staticmethod
    def load(path: PathLike) -> AtomSpace:
        """Read a snapshot into a new space. No code in the file is run.

        Parameters
        ----------
        path : str or Path
            A file that `save` wrote.

        Returns
        -------
        AtomSpace
            The saved space.

        Raises
        ------
        AtomeseError
            If the file is missing, damaged or not a snapshot.
        """
        from atomese.interchange.snapshots import load

        return load(path)

    def __reduce__(self) -> tuple[Any, ...]:
        from atomese.interchange.snapshots import from_bytes, to_bytes

        return from_bytes, (to_bytes(self),)

    @reading
    def summary(self) -> str:
        """Describe the space in one line.

        Returns
        -------
        str
            The number of atoms, the levels, and the number of streams.
        """
        notes = {level: f" observed to order {how.order}" for level, how in self.settings.items()}
        levels = [level.name + notes.get(level, "") for level in self.levels]
        parts = [counted(len(self), "atom")]
        if levels:
            noun = "level" if len(levels) == 1 else "levels"
            parts.append(f"{noun} {preview(levels, len(levels))}")
        if self.streams:
            parts.append(counted(len(self.streams), "stream"))
        return "; ".join(parts)

    def __repr__(self) -> str:
        return clip(f"<{self.__class__.__name__}: {self._store.closed or self.summary()}>")

    def _html(self) -> str:
        title = html.title(f"{type(self).__name__}: {self.summary()}")
        types = self.type_counts()
        rows = ((html.literal(kind.name), count) for kind, count in types.items())
        observed = list(self.settings.items())[: html.ROWS]
        notes = "".join(html.note(f"{level} counts: {how}") for level, how in observed)
        return title + (html.table(["type", "atoms"], rows, len(types)) if types else "") + notes


@reading
def _holding(space: AtomSpace, rest: list[AtomSpace], work: Callable[[], T]) -> T:
    return _holding(rest[0], rest[1:], work) if rest else work()


@writing
def _written(space: AtomSpace, work: Callable[[], T]) -> T:
    return work()


def _listed(name: str, terms: Any, check: Callable[..., Iterator[Term]]) -> Term | Sequence[Term]:
    """Run a user's iterator to its end, which must happen before the lock is taken."""
    if isinstance(terms, Term | AtomArray):
        return terms
    return list(check(name, terms, 'a term such as Token("a"), or a list of terms'))


def _spaces_of(columns: Iterable[object]) -> list[AtomSpace]:
    return [column.space for column in columns if isinstance(column, AtomArray)]


class Frame(AtomSpace):
    """A space that starts as its parent is, and keeps its own writes apart until `keep`.

    Leaving a `with` block discards a frame that was not kept. A write to the parent ends its open
    frames, and using one is then an error. The first write to a frame copies nine bytes for each of
    the parent's atoms. A frame that ends gives back the memory of what it added.

    Parameters
    ----------
    parent : AtomSpace
        The space to start from, which may be a frame. It is kept as the attribute `parent`.

    Examples
    --------
    >>> space = AtomSpace()
    >>> with space.frame() as trial:
    ...     _ = trial.add(Token("a"))
    ...     trial.changes().added
    <1 atom: (Token "a")>
    >>> len(space)
    0
    """

    __slots__ = ("_kept", "parent")

    def __init__(self, parent: AtomSpace) -> None:
        self.parent = instance("parent", parent, AtomSpace)
        self._store = reading(Store)(parent._store)
        self._kept: WeakSet[Frame] = WeakSet()  # Kept children, which go where this frame goes.

    def _check_open(self) -> None:
        if self._store is self.parent._store:
            raise AtomeseValueError("this frame was kept, and is now its parent by another name")

    @reading
    def changes(self) -> Changes:
        """Compare the frame with its parent.

        Returns
        -------
        Changes
            The atoms that were added or removed, and the others whose counts or values differ.
        """
        self._check_open()
        return changes_of(self, self.parent)

    @reading
    def keep(self) -> None:
        """Make the frame's content its parent's.

        The frame is then another name for its parent, so later writes to it reach the parent. The
        parent's other frames end.

        Raises
        ------
        AtomeseValueError
            If the frame was already kept, or has ended.
        """
        self._check_open()
        frames.adopt(self.parent._store, self._store)
        aliases = [self]
        for alias in aliases:
            alias._store = self.parent._store
            aliases.extend(alias._kept)
        if isinstance(self.parent, Frame):
            self.parent._kept.add(self)

    def discard(self) -> None:
        """End the frame, and leave its parent as it is.

        Raises
        ------
        AtomeseValueError
            If the frame was already kept.
        """
        with self._store.lock:
            self._check_open()
            frames.discard(self._store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._store is not self.parent._store:
            self.discard()
