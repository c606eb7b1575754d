"""A grammar as the three files of a Link Grammar dictionary.

Classes are spelled in capitals, since connectors have no digits in that part of their names.

- `N`, a class, a credit and a kind joins each word to the next, as in `word_order`. The class is
  the left word's. Two words can share only one link, so this one also stands for the tree's link
  between them: its kind is `l` if the left word is the head, `r` if the right one is, or else `n`.
- `L` or `R` and a class joins a head of that class to a further dependent on its left or right.
- `W` joins the wall to the root, unless that is the first word.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import pairwise, product
from pathlib import Path
from string import ascii_uppercase

import numpy as np

from atomese.learning.grammar.class_chains import ClassChain
from atomese.learning.grammar.valence import ENOUGH, FIRST, LEFT, MORE, NONE, RIGHT, UNSEEN, Valence
from atomese.learning.grammar.word_order import LEVELS, OPENING_CREDIT
from atomese.support.arrays import Ints
from atomese.support.files import PathLike, as_path, check_replaceable, naming_errors, replacing

HEADING = "% A Link Grammar dictionary that atomese wrote.\n"

_PREAMBLE = """
#define dictionary-version-number 5.11.0;
#define dictionary-locale C;
#define max-disjunct-cost 99.9;

LENGTH-LIMIT-1: N*+;
"""
_NAMES = "4.0.dict", "4.0.regex", "4.0.affix"
_KINDS = "nlr"

# The dictionary's syntax takes these for idioms, files, macros or the end of a quotation.
_UNQUOTABLE = re.compile(r'^/|_|"[:;]|^<.*>$|\\|[\s\x00-\x1f]|^.{200}', re.DOTALL)

Expression = str | None  # None can never be satisfied.


def check_folder(folder: Path, overwrite: bool) -> None:
    """Refuse a folder that has a dictionary of somebody's own."""
    for name in _NAMES:
        check_replaceable(folder / name, "dictionary", overwrite)


def write_dictionary(
    folder: PathLike, chain: ClassChain, valence: Valence, credits: Ints, overwrite: bool = False
) -> None:
    folder = as_path(folder)
    check_folder(folder, overwrite)
    files = _files(chain, valence, credits)
    with naming_errors("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:  # No file takes its place until all are written.
        for name, text in files.items():
            file = stack.enter_context(replacing(folder / name, "dictionary", overwrite))
            file.write(text.encode())


def _files(chain: ClassChain, valence: Valence, credits: Ints) -> dict[str, str]:
    """Return the text of each file, by its name."""
    entries = _Entries(chain.size, valence, credits)
    lines, patterns = [_PREAMBLE, *entries.lines()], list[str]()
    by_class: dict[int, list[str]] = defaultdict(list)
    for word, (start, stop) in zip(chain.words, pairwise(chain.choices.bounds), strict=True):
        if not word:
            continue
        name = word
        if _UNQUOTABLE.search(word):
            name = f"ODD-WORD-{len(patterns)}"
            patterns.append(f"{name}: /^{_spelled_out(word)}$/")
        for k in chain.choices.classes[start:stop].tolist():
            by_class[k].append(f'"{name}.c{k}"')
    for k in chain.unseen.classes.tolist():
        by_class[k].append(f"<UNKNOWN-WORD>.c{k}")
    for k, names in sorted(by_class.items()):
        lines += [f"\n% {chain.names[k]!a}", *names, f": <class-{k}>;"]
    files = dict(zip(_NAMES, (lines, patterns, []), strict=True))
    return {name: HEADING + "".join(f"{line}\n" for line in each) for name, each in files.items()}


def _spelled_out(word: str) -> str:
    """Write a pattern for one word. link-parser cuts at white space, so "_" stands for that."""
    typed = re.sub(r"\s", "_", word)
    return "".join(c if c.isalnum() or not c.isascii() else f"\\x{ord(c):02x}" for c in typed)


def _letters(k: int) -> str:
    return "".join(ascii_uppercase[digit] for digit in divmod(k, len(ascii_uppercase)))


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

    def __init__(self, size: int, valence: Valence, credits: Ints) -> None:
        self.size, self.valence, self.credits = size, valence, credits

    def lines(self) -> Iterator[str]:
        wall, start = _letters(self.size), f"N{_letters(self.size)}{OPENING_CREDIT}"
        far = (f"{side}{_letters(k)}+" for side, k in product("LR", range(self.size)))
        yield f"UNLIMITED-CONNECTORS: {' & '.join([*far, 'W+'])};"  # Or they reach 16 words.
        yield f"LEFT-WALL: {start}l+ or (({start}n+) & hW+);"
        ends = (np.argwhere(self.credits[: self.size, self.size] >= 0)).tolist()
        endings = _any_of(f"N{_letters(k)}{credit}n-" for k, credit in ends)
        yield f"RIGHT-WALL: {endings or f'N{wall}x-'};"
        for k in range(self.size):
            ways = (self._way(k, before, after) for before, after in product(_KINDS, _KINDS))
            yield f"\n<class-{k}>: {_any_of(ways) or f'N{wall}x-'};"

    def _way(self, k: int, before: str, after: str) -> Expression:
        """Link class k, given the kinds of the links to its two neighbours."""
        near_heads = (before == "l") + (after == "r")
        if near_heads > 1:
            return None
        neighbours = _any_of(
            _all_of(self._arriving(k, before, credit), f"N{_letters(k)}{credit}{after}+")
            for credit in range(LEVELS)
        )
        left = self._dependents(k, LEFT, near=before == "r", none=before == "l")
        right = self._dependents(k, RIGHT, near=after == "l", none=after == "r")
        way = _all_of(neighbours, left, right, *([] if near_heads else [self._far_heads(k)]))
        return way and f"\n  {way}"

    def _arriving(self, k: int, kind: str, credit: int) -> Expression:
        """List the links from the left that leave class k with this credit."""
        links, _, roots = self.valence
        bits = {
            "n": np.zeros(self.size + 1),
            "l": np.append(links[RIGHT, :, k], roots[k]),
            "r": np.append(links[LEFT, k], UNSEEN),
        }[kind]
        return _any_of(
            _costing(f"N{_letters(last)}{had}{kind}-", bits[last])
            for last, had in np.argwhere(self.credits[:, k] == credit).tolist()
            if last < self.size or had == OPENING_CREDIT
        )

    def _dependents(self, k: int, side: int, near: bool, none: bool) -> Expression:
        """List the further dependents on one side. Each of those pays for its own step."""
        steps, connector = self.valence.steps[side, k], f"h{'LR'[side]}{_letters(k)}{'-+'[side]}"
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
                f"d{'LR'[side]}{_letters(head)}{'+-'[side]}",
                links[side, head, k] + steps[side, head, MORE] % UNSEEN,
            )
            for side, head in product((LEFT, RIGHT), range(self.size))
        )
        return _any_of([_costing("dW-", roots[k]), *heads])
