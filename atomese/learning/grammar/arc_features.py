"""What a taught grammar sees of an arc from a head to its dependent.

A feature joins some traits of the head, of the dependent and of the arc between them, and is
hashed to one of SIZE weights. Saved grammars hold those weights, so any change to what is hashed
here is a change to the snapshot format.
"""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from atomese.learning.grammar.batches import Batch
from atomese.learning.grammar.roles import Roles
from atomese.support.arrays import GOLDEN_MULTIPLIER, Codes, Flags, Floats, Ints, ints, offsets_of
from atomese.support.kernels import kernel
from atomese.support.vocabulary import Vocabulary
from atomese.text.stops import is_punctuation

SIZE = 1 << 18

_KNOWN = 5  # A word that was seen this often has features of its own.
_COMMON_SHARE = 0.001  # A word with this share of the text is taken for a function word.
_DISTANCES = [2, 3, 4, 6, 10, 20]
_MARK, _NUMBER, _OUTSIDE = -1, -2, -3

# An arc's traits. Each also tells on which side the head lies, or that the word is the root.
_ARC_TRAITS = "side", "near", "distance", "marks", "between", "agreement", "rivals", "twins"
_HEAD_LEFT, _HEAD_RIGHT, _ROOT = range(3)

# These were chosen on ten treebanks, none of them among the six that the manual reports first.
# A trait with "-" or "+" is that of the word before or after. "tags" is the pair of a word's tag
# and that of the word before it.
_OF_EITHER_WORD = {
    "near": "tag class word last1 last2 last3 first1 first2 length band "
    "opening left_opening right_opening right_function",
    "side": "class word last1 last2 first2 length class- class+ word- word+ last1- last1+ "
    "tag- tag+",
    "distance": "tag",
    "marks": "tag class",
    "between": "class",
}
_OF_BOTH_WORDS = "tag class last1 last2 band kind kind- kind+"
_TEMPLATES = [
    *(("none", "none", arc) for arc in _ARC_TRAITS[2:]),
    *((trait, "none", arc) for arc, traits in _OF_EITHER_WORD.items() for trait in traits.split()),
    *(("none", trait, arc) for arc, traits in _OF_EITHER_WORD.items() for trait in traits.split()),
    *((trait, trait, "side") for trait in _OF_BOTH_WORDS.split()),
    ("tag", "tag", "near"),
    *(("tag", trait, "side") for trait in ("kind", "tags", "tags+")),
    *((trait, "tag", "side") for trait in ("kind", "tags", "tags+")),
]
_ARC_COLUMNS = ints([_ARC_TRAITS.index(arc) for _, _, arc in _TEMPLATES])


class Arcs(NamedTuple):
    """The candidate arcs of a batch: each edge headed by its right word, each by its left, and
    then each position as the root, which is its own head."""

    heads: Ints
    dependents: Ints
    traits: Codes  # By arc and by _ARC_TRAITS.
    as_head: Codes  # Each position's part of the hash, by template.
    as_dependent: Codes

    def features(self) -> Codes:
        """Give the number of each arc's weight, by template."""
        hashes = self.as_head[self.heads] + self.as_dependent[self.dependents]
        numbers: Codes = (hashes + self.traits[:, _ARC_COLUMNS]) % SIZE
        return numbers

    def scores(self, weights: Floats) -> Floats:
        """Return ``weights[features()].sum(axis=1)``, without making that table."""
        assert len(weights) == SIZE
        scores = np.empty(len(self.heads))
        _add_weights(weights, self.heads, self.dependents, *self[2:], _ARC_COLUMNS, scores)
        return scores


@kernel
def _add_weights(
    weights: Floats,
    heads: Ints,
    dependents: Ints,
    traits: Codes,
    as_head: Codes,
    as_dependent: Codes,
    columns: Ints,
    scores: Floats,
) -> None:
    for arc in range(len(scores)):
        head = heads[arc]
        dependent = dependents[arc]
        total = 0.0
        for k in range(len(columns)):
            number = as_head[head, k] + as_dependent[dependent, k] + traits[arc, columns[k]]
            total += weights[number & (SIZE - 1)]
        scores[arc] = total


def word_traits(words: list[str], classes: Ints, uses: Floats, total: float) -> dict[str, Ints]:
    """Describe each position by its word's spelling, class, and `uses` in a text of `total`."""
    distinct, numbers = Vocabulary.of(words)
    rows = ints([_spelling(word) for word in distinct]).reshape(-1, len(_SPELLING))
    traits = dict(zip(_SPELLING, rows[numbers].T, strict=True))
    sort = traits.pop("sort")
    common = uses >= _COMMON_SHARE * total
    return traits | {
        "none": np.zeros(len(words), np.int64),
        "class": classes,
        "word": np.where(uses >= _KNOWN, traits["word"], 0),
        "kind": np.where(common, traits["word"], classes),
        "band": np.where(sort != 0, sort, ints(np.log2(np.maximum(uses, 1))) // 2),
        "common": ints(common),
    }


_SPELLING = "word", "last1", "last2", "last3", "first1", "first2", "length", "sort"


def _spelling(word: str) -> list[int]:
    small = word.lower()
    pieces = word, small[-1:], small[-2:], small[-3:], word[:1], small[:2]
    sort = 0
    if is_punctuation(word):
        sort = _MARK
    elif any(map(str.isdigit, word)):
        sort = _NUMBER
    return [*(crc32(piece.encode(errors="replace")) for piece in pieces), min(len(word), 8), sort]


def role_traits(roles: Roles | None, numbers: Ints) -> dict[str, Ints]:
    """Tell in which of four bands each word lies, for some traits that the counts give it."""
    bands = {"opening": 0.25, "left_opening": 0.12, "right_opening": 0.12, "right_function": 0.07}
    if roles is None:
        return dict.fromkeys(bands, np.zeros(len(numbers), np.int64))
    return {
        name: np.digitize(getattr(roles, name)[numbers], [-width, 0, width])
        for name, width in bands.items()
    }


def arcs_of(traits: dict[str, Ints], lengths: Ints) -> Arcs:
    """List the arcs of sentences whose positions have these traits."""
    positions = np.arange(len(traits["class"]))
    traits = traits | {"tags": _column(traits, "tag-", lengths) << 8 | traits["tag"]}
    lefts, rights = Batch(positions, lengths).pairs()
    shared, of_left, of_right = _edge_traits(traits, lefts, rights)
    # "Rivals" is whether the head's class recurs under the arc, and "twins" the dependent's.
    by_side = {
        _HEAD_RIGHT: np.stack([*shared, of_right, of_left], 1, dtype=np.int32),
        _HEAD_LEFT: np.stack([*shared, of_left, of_right], 1, dtype=np.int32),
        _ROOT: np.zeros((len(positions), len(_ARC_TRAITS)), np.int32),
    }
    heads, dependents, _ = zip(*_TEMPLATES, strict=True)
    return Arcs(
        np.concatenate([rights, lefts, positions]),
        np.concatenate([lefts, rights, positions]),
        np.concatenate([3 * table + side for side, table in by_side.items()]),
        hashed(traits, heads, lengths, salt=1),
        hashed(traits, dependents, lengths, salt=2),
    )


def _edge_traits(
    traits: dict[str, Ints], lefts: Ints, rights: Ints
) -> tuple[list[Ints], Ints, Ints]:
    """Give the traits that need no direction, and whether each end's class recurs in between."""

    def between(flags: Flags) -> Ints:
        sums = offsets_of(flags)
        return ints(np.minimum(sums[rights] - sums[lefts + 1], 2))

    def alike(name: str) -> Ints:
        return ints(traits[name][lefts] == traits[name][rights])

    distances = rights - lefts
    near = np.minimum(distances, 3)
    mark = traits["band"] == _MARK
    common = traits["common"] != 0
    shared = [
        np.zeros(len(lefts), np.int64),
        near,
        np.digitize(distances, _DISTANCES),
        between(mark),
        3 * between(~common & ~mark) + between(common & ~mark),
        4 * near + 2 * alike("last2") + alike("last1"),
    ]
    classes = traits["class"]
    order = np.argsort(classes, kind="stable")
    same = classes[order[1:]] == classes[order[:-1]]
    following = np.full(len(classes), len(classes))
    following[order[:-1][same]] = order[1:][same]
    preceding = np.full(len(classes), -1)
    preceding[order[1:][same]] = order[:-1][same]
    return shared, ints(following[lefts] < rights), ints(preceding[rights] > lefts)


def _column(traits: dict[str, Ints], name: str, lengths: Ints) -> Ints:
    """Give a trait of each position, or of its neighbour in the same sentence."""
    column = traits[name.rstrip("-+")]
    if name.endswith("-"):
        column = np.roll(column, 1)
        column[(lengths.cumsum() - lengths)[lengths > 0]] = _OUTSIDE
    elif name.endswith("+"):
        column = np.roll(column, -1)
        column[(lengths.cumsum() - 1)[lengths > 0]] = _OUTSIDE
    return column


def hashed(traits: dict[str, Ints], names: Sequence[str], lengths: Ints, salt: int) -> Codes:
    """Hash each template's trait at each position, apart from every other template's."""
    columns = [_column(traits, name, lengths) for name in names]
    keys = (np.stack(columns, 1) * len(names) + np.arange(len(names))) * 4 + salt
    keys *= GOLDEN_MULTIPLIER
    keys ^= keys >> 32
    keys *= GOLDEN_MULTIPLIER
    return np.asarray((keys >> 40) % SIZE, np.int32)
