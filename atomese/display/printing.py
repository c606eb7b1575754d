"""Text for people to read: quoted names, and reprs of bounded length."""

from collections.abc import Iterable
from itertools import islice

REPR_LENGTH = 300

_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    code = ord(character)
    if code < 0x100:
        return f"\\x{code:02x}"
    if code < 0x10000:
        return f"\\u{code:04x}"
    return f"\\U{code:06x}"


def visible(text: str) -> str:
    """Escape the characters that a terminal would hide or obey, as Scheme writes them."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else _escape(each) for each in text)


def quote(name: str) -> str:
    """Write a name as an Atomese string."""
    return '"' + visible(name.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def clip(text: str, length: int = REPR_LENGTH) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def preview(texts: Iterable[str], total: int, shown: int = 5) -> str:
    """Join the first few of `total` texts, each clipped."""
    listed = [clip(text, 80) for text in islice(texts, shown)]
    if total > shown:
        listed.append("…")
    return ", ".join(listed)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
