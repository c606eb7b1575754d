"""How much memory is left, so that a result too large for it is refused before it is built."""

import sys

ALWAYS_FITS = 1 << 26  # So many bytes are taken without asking, since asking is slow.


def free_bytes() -> int:
    """Return how much more memory this process can take."""
    import psutil

    free: int = psutil.virtual_memory().available
    if sys.platform == "linux":
        process = psutil.Process()
        if (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free = min(free, cap - process.memory_info().vms)
    return free


def fits(size: int) -> bool:
    """Tell whether this process can take so many more bytes."""
    return size <= ALWAYS_FITS or size <= free_bytes()
