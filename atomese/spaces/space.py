"""The AtomSpace: the one object through which users reach a graph."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Self, TypeVar
from weakref import WeakSet

import numpy as np

from atomese.atoms import resolve, settings
from atomese.atoms.access import reading, writing
from atomese.atoms.atom import Atom, AtomArray, atom_of, new_object
from atomese.atoms.shapes import check_shape, check_shapes
from atomese.atoms.terms import Term
from atomese.atoms.types import TYPE_OF_CODE, AtomType, Token, check_level, check_type
from atomese.display import html
from atomese.display.html import Shown
from atomese.display.printing import clip, counted, preview
from atomese.errors import AtomeseValueError
from atomese.spaces import merging
from atomese.spaces.changes import Changes, changes_of
from atomese.storage import frames
from atomese.storage.fast_path import FastPath
from atomese.storage.flat_columns import flatten_store, restore
from atomese.storage.reads import pack_members
from atomese.storage.store import Store
from atomese.storage.translation import translate
from atomese.streams import concordance, editing, timestamps
from atomese.streams.clocks import Time
from atomese.streams.stream import Stream, Streams
from atomese.support.arrays import Ints, ints
from atomese.support.checks import instance, integer, items, lines_of

if TYPE_CHECKING:
    from atomese.queries.patterns import Clause
    from atomese.queries.rows import Row, Rows

T = TypeVar("T")

_encode = str.encode


class AtomSpace(Shown):
    """A set of unique atoms, with their counts, values and incoming sets.

    No read ever inserts. A write is all or nothing, and threads may share a space.

    >>> space = AtomSpace()
    >>> link = space.add(ListLink(Token("A"), Token("B")))
    >>> link.increment(5), len(space), link in space[Token("A")].incoming()
    (5, 3, True)
    """

    __slots__ = ("__weakref__", "_fast_path", "_store")

    def __init__(self) -> None:
        self._store = Store()  # The interface over arrays of ids that the library's layers use.
        self._fast_path = FastPath()

    def atom(self, id: int) -> Atom:
        """Wrap an id that came from `store`."""
        id = integer("an id", id, 0)
        if not self._store.knows(ints([id])):
            raise AtomeseValueError(f"the space has no atom with the id {id}")
        return atom_of(self, id)

    def add(self, term: Term) -> Atom:
        """Add a term and all that it holds. From another space, only the structure is copied."""
        return atom_of(self, self._add(term))

    @writing
    def _add(self, term: Term) -> int:
        return resolve.add(self._store, term)

    def add_node(self, type: AtomType, name: str) -> Atom:
        """Add one node, or return it if it is there."""
        fast = self._fast_path
        try:
            id = fast.add(fast.columns, type._code, _encode(name)) if type._quick_node else -1
        except (AttributeError, TypeError, UnicodeError):
            id = -1
        if id < 0:
            id = self._add(check_type(type, link=False)(name))
            fast.open(self._store)
        atom = new_object(Atom)
        atom._space = self
        atom._id = id
        return atom

    def add_link(self, type: AtomType, members: Iterable[Any]) -> Atom:
        """Add one link over terms or atoms, or return it if it is there."""
        fast, id = self._fast_path, -1
        try:
            if type._quick_link:
                match members:
                    case [a, b, c] if a._space is b._space is c._space is self:
                        id = fast.link(fast.columns, type._code, a._id, b._id, c._id)
                    case [a, b] if a._space is b._space is self:
                        id = fast.link(fast.columns, type._code, a._id, b._id, -1)
        except AttributeError:
            pass
        if id < 0:
            id = self._add_any_link(check_type(type, link=True), members)
        atom = new_object(Atom)
        atom._space = self
        atom._id = id
        return atom

    def _add_any_link(self, type: AtomType, members: Iterable[Any]) -> int:
        fast, members = self._fast_path, list(items("members", members, "a list of atoms"))
        ids = [each._id for each in members if each.__class__ is Atom and each._space is self]
        if len(ids) == len(members):
            check_shape(self._store, type, ids)
            if (id := fast.add(fast.columns, type._code, pack_members(type._code, ids))) >= 0:
                return id
        id = self._add_link(type, members)
        fast.open(self._store)
        return id

    @writing
    def _add_link(self, type: AtomType, members: Iterable[Term]) -> int:
        store = self._store
        ids = [resolve.add(store, each) for each in members]
        check_shape(store, type, ids)
        return store.add_link(type._code, ids)

    @writing
    def add_nodes(self, type: AtomType, names: Iterable[str]) -> AtomArray:
        """Add a node for each name."""
        code = check_type(type, link=False)._code
        return AtomArray(
            self, self._store.add_nodes(code, list(items("names", names, "a list of str")))
        )

    def add_links(self, type: AtomType, *columns: Term | Iterable[Term]) -> AtomArray:
        """Add a link for each row, given a column for each position.

        A column is an array of atoms, a list of terms, or one term that every row shares.
        """
        foreign = [c.space for c in columns if isinstance(c, AtomArray)]
        return self._beside(foreign, lambda: self._add_links(check_type(type, link=True), columns))

    def _add_links(self, type: AtomType, columns: Sequence[Term | Iterable[Term]]) -> AtomArray:
        found = [self._add(c) if isinstance(c, Term) else self._add_column(c) for c in columns]
        lengths = {len(column) for column in found if not isinstance(column, int)}
        if len(lengths) > 1 or not found:
            raise AtomeseValueError(
                f"add_links takes one or more columns of one length, not of {sorted(lengths)}"
            )
        rows = np.empty((len(found), lengths.pop() if lengths else 1), np.int64).T
        for position, column in enumerate(found):
            rows[:, position] = column
        check_shapes(self._store, type, rows)
        return AtomArray(self, self._store.add_links(type._code, rows))

    def _add_column(self, column: Iterable[Term]) -> Ints:
        store = self._store
        if not isinstance(column, AtomArray):
            return ints([resolve.add(store, each) for each in items("a column", column, "atoms")])
        if column._store is store and store.is_alive(column._ids).all():
            return column._ids
        return translate(column._store, column._ids, store, add=True)

    def _beside(self, others: Iterable[AtomSpace], work: Callable[[], T]) -> T:
        """Write here while reading other spaces. Locks are taken in one order, against deadlock."""
        spaces = sorted({self, *others}, key=lambda space: id(space._store.lock))

        def holding(space: AtomSpace, rest: list[AtomSpace]) -> T:
            if rest:
                return reading(holding)(rest[0], rest[1:])
            return writing(lambda _: work())(self)

        return holding(self, spaces)

    @reading
    def __contains__(self, term: object) -> bool:
        return isinstance(term, Term) and resolve.find(self._store, term) >= 0

    @reading
    def __getitem__(self, term: Term) -> Atom:
        return atom_of(self, resolve.require(self._store, term))

    @reading
    def get(self, term: Term) -> Atom | None:
        """Return the atom for a term, or None if it is not in the space."""
        id = resolve.find(self._store, term)
        return atom_of(self, id) if id >= 0 else None

    @reading
    def __len__(self) -> int:
        return len(self._store)

    def __iter__(self) -> Iterator[Atom]:
        return iter(self.atoms())

    @reading
    def atoms(self, type: AtomType | None = None, *, subtypes: bool = True) -> AtomArray:
        """Return the atoms of a type, or all, as they are now."""
        if type is None:
            return AtomArray(self, self._store.ids())
        check_type(type)
        return AtomArray(self, self._store.ids(type._family if subtypes else (type._code,)))

    @reading
    def type_counts(self) -> dict[AtomType, int]:
        """Count the atoms of each exact type, commonest first."""
        counts = self._store.cached("type counts", self._store.type_counts, counts=False)
        return {
            TYPE_OF_CODE[code]: counts[code] for code in sorted(counts, key=lambda c: -counts[c])
        }

    @writing
    def remove(self, atoms: Term | Iterable[Term], recursive: bool = False) -> None:
        """Remove one atom or several, with their counts and values. Their members stay.

        While another link holds one, this is refused, unless `recursive` removes those links too.
        """
        store, recursive = self._store, instance("recursive", recursive, bool)
        if isinstance(atoms, AtomArray) and atoms._store is store:
            ids = atoms._current_ids()
        else:
            terms = (
                [atoms] if isinstance(atoms, Term) else items("atoms", atoms, "one or more atoms")
            )
            ids = ints([resolve.require(store, term) for term in terms])
        holders = store.holders(ids, deep=recursive)
        if len(holders) and not recursive:
            members = store.members(holders)[0]
            held = atom_of(self, members[np.isin(members, ids)].item(0))
            links = len(held.incoming())
            raise AtomeseValueError(
                f"cannot remove {held!r}: {counted(links, 'link')} hold{'s' * (links == 1)} it; "
                "pass recursive=True to remove them too"
            )
        store.remove(np.concatenate([ids, holders]))

    @writing
    def add_stream(
        self,
        symbols: Iterable[str],
        name: str | None = None,
        *,
        level: AtomType = Token,
        times: Iterable[Time] | None = None,
    ) -> Stream:
        """Store a text, or a sequence of symbols at another level, position by position.

        Each position is a TokenInstance, its TokenLink and an EvaluationLink from the one before.
        Nothing is counted: `observe` does that. `times` gives each a number or a datetime.
        """
        stream = self.add_streams([symbols], None if name is None else [name], level=level)[0]
        if times is not None:
            stream.set_times(times)
        return stream

    @writing
    def add_streams(
        self,
        lines: Iterable[Iterable[str]],
        names: Iterable[str] | None = None,
        *,
        level: AtomType = Token,
    ) -> list[Stream]:
        """Store many streams at once, as `add_stream` stores one."""
        store, rows = self._store, list(lines_of("lines", lines, "a list of lines"))
        if names is None:
            names = editing.fresh_names(len(rows))
        else:
            names = list(items("names", names, "a list of str"))
            editing.check_names_free(store, names)
        if len(names) != len(rows):
            raise AtomeseValueError(f"got {len(names):,} names for {counted(len(rows), 'stream')}")
        tokens, bounds = editing.add_tokens(store, rows, check_level(level))
        nodes = editing.start_streams(store, names, tokens, bounds)
        timestamps.forget(store, nodes.tolist())  # A name may outlive its stream and its times.
        for node in nodes[bounds[1:] == bounds[:-1]].tolist():
            editing.mark_empty(store, node, level)
        return [Stream(self, node) for node in nodes.tolist()]

    @reading
    def stream(self, name: str) -> Stream:
        """Return a stream by name, whether `add_stream` made it or it was built by hand."""
        stream = self.streams[name]
        stream._indexes()
        return stream

    @property
    def streams(self) -> Streams:
        """The streams, as a mapping from their names."""
        return Streams(self)

    @writing
    def remove_stream(self, name: str, recursive: bool = False) -> None:
        """Remove a stream's name, instances and links, even around a gap. Its tokens stay."""
        own = editing.own_atoms(self._store, self.streams[name]._node)
        self.remove(AtomArray(self, own), recursive)

    def occurrences(
        self, token: concordance.Sought, width: int = 10, *, level: AtomType = Token
    ) -> concordance.Concordance:
        """List where a token, or a run of them, occurs in the streams, with `width` either side."""
        return concordance.in_space(self, token, check_level(level), width)

    @property
    @reading
    def levels(self) -> tuple[AtomType, ...]:
        """The token types that have symbols here, or were observed."""
        found = {kind for kind in self.type_counts() if kind.is_level} | self.settings.keys()
        return tuple(sorted(found, key=lambda level: level._code))

    @property
    @reading
    def settings(self) -> dict[AtomType, settings.Settings]:
        """How each observed level was counted."""
        return settings.all_settings(self._store)

    @reading
    def copy(self) -> AtomSpace:
        """Return an independent space with the same content. Removed atoms take no room in it."""
        twin = AtomSpace()
        restore(twin._store, flatten_store(self._store))
        return twin

    def __deepcopy__(self, memo: object) -> AtomSpace:
        return self.copy()

    __copy__ = copy

    def merge(self, other: AtomSpace) -> None:
        """Add all of another space to this one. Counts add up.

        Differing values, settings or streams of one name are refused, and nothing is written.
        """
        self._beside([instance("other", other, AtomSpace)], lambda: merging.merge(self, other))

    def match(
        self,
        *clauses: Clause,
        where: Callable[[Row], object] | None = None,
        limit: int | None = None,
    ) -> Rows:
        """Return each way to ground the variables so that every clause holds, exactly once.

        A clause is a term with `Variable`, `Glob`, `AnyOf` or `Quote` in it, a `Where` or an
        `Absent`. `where` keeps the rows that it returns true for, and `limit` stops early.
        """
        from atomese.queries.matching import match

        return match(self, *clauses, where=where, limit=limit)

    def rewrite(
        self,
        *clauses: Clause,
        add: Term,
        where: Callable[[Row], object] | None = None,
        limit: int | None = None,
    ) -> AtomArray:
        """Add the template `add` for each row of a `match`, and return its atom for each row."""
        from atomese.queries.matching import rewrite

        return rewrite(self, *clauses, add=add, where=where, limit=limit)

    def frame(self) -> Frame:
        """Return a copy-on-write child of this space, in constant time. See `Frame`."""

        return Frame(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a snapshot. A file that is there is replaced only by a whole new one."""
        from atomese.interchange.snapshots import save

        save(self, path)

    @staticmethod
    def load(path: str | PathLike[str]) -> AtomSpace:
        """Read a snapshot. No code in it is run, and a damaged one is an error."""
        from atomese.interchange.snapshots import load

        return load(path)

    def __reduce__(self) -> tuple[Any, ...]:
        from atomese.interchange.snapshots import from_bytes, to_bytes

        return from_bytes, (to_bytes(self),)

    @reading
    def summary(self) -> str:
        """Say in a line what the space holds."""
        observed = self.settings
        levels = [
            f"{level} observed to order {observed[level].order}"
            if level in observed
            else level.name
            for level in self.levels
        ]
        parts = [counted(len(self), "atom")]
        parts += [f"level{'s' * (len(levels) > 1)} {preview(levels, len(levels))}"] * bool(levels)
        parts += [counted(len(self.streams), "stream")] * bool(self.streams)
        return "; ".join(parts)

    def __repr__(self) -> str:
        return clip(f"<{self.__class__.__name__}: {self._store.closed or self.summary()}>")

    def _html(self) -> str:
        title, types = html.title(f"{type(self).__name__}: {self.summary()}"), self.type_counts()
        rows = ((html.literal(kind.name), count) for kind, count in types.items())
        observed = list(self.settings.items())[: html.ROWS]
        notes = "".join(html.note(f"{level} counts: {how}") for level, how in observed)
        return title + (html.table(["type", "atoms"], rows, len(types)) if types else "") + notes


class Frame(AtomSpace):
    """A space that starts as its parent is, and keeps its own writes apart until `keep`.

    Leaving a `with` block discards a frame that was not kept. A write to the parent ends its open
    frames. The first write to a frame copies nine bytes for each of the parent's atoms.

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
        self._fast_path = FastPath()
        self._kept: WeakSet[Frame] = WeakSet()  # Kept children, which go where this frame goes.

    def _check_open(self) -> None:
        if self._store is self.parent._store:
            raise AtomeseValueError("this frame was kept, and is now its parent by another name")

    @reading
    def changes(self) -> Changes:
        """List the atoms added or removed, and the others whose counts or values differ."""
        self._check_open()
        return changes_of(self, self.parent)

    @reading
    def keep(self) -> None:
        """Make the frame's content its parent's. Its atoms are then the parent's too."""
        self._check_open()
        frames.adopt(self.parent._store, self._store)
        aliases = [self]
        for alias in aliases:
            alias._store = self.parent._store
            aliases.extend(alias._kept)
        if isinstance(self.parent, Frame):
            self.parent._kept.add(self)

    def discard(self) -> None:
        """End the frame, and leave its parent as it is."""
        with self._store.lock:
            self._check_open()
            frames.discard(self._store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._store is not self.parent._store:
            self.discard()
