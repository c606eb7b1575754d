"""The records of a FASTA file."""

import re
from collections.abc import Iterable, Iterator

from atomese.corpora.annotated import FastaRecord
from atomese.errors import AtomeseValueError

_RESIDUES = re.compile(r"[A-Za-z*.-]*")  # With stops, and the gaps of an alignment.


def fasta_records(lines: Iterable[str], name: object) -> Iterator[FastaRecord]:
    """Join each record's lines. Their case is kept, since small letters mark repeats."""
    header, parts = None, list[str]()
    for number, line in enumerate(lines, 1):
        line = line.strip().removeprefix("\ufeff")  # Files that were joined keep their BOMs.
        if line.startswith(">"):
            if header is not None:
                yield _record(header, parts)
            header, parts = line[1:], []
        elif line and line[0] not in ";#":
            parts.append("".join(line.split()))
            if header is None or not _RESIDUES.fullmatch(parts[-1]):
                raise AtomeseValueError(
                    f"{name}, line {number}: a FASTA record is a line that starts with >, and "
                    f"then lines of letters; this one is {line[:60]!r}"
                )
    if header is not None:
        yield _record(header, parts)


def _record(header: str, parts: list[str]) -> FastaRecord:
    record = FastaRecord("".join(parts))
    record.name, record.description, *_ = *header.split(None, 1), "", ""
    return record
