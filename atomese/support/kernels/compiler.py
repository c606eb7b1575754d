"""A kernel's machine code, from numba or from the disk cache. Importing this loads numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core import options, sigutils
from numba.core.types.misc import unliteral

from atomese.support.cycle_collector import collector_paused


class Compiled:
    """The numba dispatcher of one `Kernel`, which holds code for each signature that was needed."""

    def __init__(self, kernel: Any) -> None:
        self.dispatcher = numba.njit(**_options(kernel))(kernel.py_func)
        self._only_signature = _parsed(kernel.argument_types)
        self._not_cached: set[Any] = set()
        self._cache: Any = None
        with suppress(Exception):  # No folder is writable, or numba's internals have changed.
            from atomese.support.kernels.cache import KernelCache

            self._cache = self.dispatcher._cache = KernelCache(kernel.py_func)
        _ignore_literals(self.dispatcher)
        # Left alone, the dispatcher would compile at once for arguments of new types.
        self.dispatcher._compile_for_args = lambda *arguments: kernel.choose

    def _signature(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        return self._only_signature or tuple(map(self.dispatcher.typeof_pyval, arguments))

    def is_ready_for(self, arguments: tuple[Any, ...]) -> bool:
        """Tell whether code for these arguments is in memory or on disk."""
        signature = self._signature(arguments)
        if signature in self.dispatcher.overloads:
            return True
        if self._cache is None or signature in self._not_cached:
            return False
        if self._cache.holds(signature, self.dispatcher.targetctx.codegen()):
            return True
        self._not_cached.add(signature)
        return False

    def code_for(self, arguments: tuple[Any, ...]) -> Callable[..., Any]:
        """Load or compile the code for these arguments. It does not check their types."""
        with collector_paused():  # It took a tenth of the time of compiling.
            code: Callable[..., Any] = self.dispatcher.compile(self._signature(arguments))
        return code


def _options(kernel: Any) -> dict[str, Any]:
    chosen = {
        "error_model": "numpy",
        "nogil": not kernel.argument_types,
        "forceinline": not kernel.counts_references,
        # Each way in from outside is compiled too, so leave out those that nothing takes.
        "no_cfunc_wrapper": True,
        "no_cpython_wrapper": kernel.is_inline,
    }
    # Counting the references to arrays took 60% of a hash probe. The option is private to numba.
    if not kernel.counts_references and hasattr(getattr(options, "DefaultOptions", None), "_nrt"):
        chosen["_nrt"] = False
    return chosen


def _parsed(argument_types: Any) -> Any:
    if isinstance(argument_types, str):
        return sigutils.normalize_signature(f"({argument_types},)")[0]
    return argument_types


def _ignore_literals(dispatcher: Any) -> None:
    """Keep numba from compiling a callee anew for each constant that a kernel passes to it."""
    if template := getattr(dispatcher, "get_call_template", None):
        dispatcher.get_call_template = lambda types, named: template(
            tuple(map(unliteral, types)), named
        )
