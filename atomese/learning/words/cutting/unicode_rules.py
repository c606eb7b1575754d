"""What Unicode says about a character, and the settings that say how a text is written."""

import unicodedata
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

import regex

from atomese.atoms.alphabet import LINE_BREAKS
from atomese.atoms.spelling import Symbols, compose, lower
from atomese.atoms.types import Token, Word
from atomese.errors import AtomeseValueError
from atomese.support.checks import instance
from atomese.text.encoded import Encoded

# The kinds of character. Letters come first, and the marks up to CONNECTOR may link two words.
LETTER, CASED = range(2)  # Statistics decide the cuts between these.
SEGMENTED = 2  # Of a script such as Han, but learned with spaces. It is SPACED or LETTER by line.
SPACED = 3  # Never cut from its like.
DIGIT, APOSTROPHE, POINT, DASH, PERCENT, CONNECTOR, COMMA, STOP, PICTURE, SPACE = range(4, 14)
BREAK = 14
# The kinds that a position gets from its token: a mark that links two words, a part of an address,
# of a word that the lexicon keeps whole, or of a forced word.
LINK, ADDRESS, KEPT, FORCED = range(15, 19)

_PATTERNS = {
    CASED: r"\p{Cased}(?<!\p{S})",
    DIGIT: r"\d",
    APOSTROPHE: r"['’]",
    POINT: r"[.．:]",
    DASH: r"[\-‐‑]",
    PERCENT: r"[%％‰]",
    CONNECTOR: r"(?![\p{Term}\p{Quotation_Mark}…・<>|])[\p{Pc}\p{Po}\p{Sm}\p{Sc}\p{Sk}–]",
    COMMA: r",",
    STOP: r"[\p{P}\p{Cc}\u200b\ufeff<>|](?<!\s)",
    PICTURE: r"\p{S}",
    SPACE: r"\s",
}
_KINDS = regex.compile("|".join(f"({pattern})" for pattern in _PATTERNS.values()))
_KIND_OF_GROUP = (LETTER, *_PATTERNS)

# Unicode's standard 39 takes these for one writing system, since single words mix them.
_HAN = regex.compile(r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Bopomofo}](?<!\p{Inherited})")
_NO_SCRIPT = regex.compile(r"[\p{Common}\p{Inherited}]")
_DENSE = regex.compile(r"[\p{Line_Break=ID}\p{Line_Break=CJ}\p{Line_Break=SA}]")


@lru_cache(maxsize=1 << 16)
def kind_of(character: str) -> int:
    """Return a character's kind before anything is known about the text."""
    match = _KINDS.match(character)
    return _KIND_OF_GROUP[match.lastindex or 0] if match else LETTER


def _plain(character: str) -> str:
    """Return the ordinary letter behind a wide, narrow or mathematical one."""
    return unicodedata.normalize("NFKC", character)[0]


@lru_cache(maxsize=1 << 16)
def script_of(character: str) -> str:
    """Name a letter's script, such as LATIN, THAI or HAN. One that belongs to none has ""."""
    if _HAN.match(character):
        return "HAN"
    plain = _plain(character)
    return "" if _NO_SCRIPT.match(plain) else unicodedata.name(plain, "").partition(" ")[0]


@lru_cache(maxsize=1 << 16)
def is_dense(character: str) -> bool:
    """Tell whether Unicode's line breaking expects no spaces between the words of this letter."""
    script = script_of(character)
    return script == "HAN" or bool(script and _DENSE.match(_plain(character)))


def key_of(character: str, lowercase: bool) -> str:
    """Return the character under which this one is compared with the lexicon.

    All the small letters of one capital share a key, so that a word is cut alike in either case:
    σ and ς, and i and ı.
    """
    if character == "’":
        return "'"
    if not lowercase:
        return character
    capital = character.upper()
    return (capital if len(capital) == 1 else character).lower()[0]


@dataclass(frozen=True)
class Rules:
    """How a text is written. At a level other than Token there are no rules."""

    separator: str | None = None
    lowercase: bool = False
    punctuation: bool = False
    unspaced: tuple[str, ...] = ()  # The scripts whose words statistics have to find.
    detect: bool = False  # Whether the text decides the separator, or the user did.
    letters: str = ""  # The marks that the user counts as letters, such as an apostrophe.

    def __post_init__(self) -> None:
        for name in ("lowercase", "punctuation", "detect"):
            instance(name, getattr(self, name), bool)
        for script in instance("unspaced", self.unspaced, tuple):
            instance("a script", script, str)
        if any(map(str.isspace, instance("letters", self.letters, str))):
            raise AtomeseValueError(f"letters cannot include white space: {self.letters[:40]!r}")
        if self.separator is not None and len(instance("separator", self.separator, str)) != 1:
            raise AtomeseValueError(
                f"separator must be one character, None or 'auto', not {self.separator[:40]!r}"
            )

    def record(self) -> dict[str, Any]:
        """Return the rules as plain data.

        Spaces merge only if their records are equal, and older snapshots have no entry for letters.
        """
        record = asdict(self)
        if not self.letters:
            del record["letters"]
        return record

    def _is_declared_letter(self, character: str) -> bool:
        if not (self.letters and self.punctuation) or kind_of(character) <= CASED:
            return False
        return self.key(character) in self.keys(self.letters)

    def key(self, character: str) -> str:
        return key_of(character, self.lowercase)

    def keys(self, word: Symbols) -> Symbols:
        return "".join(map(self.key, word)) if isinstance(word, str) else word

    def spelled(self, word: Any) -> Any:
        """Return a word as its Word is named: composed, and in lower case if case is ignored."""
        if not isinstance(word, str):
            return word
        return lower(word, Word) if self.lowercase else compose(word)

    def folded(self, text: Encoded) -> Encoded:
        """Replace each character by its key."""
        return text.renamed(self.key) if text.level is Token else text

    def script(self, character: str) -> str | None:
        """Return a letter's script, or None for what is no letter. A code has only one script."""
        if self.kind(character) > SPACED or self._is_declared_letter(character):
            return None
        return script_of(character) if self.punctuation else ""

    def kind(self, character: str) -> int:
        """Return a character's kind in this text."""
        kind = kind_of(character)
        if character in LINE_BREAKS:
            return BREAK
        if kind == SPACE or (self.separator and self.key(character) == self.key(self.separator)):
            return SPACE
        if not self.punctuation:
            return LETTER if "" in self.unspaced else SPACED
        if self._is_declared_letter(character):  # It has no script, so it follows the whole text.
            return CASED if self.separator is None else SPACED
        if kind > CASED or script_of(character) in self.unspaced:
            return kind
        return SEGMENTED if is_dense(character) else SPACED
