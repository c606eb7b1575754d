"""Learning from parsed examples how to score an arc, and keeping that in the graph."""

from collections.abc import Hashable, Iterable
from itertools import chain as chained
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from atomese.atoms.access import MISSING, Store
from atomese.atoms.types import AtomType, ConceptNode
from atomese.corpora.annotated import TreebankSentence
from atomese.corpora.reading import read_corpus
from atomese.display.printing import clip
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.acceptance import Rules
from atomese.learning.grammar.arc_features import SIZE, arcs_of, role_traits, word_traits
from atomese.learning.grammar.batches import LONGEST_PART, Gains, sentence_words
from atomese.learning.grammar.class_chains import ClassChain
from atomese.learning.grammar.parses import Parse, word_positions
from atomese.learning.grammar.roles import roles_of
from atomese.learning.grammar.tagging import TAG_SIZE, fit_tags, likeliest_tags, tag_features
from atomese.learning.grammar.training import Lesson, choosing, sparse_lesson, train
from atomese.learning.grammar.word_tables import WordTables
from atomese.support.arrays import Floats, Ints, ints, offsets_of
from atomese.support.checks import items, wrong_type

Examples: TypeAlias = Iterable[Any] | PathLike[str]

TAUGHT = ConceptNode("taught grammar")
_SIZES = {"weights": SIZE, "tag weights": TAG_SIZE}  # The values that hold a `Taught`.

# These were chosen together with the features.
_EPOCHS = 6
_RATE = 0.07
_MARGIN = 3.0
_GAIN = 4.0  # How much a grammar trusts a taught score, beside the bits of its sections.

_MOST_LESSONS = 12_000  # So that a whole treebank is gone through fewer times.


class Example(NamedTuple):
    """A parsed sentence. A root is its own head."""

    words: list[str]
    heads: Ints
    tags: list[Hashable] | None


class Taught(NamedTuple):
    """The weights of the features of arcs, and of those of tags."""

    arcs: Floats
    tags: Floats


def checked_examples(examples: Examples, level: AtomType) -> list[Example]:
    """Read the sentences that have `words` and `heads`, or a treebank's file."""
    if isinstance(examples, PathLike):
        examples = read_corpus(examples)
    elif isinstance(examples, Parse | TreebankSentence):
        examples = [examples]
    given = items("examples", examples, "parsed sentences, or the Path of a .conllu file")
    checked = (_checked(each, number, level) for number, each in enumerate(given, 1))
    return [each for each in checked if each.words]


def _checked(example: Any, number: int, level: AtomType) -> Example:
    if not hasattr(example, "words") or not hasattr(example, "heads"):
        wanted = "a sentence with `words` and `heads`, as `read_corpus` gives from a .conllu file"
        raise wrong_type("an example", wanted, example)
    words = sentence_words(example.words, level)
    heads = example.heads() if callable(example.heads) else example.heads
    at = word_positions(words, level)
    name = f"example {number:,} ({clip(repr(' '.join(words)), 50)})"
    if heads is None or len(heads) != len(words):
        raise AtomeseValueError(f"{name} needs a head for each word; parse it, or leave it out")
    if len(at) > LONGEST_PART:
        raise AtomeseValueError(f"{name} has over {LONGEST_PART} words; leave it out")
    places = {position: place for place, position in enumerate(at)}
    found = [places[i] if heads[i] is None else _place_of(heads[i], places) for i in at]
    if None in found or any(heads[at[top]] is not None for top in _tops(ints(found)).tolist()):
        raise AtomeseValueError(
            f"{name} is no tree: a head is the position of another word, counted from 0, and the "
            "root has the head None"
        )
    tags = getattr(example, "tags", None)
    if tags is None or len(tags) != len(words) or all(tag == "_" for tag in tags):
        return Example([words[i] for i in at], ints(found), None)
    return Example([words[i] for i in at], ints(found), [str(tags[i]) for i in at])


def _tops(heads: Ints) -> Ints:
    """Follow each word's heads to a root, which heads itself here, or else into a cycle."""
    for _ in range(len(heads).bit_length()):
        heads = heads[heads]  # This doubles the number of steps.
    return heads


def _place_of(head: object, places: dict[int, int]) -> int | None:
    return places.get(int(head)) if isinstance(head, int | np.integer) else None


def traits_of(
    chain: ClassChain, tables: WordTables | None, words: list[str], classes: Ints
) -> dict[str, Ints]:
    """Describe each position of some sentences, whose words are spelled as the grammar has them."""
    uses = np.append(chain.uses, 0)[chain.words.numbers(words)]
    traits = word_traits(words, classes, uses, chain.totals.sum())
    if tables is None:
        return traits | role_traits(None, classes)
    return traits | role_traits(roles_of(tables), tables.numbers_as_spelled(words))


def taught_gains(taught: Taught, traits: dict[str, Ints], lengths: Ints) -> Gains:
    """Give the bits by which the examples favour each arc and each root."""
    tags = likeliest_tags(tag_features(traits, lengths), taught.tags)
    arcs = arcs_of(traits | {"tag": tags}, lengths)
    edges = (len(arcs.heads) - len(tags)) // 2
    return Gains(*np.split(_GAIN * arcs.scores(taught.arcs), [edges, 2 * edges]))


def teach(store: Store, rules: Rules, tables: WordTables, examples: list[Example]) -> None:
    """Fit the weights under which each word of the examples picks its head, and store them."""
    known = [rules.chain.all_as_known(each.words) for each in examples]
    classes = np.concatenate([rules.likeliest(words).classes for words in known])
    traits = traits_of(rules.chain, tables, list(chained.from_iterable(known)), classes)
    lengths = ints(list(map(len, known)))
    tag_weights, traits["tag"] = fit_tags(tag_features(traits, lengths), _tags(examples))
    bounds = offsets_of(lengths)

    def lesson(k: int) -> Lesson:
        own = {name: column[bounds[k] : bounds[k + 1]] for name, column in traits.items()}
        arcs = arcs_of(own, lengths[k : k + 1])
        right = arcs.heads == examples[k].heads[arcs.dependents]
        return sparse_lesson(arcs.features(), choosing(right, arcs.dependents, _MARGIN))

    random = np.random.default_rng(0)
    epochs = min(max(_MOST_LESSONS // len(examples), 2), _EPOCHS)
    order = np.concatenate([random.permutation(len(examples)) for _ in range(epochs)])
    # Each lesson is made only when it is due, since it takes a thousand times its example's room.
    arc_weights = train(map(lesson, order), len(order), SIZE, _RATE)
    node = ints([store.add_node(ConceptNode._code, TAUGHT.name)])
    for key, weights in zip(_SIZES, (arc_weights, tag_weights), strict=True):
        store.set_column(key, node, weights.round(4)[None, :])


def _tags(examples: list[Example]) -> list[Hashable]:
    """List the examples' own tags if all have them, or else the sides on which each word links."""
    if all(each.tags for each in examples):
        return [tag for each in examples for tag in each.tags or ()]
    tags = list[Hashable]()
    for _, heads, _ in examples:
        positions = np.arange(len(heads))
        takes_left = np.isin(positions, heads[heads > positions])
        takes_right = np.isin(positions, heads[heads < positions])
        tags += zip(np.sign(heads - positions), takes_left, takes_right, strict=True)
    return tags


def stored_teaching(store: Store) -> Taught | None:
    """Read the weights back, or None if the grammar was not taught."""
    node = store.find_node(ConceptNode._code, TAUGHT.name)
    if node == MISSING:
        return None
    return store.cached("taught", lambda: Taught(*(_weights(store, node, key) for key in _SIZES)))


def _weights(store: Store, node: int, key: str) -> Floats:
    weights = np.asarray(store.value_of(node, key))
    if (
        weights.shape != (_SIZES[key],)
        or weights.dtype.kind != "f"
        or not np.isfinite(weights).all()
    ):
        raise AtomeseValueError(
            f"the value {key!r} of {TAUGHT} must be {_SIZES[key]:,} finite numbers; remove that "
            "atom to parse without what was taught"
        )
    return weights.astype(np.float64)
