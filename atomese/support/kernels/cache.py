"""A disk cache for kernels that notices edits and damage. Importing this loads numba.

This builds on numba's internals. Whatever goes wrong here, be it a damaged file, a full disk or
a change in numba, costs a compilation and no more.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import sha256
from pickle import dumps, loads
from typing import Any

import numpy as np
from numba import config
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps as numba_dumps

from atomese.support.kernels.interpreter import codes_of


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba watches only a kernel's file, yet compiles in the constants and kernels it names."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file: Any = _CheckedFiles(self._cache_file)

    def holds(self, signature: Any, codegen: Any) -> bool:
        """Tell whether the cache lists code for a signature, without loading the code."""
        with suppress(Exception):
            return self._index_key(signature, codegen) in self.listed()
        return False

    def listed(self) -> list[Any]:
        """List the keys under which there is code."""
        with suppress(Exception):
            return list(self._cache_file.files._load_index())
        return []

    def load_overload(self, *arguments: Any) -> Any:
        with suppress(Exception):
            return super().load_overload(*arguments)
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)

    def _index_key(self, *arguments: Any) -> Any:
        parts = repr(list(_ingredients(self._py_func, set()))).encode()
        return super()._index_key(*arguments), sha256(parts).hexdigest(), config.BOUNDSCHECK


class _CheckedFiles:
    """Store machine code with a digest of it and its key, since running the wrong code can crash.

    Two processes that compile at once may give one file's name to two signatures.
    """

    def __init__(self, files: Any) -> None:
        self.files = files

    def flush(self) -> None:
        self.files.flush()

    def load(self, key: object) -> Any:
        digest, code = self.files.load(key) or (None, b"")
        return loads(code) if digest == _digest(key, code) else None

    def save(self, key: object, compiled: object) -> None:
        code = numba_dumps(compiled)
        try:
            self.files.save(key, (_digest(key, code), code))
        except Exception:  # Saving reads the index first, so replace a damaged one.
            self.flush()
            self.files.save(key, (_digest(key, code), code))


def _digest(key: object, code: bytes) -> bytes:
    return sha256(repr(key).encode() + code).digest()


def _ingredients(function: Callable[..., Any], seen: set[object]) -> Iterator[object]:
    """Yield a function's code and the constants that it names, and those of kernels it calls."""
    seen.add(function)
    for code in codes_of(function):
        literals = [each for each in code.co_consts if isinstance(each, int | float | tuple)]
        yield code.co_code, code.co_names, literals, function.__defaults__
        for value in map(function.__globals__.get, code.co_names):
            # A kernel keeps its source in `py_func`, and one of numba's intrinsics in `_defn`.
            callee = getattr(value, "py_func", getattr(value, "_defn", function))
            if callee not in seen:
                yield from _ingredients(callee, seen)
            elif isinstance(value, int | float | str | tuple | np.generic | np.ndarray):
                yield dumps(value) if isinstance(value, np.ndarray) else value
