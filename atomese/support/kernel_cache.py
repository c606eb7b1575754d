"""A disk cache for kernels that notices edits and damage. Importing this loads numba.

This builds on numba's internals. Whatever goes wrong here, be it a damaged file, a full disk or
a change in numba, costs a compilation and no more.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import sha256
from pickle import dumps, loads
from types import CodeType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps as numba_dumps


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba watches only a kernel's file, yet compiles in the constants and kernels it names."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file: Any = _CheckedFiles(self._cache_file)

    def load_overload(self, *arguments: Any) -> Any:
        with suppress(Exception):
            return super().load_overload(*arguments)
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)

    def _index_key(self, *arguments: Any) -> Any:
        parts = repr(list(_ingredients(self._py_func, set()))).encode()
        return super()._index_key(*arguments), sha256(parts).hexdigest()


class _CheckedFiles:
    """Store machine code with a digest of it and its key, since running the wrong code can crash.

    Two processes that compile at once may give one file's name to two signatures.
    """

    def __init__(self, files: Any) -> None:
        self._files, self.flush = files, files.flush

    def load(self, key: object) -> Any:
        digest, code = self._files.load(key) or (None, b"")
        return loads(code) if digest == _digest(key, code) else None

    def save(self, key: object, compiled: object) -> None:
        code = numba_dumps(compiled)
        try:
            self._files.save(key, (_digest(key, code), code))
        except Exception:  # Saving reads the index first, so replace a damaged one.
            self.flush()
            self._files.save(key, (_digest(key, code), code))


def _digest(key: object, code: bytes) -> bytes:
    return sha256(repr(key).encode() + code).digest()


def _ingredients(function: Callable[..., Any], seen: set[object]) -> Iterator[object]:
    """Yield a function's code and the constants that it names, and those of kernels it calls."""
    seen.add(function)
    codes = [function.__code__]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        literals = [each for each in code.co_consts if isinstance(each, int | float | tuple)]
        yield code.co_code, code.co_names, literals, function.__defaults__
        for value in map(function.__globals__.get, code.co_names):
            # numba keeps the source of a kernel in `py_func`, and of an intrinsic in `_defn`.
            callee = getattr(value, "py_func", getattr(value, "_defn", function))
            if callee not in seen:
                yield from _ingredients(callee, seen)
            elif isinstance(value, int | float | str | tuple | np.generic | np.ndarray):
                yield dumps(value) if isinstance(value, np.ndarray) else value
