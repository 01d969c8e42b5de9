"""Process-wide setup: library threads, garbage collection, the C heap and stdio."""

import gc
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, BinaryIO, NoReturn

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8

_REST_SECONDS = 1.0
_WORK_SECONDS = 0.05  # of CPU time; an idle server uses far less in one rest


def keep_libraries_small() -> None:
    """Turn off libraries' thread pools and telemetry. Call this before importing them.

    Our vectors are too few to gain from threads, and idle ones cost memory and battery.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@contextmanager
def loading_code() -> Iterator[None]:
    """Pause garbage collection during imports, and exempt what they created from it.

    Modules never become garbage, and scanning them slows both start-up and exit.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def open_closed_streams() -> None:
    """Put the null device in place of each standard stream that we were started without."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # it gets the lowest free descriptor, which is its own
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, encoding="utf-8"))


def take_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Return private copies of stdin and stdout, safe from stray prints and child processes."""
    stdin, stdout = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return stdin, stdout


@cache
def linux_function(name: str) -> Any:
    """Return a function of Linux's C library, or None on other systems or if it is missing."""
    if sys.platform != "linux":
        return None
    import ctypes

    return getattr(ctypes.CDLL(None), name, None)


def release_freed_memory() -> None:
    """Return freed memory to the system. Otherwise glibc keeps it for the thread that freed it."""
    if trim := linux_function("malloc_trim"):
        trim(0)


def release_memory_after_work() -> NoReturn:
    """Release freed memory whenever the process comes to rest after work."""
    released_at = 0.0  # in CPU time
    while True:
        before = time.process_time()
        time.sleep(_REST_SECONDS)
        now = time.process_time()
        if now - before < _WORK_SECONDS <= now - released_at:
            release_freed_memory()
            released_at = now


def keep_heap_small() -> None:
    """Limit glibc's per-thread heaps, which rarely shrink. Call this before starting threads."""
    if set_option := linux_function("mallopt"):
        set_option(_M_ARENA_MAX, 2)
        set_option(_M_MMAP_THRESHOLD, 2**20)
        set_option(_M_TRIM_THRESHOLD, 2**22)
