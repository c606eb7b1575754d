"""Ending a frame's store, and comparing it with its parent's. `Store(parent)` makes one."""

from functools import partial

from atomese.storage.codes import FIRST_COMPUTED
from atomese.storage.state import writing
from atomese.storage.store import Store
from atomese.support.arrays import Ints


def discard(frame: Store) -> None:
    """End a frame, and those made from it."""
    with frame.lock:
        if not frame.closed:
            frame._table.open_path.shut()
            frame._end_frames("its parent frame has ended")
            frame._end("it was discarded")
        (frame._root or frame)._trim_table()


@writing
def adopt(parent: Store, frame: Store) -> None:
    """Make a frame's content its parent's own."""
    content, has_written = frame._content(), frame._owns_columns
    parent._last_reach = frame._reach()  # Or the frame's atoms would be cut off as it ends.
    journal = parent._begin_change()
    journal.undo.append(partial(parent._share, parent._content()))
    journal.undo.append(partial(setattr, parent, "_owns_positions", parent._owns_positions))
    parent._log.forget()
    parent._expire(removal=True)
    parent._owns_positions |= frame._owns_positions
    if has_written:
        parent._share(content)


def compare(frame: Store, parent: Store) -> tuple[Ints, Ints, Ints]:
    """Return the atoms that only the frame has, those only in its parent, and those in both."""
    parent._settle()
    now, before = frame.ids(), parent.ids()
    older = now < FIRST_COMPUTED + 3 * parent._positions.size
    older[older] = parent.is_alive(now[older])
    return now[~older], before[~frame.is_alive(before)], now[older]
