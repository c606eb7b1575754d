"""Saving and loading spaces, in the format of docs/reference/snapshot-format.md."""

import io
import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import msgpack
import numpy as np

from atomese.atoms import settings
from atomese.atoms.access import COLUMNS, FlatColumns, flatten_store, reading, restore
from atomese.atoms.shapes import check_all_shapes
from atomese.atoms.types import TYPE_OF_CODE, Token
from atomese.corpora.opening import is_regular
from atomese.errors import AtomeseError, AtomeseValueError
from atomese.interchange import snapshot_values
from atomese.interchange.declarations import Declarations, TypeLabels, recorded_levels
from atomese.interchange.envelope import ARRAY_32, read_envelope, write_envelope
from atomese.interchange.migration import migrate
from atomese.spaces.space import AtomSpace
from atomese.support.changed_files import fingerprint
from atomese.support.checks import instance, integer
from atomese.support.compression import DAMAGED, is_compressed, opener_of
from atomese.support.files import PathLike, as_path, naming_errors, replacing

_CHUNK_BYTES = 1 << 22
_CHUNK_VALUES = 10_000
_TYPE_CODES = 1 << 16  # A type's code has two bytes.
_MALFORMED = (  # What reading raises for records that do not have the shape it expects.
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    OverflowError,
    StopIteration,
    msgpack.UnpackException,
)


@reading
def save(
    space: AtomSpace,
    path: PathLike,
    metadata: dict[str, Any] | None = None,
    *,
    overwrite: bool = False,
) -> None:
    """Write a snapshot, with `metadata` beside the space's own."""
    flat = flatten_store(space._store)
    flat.metadata = flat.metadata | (metadata or {})
    with replacing(path, "snapshot", overwrite, space._store.known_files) as file:
        _write(flat, file)


@reading
def to_bytes(space: AtomSpace) -> bytes:
    buffer = io.BytesIO()
    _write(flatten_store(space._store), buffer)
    return buffer.getvalue()


def load(path: PathLike) -> AtomSpace:
    path = as_path(path)
    with naming_errors("read", path), path.open("rb") as file:
        if not is_regular(file):
            return _read_file(io.BytesIO(file.read()), path)
        # Both come from one open file, which stays as it is when another takes its name.
        mark = fingerprint(file)
        space = _read_file(file, path)
    space._store.known_files[os.path.realpath(path)] = mark
    return space


def _read_file(file: BinaryIO, path: Path) -> AtomSpace:
    is_plain = file.read(1) == ARRAY_32  # The first release never compressed, whatever the name.
    file.seek(0)
    if is_plain or not is_compressed(path):
        return _read(file, path)
    try:
        with opener_of(path)(file, "rb") as packed:
            return _read(io.BytesIO(packed.read()), path)
    except DAMAGED as error:
        raise AtomeseValueError(f"cannot decompress {path}: {error}") from None


def from_bytes(snapshot: bytes) -> AtomSpace:
    return _read(io.BytesIO(snapshot), "the snapshot")


def _write(flat: FlatColumns, file: BinaryIO) -> None:
    types = TypeLabels(recorded_levels(flat.metadata, snapshot_values.level_marks(flat)))
    used = np.zeros(_TYPE_CODES, np.bool_)
    used[flat.columns["types"]] = True  # A bincount would copy the column to eight bytes an atom.
    codes = used.nonzero()[0]
    numbers = np.zeros(_TYPE_CODES, COLUMNS["types"])
    numbers[codes] = [types.number(TYPE_OF_CODE[code]) for code in codes.tolist()]
    columns = {**flat.columns, "types": numbers[flat.columns["types"]]}
    columns |= snapshot_values.arrays_of(flat.value_columns)
    # Packing a term may label new types, so all values are packed before the header is made.
    described = [snapshot_values.described(column, types) for column in flat.value_columns]
    pack = msgpack.Packer(default=lambda term: snapshot_values.packed_term(term, types)).pack
    entries = [(atom, list(values.items())) for atom, values in flat.loose_values.items()]
    values = [
        pack(("values", entries[start : start + _CHUNK_VALUES]))
        for start in range(0, len(entries), _CHUNK_VALUES)
    ]
    header = {
        "types": types.pairs(core=True),
        "type_details": types.details,
        "columns": {name: len(column) for name, column in columns.items()},
        "value_columns": described,
        "metadata": flat.metadata,
    }
    chunks = [
        (name, column.view(np.uint8).data[start : start + _CHUNK_BYTES])
        for name, column in columns.items()
        for start in range(0, column.nbytes, _CHUNK_BYTES)
    ]
    records = chain([pack(header)], map(pack, chunks), values)
    write_envelope(file, records, 1 + len(chunks) + len(values))


def _read(file: BinaryIO, name: object) -> AtomSpace:
    version, records = read_envelope(file, name)
    space = AtomSpace()
    try:
        flat = _columns_from(records)
        restore(space._store, flat)
        check_all_shapes(space._store)
        tokens = np.bincount(flat.columns["types"][flat.columns["tokens"]]).nonzero()[0]
        if not Token._family.issuperset(tokens.tolist()):
            raise AtomeseValueError("a stream holds an atom that is no token")
        migrate(space, version)
    except AtomeseError as error:
        raise AtomeseValueError(f"{name} cannot be loaded: {error}") from error
    except _MALFORMED as error:
        raise AtomeseValueError(
            f"{name} was altered: its records do not follow the format ({error!r:.80})"
        ) from error
    return space


def _columns_from(records: Iterator[Any]) -> FlatColumns:
    header = next(records)
    declarations = Declarations(limit=None)
    for label, parent in header["types"]:
        if parent is not None:
            declarations.add(label, parent, header.get("type_details", {}).get(label))
    declarations.declare()
    types = [declarations.known[label] for label, _ in header["types"]]
    reader = snapshot_values.ValueReader(declarations, types)
    entries = header.get("value_columns", ())
    dtypes = COLUMNS | snapshot_values.dtypes_of(entries)
    buffers = {name: bytearray() for name in dtypes}
    loose = {}
    for name, content in records:
        if name == "values":
            for atom, values in content:
                loose[integer("an id", atom, 0)] = reader.loose(values)
        else:
            buffers[name] += instance("a chunk", content, bytes)
    columns = {name: np.frombuffer(buffers[name], dtype) for name, dtype in dtypes.items()}
    if header["columns"] != {name: len(column) for name, column in columns.items()}:
        raise AtomeseValueError("its columns are not as long as its header says")
    columns["types"] = np.array([kind._code for kind in types], np.uint16)[columns["types"]]
    typed = [reader.column(number, entry, columns) for number, entry in enumerate(entries)]
    metadata = declarations.with_level_keys(instance("metadata", header["metadata"], dict))
    for entry in metadata.get(settings.METADATA_KEY, {}).values():
        settings.checked_settings(**entry)
    return FlatColumns(columns, loose, typed, metadata)
