"""Ending a frame's store, and comparing it with its parent's. `Store(parent)` makes one."""

from functools import partial

from atomese.storage.codes import FIRST_COMPUTED
from atomese.storage.locking import writing
from atomese.storage.store import Store
from atomese.support.arrays import Ints


def discard(frame: Store) -> None:
    """End a frame, and those made from it."""
    with frame.lock:
        if not frame.closed:
            frame._table.open_path.shut()
            frame._end_frames("its parent frame has ended")
            frame._end("it was discarded")
        frame._share.trim()


@writing
def adopt(parent: Store, frame: Store) -> None:
    """Make a frame's content its parent's own."""
    contents = frame._contents  # The frame ends below, and lets go of these two.
    derived = frame._derived
    parent._share.cover(frame._share)
    undo = parent._begin_change().undo
    if frame._owns_contents:
        undo.append(partial(setattr, parent, "_contents", parent._contents))
        contents.take_place_of(parent._contents, undo)
        parent._contents = contents
        parent._derived.adopt(derived)
    parent.known_files.update(frame.known_files.maps[0])


def compare(frame: Store, parent: Store) -> tuple[Ints, Ints, Ints]:
    """Return the atoms that only the frame has, those only in its parent, and those in both."""
    parent._settle()
    now = frame.ids()
    before = parent.ids()
    older = now < FIRST_COMPUTED + 3 * parent._positions.size
    older[older] = parent.is_alive(now[older])
    return now[~older], before[~frame.is_alive(before)], now[older]


def may_differ_in_values(frame: Store, parent: Store) -> Ints:
    """Return, in order, the atoms whose values the frame may have changed."""
    return frame._contents.values.may_differ(parent._contents.values)
