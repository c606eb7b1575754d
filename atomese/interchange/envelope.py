"""The part of a snapshot that no version changes: a mark, a version, records and a checksum."""

import io
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO

import msgpack

from atomese.errors import AtomeseValueError

VERSION = 3

ARRAY_32 = b"\xdd"
_MARK: bytes = msgpack.packb("atomese snapshot")
_START = 5  # The mark follows the array's type and length.
_END: bytes = msgpack.packb({"end crc32": bytes(4)})[:-4]
_BLOCK = 1 << 22


def write_envelope(file: BinaryIO, records: Iterable[bytes], count: int) -> None:
    """Write one msgpack array around `count` packed records."""
    opening = ARRAY_32 + (count + 3).to_bytes(4) + _MARK + msgpack.packb(VERSION)
    checksum = 0
    for part in chain([opening], records, [_END]):
        file.write(part)
        checksum = zlib.crc32(part, checksum)
    file.write(checksum.to_bytes(4))


def read_envelope(file: BinaryIO, name: object) -> tuple[int, Iterator[Any]]:
    """Check a whole file, and then return its version and an iterator over its records."""
    size = file.seek(0, io.SEEK_END)
    fault = _fault(file, size)
    if fault:
        raise AtomeseValueError(f"{name} {fault}")
    file.seek(_START + len(_MARK))
    unpacker = _unpacker(file, size)
    try:
        version = unpacker.unpack()
    except (ValueError, msgpack.UnpackException):
        version = None
    if type(version) is not int or version < 1:
        raise AtomeseValueError(f"{name} was altered: it has no format version")
    if version > VERSION:
        raise AtomeseValueError(
            f"{name} is from a newer atomese: it has format version {version}, "
            f"and this release reads up to {VERSION}; upgrade atomese"
        )
    return version, _records(unpacker)


def _records(unpacker: Any) -> Iterator[Any]:
    while True:
        record = unpacker.unpack()
        if isinstance(record, dict) and "end crc32" in record:
            return
        yield record


def _unpacker(file: BinaryIO, size: int) -> Any:
    # Every limit follows from this one, so that no length in the file can ask for more than it has.
    limit = min(max(size, 1024), 2**31 - 1)
    return msgpack.Unpacker(
        file, max_buffer_size=limit, read_size=min(limit, _BLOCK), use_list=False
    )


def _fault(file: BinaryIO, size: int) -> str | None:
    file.seek(0)
    head = file.read(_START + len(_MARK))
    file.seek(max(size - len(_END) - 4, 0))
    tail = file.read()
    if tail[:-4] == _END:
        file.seek(0)
        checksum = 0
        for start in range(0, size - 4, _BLOCK):
            checksum = zlib.crc32(file.read(min(_BLOCK, size - 4 - start)), checksum)
        if checksum.to_bytes(4) == tail[-4:] and head[_START:] == _MARK:
            return None
        return "was altered or damaged: its checksum does not match"
    if not size:
        return "is empty: it was cut short, or never written"
    if head[:1] != ARRAY_32 or not _MARK.startswith(head[_START:]):
        return "is not an atomese snapshot"
    file.seek(0)
    try:
        _unpacker(file, size).skip()
    except msgpack.OutOfData:
        return f"was cut short: it ends after {size:,} bytes"
    except (ValueError, msgpack.UnpackException):
        pass
    return "was altered or damaged: it does not end with its checksum"
