"""A second process that compiles kernels into the disk cache while the program goes on.

A thread would not do, since most of compiling is Python and would hold the GIL. The process starts
at the first request and ends with the program. Nothing depends on it: if it cannot start, or fails,
the program compiles what it needs itself.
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
from queue import SimpleQueue
from typing import IO, Any

import numba

from atomese.support.cores import available_cores

# The child takes our `sys.path` before it imports anything of ours, to find the same files.
_CHILD = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    f"import {__name__} as background; background.serve()"
)


class Background:
    """The program's side: a queue of requests, which a thread hands to the child one at a time."""

    def __init__(self) -> None:
        self._requests: SimpleQueue[tuple[Future[None], bytes]] = SimpleQueue()
        self._first_request = threading.Lock()  # Whoever takes it starts the child.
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
        command = [sys.executable, "-P", "-c", _CHILD]
        pipe = subprocess.PIPE
        with (
            suppress(OSError, EOFError),
            subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child,
        ):
            atexit.register(self._stop, child)
            _ask(child, pickle.dumps(sys.path))
            while True:
                done, request = self._requests.get()
                if done.set_running_or_notify_cancel():
                    try:
                        _ask(child, request)
                    finally:
                        done.set_result(None)

    def _stop(self, child: subprocess.Popen[bytes]) -> None:
        if os.getpid() == self._owner:  # A fork inherits what is to be done at exit.
            child.kill()
            child.wait()


def _ask(child: Any, request: bytes) -> None:
    """Send a request, and wait for the byte that says that it is done."""
    child.stdin.write(request)
    child.stdin.flush()
    if not child.stdout.read(1):
        raise EOFError


def serve() -> None:
    """In the child, compile what is asked for until the program's end closes the pipe."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C at a prompt is not meant for us.
    answers: IO[bytes] = sys.stdout.buffer
    sys.stdout = sys.stderr
    numba.njit(lambda: 0)()  # numba sets itself up now, and not while the program waits for us.
    while True:
        answers.write(b".")
        answers.flush()
        module, name, signature = pickle.load(sys.stdin.buffer)
        with suppress(Exception):  # The program meets the same error when it compiles the kernel.
            getattr(import_module(module), name).compiled.compile(signature)


background = Background()
