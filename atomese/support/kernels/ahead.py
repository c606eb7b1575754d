"""Filling the disk cache ahead of time.

A kernel is compiled for the types of its arguments, which only its callers know. So some small work
is rehearsed as plain Python, and each call that it makes is noted and then compiled.
"""

import pkgutil
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from atomese.errors import AtomeseValueError
from atomese.support.kernels.switching import Kernel, Shortcut, process, running, switches
from atomese.support.kernels.waiting import notice, wait_for

Job = tuple[Kernel, tuple[Any, ...]]  # A kernel, and the types of its arguments.


def all_kernels() -> list[Kernel]:
    """Import every module of the package that has a kernel, and list the kernels."""
    package = import_module("atomese")
    for module in pkgutil.walk_packages(package.__path__, "atomese."):
        # Some of the other modules need an optional library, and `__main__` runs a command.
        source = Path(module.module_finder.path, module.name.rpartition(".")[2] + ".py")  # type: ignore[union-attr]
        if not module.ispkg and "atomese.support.kernels" in source.read_text("utf-8"):
            import_module(module.name)
    kernels = [each for each in switches if isinstance(each, Kernel)]
    ours = [each for each in kernels if each.__module__.startswith("atomese.")]
    return sorted(ours, key=lambda each: (each.__module__, each.py_func.__name__))


def jobs_of(rehearsal: Callable[[], object]) -> list[Job]:
    """List what must be compiled for a rehearsal's calls, and the kernels that name their types."""
    kernels = all_kernels()
    signatures: dict[Kernel, dict[Any, None]] = {each: {} for each in kernels}  # Ordered sets.

    def note(kernel: Kernel, *arguments: Any) -> None:
        signatures[kernel][kernel.compiled.signature(arguments)] = None

    def note_and_call(kernel: Kernel, *arguments: Any) -> Any:
        note(kernel, *arguments)
        return kernel.choose(*arguments)

    with running("interpreted"):
        for kernel in kernels:
            if kernel.argument_types:
                note(kernel)
            elif not kernel.is_inline:
                kernel.__call__ = partial(note_and_call, kernel)
        for shortcut in [each for each in switches if isinstance(each, Shortcut)]:
            if not shortcut.kernel.argument_types:
                shortcut.__call__ = partial(note, shortcut.kernel)
        rehearsal()
    return [(kernel, signature) for kernel in kernels for signature in signatures[kernel]]


def check_that_code_can_be_kept() -> None:
    process.load_compiler()
    if not process.may_compile:
        raise AtomeseValueError(
            "cannot compile while NUMBA_DISABLE_JIT or ATOMESE_KERNELS turns compiling off"
        )
    if not all(kernel.compiled.can_be_kept for kernel in all_kernels()):
        raise AtomeseValueError(
            "there is no folder in which to keep compiled code; set NUMBA_CACHE_DIR to one"
        )


def compiling(jobs: list[Job]) -> Iterator[Kernel]:
    """Compile whatever is not in the cache yet, and yield each job's kernel when it is there.

    The background process starts at one end of the list and this one at the other. Kernels that
    share callees lie together, so the two seldom compile the same code.
    """
    notice.is_pending = False  # The caller shows its own progress.
    for kernel, signature in reversed(jobs):  # The last request is served first.
        if not kernel.compiled.is_ready_for(signature):
            kernel.compiled.start_in_background(signature)
    for kernel, signature in reversed(jobs):
        wait_for(kernel.compiled.code_for, signature)
        yield kernel
