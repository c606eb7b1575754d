"""A kernel's machine code, from numba or from the disk cache. Importing this loads numba."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

import numba
from numba.core import options, sigutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.types.misc import unliteral

from atomese.support.kernels.background import background

Signature = tuple[Any, ...]


class Compiled:
    """The numba dispatcher of one `Kernel`, which holds code for each signature that was needed."""

    def __init__(self, kernel: Any) -> None:
        self.dispatcher = numba.njit(**_options(kernel))(kernel.py_func)
        self._only_signature = _parsed(kernel.argument_types)
        self._kernel = kernel
        self._not_cached: set[Any] = set()  # So that the disk is not asked at every call.
        self._requests: dict[Any, Future[None]] = {}
        self._cache: Any = None
        with suppress(Exception):  # No folder is writable, or numba's internals have changed.
            from atomese.support.kernels.cache import KernelCache

            self._cache = self.dispatcher._cache = KernelCache(kernel.py_func)
        _ignore_literals(self.dispatcher)
        if kernel.is_inline:
            self.dispatcher.compile = partial(_compile_lightly, self.dispatcher.compile)
        # Left alone, the dispatcher would compile at once for arguments of new types.
        self.dispatcher._compile_for_args = lambda *arguments: kernel.choose

    def signature(self, arguments: tuple[Any, ...]) -> Signature:
        """Return numba's types for these arguments."""
        return self._only_signature or tuple(map(self.dispatcher.typeof_pyval, arguments))

    @property
    def can_be_kept(self) -> bool:
        return self._cache is not None

    def has_any_code(self) -> bool:
        return bool(self.dispatcher.overloads or (self._cache and self._cache.listed()))

    def is_ready_for(self, signature: Signature) -> bool:
        """Tell whether code for a signature is in memory or on disk."""
        if signature in self.dispatcher.overloads:
            return True
        if self._cache is None or signature in self._not_cached:
            return False
        self._not_cached.add(signature)  # First, so that a request that ends meanwhile removes it.
        if not self._cache.holds(signature, self.dispatcher.targetctx.codegen()):
            return False
        self._not_cached.discard(signature)
        return True

    def start_in_background(self, signature: Signature) -> None:
        """Have code for a signature compiled into the cache, if another core can do that."""
        if signature in self._requests or self._cache is None or not background.is_usable():
            return
        self._requests[signature] = background.request(self._kernel, signature)
        self._requests[signature].add_done_callback(lambda _: self._not_cached.discard(signature))

    def code_for(self, signature: Signature) -> Callable[..., Any]:
        """Load or compile the code for a signature. It does not check its arguments' types."""
        request = self._requests.get(signature)
        # A fork inherits the requests, but not the thread that would end them.
        if request is not None and background.is_usable() and not request.cancel():
            request.result()  # It has a start on us.
        return self.compile(signature)

    def compile(self, signature: Signature) -> Callable[..., Any]:
        code: Callable[..., Any] = self.dispatcher.compile(signature)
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


def _compile_lightly(compile: Callable[[Signature], Any], signature: Signature) -> Any:
    """Spare an inline kernel the full optimisation that each of its callers gives it again.

    numba has these settings only for the whole process. Its lock keeps other threads from
    compiling under them.
    """
    config = numba.config
    with global_compiler_lock:
        level = config.OPT
        vectorises = config.LOOP_VECTORIZE
        try:
            config.OPT = type(level)(min(level, 1))
            config.LOOP_VECTORIZE = False
            return compile(signature)
        finally:
            config.OPT = level
            config.LOOP_VECTORIZE = vectorises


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
