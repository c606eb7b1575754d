"""A second process that compiles kernels into the disk cache while the program goes on.

A thread would not do, since most of compiling is Python and would hold the GIL. The process starts
at a request, and ends when it is idle or with the program. Nothing depends on it: if it cannot
start, or fails, the program compiles what it needs itself.
"""

import atexit
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import Empty, LifoQueue
from typing import IO, Any

import numba

from atomese.support.cores import available_cores
from atomese.support.cycle_collector import collector_paused

# The child takes our `sys.path` before it imports anything of ours, to find the same files.
_CHILD = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    f"import {__name__} as background; background.serve()"
)
_IDLE_SECONDS = 30  # After that the child ends, to give its memory back.

_Request = tuple[Future[None], bytes]


class Background:
    """The program's side: requests, which a thread hands to the child one at a time.

    The latest goes first, since the program may be done with the kernels that it asked for before.
    """

    def __init__(self) -> None:
        self._requests: LifoQueue[_Request] = LifoQueue()
        self._first_request = threading.Lock()  # Whoever takes it starts the thread.
        self._child: subprocess.Popen[bytes] | None = None
        self._owner = os.getpid()

    def is_usable(self) -> bool:
        """Tell whether a core is likely to be idle, and there is a Python to run on it."""
        is_a_worker = os.getpid() != self._owner or multiprocessing.parent_process() is not None
        # In a frozen or embedded program, `sys.executable` is that program.
        is_python = Path(sys.executable or "").name.lower().startswith("python")
        return available_cores() > 1 and is_python and not is_a_worker

    def request(self, kernel: Any, signature: tuple[Any, ...]) -> Future[None]:
        """Ask for a kernel to be compiled. That can be cancelled until the child takes it."""
        done: Future[None] = Future()
        self._requests.put((done, pickle.dumps((kernel.__module__, kernel.__name__, signature))))
        if self._first_request.acquire(blocking=False):
            with suppress(RuntimeError):  # The program is ending, or may start no more threads.
                threading.Thread(target=self._feed, name="atomese background", daemon=True).start()
        return done

    def _feed(self) -> None:
        atexit.register(self._stop)
        with suppress(OSError, EOFError):
            while True:
                self._run_child(self._requests.get())

    def _run_child(self, first: _Request) -> None:
        """Start a child, and keep it busy until no request has come for a while."""
        child = self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _CHILD],
            bufsize=0,  # Python aborts at exit if a daemon thread holds the lock of a buffer.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        with child, suppress(Empty):
            _ask(child, pickle.dumps(sys.path))
            done, message = first
            while True:
                if done.set_running_or_notify_cancel():
                    try:
                        _ask(child, message)
                    finally:
                        done.set_result(None)
                done, message = self._requests.get(timeout=_IDLE_SECONDS)

    def _stop(self) -> None:
        if self._child and os.getpid() == self._owner:  # A fork inherits what is done at exit.
            self._child.kill()
            self._child.wait()


def _ask(child: Any, request: bytes) -> None:
    """Send a request, and wait for the byte that says that it is done."""
    child.stdin.write(request)
    if not child.stdout.read(1):
        raise EOFError


def serve() -> None:
    """In the child, compile what is asked for until the pipe is closed, which raises EOFError."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C at a prompt is not meant for us.
    answers: IO[bytes] = sys.stdout.buffer
    sys.stdout = sys.stderr
    numba.njit(lambda: 0)()  # numba sets itself up now, and not while the program waits for us.
    while True:
        answers.write(b".")
        answers.flush()
        module, name, signature = pickle.load(sys.stdin.buffer)
        # The program meets any error itself, when it compiles the kernel.
        with suppress(Exception), collector_paused():
            getattr(import_module(module), name).compiled.compile(signature)


background = Background()
