"""The markers that number the items of a list, such as `1.`, `2.1`, `II.`, `a)` and `[1]`."""

from itertools import pairwise

import regex

MARKER = regex.compile(
    r"""
    (?P<opening> [(\[]? )
    (?P<label> \d{1,3} (?P<part> \.\d{1,3} ){0,4} | [ivx]{1,6} | [IVX]{1,6} | [\p{Ll}\p{Lu}] )
    (?P<closing> [.)\]] | (?(part)|(?!)) )  # Only a number with parts needs no mark after it.
    \s
    """,
    regex.VERBOSE,
)

_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = ["x" * tens + units for tens in range(4) for units in _ROMAN_UNITS][1:]
_NEXT_ROMAN = dict(pairwise(_ROMAN)) | dict(pairwise(map(str.upper, _ROMAN)))


def comes_next(marker: regex.Match[str], later: regex.Match[str]) -> bool:
    """Tell whether two markers count on in one style. An initial looks like a marker, too."""
    if marker.group("opening", "closing") != later.group("opening", "closing"):
        return False
    label = marker["label"]
    next_label = later["label"]
    if label[0].isdecimal():
        return next_label[0].isdecimal() and _counts_on(label, next_label)
    if len(label) == 1 and next_label == chr(ord(label) + 1):
        return True
    return next_label == _NEXT_ROMAN.get(label)


def _counts_on(label: str, next_label: str) -> bool:
    """After 1.2 come 1.3, 2.1 and 1.2.1: one part grows by one, and any later parts are 1."""
    parts = [*map(int, label.split(".")), 0]
    next_parts = list(map(int, next_label.split(".")))
    return any(
        next_parts[: depth + 1] == [*parts[:depth], part + 1]
        and set(next_parts[depth + 1 :]) <= {1}
        for depth, part in enumerate(parts)
    )


def numbered_lines(lines: list[str]) -> set[int]:
    """Return the indexes of the lines whose marker counts on from another, or to another."""
    numbered = set()
    latest: dict[tuple[object, ...], tuple[int, regex.Match[str]]] = {}
    for index, marker in enumerate(map(MARKER.match, lines)):
        if marker is None:
            continue
        # Lists nest, so a marker may continue the latest of any style.
        for earlier_index, earlier in latest.values():
            if comes_next(earlier, marker):
                numbered |= {earlier_index, index}
        opening, label, closing = marker.group("opening", "label", "closing")
        style = opening, closing, label[0].isdecimal(), label.isupper(), label in _NEXT_ROMAN
        latest[style] = index, marker
    return numbered
