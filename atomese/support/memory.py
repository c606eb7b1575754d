"""How much memory is left, so that a result too large for it is refused before it is built."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

ALWAYS_FITS = 1 << 26  # So many bytes are taken without asking, since asking is slow.

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


class _GroupFiles(NamedTuple):
    """Where one version of Linux's control groups keeps a container's figures."""

    folder: str
    limit: str
    usage: str
    cached: tuple[str, ...]  # Entries of memory.stat, for cached files that the kernel can drop.


# By the controller that /proc/self/cgroup names. Version 2 names none.
_GROUP_FILES = {
    "": _GroupFiles("", "memory.max", "memory.current", ("active_file", "inactive_file")),
    "memory": _GroupFiles(
        "memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}


def free_bytes() -> int:
    """Return how much more this process can take, under the machine's limits and its own."""
    import psutil

    margins: list[int] = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for resource, taken in (psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data):
            limit = process.rlimit(resource)[0]
            if limit != psutil.RLIM_INFINITY:
                margins.append(limit - taken)
        margins += _container_margins()
    return max(min(margins), 0)


def _container_margins() -> Iterator[int]:
    """Yield the free bytes of this process's control group, and of each group around it.

    A container may see only its own group, at the top. The groups that it cannot see are passed
    over, as are those with no limit.
    """
    lines = []
    with suppress(OSError):
        lines = _OWN_GROUPS.read_text(errors="replace").splitlines()
    for line in lines:
        _, controllers, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for controller in _GROUP_FILES.keys() & controllers.split(","):
            files = _GROUP_FILES[controller]
            for each in (group, *group.parents):
                with suppress(OSError, ValueError):  # No limit is spelled "max".
                    yield _margin(_GROUPS / files.folder / each, files)


def _margin(folder: Path, files: _GroupFiles) -> int:
    free = int((folder / files.limit).read_text()) - int((folder / files.usage).read_text())
    with suppress(OSError):
        for line in (folder / "memory.stat").read_text().splitlines():
            name, size = line.split()
            if name in files.cached:
                free += int(size)
    return free


def fits(size: int) -> bool:
    """Tell whether this process can take so many more bytes."""
    return size <= ALWAYS_FITS or size <= free_bytes()
