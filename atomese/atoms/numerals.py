"""The names of NumberNodes: one exact spelling for each number, and their order."""

import re
from decimal import Context, Decimal
from numbers import Integral, Real

from atomese.support.checks import wrong_type

_DECIMAL = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]{1,9})?")
_NOT_FINITE = re.compile(r"([+-]?)(inf|nan)(?:inity|\.0)?", re.IGNORECASE)
_GROUPED_THOUSANDS = re.compile(r"[+-]?[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?")
_MOST_TRAILING_ZEROS = 20  # With more, a number is written with an exponent.
_LOWEST_PLAIN_POWER = -4  # As in the repr of a float.
_FAITHFUL_DIGITS = 15  # A decimal of no more digits is already the shortest form of its float.


def number_name(number: object) -> str:
    """Name a NumberNode, so that equal numbers are one atom and unequal ones are two.

    A float stands for the shortest decimal that it prints as, and so does a longer print of that
    float. A str may list several numbers, as OpenCog's vectors do, with spaces or commas between
    them. A str that is no number is kept as it is, and so is one such as "1,000", which may be one
    number or two.
    """
    if isinstance(number, str):
        text = str.__str__(number)
    elif isinstance(number, bool) or not isinstance(number, Real | Decimal):
        raise wrong_type("the name of a NumberNode", "a number or a str", number)
    elif isinstance(number, Integral):
        text = str(Decimal(int(number)))  # An int's own `str` has a limit on digits.
    elif isinstance(number, Decimal):
        text = str(number)
    else:
        text = repr(float(number))
    if _GROUPED_THOUSANDS.fullmatch(text):
        return text
    words = [_spelling(word) for word in text.replace(",", " ").split()]
    if not words or not all(words):
        return text
    return " ".join(words)


def _spelling(word: str) -> str:
    """Respell one number. For a word that is no number, return the empty string."""
    special = _NOT_FINITE.fullmatch(word)
    if special:
        sign, kind = special.groups()
        return "nan" if kind.lower() == "nan" else sign.strip("+") + "inf"
    if not _DECIMAL.fullmatch(word):
        return ""
    number = Decimal(word)
    if len(word) > _FAITHFUL_DIGITS and _is_rounded_float(number, word):
        number = Decimal(repr(float(number)))
    digits = _significant_digits(number)
    if not digits:
        return "0"
    sign = "-" if number.is_signed() else ""
    power = number.adjusted()
    zeros = power + 1 - len(digits)
    if power >= _LOWEST_PLAIN_POWER and zeros <= _MOST_TRAILING_ZEROS:
        return format(Decimal(f"{sign}{digits}e{zeros}"), "f")
    return f"{sign}{digits[0]}.{digits[1:]}".removesuffix(".") + f"e{power:+03}"


def _significant_digits(number: Decimal) -> str:
    return "".join(map(str, number.as_tuple().digits)).rstrip("0")


def _is_rounded_float(number: Decimal, word: str) -> bool:
    """Tell whether a decimal is a float printed at length, as 0.299999999999999989 is 0.3.

    A whole number that is written out is exact. With an exponent, it is taken for a float only if
    printing has rounded it, as OpenCog rounds 1e23 to 9.99999999999999916e+22.
    """
    digits = len(_significant_digits(number))
    if digits <= _FAITHFUL_DIGITS:
        return False
    nearest = Decimal(float(number))
    zeros = number.adjusted() + 1 - digits
    if zeros >= 0:
        has_exponent = "e" in word.lower() or zeros > _MOST_TRAILING_ZEROS
        if nearest == number or not has_exponent:
            return False
    return Context(prec=digits).plus(nearest) == number


def is_single_number(name: str) -> bool:
    """Tell whether a NumberNode has a size. NaN, a vector and other text have none."""
    return name in ("inf", "-inf") or _DECIMAL.fullmatch(name) is not None


def plain_number(name: str) -> int | float | None:
    """Return a NumberNode's number, as an int if it is whole; None for a vector or other text."""
    if name != "nan" and not is_single_number(name):
        return None
    if name.removeprefix("-").isdigit():
        return int(Decimal(name))  # Reading an int from a str has a limit on digits.
    return float(name)


def number_order(name: str) -> tuple[bool, Decimal, str]:
    """Give the key by which NumberNodes sort: numbers by size, and then any others by name."""
    if is_single_number(name):
        return False, Decimal(name), name
    return True, Decimal(0), name
