"""The part of a Link Grammar dictionary that puts each word, seen or unseen, in its classes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from string import ascii_uppercase

from atomese.learning.grammar.class_chains import ClassChain

# link-parser cuts its input at white space, and also at these characters of no width.
_JOINERS = "\u200b\u200c\u200d\u2060"
_CUTS = re.compile(rf"[\s{_JOINERS}]")

# The dictionary's syntax takes these for idioms, files, macros or the end of a quotation.
_SYNTAX = re.compile(r'^/|_|"[:;]|^<.*>$|\\|[\x00-\x1f]', re.DOTALL)
_MOST_BYTES = 160  # Of a quoted word. With its quotes and subscript it must stay under 250.
_MOST_CHARACTERS = 2000  # Of a pattern's word. A pattern has at most 10,240 bytes.


def letters(number: int, width: int = 2) -> str:
    """Spell a number in capitals, since connectors have no digits in that part of their names."""
    base = len(ascii_uppercase)
    return "".join(ascii_uppercase[number // base**k % base] for k in reversed(range(width)))


class WordEntries:
    """The entries of `4.0.dict` for a grammar's words, and the patterns of `4.0.regex`.

    link-parser looks a word up in the dictionary, and failing that takes the first pattern that
    matches. A pattern's name then stands for the word.
    """

    def __init__(self, chain: ClassChain) -> None:
        self._chain = chain
        self._members = defaultdict[int, list[str]](list)
        self._joined = list[str]()
        self._names = dict[str, str]()
        self.patterns = list[str]()
        self.most_pieces = 1
        for word in filter(None, chain.words):
            self._name(word)
        for word in filter(None, chain.words):
            self._join_pieces(word)
        self._add_unseen()

    def lines(self) -> Iterator[str]:
        for k, names in sorted(self._members.items()):
            yield f"\n% {self._chain.names[k]!a}"
            yield from names
            yield f": <class-{k}>;"
        yield from self._joined

    def _classes(self, word: str) -> list[int]:
        classes: list[int] = self._chain.choices_for([word]).classes.tolist()
        return classes

    def _name(self, word: str) -> str:
        """Return what the dictionary calls a word, and at first sight put it in its classes."""
        if word not in self._names:
            name = word
            if _SYNTAX.search(word) or _CUTS.search(word) or len(word.encode()) > _MOST_BYTES:
                name = f"ODD-WORD-{len(self.patterns)}"
                end = "$" if len(word) <= _MOST_CHARACTERS else ""
                self.patterns.append(f"{name}: /^{_literally(word[:_MOST_CHARACTERS])}{end}/")
            self._names[word] = name
            for k in self._classes(word):
                self._members[k].append(f'"{name}.c{k}"')
        return self._names[word]

    def _join_pieces(self, word: str) -> None:
        """Let the pieces into which link-parser cuts a word at its joiners act as that word.

        Each piece links only to the next, by a connector `J` of its own, and the last piece has
        the links of the whole word.
        """
        pieces = [each for each in re.split(f"[{_JOINERS}]", word) if each]
        if pieces in ([word], []):
            return
        self.most_pieces = max(self.most_pieces, len(pieces))
        classes = " or ".join(f"<class-{k}>" for k in self._classes(word))
        arriving = list[str]()
        for number, piece in enumerate(pieces, 1):
            entry = len(self._joined)
            connector = "J" + letters(entry, 5)
            leaving = f"({classes})" if number == len(pieces) else f"{connector}+"
            expression = " & ".join([*arriving, leaving])
            self._joined.append(f'"{self._name(piece)}.j{entry}": {expression};')
            arriving = [f"{connector}-"]

    def _add_unseen(self) -> None:
        """Say with patterns what `UnseenWords.choices` says."""
        unseen = self._chain.unseen
        guesses = {f"^{_literally(each)}": unseen.capitalised for each in sorted(unseen.capitals)}
        for ending in sorted(filter(None, unseen.endings), key=len, reverse=True):
            guesses[f"{_literally(ending)}$"] = unseen.endings[ending]
        names = dict[tuple[int, ...], str]()
        for pattern, (classes, _) in guesses.items():
            name = names.setdefault(tuple(classes.tolist()), f"UNSEEN-WORD-{len(names)}")
            self.patterns.append(f"{name}: /{pattern}/")
        for own, name in [*names.items(), (unseen.endings[""][0].tolist(), "<UNKNOWN-WORD>")]:
            for k in own:
                self._members[k].append(f"{name}.c{k}")


def _literally(text: str) -> str:
    """Write a pattern for this text, in which "_" stands for whatever link-parser would cut at."""
    typed = _CUTS.sub("_", text)
    return "".join(c if c.isalnum() or not c.isascii() else f"\\x{ord(c):02x}" for c in typed)
