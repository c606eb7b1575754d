"""Words that the counts of tokens reveal: clitics, and words too common to have morphemes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from statistics import median
from typing import Any

import regex

_LINKED = regex.compile(r"([\p{L}\p{M}]+)(['\-‐‑])(\w.*)")

_STANDS_ALONE = 0.1  # A free word is seen alone at least this often for each time after the mark.
_FREE_SHARE = 0.25  # At least so much of what follows a clitic is free words.
_PROVING_WORDS = 10  # So many free words after one prefix prove that the text has clitics,
_APOSTROPHE_SHARE = 0.0005  # if that prefix is so much of the text.
_DASH_SHARE = 0.002  # A dash more often makes compounds, so it has more to prove.

_COMMON_SHARE = 1 / 2000
_COMMON_TIMES = 10
_SHORTEST_STEM = 4


def find_clitics(counts: Mapping[str, float], known: Iterable[str]) -> list[str]:
    """List the beginnings of words, up to a mark, that are words themselves.

    After French `l'` almost any word may follow, and after English `don'` one letter. So a clitic
    comes before many words that also stand alone, and has more of them than they have prefixes.
    Once some prefix has proved that an apostrophe elides, two such words are enough for another.
    """
    followers = defaultdict[str, Counter[str]](Counter)
    leaders = defaultdict[tuple[str, str], Counter[str]](Counter)
    for word, count in counts.items():
        match = None if word.isalpha() else _LINKED.fullmatch(word)
        if match:
            prefix, mark, rest = match.groups()
            followers[prefix + mark][rest] = leaders[mark, rest][prefix] = int(count)
    totals = {key: prefixes.total() for key, prefixes in leaders.items()}
    tokens = sum(counts.values())
    proved = []
    likely = []
    for prefix, after in followers.items():
        mark = prefix[-1]
        free = [word for word in after if counts.get(word, 0) >= _STANDS_ALONE * totals[mark, word]]
        if sum(map(after.__getitem__, free)) < _FREE_SHARE * after.total():
            continue
        freer = sum(len(leaders[mark, word]) < len(after) for word in free)
        least = (_APOSTROPHE_SHARE if mark == "'" else _DASH_SHARE) * tokens
        if freer >= _PROVING_WORDS and after.total() >= least:
            proved.append(prefix)
        elif mark == "'" and sum(len(word) > 1 for word in free) >= 2:
            likely.append(prefix)
    elides = any(prefix.endswith("'") for prefix in (*proved, *known))
    return proved + likely if elides else proved


def commonest_words(counts: Mapping[Any, float]) -> list[Any]:
    """List the words of running text that are so common that they are learned whole.

    One that begins with a long word which is not much rarer, like `looked`, is left out.
    """
    if not counts:
        return []
    least = max(_COMMON_SHARE * sum(counts.values()), _COMMON_TIMES * median(counts.values()))

    def has_stem(word: Any) -> bool:
        stems = (word[:size] for size in range(_SHORTEST_STEM, len(word)))
        return any(counts.get(stem, 0) >= _STANDS_ALONE * counts[word] for stem in stems)

    return [word for word, count in counts.items() if count >= least and not has_stem(word)]
