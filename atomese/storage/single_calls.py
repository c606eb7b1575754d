"""The kernels behind `FastPath`. Each holds the GIL, and does all of its work or returns None.

They run only as machine code. Importing this loads numba, so it waits until that is earned.
"""

from typing import Any

from numba.types import NamedTuple, boolean, int64, uint16, uint32

from atomese.storage import packing
from atomese.storage.change_log import ATOM, COUNT_CHANGE
from atomese.storage.codes import (
    LINK,
    MAX_COUNT,
    MISSING,
    SIZE,
    SURVEYED,
    TOKEN_INSTANCE,
    UNORDERED,
)
from atomese.storage.hashing import intern_free, pack_name, wide
from atomese.storage.packing import CODE_BYTES, ID_BYTES, OPAQUE, SERIAL_BYTES
from atomese.storage.permissions import (
    HAS_COLUMNS,
    HAS_ROWS,
    READS,
    ROOM,
    SERIAL,
    UNSPELLED_SIZE,
    UNSPELLED_TYPE,
    Columns,
)
from atomese.support.kernels import inline_kernel, unchecked_kernel
from atomese.support.kernels.cheap_calls import (
    BORROWED_BYTES,
    PYTHON_OBJECT,
    Bundle,
    BundleType,
    discard,
    enter,
)

_NODE_PART = packing.NODE
_LINK_PART = packing.LINK
_ATOM_PART = packing.ATOM
# How many bytes at least follow the mark of each kind of part, by that mark's low bits.
_HEAD_BYTES = (0, SERIAL_BYTES + ID_BYTES, CODE_BYTES + 1, CODE_BYTES)
_PART_BITS = 3
_COLON = ord(":")
DECLINED = -2  # What the helpers return where a kernel returns None.

_INTS = int64[::1]
_WORDS = uint32[::1]
_FLAGS = boolean[::1]
_COLUMN_TYPES = Columns(
    permits=_INTS,
    stack=_INTS,
    header=_INTS,
    types=uint16[::1],
    offsets=_WORDS,
    words=_WORDS,
    slots=_WORDS,
    ever_held=_FLAGS,
    alive=_FLAGS,
    counts=_INTS,
    live=_INTS,
    ring=int64[:, ::1],
    total=_INTS,
)
_COLUMNS = NamedTuple(_COLUMN_TYPES, Columns)
_BUNDLE = BundleType([("content", _COLUMNS)])


@inline_kernel
def _note(c: Columns, atom: int, count_change: int) -> None:
    """Enter a change in the log, which is a ring whose length is a power of two."""
    row = c.total[0] & (len(c.ring) - 1)
    c.ring[row, ATOM] = atom
    c.ring[row, COUNT_CHANGE] = count_change
    c.total[0] += 1
    if len(c.ring) > 1 and row & (len(c.ring) // 4 - 1) == 0:
        c.permits[ROOM] = 0  # This call ends as usual, and the next has the log drained first.


@inline_kernel
def _is_there(c: Columns, atom: int) -> bool:
    """Tell whether an id is that of a stored atom in the space."""
    return 0 <= atom < c.header[SIZE] and c.alive[atom]


@inline_kernel
def _free(c: Columns) -> int:
    """Return where the table's free words start. An atom is spelled out there to be looked up."""
    return wide(c.offsets[c.header[SIZE]])  # type: ignore[no-any-return]


@inline_kernel
def _resolve(c: Columns, code: int, stop: int, add: bool) -> int:
    """Return the atom that the free words up to `stop` spell. Unless `add`, it may be MISSING."""
    atom: int = intern_free(c.header, c.types, c.offsets, c.words, c.slots, code, stop, add)
    if atom == MISSING or c.alive[atom]:
        return atom
    if not add:
        return MISSING
    c.alive[atom] = True
    c.live[0] += 1
    _note(c, atom, 0)
    return atom


@inline_kernel
def _resolve_node(c: Columns, code: int, text: bytes, start: int, stop: int, add: bool) -> int:
    """Like `_resolve`, for the node that `text[start:stop]` names. It may be DECLINED."""
    if code == TOKEN_INSTANCE and c.permits[HAS_ROWS]:
        for at in range(start, stop):
            if text[at] == _COLON:  # Then it may be a computed instance.
                return DECLINED
    return _resolve(c, code, pack_name(text, start, stop, c.words, _free(c)), add)


@inline_kernel
def _resolve_link(c: Columns, code: int, first: int, arity: int, add: bool) -> int:
    """Like `_resolve`, for the link of the atoms on the stack from `first` on."""
    start = _free(c)
    for i in range(arity):
        member = c.stack[first + i]
        if member == MISSING:
            return MISSING
        at = start + i
        # An unordered link is stored with its members sorted, so insert this one in its place.
        while code & UNORDERED and at > start and c.words[at - 1] > member:
            c.words[at] = c.words[at - 1]
            at -= 1
        c.words[at] = member
    return _resolve(c, code, start + arity, add)


@inline_kernel
def _number(packed: bytes, at: int, size: int) -> int:
    """Read an integer of `size` bytes, the lowest first."""
    number = 0
    for i in range(size):
        number |= wide(packed[at + i]) << (8 * i)
    return number


@inline_kernel
def _walk(c: Columns, packed: bytes, add: bool) -> int:
    """Resolve the parts of a packed term in turn. The stack holds those that await their link.

    A walk that does not decline without `add` will not decline with it.
    """
    at = 0
    depth = 0
    while at < len(packed):
        part = packed[at]
        at += 1
        if at + _HEAD_BYTES[part & _PART_BITS] > len(packed):
            return DECLINED
        if part == _NODE_PART:
            code = _number(packed, at, CODE_BYTES)
            start = at + CODE_BYTES
            at = start
            while at < len(packed) and packed[at] < OPAQUE:
                at += 1
            atom = _resolve_node(c, code, packed, start, at, add)
            if atom == DECLINED:
                return DECLINED
        elif part == _LINK_PART and packed[at + CODE_BYTES] <= depth:
            arity = wide(packed[at + CODE_BYTES])
            depth -= arity
            atom = _resolve_link(c, _number(packed, at, CODE_BYTES), depth, arity, add)
            at += CODE_BYTES + 1
        elif part == _ATOM_PART and _number(packed, at, SERIAL_BYTES) == c.permits[SERIAL]:
            atom = _number(packed, at + SERIAL_BYTES, ID_BYTES)
            at += SERIAL_BYTES + ID_BYTES
            if not _is_there(c, atom):
                return DECLINED
        else:
            return DECLINED
        c.stack[depth] = atom
        depth += 1
    return c.stack[0]  # type: ignore[no-any-return]


@inline_kernel
def _on_term(c: Columns, tag: bytes, packed: bytes, may_add: bool) -> int:
    """Find or add a term. Nothing is added until a first walk has shown that all of it can be."""
    if not (c.permits[READS] and _free(c) + len(packed) < len(c.words)):
        return DECLINED
    if len(tag) == 1 + CODE_BYTES:  # Only a node has a tag, and then `packed` is its name.
        add = may_add and c.header[SIZE] < c.permits[ROOM]
        node: int = _resolve_node(c, _number(tag, 1, CODE_BYTES), packed, 0, len(packed), add)
        return DECLINED if node == MISSING and may_add else node
    most = len(packed) // (1 + CODE_BYTES)  # It has no more parts than this.
    if not 0 < most <= len(c.stack):
        return DECLINED
    add = False
    while True:  # A loop, so that `_walk` is compiled in once.
        atom: int = _walk(c, packed, add)
        if atom != MISSING or not may_add or add:
            return atom
        if c.header[SIZE] + most > c.permits[ROOM]:
            return DECLINED
        add = True


@inline_kernel
def _add_link(c: Columns, code: int, first: int, second: int, third: int) -> int:
    """Add a link of three atoms, or of two if `third` is MISSING."""
    arity = 2 if third == MISSING else 3
    if not c.permits[ROOM] or c.header[SIZE] >= c.permits[ROOM] or _free(c) + arity >= len(c.words):
        return DECLINED
    c.stack[0] = first
    c.stack[1] = second
    c.stack[2] = third
    for i in range(arity):
        if not _is_there(c, c.stack[i]):
            return DECLINED
    return _resolve_link(c, code, 0, arity, True)


@inline_kernel
def _was_ever_held(c: Columns, atom: int) -> bool:
    """Tell whether any link in the table holds an atom, once the newest links are surveyed."""
    size = c.header[SIZE]
    for link in range(c.header[SURVEYED], size):
        if c.types[link] & LINK:
            for at in range(c.offsets[link], c.offsets[link + 1]):
                if c.words[at] < size:
                    c.ever_held[c.words[at]] = True
    c.header[SURVEYED] = size
    return c.ever_held[atom]  # type: ignore[no-any-return]


@inline_kernel
def _is_unspelled(c: Columns, code: int, unspelled_at: int) -> bool:
    """Tell whether it is known that no node spells one of this type.

    What a caller saw is remembered for later calls, while only nodes of that same type are added.
    """
    if unspelled_at != c.total[0]:
        if code != c.permits[UNSPELLED_TYPE]:
            return False
        for atom in range(c.permits[UNSPELLED_SIZE], c.header[SIZE]):
            if c.types[atom] != code:
                c.permits[UNSPELLED_TYPE] = MISSING
                return False
    c.permits[UNSPELLED_TYPE] = code
    c.permits[UNSPELLED_SIZE] = c.header[SIZE]
    return True


@inline_kernel
def _remove(
    c: Columns, atom: int, unspelled_at: int, unheld_at: int, loose: Any, void: Any, key: Any
) -> int:
    """Remove an atom that nothing holds, and its values. `key` is its id as a Python int.

    A caller that saw no link hold the atom passes the change log's length then as `unheld_at`.
    Likewise `unspelled_at` is for a caller that saw that no node spells any of the atom's type.
    """
    if not (c.permits[ROOM] and _is_there(c, atom)):
        return DECLINED
    code = c.types[atom]
    if (
        code == TOKEN_INSTANCE
        or (not code & LINK and c.permits[HAS_ROWS] != 0)
        or (not code & LINK and not _is_unspelled(c, code, unspelled_at))
        or (unheld_at != c.total[0] and _was_ever_held(c, atom))
    ):
        return DECLINED
    _note(c, atom, -c.counts[atom])
    c.alive[atom] = False
    c.counts[atom] = 0
    c.live[0] -= 1
    discard(loose, key)
    if c.permits[HAS_COLUMNS]:
        enter(void, key)
    return 0


@inline_kernel
def _count(c: Columns, atom: int) -> int:
    """Return a stored atom's count, or DECLINED."""
    return c.counts[atom] if c.permits[READS] and _is_there(c, atom) else DECLINED


@inline_kernel
def _increment(c: Columns, atom: int, amount: int) -> int:
    """Add to a count and return the sum, or DECLINED."""
    if not (c.permits[ROOM] and _is_there(c, atom)):
        return DECLINED
    # Comparing the sum itself would be too late, since it could overflow.
    if not -c.counts[atom] <= amount <= MAX_COUNT - c.counts[atom]:
        return DECLINED
    c.counts[atom] += amount
    _note(c, atom, amount)
    return c.counts[atom]  # type: ignore[no-any-return]


@inline_kernel
def _set_count(c: Columns, atom: int, count: int) -> int:
    """Set a count by an increment, so that the log has the difference."""
    before = _count(c, atom)
    return DECLINED if before == DECLINED else _increment(c, atom, count - before)


@inline_kernel
def _answer(result: int) -> int | None:
    """Turn DECLINED into the None that Python callers expect."""
    return None if result == DECLINED else result


# These only unpack the bundle. With no branch in them, numba drops its reference counting.
@unchecked_kernel((_BUNDLE, BORROWED_BYTES, BORROWED_BYTES), counts_references=True)
def find(bundle: Any, tag: bytes, packed: bytes) -> Any:
    """Return the id of a packed term, or MISSING."""
    return _answer(_on_term(bundle.content, tag, packed, False))


@unchecked_kernel((_BUNDLE, BORROWED_BYTES, BORROWED_BYTES), counts_references=True)
def add(bundle: Any, tag: bytes, packed: bytes) -> Any:
    """Return the id of a packed term, adding whatever it lacks."""
    return _answer(_on_term(bundle.content, tag, packed, True))


@unchecked_kernel((_BUNDLE, int64, int64, int64, int64), counts_references=True)
def add_link(bundle: Any, code: int, first: int, second: int, third: int) -> Any:
    """Add a link, as `_add_link` does, and return its id."""
    return _answer(_add_link(bundle.content, code, first, second, third))


@unchecked_kernel((_BUNDLE, int64), counts_references=True)
def count(bundle: Any, atom: int) -> Any:
    """Return a stored atom's count."""
    return _answer(_count(bundle.content, atom))


@unchecked_kernel((_BUNDLE, int64, int64), counts_references=True)
def increment(bundle: Any, atom: int, amount: int) -> Any:
    """Add to a stored atom's count, and return the new count."""
    return _answer(_increment(bundle.content, atom, amount))


@unchecked_kernel((_BUNDLE, int64, int64), counts_references=True)
def set_count(bundle: Any, atom: int, count: int) -> Any:
    """Set a stored atom's count, and return it."""
    return _answer(_set_count(bundle.content, atom, count))


@unchecked_kernel(
    (_BUNDLE, int64, int64, int64, PYTHON_OBJECT, PYTHON_OBJECT, PYTHON_OBJECT),
    counts_references=True,
)
def remove(
    bundle: Any, atom: int, unspelled_at: int, unheld_at: int, loose: Any, void: Any, key: Any
) -> Any:
    """Remove an atom, as `_remove` does."""
    return _answer(_remove(bundle.content, atom, unspelled_at, unheld_at, loose, void, key))


@unchecked_kernel((_COLUMNS,), counts_references=True)
def bundled(columns: Columns) -> Any:
    """Wrap the columns in one object, which is cheap to pass to the other kernels."""
    return Bundle(columns)  # type: ignore[call-arg]
