"""The markers that number the items of a list, such as `1.`, `II.`, `a)` and `(a)`."""

from itertools import pairwise

import regex

MARKER = regex.compile(r"(\(?)(\d{1,3}|[ivx]{1,6}|[IVX]{1,6}|[\p{Ll}\p{Lu}])([.)])\s")

_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = ["x" * tens + units for tens in range(4) for units in _ROMAN_UNITS][1:]
_NEXT_ROMAN = dict(pairwise(_ROMAN)) | dict(pairwise(map(str.upper, _ROMAN)))


def comes_next(marker: regex.Match[str], later: regex.Match[str]) -> bool:
    """Tell whether two markers count on in one style. An initial looks like a marker, too."""
    if marker.group(1, 3) != later.group(1, 3):
        return False
    label = marker[2]
    next_label = later[2]
    if label.isdecimal():
        return next_label.isdecimal() and int(next_label) == int(label) + 1
    if len(label) == 1 and next_label == chr(ord(label) + 1):
        return True
    return next_label == _NEXT_ROMAN.get(label)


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
        label = marker[2]
        is_roman = label in _NEXT_ROMAN
        style = marker[1], marker[3], label.isdecimal(), label.isupper(), is_roman
        latest[style] = index, marker
    return numbered
