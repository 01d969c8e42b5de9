"""The few calls into Linux's C library that Python does not wrap."""

import sys
from functools import cache
from typing import Any

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


@cache
def linux_function(name: str) -> Any:
    """None on other systems, and where the library lacks it."""
    if sys.platform != "linux":
        return None
    import ctypes

    return getattr(ctypes.CDLL(None), name, None)


def release_freed_memory() -> None:
    """glibc keeps what a thread has freed for that thread, which may never need it again."""
    if trim := linux_function("malloc_trim"):
        trim(0)


def keep_heap_small() -> None:
    """For a server, before its threads start. glibc would give each a heap that rarely shrinks."""
    if set_option := linux_function("mallopt"):
        set_option(_M_ARENA_MAX, 2)
        set_option(_M_MMAP_THRESHOLD, 2**20)
        set_option(_M_TRIM_THRESHOLD, 2**22)
