"""A kernel's body gives the same result as plain Python, and a call that stops leaves no trace."""

import ast
import inspect
import math
from typing import NamedTuple

import numpy as np
import pytest
from both_ways import compared

from atomese.support.arrays import GOLDEN_MULTIPLIER
from atomese.support.kernels import ahead, inline_kernel, kernel
from atomese.support.kernels.interpreter import Run, TooMuchWork, interpreted


class Pair(NamedTuple):
    small: np.ndarray
    flags: np.ndarray


@inline_kernel
def _mixed(state, value):
    return (state ^ value) * GOLDEN_MULTIPLIER


@kernel
def narrow_sums(pair, stored):
    """NumPy's own scalars would wrap, raise or use logic at each of these."""
    state = 0
    for value in pair.small:
        state = _mixed(state, (value + 200) << 20)
    stored[0] = state
    stored[1] = pair.small[0] - pair.small[-1]
    stored[2] = pair.flags[0] + pair.flags[1]
    stored[3] = np.uint8(pair.small[-1] + 10) + 255
    return state


@kernel
def float_sums(values, singles, results):
    for i in range(len(values)):
        results[i] = np.log2(values[i]) + np.exp(values[i]) + singles[i] * 0.1 + 1 / values[i]
    return values.sum()


@kernel
def scribble(table, rounds):
    """Write to an argument in every way, and then go on for some rounds."""
    table[0, 0] = 7
    row = table[1]
    row[1:] = 8
    row += 1
    table[2].fill(9)
    table.T[0, 3] = 10
    for i in range(rounds):
        table[0, 1] += i
    return table[0, len(table[0]) * (rounds == 13)]


@kernel
def triples(values):
    found = 0
    for i in range(len(values)):
        for j in range(i):
            for k in range(j):
                found += values[i] == values[j] + values[k]
    return found


@kernel
def spin(counter):
    while counter[0]:
        counter[0] -= 1


def call(run, function, *arguments):
    return run.call(interpreted(function.py_func), arguments)


@pytest.mark.slow
def test_arithmetic_is_that_of_machine_code_to_the_last_bit():
    random = np.random.default_rng(0)
    pair = Pair(np.arange(256, dtype=np.uint8), np.ones(2, np.bool_))
    stored = np.zeros(4, np.int32)
    values = np.append(random.random(2000) * 50, [0.0, -1.0, 1e4])
    seen = set()
    with compared(seen):
        narrow_sums(pair, stored)
        float_sums(values, values.astype(np.float32), np.zeros(len(values)))
    assert seen == {narrow_sums, float_sums}
    assert stored[1:].tolist() == [-255, 2, 264]


def test_a_call_that_ends_keeps_its_writes():
    table = np.zeros((4, 3), np.int64)
    assert call(Run(math.inf), scribble, table, 4) == 7
    assert table.tolist() == [[7, 6, 0], [1, 9, 9], [9, 9, 9], [10, 0, 0]]


def test_a_call_that_is_given_up_at_any_step_is_undone():
    whole = Run(math.inf)
    call(whole, scribble, np.zeros((4, 3), np.int64), 40)
    for allowance in range(whole.steps):
        table = np.arange(12).reshape(4, 3)
        with pytest.raises(TooMuchWork):
            call(Run(allowance), scribble, table, 40)
        assert table.ravel().tolist() == list(range(12))


def test_a_read_out_of_bounds_raises_and_is_undone():
    table = np.zeros((4, 3), np.int64)
    with pytest.raises(IndexError):
        call(Run(math.inf), scribble, table, 13)
    assert not table.any()


def test_ctrl_c_undoes_the_call_and_spares_what_another_thread_wrote():
    table = np.zeros((4, 3), np.int64)

    class Rounds:
        def __index__(self):
            table[3, 2] = 5
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        call(Run(math.inf), scribble, table, Rounds())
    assert table.sum() == table[3, 2] == 5


@pytest.mark.parametrize(
    ("function", "argument", "most_steps"),
    [(triples, np.arange(3000), 20_000), (spin, np.array([10**12]), 300_000)],
    ids=["a cubic loop over a small array", "a loop with no end in sight"],
)
def test_large_work_is_given_up_long_before_its_allowance_is_spent(function, argument, most_steps):
    run = Run(10**7 if function is spin else 10**5)
    with pytest.raises(TooMuchWork):
        call(run, function, argument)
    assert run.steps < most_steps


def broken_rules(node):
    """Yield what would differ between the two ways too seldom for a comparison to notice."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        names = [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]
        if not all(map(str.isupper, names)):
            yield "a power"
    if isinstance(node, ast.Call):
        if ast.unparse(node.func).endswith("argsort") and "mergesort" not in ast.unparse(node):
            yield "an unstable sort"
        if any(keyword.arg == "out" for keyword in node.keywords):
            yield "a write that cannot be undone"


def test_the_librarys_kernels_keep_the_rules():
    broken = [
        (each.__name__, rule)
        for each in ahead.all_kernels()
        for node in ast.walk(ast.parse(inspect.getsource(each.py_func)))
        for rule in broken_rules(node)
    ]
    assert broken == []
