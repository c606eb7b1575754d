"""`@kernel`: numba compilation that waits for the first call, so that importing stays quick."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, update_wrapper
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_binding = threading.RLock()


def kernel(function: F) -> F:
    """Compile `function` when it is first called, and keep the machine code on disk.

    A kernel releases the GIL and checks no bounds, so its caller validates what it passes. It
    may call the kernels and use the constants that its file imports by name. It
    returns at most one value, because Ctrl-C while numba boxes a tuple is a SystemError.
    """
    return cast(F, _LazyKernel(function))


def inline_kernel(function: F) -> F:
    """Like `kernel`, for one that allocates nothing and that only kernels call.

    It is inlined and counts no references. To compile quicker, it has no entry point for Python,
    so a test reaches it through a `kernel` that calls it.
    """
    return cast(F, _LazyKernel(function, inline=True))


def unchecked_kernel(argument_types: str) -> Callable[[F], F]:
    """Like `kernel`, for one whose work is so brief that numba's dispatch would cost more.

    It is compiled for these types alone, such as ``"uint32[::1], int64"``, and nothing checks that
    an array has the type that is named. So keep it private to the file that makes its arrays. It
    allocates nothing, calls no other kernel, and holds the GIL.
    """

    def decorate(function: F) -> F:
        def first_call(*arguments: Any) -> Any:
            compiled = jit(function, **entry_options()).compile(f"({argument_types},)")
            function.__globals__[function.__name__] = compiled
            return compiled(*arguments)

        return cast(F, update_wrapper(first_call, function))

    return decorate


def entry_options() -> dict[str, bool]:
    """Like `inline_options`, for a function that Python calls."""
    return inline_options() | {"no_cpython_wrapper": False}


def inline_options() -> dict[str, bool]:
    """Return numba's options for inlining, with its private one if this version has it."""
    from numba.core import options

    chosen = {"forceinline": True, "no_cpython_wrapper": True}
    if hasattr(getattr(options, "DefaultOptions", None), "_nrt"):
        chosen["_nrt"] = False  # Counting the references to arrays took 60% of a hash probe.
    return chosen


def jit(function: Callable[..., Any], **options: Any) -> Any:
    """Make a numba dispatcher now, cached on disk if any cache folder is writable."""
    import numba

    _announce_compiling()
    dispatcher = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    _ignore_literals(dispatcher)
    if options.get("no_cpython_wrapper"):
        dispatcher.__class__ = _uncallable(dispatcher.__class__)
    with suppress(Exception):  # No folder is writable, or numba's internals have changed.
        from atomese.support.kernel_cache import KernelCache

        dispatcher._cache = KernelCache(function)
    return dispatcher


@cache
def _uncallable(dispatcher_type: type) -> type:
    """Subclass numba's dispatcher to refuse a call from Python, which would otherwise crash."""

    def refuse(dispatcher: Any, *arguments: Any) -> None:
        raise TypeError(f"only a kernel can call {dispatcher.__name__}")

    return type(dispatcher_type.__name__, (dispatcher_type,), {"__call__": refuse})


def _ignore_literals(dispatcher: Any) -> None:
    """Keep numba from compiling a callee anew for each constant that a kernel passes to it."""
    from numba.core.types.misc import unliteral

    if template := getattr(dispatcher, "get_call_template", None):
        dispatcher.get_call_template = lambda types, named: template(
            tuple(map(unliteral, types)), named
        )


class _LazyKernel:
    def __init__(self, function: Callable[..., Any], inline: bool = False) -> None:
        update_wrapper(self, function)
        self.inline = inline
        self.function = function
        self.dispatcher: Any = None
        self.bound = False  # Set last, so that no thread compiles in a half-bound file.

    def __call__(self, *arguments: Any) -> Any:
        if not self.bound:
            self._bind_file()
        return self.dispatcher(*arguments)

    def _bind_file(self) -> None:
        """Swap the file's kernels for their dispatchers, which numba needs to see in a callee."""
        namespace = self.function.__globals__
        with _binding:
            lazy = {k: v for k, v in namespace.items() if isinstance(v, _LazyKernel)}
            for name, each in lazy.items():
                if each.dispatcher is None and each.function.__globals__ is namespace:
                    options = inline_options() if each.inline else {}
                    each.dispatcher = jit(each.function, nogil=True, **options)
                elif each.dispatcher is None:
                    each._bind_file()
                namespace[name] = each.dispatcher
            self.bound = True


@cache
def _announce_compiling() -> None:
    """Explain the wait once, on a terminal, if a kernel of ours is not in the cache."""
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        pending = True

        def on_start(self, started: Any) -> None:
            if self.pending and started.data["dispatcher"].__module__.startswith("atomese."):
                self.pending = False
                if sys.stderr is not None and sys.stderr.isatty():
                    print("atomese: compiling on first use; later runs skip this", file=sys.stderr)

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Notice())
