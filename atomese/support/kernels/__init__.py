"""Kernels: loops that NumPy cannot express, run as plain Python until compiling them pays.

Importing numba takes half a second, and compiling a kernel up to a few seconds. Small work should
wait for neither. So a kernel's body is first run by `interpreter`, which counts its steps, and
`switching` hands it to `compiler` once those steps would have paid for the wait.

The body must mean the same to Python as to numba. The interpreter sees to most of that: it widens
what is read from an array, as numba does. These rules are left to a kernel's author.

- Use `not` on a bool, never `~` or `-`, and turn a comparison of floats into an int before adding
  it to another.
- An integer may overflow only in a product with a named constant of more than 32 bits, such as
  `GOLDEN_MULTIPLIER`. Multiply or add two float32 values only after making one a float64.
- Use ``**`` only on constants. Write ``x * x`` or ``np.exp2(x)``, into which numba would turn it.
- Give `argsort` ``kind="mergesort"``, since the two would otherwise order ties differently.
- Pass arrays, numbers, None, bytes and tuples of them, by position. Write to an array by assigning
  to its items or slices, so that the write can be undone.

To compile quickly, work on whole arrays in the caller or in a loop. numba takes a second over
``a[:] = b``, and a third of one over ``a.max()``.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from atomese.support.kernels.switching import Kernel

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Mark a function that Python or other kernels call.

    Once compiled, it releases the GIL and checks no bounds, so its caller validates what it passes.
    It may call the kernels and use the constants that its file imports by name. It returns at most
    one value to Python, because Ctrl-C while numba boxes a tuple is a SystemError.
    """
    return cast(F, Kernel(function, counts_references=True))


def inline_kernel(function: F) -> F:
    """Like `kernel`, for one that allocates nothing and that only kernels call.

    It is compiled into its callers and counts no references. It has no machine code that Python
    could call, so a test reaches that through a `kernel`.
    """
    return cast(F, Kernel(function, counts_references=False, is_inline=True))


def unchecked_kernel(argument_types: Any, counts_references: bool = False) -> Callable[[F], F]:
    """Like `kernel`, for one whose work is so brief that numba's dispatch would cost more.

    It is compiled for these types alone, given as ``"uint32[::1], int64"`` or as a tuple of numba's
    types, and nothing checks that an array has the type that is named. So only the code that makes
    its arrays may call it. Once compiled, it holds the GIL. Unless it `counts_references`, it
    allocates nothing.
    """

    def decorate(function: F) -> F:
        return cast(F, Kernel(function, counts_references, argument_types))

    return decorate
