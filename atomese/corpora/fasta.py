"""The records of FASTA and FASTQ files, each after the line on which it starts."""

import re
from collections.abc import Iterable, Iterator

from atomese.corpora.annotated import FastaRecord
from atomese.corpora.formats import how_to_name
from atomese.corpora.opening import stripped_lines
from atomese.errors import AtomeseValueError

_RESIDUES = re.compile(r"[A-Za-z*.-]*")  # With stops, and the gaps of an alignment.


def fasta_records(lines: Iterable[str], name: object) -> Iterator[tuple[int, FastaRecord]]:
    """Join each record's lines. Their case is kept, since small letters mark repeats."""
    start = 0
    header = None
    parts: list[str] = []
    for number, line in stripped_lines(lines):
        if line.startswith(">"):
            if header is not None:
                yield start, _record(header, parts)
            start = number
            header = line[1:]
            parts = []
        elif line and line[0] not in ";#":
            parts.append("".join(line.split()))
            if header is None or not _RESIDUES.fullmatch(parts[-1]):
                raise AtomeseValueError(
                    f"{name}, line {number}: a FASTA record is a line that starts with >, and "
                    f"then lines of letters; this one is {line[:60]!r}. For plain text, pass "
                    f"{how_to_name('text')}"
                )
    if header is not None:
        yield start, _record(header, parts)


def fastq_records(lines: Iterable[str], name: object) -> Iterator[tuple[int, FastaRecord]]:
    """Read each record's letters. Its qualities may start with @, so only their length ends it."""
    numbered = stripped_lines(lines)
    for number, header in numbered:
        if not header:
            continue
        parts = []
        has_plus = False
        for _, line in numbered:
            has_plus = line.startswith("+")
            if has_plus:
                break
            parts.append(line)
        record = _record(header[1:], parts)
        missing = len(record)
        while missing > 0 and (qualities := next(numbered, None)):
            missing -= len(qualities[1])
        is_whole = header.startswith("@") and has_plus and not missing
        if not is_whole or not _RESIDUES.fullmatch(record):
            raise AtomeseValueError(
                f"{name}, line {number}: a FASTQ record is a line that starts with @, its letters, "
                f"a line that starts with +, and a quality for each letter; this one, "
                f"{header[:60]!r}, is not"
            )
        yield number, record


def _record(header: str, parts: list[str]) -> FastaRecord:
    record = FastaRecord("".join(parts))
    words = header.split(None, 1)
    record.name = words[0] if words else ""
    record.description = words[1] if len(words) > 1 else ""
    return record
