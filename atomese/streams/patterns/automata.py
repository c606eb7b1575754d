"""A pattern as states, one for each of its tokens, and running them backward over a text.

The states are those of Glushkov's construction, so every step reads one token. Going backward gives
each state the earliest end that it can reach, and so each start its shortest match, in one pass.
The time is at most the length of the text times the number of steps, whatever the pattern.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from atomese.errors import AtomeseValueError
from atomese.storage.codes import MISSING
from atomese.streams.patterns.matches import FIRST, LABELS, LAST
from atomese.streams.patterns.trees import (
    UNBOUNDED,
    Choice,
    Edge,
    Labelled,
    One,
    Repeat,
    Row,
    Test,
    Tree,
    copies_of,
)
from atomese.support.arrays import Flags, Ints, ints, offsets_of
from atomese.support.kernels import kernel
from atomese.support.vocabulary import Vocabulary

MOST_STEPS = 200_000

# A thread is a match in the making, which has its state where the first place will be.
_STATE = FIRST

# The columns of the table of states. `_LABEL_BITS` has a bit for each label that the state is in.
_TEST, _OPENS, _LABEL_BITS, _STEPS_FROM, _STEPS_TO = range(5)
_NEVER, _ALWAYS, _AT_LINE_START = range(3)  # When a match may start with a state.

# Two states stand for the place after a match, within a line and at its end.
_DONE, _DONE_AT_LINE_END = range(2)

_LIVE, _NOW, _PLACE = range(3)  # What one block of places hands on to the next.


@dataclass
class _Part:
    """The states of a part of a pattern. A state maps to whether it needs an edge of the line."""

    firsts: dict[int, bool] = field(default_factory=dict)
    lasts: dict[int, bool] = field(default_factory=dict)
    # For each way in which the part can match no token, the edges at which it then has to be.
    empty: set[Edge] = field(default_factory=set)


class Automaton:
    """The states of a pattern. `tests` and `labels` are numbered as the states refer to them."""

    def __init__(self, tree: Tree) -> None:
        self.tests: Vocabulary[Test] = Vocabulary()
        self.labels: Vocabulary[str] = Vocabulary()
        self._rows = [[0, _NEVER, 0], [0, _NEVER, 0]]
        self._before: list[list[int]] = [[], []]  # The states that may come before each.
        self._step_count = 0
        whole = self._part(tree, 0)
        for state, needs_edge in whole.firsts.items():
            self._rows[state][_OPENS] = _AT_LINE_START if needs_edge else _ALWAYS
        self._before[_DONE] = _free(whole.lasts)
        self._before[_DONE_AT_LINE_END] = list(whole.lasts)
        bounds = offsets_of(list(map(len, self._before)))
        self.states = ints(np.column_stack([self._rows, bounds[:-1], bounds[1:]]))
        self.steps = ints(list(chain.from_iterable(self._before)))
        self.needs_edges = any(whole.firsts.values()) or any(whole.lasts.values())
        self.matches_empty = bool(whole.empty)
        self.columns = LABELS + 2 * len(self.labels)

    def _part(self, tree: Tree, label_bits: int) -> _Part:
        match tree:
            case One(test):
                state = len(self._rows)
                self._rows.append([self.tests.add(test), _NEVER, label_bits])
                self._before.append([])
                return _Part({state: False}, {state: False})
            case Labelled(label, body):
                return self._part(body, label_bits | 1 << self.labels.add(label))
            case Repeat():
                return self._repeat(tree, label_bits)
            case Row(parts):
                joined = _Part(empty={Edge.NONE})
                for part in parts:
                    self._append(joined, self._part(part, label_bits))
                return joined
            case Choice(branches):
                joined = _Part()
                for branch in branches:
                    other = self._part(branch, label_bits)
                    joined.firsts.update(other.firsts)
                    joined.lasts.update(other.lasts)
                    joined.empty |= other.empty
                return joined
        return _Part(empty={tree})

    def _repeat(self, repeat: Repeat, label_bits: int) -> _Part:
        """Write x{1,3} as ((x)? x)? x, in which a step leads back from each copy to only one."""
        joined = _Part(empty={Edge.NONE})
        copies = copies_of(repeat)
        for number in range(copies):
            copy = self._part(repeat.body, label_bits)
            if repeat.most == UNBOUNDED and number == 0:
                self._connect(copy, copy)
            self._append(joined, copy)
            if number < copies - repeat.least:
                joined.empty.add(Edge.NONE)
        return joined

    def _append(self, joined: _Part, following: _Part) -> None:
        self._connect(joined, following)
        joined.firsts.update(_past_empty(following.firsts, joined, Edge.START))
        joined.lasts = following.lasts | _past_empty(joined.lasts, following, Edge.END)
        joined.empty = {ours | theirs for ours in joined.empty for theirs in following.empty}

    def _connect(self, earlier: _Part, later: _Part) -> None:
        """Add steps between two parts. No token comes before a line's start, or after its end."""
        sources = _free(earlier.lasts)
        targets = _free(later.firsts)
        self._step_count += len(sources) * len(targets)
        if self._step_count > MOST_STEPS:
            raise AtomeseValueError(
                f"column 1 of the query: it has over {MOST_STEPS:,} ways from one token to the "
                "next; use fewer optional parts or alternatives in a row"
            )
        for target in targets:
            self._before[target] += sources


def _free(states: dict[int, bool]) -> list[int]:
    return [state for state, needs_edge in states.items() if not needs_edge]


def _past_empty(states: dict[int, bool], between: _Part, edge: Edge) -> dict[int, bool]:
    """Return the states that are still outermost when a part beside them matches no token."""
    if Edge.NONE in between.empty:
        return states
    return dict.fromkeys(states, True) if edge in between.empty else {}


class Scan:
    """One backward pass of an automaton, which is given the places of a text a block at a time."""

    def __init__(self, automaton: Automaton) -> None:
        self._automaton = automaton
        size = len(automaton.states)
        self._threads = np.full((2 * size, automaton.columns), MISSING)
        self._seen = np.full(size, MISSING)
        self._carried = np.zeros(3, np.int64)

    def matches(self, places: Ints, passes: Flags, starts_line: Flags, ends_line: Flags) -> Ints:
        """Return the shortest match from each of some places, which ascend, as rows in order.

        `passes[test, i]` tells whether `places[i]` passes a test. Each block comes before the last.
        """
        automaton = self._automaton
        found = np.empty((len(places), automaton.columns), np.int64)
        first_row = _scan(
            automaton.states,
            automaton.steps,
            places,
            passes,
            starts_line,
            ends_line,
            self._threads,
            self._seen,
            self._carried,
            found,
        )
        return found[first_row:]


@kernel
def _scan(
    states: Ints,
    steps: Ints,
    places: Ints,
    passes: Any,
    starts_line: Flags,
    ends_line: Flags,
    threads: Ints,
    seen: Ints,
    carried: Ints,
    found: Ints,
) -> int:
    """Fill `found` from its end, and return the first row that was filled.

    The two halves of `threads` take turns to hold those of the place that was just read. Threads
    are in order of their last place, so the first to reach a state is the shortest, and later ones
    are dropped. The first row of a half is kept for the thread that is yet to read a token.
    """
    columns = threads.shape[1]
    label_count = (columns - LABELS) // 2
    live = carried[_LIVE]
    now = carried[_NOW]
    previous = carried[_PLACE]
    row = len(places)
    for i in range(len(places) - 1, -1, -1):
        place = places[i]
        if place + 1 != previous:
            live = 0
        previous = place
        threads[now, _STATE] = _DONE_AT_LINE_END if ends_line[i] else _DONE
        threads[now, LAST] = place
        other_half = len(states) - now
        new = other_half
        has_match = False
        for thread in range(now, now + live + 1):
            later = threads[thread, _STATE]
            for step in range(states[later, _STEPS_FROM], states[later, _STEPS_TO]):
                state = steps[step]
                if not passes[states[state, _TEST], i] or seen[state] == place:
                    continue
                seen[state] = place
                new += 1
                threads[new, _STATE] = state
                threads[new, LAST] = threads[thread, LAST]
                for label in range(label_count):
                    column = LABELS + 2 * label
                    first = threads[thread, column]
                    last = threads[thread, column + 1]
                    if states[state, _LABEL_BITS] >> label & 1:
                        first = place
                        last = max(last, place)
                    threads[new, column] = first
                    threads[new, column + 1] = last
                opens = states[state, _OPENS]
                may_start = opens == _ALWAYS or (opens == _AT_LINE_START and starts_line[i])
                if may_start and not has_match:
                    has_match = True
                    row -= 1
                    found[row, FIRST] = place
                    for column in range(LAST, columns):
                        found[row, column] = threads[new, column]
        live = new - other_half
        now = other_half
    carried[_LIVE] = live
    carried[_NOW] = now
    carried[_PLACE] = previous
    return row
