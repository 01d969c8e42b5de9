"""The few calls into Linux's C library that Python does not wrap."""

import sys
from functools import cache
from typing import Any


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
