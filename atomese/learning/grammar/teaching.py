"""Learning from parsed examples how to score an arc, and keeping that in the graph."""

from collections.abc import Iterable, Iterator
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
from atomese.learning.grammar.arc_features import SIZE, Arcs, arcs_of, role_traits, word_traits
from atomese.learning.grammar.batches import LONGEST_PART, Gains, sentence_words
from atomese.learning.grammar.class_chains import ClassChain
from atomese.learning.grammar.parses import Parse, word_positions
from atomese.learning.grammar.roles import roles_of
from atomese.learning.grammar.training import Lesson, choosing, train
from atomese.learning.grammar.word_tables import WordTables
from atomese.support.arrays import Floats, Ints, group, ints
from atomese.support.checks import items, wrong_type

Examples: TypeAlias = Iterable[Any] | PathLike[str]

TAUGHT = ConceptNode("taught grammar")
WEIGHTS_KEY = "weights"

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
    has_root = any(heads[i] is None for i in at)
    if None in found or any(heads[i] == i for i in at) or (at and not has_root):
        raise AtomeseValueError(
            f"{name} is no tree: a head is the position of another word, counted from 0, and the "
            "root has the head None"
        )
    return Example([words[i] for i in at], ints(found))


def _place_of(head: object, places: dict[int, int]) -> int | None:
    return places.get(int(head)) if isinstance(head, int | np.integer) else None


def candidate_arcs(
    chain: ClassChain, tables: WordTables | None, words: list[str], classes: Ints, lengths: Ints
) -> Arcs:
    """List the arcs of some sentences, whose words are spelled as the grammar knows them."""
    uses = np.append(chain.uses, 0)[chain.words.numbers(words)]
    traits = word_traits(words, classes, uses, chain.totals.sum())
    if tables is None:
        return arcs_of(traits | role_traits(None, classes), lengths)
    return arcs_of(
        traits | role_traits(roles_of(tables), tables.numbers_as_spelled(words)), lengths
    )


def taught_gains(arcs: Arcs, weights: Floats) -> Gains:
    """Give the bits by which the examples favour each arc and each root."""
    edges = (len(arcs.heads) - len(arcs.as_head)) // 2
    return Gains(*np.split(_GAIN * arcs.scores(weights), [edges, 2 * edges]))


def teach(store: Store, rules: Rules, tables: WordTables, examples: list[Example]) -> None:
    """Fit the weights under which each word of the examples picks its head, and store them."""
    random = np.random.default_rng(0)
    epochs = min(max(_MOST_LESSONS // len(examples), 2), _EPOCHS)
    order = list(chained.from_iterable(random.permutation(len(examples)) for _ in range(epochs)))
    lessons = _lessons(rules, tables, (examples[k] for k in order))
    weights = train(lessons, len(order), SIZE, _RATE)
    node = store.add_node(ConceptNode._code, TAUGHT.name)
    store.set_column(WEIGHTS_KEY, ints([node]), weights.round(4)[None, :])


def _lessons(rules: Rules, tables: WordTables, examples: Iterable[Example]) -> Iterator[Lesson]:
    """Make each lesson only when it is due, since it takes a thousand times its example's room."""
    from scipy.sparse import csr_array

    for words, heads in examples:
        known = rules.chain.all_as_known(words)
        classes = rules.likeliest(known).classes
        arcs = candidate_arcs(rules.chain, tables, known, classes, ints([len(words)]))
        numbers = arcs.features()
        used = group(ints(numbers.ravel()))
        bounds = np.arange(0, numbers.size + 1, numbers.shape[1])
        features = csr_array((np.ones(numbers.size), used.ids, bounds))
        correction = choosing(arcs.heads == heads[arcs.dependents], arcs.dependents, _MARGIN)
        yield Lesson(ints(numbers.ravel()[used.firsts]), features, correction)


def taught_weights(store: Store) -> Floats | None:
    """Read the weights back, or None if the grammar was not taught."""

    def read() -> Floats | None:
        node = store.find_node(ConceptNode._code, TAUGHT.name)
        stored = None if node == MISSING else store.values_of(node).get(WEIGHTS_KEY)
        if stored is None:
            return None
        weights = np.asarray(stored)
        if weights.shape != (SIZE,) or weights.dtype.kind != "f" or not np.isfinite(weights).all():
            raise AtomeseValueError(
                f"the value {WEIGHTS_KEY!r} of {TAUGHT} must be {SIZE:,} finite numbers; remove "
                "that atom to parse without what was taught"
            )
        return weights.astype(np.float64)

    return store.cached("taught weights", read)
