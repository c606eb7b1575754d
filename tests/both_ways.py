"""`pytest --kernels=compared`: each small call of a kernel is made both ways, and must agree."""

import threading
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import numpy as np

from atomese.support.kernels import interpreter, switching

# A larger call is only run compiled. A kernel that was never compared yet is allowed more.
MOST_STEPS = 300_000
MOST_STEPS_AT_FIRST = 10_000_000
UNWRITTEN = 0x5A  # Each byte of an array from `np.empty`, whose items nobody can compare.

_one_at_a_time = threading.RLock()


@contextmanager
def compared(seen=None):
    """Compare every call made meanwhile, and add the kernels that were compared to `seen`."""
    seen = set() if seen is None else seen

    def choose(kernel, *arguments):
        with _one_at_a_time:
            return _call_both_ways(kernel, arguments, seen)

    with (
        patch.object(switching.Kernel, "choose", choose),
        patch.object(interpreter._NumPy, "empty", _marked(np.empty), create=True),
        patch.object(interpreter._NumPy, "empty_like", _marked(np.empty_like), create=True),
        switching.running("compiled"),
    ):
        yield


def _marked(make_empty):
    def make(*arguments, **options):
        array = make_empty(*arguments, **options)
        array.reshape(-1).view(np.uint8)[:] = UNWRITTEN
        return array

    return staticmethod(partial(interpreter._call_numpy, make))


def _call_both_ways(kernel, arguments, seen):
    body = interpreter.interpreted(kernel.py_func)
    if kernel.is_inline:
        return interpreter.Run(np.inf).call(body, arguments)
    code = kernel.compiled.code_for(kernel.compiled.signature(arguments))
    arrays = [each for each in _flat(arguments) if isinstance(each, np.ndarray)]
    before = [array.copy() for array in arrays]
    allowance = MOST_STEPS if kernel in seen else MOST_STEPS_AT_FIRST
    try:
        result = interpreter.Run(allowance).call(body, arguments)
    except interpreter.TooMuchWork:
        return code(*arguments)
    expected = [np.array(each) for each in _flat((result, *arrays))]
    for array, old in zip(arrays, before, strict=True):
        if array.tobytes() != old.tobytes():
            array[...] = old
    result = code(*arguments)
    for number, found in enumerate(_flat((result, *arrays))):
        _check(expected[number], np.asarray(found), f"{kernel.__name__}, result or array {number}")
    seen.add(kernel)
    return result


def _check(expected, found, name):
    assert expected.shape == found.shape, name
    if expected.tobytes() != found.tobytes():
        unwritten = np.frombuffer(bytes([UNWRITTEN]) * expected.itemsize, expected.dtype)
        is_written = expected != unwritten[0]
        np.testing.assert_array_equal(found[is_written], expected[is_written], name)


def _flat(values):
    for value in values:
        if isinstance(value, tuple):
            yield from _flat(value)
        elif value is not None:
            yield value
