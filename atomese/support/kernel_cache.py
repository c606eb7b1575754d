"""A disk cache for kernels that notices edits to other files. Importing this loads numba."""

from collections.abc import Callable, Iterator
from hashlib import sha256
from pickle import dumps
from types import CodeType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba watches only a kernel's file, yet compiles in the constants and kernels it names."""

    def _index_key(self, *arguments: Any) -> Any:
        parts = repr(list(_ingredients(self._py_func, set()))).encode()
        return super()._index_key(*arguments), sha256(parts).hexdigest()


def _ingredients(function: Callable[..., Any], seen: set[object]) -> Iterator[object]:
    """Yield a function's code and the constants that it names, and those of kernels it calls."""
    seen.add(function)
    codes = [function.__code__]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        literals = [each for each in code.co_consts if isinstance(each, int | float | tuple)]
        yield code.co_code, code.co_names, literals, function.__defaults__
        for value in map(function.__globals__.get, code.co_names):
            if (callee := getattr(value, "py_func", function)) not in seen:
                yield from _ingredients(callee, seen)
            elif isinstance(value, int | float | str | tuple | np.generic | np.ndarray):
                yield dumps(value) if isinstance(value, np.ndarray) else value
