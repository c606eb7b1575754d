"""A long column in pages: a frame shares them until it writes, and unused ones are freed."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from atomese.support.arrays import Codes, Flags, Ints, distinct, grown, ints
from atomese.support.kernels import kernel

PAGE_BITS = 10
PAGE = 1 << PAGE_BITS
_BLANK_PAGE = 0


class _Layout(NamedTuple):
    """Where a column's pages lie. It is replaced whole, so Ctrl-C cannot leave it in between."""

    pool: NDArray[Any]  # A page to a row. Forks share it, and each takes new pages from its end.
    used: list[int]  # How many of the pool's pages are taken. Forks share this too.
    table: Codes  # The row of each page. The last entry stands for all later pages, and is blank.
    first_own: int  # The rows before this one may be another column's too.


class Paged:
    """A column without an end. Whatever was never written, or was freed, reads as `blank`."""

    __slots__ = ("__weakref__", "_layout")

    def __init__(self, dtype: DTypeLike, blank: int = 0) -> None:
        self._layout = _Layout(np.full((1, PAGE), blank, dtype), [1], np.zeros(1, np.int32), 1)

    def item(self, at: int) -> Any:
        pool, _, table, _ = self._layout
        page = at >> PAGE_BITS
        return pool.item(table.item(page) if page < len(table) else _BLANK_PAGE, at & PAGE - 1)

    def __getitem__(self, at: Ints) -> NDArray[Any]:
        pool, _, table, _ = self._layout
        rows = ints(table.take(at >> PAGE_BITS, mode="clip"))
        return pool.take(rows << PAGE_BITS | at & PAGE - 1)

    def __setitem__(self, at: Ints, values: Any) -> None:
        self._own(distinct(at >> PAGE_BITS))
        pool, _, table, _ = self._layout
        pool[table[at >> PAGE_BITS], at & PAGE - 1] = values

    def read(self, starts: Ints, lengths: Ints) -> NDArray[Any]:
        """Return several ranges end to end."""
        pool, _, table, _ = self._layout
        found = np.empty(int(lengths.sum()), pool.dtype)
        _copy_ranges(pool, table, ints(starts), ints(lengths), found)
        return found

    def write(self, start: int, stop: int, values: Any) -> None:
        """Set a range to one value, or to an array of its length."""
        page, offset = divmod(start, PAGE)
        pool, _, table, first_own = self._layout
        if offset + stop - start <= PAGE and page < len(table) and table.item(page) >= first_own:
            pool[table.item(page), offset : offset + stop - start] = values  # Most appends.
            return
        head = min(start + -start % PAGE, stop)
        tail = max(stop - stop % PAGE, head)
        for first, last in ((start, head), (head, tail), (tail, stop)):
            if first < last:
                pages = np.arange(first, last, PAGE) >> PAGE_BITS
                width = min(last - first, PAGE)
                self._own(pages, keep=width < PAGE)
                pool, _, table, _ = self._layout
                part = values
                if np.ndim(values):
                    part = values[first - start : last - start].reshape(-1, width)
                pool[table[pages], first % PAGE : first % PAGE + width] = part

    def pages(self) -> Ints:
        """Return the numbers of the pages that are not blank."""
        return self._layout.table.nonzero()[0]

    @property
    def page_count(self) -> int:
        """How many pages take memory, with any that forks left behind."""
        return self._layout.used[0]

    def any_in(self, pages: Ints) -> Flags:
        """Tell which of these pages hold anything but zeros."""
        pool, _, table, _ = self._layout
        return np.asarray(pool[table.take(pages, mode="clip")].any(axis=1))

    def nonzero(self, start: int = 0, stop: int = 2**62) -> Ints:
        """Return the indexes that are not zero, on the pages of a range. The blank must be zero."""
        pool, _, table, _ = self._layout
        pages = table[start >> PAGE_BITS : (stop >> PAGE_BITS) + 1].nonzero()[0]
        pages += start >> PAGE_BITS
        at = np.flatnonzero(pool[table[pages]])
        return ints(pages[at >> PAGE_BITS] << PAGE_BITS | at & PAGE - 1)

    def fork(self) -> "Paged":
        """Return a column that is equal for now. This one must not change while that is in use."""
        pool, used, table, _ = self._layout
        slack = np.count_nonzero(table) // 8 + 2
        left_by_forks = used[0] - np.count_nonzero(table)
        # Tidying here, not in the fork, spares the next fork the same work.
        if left_by_forks > 2 * slack or (table.any() and len(pool) - used[0] < slack):
            self._layout = self._packed(self.pages(), 0)
            pool, used, table, _ = self._layout
        twin = Paged.__new__(Paged)
        twin._layout = _Layout(pool, used, table.copy(), used[0])
        return twin

    def only(self, pages: Ints) -> "Paged":
        """Return a copy in which all other pages are blank, and take no memory."""
        twin = Paged.__new__(Paged)
        twin._layout = self._packed(np.intersect1d(pages, self.pages()), 0)
        return twin

    def _own(self, pages: Ints, *, keep: bool = True) -> None:
        """Make these pages, given in order, safe to write to. Without `keep` they may be lost."""
        table = self._layout.table
        if len(pages) and pages.item(-1) + 2 > len(table):
            self._layout = self._layout._replace(table=grown(table, pages.item(-1) + 2, len(table)))
        pool, used, table, first_own = self._layout
        shared = pages[table[pages] < first_own]
        if len(shared):
            if used[0] + len(shared) > len(pool):
                self._layout = self._packed(self.pages(), len(shared))
                return self._own(pages, keep=keep)
            used[0] += len(shared)
            rows = np.arange(used[0] - len(shared), used[0])
            if keep:
                pool[rows] = pool[table[shared]]
            table[shared] = rows
        return None

    def _packed(self, pages: Ints, more: int) -> _Layout:
        """Copy some pages to a new pool, with room to spare. Untouched room is not resident."""
        pool, _, table, _ = self._layout
        rows = np.append(_BLANK_PAGE, table[pages])
        packed = np.empty((2 * (len(rows) + more) + 4, PAGE), pool.dtype)
        pool.take(rows, axis=0, out=packed[: len(rows)], mode="clip")
        table = np.zeros(pages.max(initial=0) + 2, np.int32)
        table[pages] = np.arange(1, len(rows))
        return _Layout(packed, [len(rows)], table, 1)


@kernel
def _copy_ranges(pool: Any, table: Codes, starts: Ints, lengths: Ints, found: Any) -> None:
    """Fill `found`, which is as long as all the ranges, with the part of each on each page."""
    done = 0
    for i in range(len(starts)):
        at = starts[i]
        stop = starts[i] + lengths[i]
        while at < stop:
            offset = at & PAGE - 1
            count = min(stop - at, PAGE - offset)
            source = pool[table[min(at >> PAGE_BITS, len(table) - 1)], offset : offset + count]
            target = found[done : done + count]
            for j in range(count):
                target[j] = source[j]
            at += count
            done += count
