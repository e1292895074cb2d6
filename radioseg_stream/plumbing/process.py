"""Settings of the whole process. Only a process of our own makes them, never the library."""

import ctypes
import sys
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_LARGEST_REUSED = 16 << 20  # bytes; the recogniser's working buffers are smaller
_MOST_KEPT = 64 << 20


def keep_freed_memory() -> None:
    """glibc hands large buffers back at once, and page faults then take a tenth of the time."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # other C libraries have no mallopt
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED)
            mallopt(_M_TRIM_THRESHOLD, _MOST_KEPT)
