"""The names of NumberNodes: one exact spelling for each number, and their order."""

import re
from decimal import Decimal
from numbers import Integral, Real

from atomese.support.checks import wrong_type

_DECIMAL = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]{1,9})?")
_NOT_FINITE = re.compile(r"([+-]?)(inf|nan)(?:inity|\.0)?", re.IGNORECASE)
_GROUPED_THOUSANDS = re.compile(r"[+-]?[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?")
_MOST_TRAILING_ZEROS = 20  # With more, a number is written with an exponent.
_LOWEST_PLAIN_POWER = -4  # As in the repr of a float.


def number_name(number: object) -> str:
    """Name a NumberNode, so that equal numbers are one atom and unequal ones are two.

    A float stands for the decimal that it prints as. A str may list several numbers, as OpenCog's
    vectors do, with spaces or commas between them. A str that is no number is kept as it is, and
    so is one such as "1,000", which may be one number or two.
    """
    if isinstance(number, str):
        text = str.__str__(number)
    elif isinstance(number, bool) or not isinstance(number, Real | Decimal):
        raise wrong_type("the name of a NumberNode", "a number or a str", number)
    elif isinstance(number, Integral):
        text = str(Decimal(int(number)))  # An int's own `str` has a limit on digits.
    else:
        text = str(number) if isinstance(number, Decimal) else repr(float(number))
    if _GROUPED_THOUSANDS.fullmatch(text):
        return text
    words = [_spelling(word) for word in text.replace(",", " ").split()]
    return " ".join(filter(None, words)) if words and all(words) else text


def _spelling(word: str) -> str | None:
    if special := _NOT_FINITE.fullmatch(word):
        return "nan" if special[2].lower() == "nan" else special[1].strip("+") + "inf"
    if not _DECIMAL.fullmatch(word):
        return None
    number = Decimal(word)
    digits = "".join(map(str, number.as_tuple().digits)).rstrip("0")
    if not digits:
        return "0"
    sign, power = "-" if number.is_signed() else "", number.adjusted()
    zeros = power + 1 - len(digits)
    if power >= _LOWEST_PLAIN_POWER and zeros <= _MOST_TRAILING_ZEROS:
        return format(Decimal(f"{sign}{digits}e{zeros}"), "f")
    return f"{sign}{digits[0]}.{digits[1:]}".removesuffix(".") + f"e{power:+03}"


def number_in(name: str) -> Decimal | None:
    """Return the exact number that a NumberNode names; None for NaN, a vector or other text."""
    return Decimal(name) if name in ("inf", "-inf") or _DECIMAL.fullmatch(name) else None


def number_order(name: str) -> tuple[bool, Decimal, str]:
    """Give the key by which NumberNodes sort: numbers by size, and then any others by name."""
    number = number_in(name)
    return number is None, Decimal(0) if number is None else number, name
