"""The linkages of a .ull file: a sentence, a line for each of its links, and a blank line."""

import re
from collections.abc import Iterable, Iterator

from atomese.corpora.annotated import LinkedSentence
from atomese.corpora.opening import stripped_lines
from atomese.errors import AtomeseValueError

_WALLS = ("###LEFT-WALL###", "###RIGHT-WALL###")
_LINK = re.compile(r"([0-9]{1,9})\s+(\S+)\s+([0-9]{1,9})\s+(\S+)(?:\s+\S+)?")  # And a score.


def linked_sentences(lines: Iterable[str], name: object) -> Iterator[tuple[int, LinkedSentence]]:
    """Yield each sentence, after the number of its line."""
    start = 0
    words: list[str] = []
    links: list[tuple[int, int]] = []
    after_blank = True
    for number, line in stripped_lines(lines):
        link = _link(line, words)
        if link:
            links.append(link)
        elif line and after_blank:
            if words:
                yield start, _sentence(words, links)
            start = number
            words = [word for word in line.split() if word not in _WALLS]
            links = []
        elif line:
            raise AtomeseValueError(
                f"{name}, line {number}: a link is `position word position word` for two words "
                f"of its sentence, and a blank line ends the links; this is {line[:60]!r}"
            )
        after_blank = not line
    if words:
        yield start, _sentence(words, links)


def _link(line: str, words: list[str]) -> tuple[int, int] | None:
    """Return a link's ends, counted from 0, if the line names two words of the sentence."""
    match = _LINK.fullmatch(line)
    if match is None:
        return None
    first = int(match[1]) - 1
    second = int(match[3]) - 1
    if first != second and _is_at(match[2], first, words) and _is_at(match[4], second, words):
        return min(first, second), max(first, second)
    return None


def _is_at(word: str, position: int, words: list[str]) -> bool:
    if 0 <= position < len(words):
        return word.casefold() == words[position].casefold()
    return position in (-1, len(words)) and word.strip("#") in ("LEFT-WALL", "RIGHT-WALL")


def _sentence(words: list[str], links: list[tuple[int, int]]) -> LinkedSentence:
    """Take the brackets off each word that got no link."""
    linked = {end for link in links for end in link}
    tokens = []
    for position, word in enumerate(words):
        bracketed = len(word) > 2 and word[0] + word[-1] == "[]" and position not in linked
        tokens += [" ", word[1:-1] if bracketed else word]
    inside = [(i, j) for i, j in links if j < len(words)]
    edges = [(i, j) for i, j in inside if i >= 0]
    roots = [j for i, j in inside if i < 0]
    return LinkedSentence(tokens[1:], edges, roots)
