"""When a kernel runs as plain Python, and when as machine code.

Each wait has a price, in the steps that the interpreter could take in the same time. A wait is
accepted once the steps that were taken, or that the call in hand is about to take, reach its price.
So no job takes much more than twice as long as it would have with the better choice made at once.

There are two waits. Loading numba is paid for by all kernels together, and after it any kernel that
is in the disk cache is used at once. Compiling is paid for by each kernel on its own.

Before that, a kernel that has done a little work goes to `background`, which costs no wait.

The variable ``ATOMESE_KERNELS`` overrides the choice with ``compiled`` or ``interpreted``.
"""

import math
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, update_wrapper
from importlib import import_module
from typing import Any
from weakref import WeakSet

from atomese.errors import AtomeseValueError
from atomese.support.kernels.interpreter import (
    Run,
    TooMuchWork,
    codes_of,
    globals_of,
    interpreted,
    is_kernel,
)
from atomese.support.kernels.waiting import wait_for

MODES = ("auto", "compiled", "interpreted")

# `benchmarks/first_use.py --prices` measures the waits. The prices of compiling are set below them,
# because compiled code also serves later runs.
LOADING_STEPS = 400_000
BACKGROUND_STEPS = 5_000
COMPILING_STEPS = 25_000  # For any kernel, and then for each byte of its code and its callees':
COMPILING_STEPS_PER_BYTE = 400


def _mode_of_environment() -> str:
    if os.environ.get("NUMBA_DISABLE_JIT", "") not in ("", "0"):
        return "interpreted"
    mode = os.environ.get("ATOMESE_KERNELS") or "auto"
    if mode not in MODES:
        raise AtomeseValueError(f"ATOMESE_KERNELS must be one of {', '.join(MODES)}, not {mode!r}")
    return mode


class _Process:
    """What all kernels share. Threads may lose a few of each other's steps, which does no harm."""

    def __init__(self) -> None:
        self.mode = _mode_of_environment()
        self.steps: float = 0
        self.compiler: Any = None  # The module of that name, once it is loaded.

    @property
    def may_compile(self) -> bool:
        # numba can also be turned off in a file of its own, or after atomese was imported.
        is_turned_off = self.compiler is not None and self.compiler.numba.config.DISABLE_JIT
        return self.mode != "interpreted" and not is_turned_off

    def load_compiler(self) -> Any:
        if self.compiler is None:
            self.compiler = wait_for(import_module, "atomese.support.kernels.compiler")
        return self.compiler

    def has_earned_compiler(self) -> bool:
        """Load numba if it is now paid for, and tell whether it may be used."""
        if self.may_compile and (self.mode == "compiled" or self.steps >= LOADING_STEPS):
            self.load_compiler()
        return self.may_compile and self.compiler is not None


process = _Process()
switches: "WeakSet[Switch]" = WeakSet()


class Switch:
    """A callable that starts out at `choose`, and can be pointed straight at machine code.

    `__call__` is a slot rather than a method, so a call reaches the machine code without running
    any Python on the way.
    """

    __slots__ = ("__call__", "__dict__", "__weakref__")
    __call__: Callable[..., Any]

    def __init__(self) -> None:
        self.__call__ = self.choose
        switches.add(self)

    def choose(self, *arguments: Any) -> Any:
        raise NotImplementedError


@contextmanager
def running(mode: str) -> Iterator[None]:
    """Run all kernels in one of the `MODES` for a while, in every thread."""
    before = process.mode
    try:
        _set_mode(mode)
        yield
    finally:
        _set_mode(before)


def _set_mode(mode: str) -> None:
    process.mode = mode
    for switch in list(switches):
        switch.__call__ = switch.choose


class Kernel(Switch):
    """A function that runs either way. `py_func` is its body, under numba's name for that."""

    def __init__(
        self,
        function: Any,
        counts_references: bool,
        argument_types: Any = None,
        is_inline: bool = False,
    ) -> None:
        super().__init__()
        update_wrapper(self, function)
        self.py_func = function
        self.counts_references = counts_references
        self.is_inline = is_inline
        self.argument_types = argument_types
        self.steps: float = 0  # Those that were taken since it was last compiled.
        self._runs: set[Run] = set()  # The calls that threads are interpreting now.

    def choose(self, *arguments: Any) -> Any:
        """Make a call for which no machine code is at hand."""
        if self.is_inline:  # Only a test calls one from Python.
            return Run(math.inf).call(interpreted(self.py_func), arguments)
        while (allowance := self.allowance(arguments)) > 0:
            try:
                return self._interpret(arguments, allowance)
            # Python also raises for a few sums that machine code can do, such as 1 / 0.
            except (TooMuchWork, ArithmeticError):
                if allowance == math.inf:
                    raise
                self.count(allowance)  # The work that it was about to do counts too.
        return self.machine_code(arguments)(*arguments)

    def allowance(self, arguments: tuple[Any, ...]) -> float:
        """Do what the steps so far have paid for, and return how many remain until the next price.

        None remain once machine code for these arguments is paid for, or needs no compiling.
        """
        if not process.has_earned_compiler():
            if not process.may_compile:
                return math.inf
            # A call that would spend half of the price at once is seldom the last of its size.
            return min(LOADING_STEPS - process.steps, LOADING_STEPS / 2)
        signature = self.compiled.signature(arguments)
        if process.mode == "compiled" or self.compiled.is_ready_for(signature):
            return 0
        if self.steps < BACKGROUND_STEPS:
            return BACKGROUND_STEPS - self.steps
        self.compiled.start_in_background(signature)
        return self.price - self.steps

    def count(self, steps: float) -> None:
        self.steps += steps
        process.steps += steps

    def _interpret(self, arguments: tuple[Any, ...], allowance: float) -> Any:
        run = Run(allowance)
        try:
            self._runs.add(run)
            for each in list(self._runs):  # They take turns under the GIL, so they share the steps.
                each.allowance = min(each.allowance, allowance / len(self._runs))
            result = run.call(interpreted(self.py_func), arguments)
        finally:
            self._runs.discard(run)
        self.count(run.steps)
        return result

    def machine_code(self, arguments: tuple[Any, ...]) -> Callable[..., Any]:
        """Load or compile the code for these arguments, and send later calls straight to it."""
        code: Callable[..., Any] = wait_for(
            self.compiled.code_for, self.compiled.signature(arguments)
        )
        self.steps = 0
        # numba's dispatcher comes back to `choose` with arguments of any other types.
        self.__call__ = code if self.argument_types else self.compiled.dispatcher
        return code

    @property
    def compiled(self) -> Any:
        """This kernel's `compiler.Compiled`. If two threads make one, both get the same."""
        if "_compiled" not in vars(self):
            vars(self).setdefault("_compiled", process.load_compiler().Compiled(self))
        return vars(self)["_compiled"]

    @cached_property
    def price(self) -> int:
        """How many steps the interpreter could take while this kernel is compiled."""
        return COMPILING_STEPS + COMPILING_STEPS_PER_BYTE * self.uncompiled_bytes()

    def uncompiled_bytes(self) -> int:
        """Measure this kernel's bytecode, with that of the callees that were never compiled."""
        kernels = [self]
        for each in kernels:
            named = globals_of(each.py_func).values()
            for callee in filter(is_kernel, named):
                if callee not in kernels and not callee.compiled.has_any_code():
                    kernels.append(callee)
        return sum(len(code.co_code) for each in kernels for code in codes_of(each.py_func))

    @property
    def _numba_type_(self) -> Any:
        """numba reads this when it meets the kernel in another that it is compiling."""
        return self.compiled.dispatcher._numba_type_


class Shortcut(Switch):
    """A kernel that is worth calling only as machine code, since it saves only time.

    Until that code is earned, a call returns None, and the caller does the work in its usual way.
    The kernel is named rather than given, because its module may need numba.
    """

    def __init__(self, module: str, name: str, steps_saved: int) -> None:
        super().__init__()
        self._module = module
        self._name = name
        self._steps_saved = steps_saved

    def choose(self, *arguments: Any) -> None:
        # Even the call that earns the code declines. Other threads have run during the wait, and
        # the caller counts on nothing happening between its own checks and the kernel.
        self.is_earned(*arguments)

    def is_earned(self, *arguments: Any) -> bool:
        """Count one more call that this would have sped up, and tell whether it can be used.

        An `unchecked_kernel` names its types, so it needs no arguments here.
        """
        if self.__call__ != self.choose:
            return self.__call__ is not _decline
        process.steps += self._steps_saved
        if not process.has_earned_compiler():
            return False
        try:
            kernel = self.kernel
            kernel.steps += self._steps_saved
            if kernel.allowance(arguments) > 0:
                return False
            kernel.machine_code(arguments)
            self.__call__ = kernel.__call__
        except Exception as error:  # It may use numba's internals, which a new version may change.
            warnings.warn(f"single calls will be slow with this numba: {error!r}", stacklevel=1)
            self.__call__ = _decline
        return self.__call__ is not _decline

    def shortest_way(self) -> Callable[..., Any]:
        """Return the machine code if it is earned, which spares each call a look-up; else this."""
        if process.mode == "compiled":
            self.is_earned()
        return self if self.__call__ == self.choose else self.__call__

    @cached_property
    def kernel(self) -> Kernel:
        kernel: Kernel = getattr(wait_for(import_module, self._module), self._name)
        return kernel


def _decline(*arguments: Any) -> None:
    return None
