"""Saving and loading spaces, in the format of docs/snapshots.md."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

import msgpack
import numpy as np

from atomese.atoms import settings
from atomese.atoms.access import COLUMNS, FlatColumns, flatten_store, reading, restore
from atomese.atoms.shapes import check_all_shapes
from atomese.atoms.terms import Term, flatten, unflatten
from atomese.atoms.types import TYPE_OF_CODE, TYPE_OF_NAME, AtomType, Token, check_level, type_named
from atomese.atoms.values import MAX_VALUE_DEPTH, frozen, frozen_key
from atomese.errors import AtomeseError, AtomeseValueError
from atomese.interchange.envelope import read_envelope, write_envelope
from atomese.spaces.space import AtomSpace
from atomese.streams.chains import EMPTY_STREAM_KEY
from atomese.support.checks import instance, integer
from atomese.support.files import PathLike, as_path, naming_errors, replacing

_CHUNK_BYTES = 1 << 22
_CHUNK_VALUES = 10_000
_TYPE_CODES = 1 << 16  # A type's code has two bytes.


@reading
def save(space: AtomSpace, path: PathLike, metadata: dict[str, Any] | None = None) -> None:
    """Write a snapshot, with `metadata` beside the space's own."""
    flat = flatten_store(space._store)
    flat.metadata = flat.metadata | (metadata or {})
    with replacing(path) as file:
        _write(flat, file)


@reading
def to_bytes(space: AtomSpace) -> bytes:
    _write(flatten_store(space._store), buffer := io.BytesIO())
    return buffer.getvalue()


def load(path: PathLike) -> AtomSpace:
    path = as_path(path)
    with naming_errors("read", path), path.open("rb") as file:
        return _read(file if file.seekable() else io.BytesIO(file.read()), path)


def from_bytes(snapshot: bytes) -> AtomSpace:
    return _read(io.BytesIO(snapshot), "the snapshot")


class _TypeList:
    """Numbers the types that a snapshot uses, each after its parent."""

    def __init__(self) -> None:
        self.numbers: dict[AtomType, int] = {}

    def number(self, kind: AtomType) -> int:
        if kind not in self.numbers:
            for each in reversed(kind._lineage):
                self.numbers.setdefault(each, len(self.numbers))
        return self.numbers[kind]

    def pack_term(self, term: Term) -> dict[str, Any]:
        return {"atom": [(self.number(kind), content) for kind, content in flatten(term)]}


def _write(flat: FlatColumns, file: BinaryIO) -> None:
    types = _TypeList()
    used = np.zeros(_TYPE_CODES, np.bool_)
    used[flat.columns["types"]] = True  # A bincount would copy the column to eight bytes an atom.
    codes = used.nonzero()[0]
    numbers = np.zeros(_TYPE_CODES, COLUMNS["types"])
    numbers[codes] = [types.number(TYPE_OF_CODE[code]) for code in codes.tolist()]
    columns = {**flat.columns, "types": numbers[flat.columns["types"]]}
    pack = msgpack.Packer(default=types.pack_term).pack
    entries = [(atom, list(values.items())) for atom, values in flat.values.items()]
    values = [
        pack(("values", entries[start : start + _CHUNK_VALUES]))
        for start in range(0, len(entries), _CHUNK_VALUES)
    ]
    levels = [*flat.metadata.get(settings.METADATA_KEY, ()), *_empty_stream_levels(flat)]
    for level in levels:
        types.number(TYPE_OF_NAME[level])
    header = {
        "types": [(kind.name, kind.parent and kind.parent.name) for kind in types.numbers],
        "columns": {name: len(column) for name, column in columns.items()},
        "metadata": flat.metadata,
    }
    chunks = [
        (name, column.view(np.uint8).data[start : start + _CHUNK_BYTES])
        for name, column in columns.items()
        for start in range(0, column.nbytes, _CHUNK_BYTES)
    ]
    records = chain([pack(header)], map(pack, chunks), values)
    write_envelope(file, records, 1 + len(chunks) + len(values))


def _empty_stream_levels(flat: FlatColumns) -> set[str]:
    levels = {values.get(EMPTY_STREAM_KEY) for values in flat.values.values()}
    return {level for level in levels if isinstance(level, str) and level in TYPE_OF_NAME}


def _read(file: BinaryIO, name: object) -> AtomSpace:
    records, space = read_envelope(file, name), AtomSpace()
    try:
        flat = _columns_from(records)
        restore(space._store, flat)
        check_all_shapes(space._store)
        tokens = np.bincount(flat.columns["types"][flat.columns["tokens"]]).nonzero()[0]
        if not Token._family.issuperset(tokens.tolist()):
            raise AtomeseValueError("a stream holds an atom that is no token")
    except AtomeseError as error:
        raise AtomeseValueError(f"{name} cannot be loaded: {error}") from error
    except (
        ValueError, TypeError, LookupError, AttributeError, OverflowError, StopIteration,
        msgpack.UnpackException,
    ) as error:  # fmt: skip
        raise AtomeseValueError(
            f"{name} was altered: its records do not follow the format ({error!r:.80})"
        ) from error
    return space


def _declared(name: str, parent: str | None) -> AtomType:
    return type_named(name) if parent is None else type_named(parent).subtype(name)


def _columns_from(records: Iterator[Any]) -> FlatColumns:
    header = next(records)
    types = [_declared(name, parent) for name, parent in header["types"]]
    buffers, values = {name: bytearray() for name in COLUMNS}, {}
    for name, content in records:
        if name == "values":
            for atom, entries in content:
                values[integer("an id", atom, 0)] = {
                    frozen_key(_unpacked(key, types)): frozen(_unpacked(value, types))
                    for key, value in entries
                }
        else:
            buffers[name] += instance("a chunk", content, bytes)
    columns = {name: np.frombuffer(buffers[name], dtype) for name, dtype in COLUMNS.items()}
    if header["columns"] != {name: len(column) for name, column in columns.items()}:
        raise AtomeseValueError("its columns are not as long as its header says")
    columns["types"] = np.array([kind._code for kind in types], np.uint16)[columns["types"]]
    return FlatColumns(columns, values, _checked_metadata(header["metadata"]))


def _unpacked(value: Any, types: list[AtomType], depth: int = 0) -> Any:
    if isinstance(value, dict):
        return unflatten([(types[number], content) for number, content in value["atom"]])
    if isinstance(value, tuple) and depth < MAX_VALUE_DEPTH:
        return [_unpacked(item, types, depth + 1) for item in value]
    return value


def _checked_metadata(metadata: Any) -> dict[str, Any]:
    for level, entry in instance("metadata", metadata, dict).get(settings.METADATA_KEY, {}).items():
        check_level(type_named(level))
        settings.checked_settings(**entry)
    return dict(metadata)
