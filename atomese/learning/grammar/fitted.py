"""The default scorer's weights, in bits. `benchmarks/grammar_weights.py` prints the two tuples.

`Roles` has the traits of a word. "Root" is the square root of the chance that a word is the root.
"""

from typing import NamedTuple


class RootWeights(NamedTuple):
    """What makes a word likely to be its sentence's root."""

    function: float
    opens: float
    before_function: float
    number: float
    last: float
    early_by_habit: float  # For each doubling of the number of words that follow.


class EdgeWeights(NamedTuple):
    """What makes an edge likely."""

    mi: float
    neighbours: float
    # For each doubling of the edge's length.
    length: float
    length_by_habit: float
    length_by_opening_and_function: float
    # What a function word pays for each edge, so that it ends as a leaf.
    load: float
    load_by_habit: float
    load_by_agreement: float
    load_by_freedom: float
    function_to_function: float
    # How far a word prefers an edge to its right.
    pull_by_lean: float
    pull_by_habit: float
    # Traits of the right word.
    right_opens: float
    right_follows_openers: float
    right_before_function: float
    right_number: float
    # Traits of the left word and the right word together.
    root_to_opener: float
    root_to_before_function: float
    before_function_to_root: float
    before_openers_to_function: float


ROOT_WEIGHTS = RootWeights(
    function=-1.71, opens=-0.18, before_function=6.48, number=-3.07, last=1.75, early_by_habit=1.4
)
EDGE_WEIGHTS = EdgeWeights(
    mi=0.7,
    neighbours=-0.61,
    length=-4.23,
    length_by_habit=2.25,
    length_by_opening_and_function=1.36,
    load=2.19,
    load_by_habit=8.22,
    load_by_agreement=1.38,
    load_by_freedom=0.72,
    function_to_function=3.37,
    pull_by_lean=1.64,
    pull_by_habit=5.0,
    right_opens=0.0,
    right_follows_openers=2.28,
    right_before_function=2.97,
    right_number=-2.7,
    root_to_opener=-2.53,
    root_to_before_function=11.94,
    before_function_to_root=20.08,
    before_openers_to_function=-2.8,
)
