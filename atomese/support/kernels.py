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
    calls only kernels of its own file, because numba's cache misses edits to any other. It
    returns at most one value, because Ctrl-C while numba boxes a tuple is a SystemError.
    """
    return cast(F, _LazyKernel(function))


def jit(function: Callable[..., Any], **options: Any) -> Any:
    """Make a numba dispatcher now, cached on disk if any cache folder is writable."""
    import numba

    _announce_compiling()
    dispatcher = numba.njit(error_model="numpy", **options)(function)
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    return dispatcher


class _LazyKernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.function = function
        self.dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if self.dispatcher is None:
            self._bind_file()
        return self.dispatcher(*arguments)

    def _bind_file(self) -> None:
        """Swap the file's kernels for their dispatchers, which numba needs to see in a callee."""
        namespace = self.function.__globals__
        with _binding:
            lazy = {k: v for k, v in namespace.items() if isinstance(v, _LazyKernel)}
            own = {k: v for k, v in lazy.items() if v.function.__globals__ is namespace}
            for name, each in own.items():
                namespace[name] = jit(each.function, nogil=True)
            self.dispatcher = namespace[self.function.__name__]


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
