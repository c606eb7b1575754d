"""`reading` and `writing`, and what becomes of their locks when the process forks."""

import os
import threading
import time
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from atomese.storage.permissions import READS, ROOM
from atomese.storage.store import Store, root_stores
from atomese.support.checks import wrong_type

P = ParamSpec("P")
T = TypeVar("T")

_FORK_PATIENCE = 2.0  # In seconds.


def _store_of(function: Callable[..., Any], arguments: Any, keywords: Any) -> Store:
    """Find the store behind the first argument, or say that there is none."""
    owner = arguments[0] if arguments else keywords.get("space")
    store = getattr(owner, "_store", None)
    if not isinstance(store, Store):
        raise wrong_type(f"the first argument of {function.__name__}", "an AtomSpace", owner)
    return store


def reading(function: Callable[P, T]) -> Callable[P, T]:
    """Run `function` while no other thread uses the space of its first argument."""

    @wraps(function)
    def locked(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            store = arguments[0]._store  # type: ignore[attr-defined]
            fast = store._fast_path
        except (AttributeError, IndexError):
            store = _store_of(function, arguments, keywords)
            fast = store._fast_path
        with store.lock:
            store._table.open_path.permits[ROOM] = 0
            if not fast.permits[READS]:  # An open path shows that there is nothing to settle.
                store._settle()
            return function(*arguments, **keywords)

    return locked


def writing(function: Callable[P, T]) -> Callable[P, T]:
    """Like `reading`, and undo all that `function` wrote if it raises or is interrupted.

    A write inside another is undone with it too. This is no context manager because Ctrl-C can
    fall between a `with` statement's steps, and leave the lock held.
    """

    @wraps(function)
    def atomic(*arguments: P.args, **keywords: P.kwargs) -> T:
        store = _store_of(function, arguments, keywords)
        with store.lock:
            journal = store._new_journal()
            try:
                store._journal = journal
                result = function(*arguments, **keywords)
                store._journal = journal.outer
                return result
            except BaseException:
                journal.failed = True
                store._roll_back(journal)
                raise

    return atomic


# A forked child has only the thread that forked, so a call that another thread was in never ends
# there. A fork therefore waits for such calls. It cannot wait for ever, since one of them may be
# waiting for the child. The child then treats that call as if Ctrl-C had stopped it.
_held_for_fork: dict[int, list[Store]] = {}  # By the thread that is forking.


def _wait_for_calls() -> None:
    deadline = time.monotonic() + _FORK_PATIENCE
    held = _held_for_fork[threading.get_ident()] = []
    # The order is that in which a call on several spaces takes their locks.
    for store in sorted(root_stores(), key=lambda store: id(store.lock)):
        if store.lock.acquire(timeout=max(deadline - time.monotonic(), 0)):
            held.append(store)


def _let_calls_go_on() -> None:
    for store in _held_for_fork.pop(threading.get_ident(), ()):
        store.lock.release()


def _abandon_other_threads() -> None:
    held = set(_held_for_fork.get(threading.get_ident(), ()))
    for store in root_stores():
        if store not in held:
            store._abandon_call()
    _let_calls_go_on()
    _held_for_fork.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_wait_for_calls,
        after_in_parent=_let_calls_go_on,
        after_in_child=_abandon_other_threads,
    )
