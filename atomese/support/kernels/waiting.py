"""Waiting for numba: a long wait is explained, and Ctrl-C ends it without harm."""

import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from atomese.support.cycle_collector import collector_paused

T = TypeVar("T")

PATIENCE = 1.0  # Seconds of waiting, in all, after which the user is told why.
NOTICE = "atomese: compiling for larger work; later runs skip this (see `atomese compile`)"
_NOTEBOOKS = ("IPython", "ipykernel", "marimo")


class Notice:
    """Says once why the program waits, if somebody is there to read it."""

    def __init__(self) -> None:
        self.waited = 0.0
        self.is_pending = True

    def give(self) -> None:
        self.is_pending = False
        # A notebook's stderr is no terminal, but a person watches it all the same.
        in_notebook = any(name in sys.modules for name in _NOTEBOOKS)
        if sys.stderr is not None and (in_notebook or sys.stderr.isatty()):
            print(NOTICE, file=sys.stderr, flush=True)


notice = Notice()

# A fork waits for the work in hand, or the child would inherit numba's locks with nobody to free
# them. Handlers run in reverse, so the locks of spaces, whose holders may wait here, come first.
_working = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_working.acquire, after_in_parent=_working.release, after_in_child=_working.release
    )


def wait_for(work: Callable[..., T], *arguments: Any) -> T:
    """Return `work(*arguments)`, which is done in another thread.

    Ctrl-C could leave numba half imported, and it is lost if it falls in a call from LLVM. Only the
    main thread gets it, so here it ends the wait and the work goes on to its end.
    """
    outcome: Future[T] = Future()

    def do_work() -> None:
        try:
            # numba makes a great many objects, and scanning them took a tenth of the wait.
            with _working, collector_paused():
                outcome.set_result(work(*arguments))
        except BaseException as error:
            outcome.set_exception(error)

    start = time.monotonic()
    try:
        threading.Thread(target=do_work, name="atomese compiler").start()
    except RuntimeError:  # The program is ending, or may start no more threads.
        do_work()
    if notice.is_pending and not wait([outcome], max(PATIENCE - notice.waited, 0)).done:
        notice.give()
    result = outcome.result()
    notice.waited += time.monotonic() - start
    return result
