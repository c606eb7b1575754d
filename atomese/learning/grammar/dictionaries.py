"""A grammar as the three files of a Link Grammar dictionary.

Its connectors are these, where a class is spelled as two capitals.

- `N`, a class, a credit and a kind joins each word to the next, as in `word_order`. The class is
  the left word's. Two words can share only one link, so this one also stands for the tree's link
  between them: its kind is `l` if the left word is the head, `r` if the right one is, or else `n`.
- `L` or `R` and a class joins a head of that class to a further dependent on its left or right.
- `W` joins the wall to the root, unless that is the first word.

The right wall may also link as a final mark does, so that a sentence can do without one.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import product
from pathlib import Path

import numpy as np

from atomese.learning.grammar.acceptance import Rules
from atomese.learning.grammar.dictionary_words import WordEntries, letters
from atomese.learning.grammar.valence import ENOUGH, FIRST, LEFT, MORE, NONE, RIGHT, UNSEEN
from atomese.learning.grammar.word_order import LEVELS, OPENING_CREDIT, SPENT
from atomese.support.files import PathLike, as_path, check_replaceable, naming_errors, replacing

HEADING = "% A Link Grammar dictionary that atomese wrote.\n"

_PREAMBLE = """
#define dictionary-version-number 5.11.0;
#define dictionary-locale C;
#define max-disjunct-cost 99.9;
"""
_NAMES = "4.0.dict", "4.0.regex", "4.0.affix"
_KINDS = "nlr"

Expression = str | None  # None can never be satisfied.


def check_folder(folder: Path, overwrite: bool) -> None:
    """Refuse a folder that has a dictionary of somebody's own."""
    for name in _NAMES:
        check_replaceable(folder / name, "dictionary", overwrite)


def write_dictionary(folder: PathLike, rules: Rules, overwrite: bool) -> None:
    folder = as_path(folder)
    check_folder(folder, overwrite)
    files = _files(rules)
    with naming_errors("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:  # No file takes its place until all are written.
        for name, text in files.items():
            file = stack.enter_context(replacing(folder / name, "dictionary", overwrite))
            file.write(text.encode())


def _files(rules: Rules) -> dict[str, str]:
    """Return the text of each file, by its name."""
    words = WordEntries(rules.chain)
    limit = f"LENGTH-LIMIT-{words.most_pieces}: N*+;"  # It only spares link-parser some search.
    entries = [_PREAMBLE, limit, *_Entries(rules).lines(), *words.lines()]
    files = dict(zip(_NAMES, (entries, words.patterns, []), strict=True))
    return {name: HEADING + "".join(f"{line}\n" for line in each) for name, each in files.items()}


def _costing(expression: Expression, bits: float) -> Expression:
    if expression is None or bits > UNSEEN / 2:
        return None
    return f"[{expression}]{bits:.2f}" if bits else expression


def _any_of(options: Iterable[Expression]) -> Expression:
    possible = [option for option in options if option is not None]
    return f"({' or '.join(possible)})" if possible else None


def _all_of(*parts: Expression) -> Expression:
    return None if None in parts else f"({' & '.join(map(str, parts))})"


class _Entries:
    """Writes what each class may link to. The number `size` is the wall."""

    def __init__(self, rules: Rules) -> None:
        self.size = rules.chain.size
        self.valence = rules.valence
        self.credits = rules.credits
        self.final_marks = rules.final_marks.tolist()

    def lines(self) -> Iterator[str]:
        wall = letters(self.size)
        start = f"N{wall}{OPENING_CREDIT}"
        far = (f"{side}{letters(k)}+" for side, k in product("LR", range(self.size)))
        yield f"UNLIMITED-CONNECTORS: {' & '.join([*far, 'W+'])};"  # Or they reach 16 words.
        yield f"LEFT-WALL: {start}l+ or (({start}n+) & hW+);"
        ends = (np.argwhere(self.credits[: self.size, self.size] >= 0)).tolist()
        plain = (f"N{letters(k)}{credit}n-" for k, credit in ends)
        as_marks = (self._way(k, before, None) for k, before in product(self.final_marks, _KINDS))
        endings = _any_of([*plain, *as_marks])
        yield f"RIGHT-WALL: {endings or f'N{wall}x-'};"
        for k in range(self.size):
            ways = (self._way(k, before, after) for before, after in product(_KINDS, _KINDS))
            yield f"\n<class-{k}>: {_any_of(ways) or f'N{wall}x-'};"

    def _way(self, k: int, before: str, after: str | None) -> Expression:
        """Link class k, given the kinds of the links to its neighbours. The right wall has one."""
        near_heads = (before == "l") + (after == "r")
        if near_heads > 1:
            return None
        neighbours = _any_of(
            _all_of(self._arriving(k, before, credit), self._leaving(k, after, credit))
            for credit in range(LEVELS)
        )
        left = self._dependents(k, LEFT, near=before == "r", none=before == "l")
        right = self._dependents(k, RIGHT, near=after == "l", none=after in ("r", None))
        way = _all_of(neighbours, left, right, *([] if near_heads else [self._far_heads(k)]))
        return way and f"\n  {way}"

    def _leaving(self, k: int, kind: str | None, credit: int) -> Expression:
        if kind is None:
            return None if self.credits[k, self.size, credit] == SPENT else "()"
        return f"N{letters(k)}{credit}{kind}+"

    def _arriving(self, k: int, kind: str, credit: int) -> Expression:
        """List the links from the left that leave class k with this credit."""
        links, _, roots = self.valence
        bits = {
            "n": np.zeros(self.size + 1),
            "l": np.append(links[RIGHT, :, k], roots[k]),
            "r": np.append(links[LEFT, k], UNSEEN),
        }[kind]
        return _any_of(
            _costing(f"N{letters(last)}{had}{kind}-", bits[last])
            for last, had in np.argwhere(self.credits[:, k] == credit).tolist()
            if last < self.size or had == OPENING_CREDIT
        )

    def _dependents(self, k: int, side: int, near: bool, none: bool) -> Expression:
        """List the further dependents on one side. Each of those pays for its own step."""
        steps = self.valence.steps[side, k]
        connector = f"h{'LR'[side]}{letters(k)}{'-+'[side]}"
        bare = _costing("()", steps[NONE])
        if none:
            return bare
        more = "()" if steps[MORE] > UNSEEN else f"{{@{connector}}}"
        if near:
            return _costing(more, steps[FIRST] + steps[ENOUGH])
        some = _all_of(connector, more)
        return _any_of([bare, _costing(some, steps[FIRST] + steps[ENOUGH] - steps[MORE] % UNSEEN)])

    def _far_heads(self, k: int) -> Expression:
        links, steps, roots = self.valence
        heads = (
            _costing(
                f"d{'LR'[side]}{letters(head)}{'+-'[side]}",
                links[side, head, k] + steps[side, head, MORE] % UNSEEN,
            )
            for side, head in product((LEFT, RIGHT), range(self.size))
        )
        return _any_of([_costing("dW-", roots[k]), *heads])
