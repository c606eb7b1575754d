"""Run a kernel's body as plain Python, with the result that its machine code would give.

The body is not changed, only what it is handed. It gets each array as an `Array`, and in place of
its file's globals it sees stand-ins for `np`, `range` and the other kernels. They do three things.

- They give numba's arithmetic. An item of a narrow array is widened as it is read, so that a byte
  plus one never wraps to zero, and a logarithm comes from the C library rather than from NumPy.
- They count steps, and give the call up as soon as it is known to exceed its allowance. Nobody has
  to estimate a kernel's work from its arguments, which for a search would be impossible.
- They note each write to an argument. A call that is given up, or interrupted by Ctrl-C, is undone,
  so it happens whole or not at all, as a compiled call does.
"""

import builtins
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

# A step is the time of reading one item of an array here, about a third of a microsecond.
_CALL_STEPS = 60  # To hand over a call's arguments.
_NUMPY_STEPS = 10  # To call a NumPy function, which then handles `_ITEMS_PER_STEP` in each step.
_ITEMS_PER_STEP = 100
_ROUNDS_PER_FORECAST = 16
# A call that goes so far with no end in sight, as in a long `while` loop, is taken to be large.
_STEPS_WITHOUT_FORECAST = 200_000

_WIDENED: dict[str, Callable[[Any], Any]] = {"b": bool, "i": int, "u": int, "f": np.float64}
_FROM_THE_C_LIBRARY = ("exp", "exp2", "expm1", "log", "log1p", "log2", "log10", "tanh")


class TooMuchWork(Exception):
    """A call has taken more steps than it was allowed, or is on course to."""


class Run:
    """One call of a kernel from Python: the steps that it may still take, and what it overwrote."""

    __slots__ = ("allowance", "limit", "overwritten", "steps")

    def __init__(self, allowance: float) -> None:
        self.allowance = allowance
        self.steps = 0
        self.limit = allowance  # Where the call is given up, unless a forecast moves that on.
        self.go_on()
        self.overwritten: list[tuple[Any, Any, Any]] = []

    def go_on(self) -> None:
        """Let the call take another stretch of steps, within its allowance."""
        if self.allowance < math.inf:
            self.limit = min(self.allowance, self.steps + _STEPS_WITHOUT_FORECAST)

    def take(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.limit:
            raise TooMuchWork

    @np.errstate(all="ignore")  # Machine code overflows and divides by zero in silence.
    def call(self, body: Callable[..., Any], arguments: Iterable[Any]) -> Any:
        """Call what `interpreted` returned. If that raises, the arguments are as they were."""
        _current.run = self
        try:
            self.take(_CALL_STEPS)
            result = body(*[self.handed_over(each, is_argument=True) for each in arguments])
            return _returned(result)
        except BaseException:
            # Only the items that this call wrote are put back: other threads may share the array.
            for array, index, old in reversed(self.overwritten):
                array[index] = old
            raise
        finally:
            self.overwritten.clear()

    def handed_over(self, value: Any, is_argument: bool = False) -> Any:
        """Return a value in the form in which a body works with it."""
        if isinstance(value, np.ndarray):
            return Array(value, self, is_argument)
        if isinstance(value, np.generic):
            return _WIDENED[value.dtype.kind](value)
        if isinstance(value, tuple):
            return _like(value, [self.handed_over(each, is_argument) for each in value])
        return value


_current = threading.local()  # Its `run` is the call that this thread is in.


class Array(NDArrayOperatorsMixin):
    """A NumPy array as a kernel's body sees it."""

    __slots__ = ("_array", "_is_argument", "_run", "_widened")

    def __init__(self, array: Any, run: Run, is_argument: bool) -> None:
        self._array = array
        self._run = run
        self._is_argument = is_argument  # Or a view of one. The body's own arrays need no undoing.
        self._widened = _WIDENED[array.dtype.kind]

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, _range(len(self._array)))

    def __getitem__(self, index: Any) -> Any:
        run = self._run
        run.steps += 1  # This is `Run.take`, without the cost of a call.
        if run.steps > run.limit:
            raise TooMuchWork
        item = self._array[index]
        if item.ndim:
            run.steps += 2
            return Array(item, run, self._is_argument)
        return self._widened(item)

    def __setitem__(self, index: Any, value: Any) -> None:
        run = self._run
        array = self._array
        old = array[index]
        if old.ndim:
            run.take(_NUMPY_STEPS + old.size // _ITEMS_PER_STEP)
            old = old.copy()
            value = _plain(value)
        run.steps += 1
        if self._is_argument:
            run.overwritten.append((array, index, old))
        try:
            array[index] = value
        except OverflowError:  # Machine code keeps the low bits of what does not fit.
            array[index] = _cast(array.dtype, value)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(self._array, dtype, copy=copy)

    def __array_ufunc__(
        self, ufunc: Any, method: str, *inputs: Any, out: Any = None, **options: Any
    ) -> Any:
        result = _call_numpy(getattr(ufunc, method), *inputs, **options)
        if out is None:
            return result
        out[0][...] = result  # So `a += b` can be undone.
        return out[0]

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._array, name)
        if callable(value):
            return partial(_call_numpy, getattr(np.ndarray, name), self)
        return self._run.handed_over(value, self._is_argument)

    def fill(self, value: Any) -> None:
        self[...] = value

    def sort(self) -> None:
        self[...] = np.sort(self._array)

    def sum(self, *arguments: Any, **options: Any) -> Any:
        """Add floats from first to last, as numba does. NumPy adds them in pairs."""
        if self._array.dtype.kind == "f" and self._array.size and not (arguments or options):
            return _call_numpy(np.cumsum, self)[-1]
        return _call_numpy(np.sum, self, *arguments, **options)


def _call_numpy(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Call NumPy for a body, and count the items that go in and come out."""
    run: Run = _current.run
    result = function(*map(_plain, arguments), **options)
    arrays = [each for each in arguments if isinstance(each, Array)]
    items = sum(each._array.size for each in arrays) + getattr(result, "size", 0)
    run.take(_NUMPY_STEPS + items // _ITEMS_PER_STEP)
    is_view = getattr(result, "base", None) is not None
    return run.handed_over(result, is_view and any(each._is_argument for each in arrays))


def _range(*bounds: int) -> Iterable[int]:
    rounds = range(*bounds)
    return rounds if len(rounds) <= _ROUNDS_PER_FORECAST else _forecasting(rounds)


def _forecasting(rounds: range) -> Iterator[int]:
    """Give a long loop up early, if its rounds so far show that the rest would be too much work."""
    run: Run = _current.run
    before = run.steps
    for done in range(0, len(rounds), _ROUNDS_PER_FORECAST):
        if done:
            run.steps += _ROUNDS_PER_FORECAST // 4  # Even a loop that reads nothing takes time.
            if before + (run.steps - before) * len(rounds) / done > run.allowance:
                raise TooMuchWork
            run.go_on()
        yield from rounds[done : done + _ROUNDS_PER_FORECAST]


class _ScalarType:
    """Stands for a type such as `np.int64`, both as a conversion and as an array's dtype."""

    def __init__(self, scalar_type: type) -> None:
        self.dtype = np.dtype(scalar_type)
        self._scalar_type = scalar_type
        self._widened = _WIDENED[self.dtype.kind]

    def __call__(self, value: Any) -> Any:
        try:
            return self._widened(self._scalar_type(value))
        except OverflowError:
            return self._widened(_cast(self.dtype, value))


def _cast(dtype: Any, value: int) -> Any:
    return np.uint64(int(value) % 2**64).astype(dtype)


class _NumPy:
    """Stands for the module `np`."""

    def __getattr__(self, name: str) -> Any:
        stand_in = _stand_in(getattr(np, name))
        setattr(self, name, stand_in)
        return stand_in


def _by_the_c_library(ufunc: Any, value: Any) -> Any:
    """Apply a function such as `np.log`, whose own code may differ from numba's in the last bit."""
    if isinstance(value, Array):
        _current.run.take(value._array.size)
        results = [_by_the_c_library(ufunc, each) for each in value._array.flat]
        return _call_numpy(np.reshape, np.array(results, np.float64), value._array.shape)
    try:
        return np.float64(getattr(math, ufunc.__name__)(value))
    except (ValueError, OverflowError):  # The result is infinite or NaN.
        return ufunc(np.float64(value))


def _stand_in(value: Any) -> Any:
    """Return what a body sees in place of a global that is not a kernel."""
    if value is np:
        return _NumPy()
    if value is np.sum:
        return Array.sum
    if isinstance(value, type):
        return _ScalarType(value) if issubclass(value, np.generic) else value
    if isinstance(value, np.ufunc) and value.__name__ in _FROM_THE_C_LIBRARY:
        return partial(_by_the_c_library, value)
    if callable(value) and str(getattr(value, "__module__", "numpy")).startswith("numpy"):
        return partial(_call_numpy, value)
    if isinstance(value, int | np.int64) and 2**32 < abs(int(value)) < 2**63:
        return np.int64(value)  # A hash's multiplier, whose products must wrap around.
    return Run(math.inf).handed_over(value)


@cache
def interpreted(function: Any) -> Callable[..., Any]:
    """Return a function with the same code, that sees stand-ins for its globals."""
    names = {"__builtins__": vars(builtins) | {"range": _range}, "__name__": function.__module__}
    for name, value in globals_of(function).items():
        if is_kernel(value):
            names[name] = interpreted(value.py_func)
        else:
            names[name] = _stand_in(value)
    return FunctionType(function.__code__, names, argdefs=function.__defaults__)


def is_kernel(value: Any) -> bool:
    return isinstance(getattr(value, "py_func", None), FunctionType)


def codes_of(function: Any) -> list[CodeType]:
    """List a function's code, and that of the comprehensions and functions inside it."""
    codes = [function.__code__]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    return codes


def globals_of(function: Any) -> dict[str, Any]:
    """Return the globals that a function names."""
    names = [name for code in codes_of(function) for name in code.co_names]
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


def _plain(value: Any) -> Any:
    if isinstance(value, Array):
        return value._array
    if isinstance(value, tuple):
        return _like(value, [_plain(each) for each in value])
    return value


def _returned(value: Any) -> Any:
    """Return a result as numba would give it to Python."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, tuple):
        return _like(value, [_returned(each) for each in value])
    return _plain(value)


def _like(model: tuple[Any, ...], items: list[Any]) -> tuple[Any, ...]:
    """Make a tuple of the same class as another, which may be a named tuple."""
    return tuple.__new__(type(model), items)
