"""Letting work that a person waits for go ahead of background work.

Threads share one interpreter lock and a checkout's lock, and neither knows of priorities.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_QUIET_SECONDS = 0.03  # for the result to be sent, and the editor's next request to arrive
_LONGEST_WAIT_SECONDS = 5.0  # in one `give_way`, so that steady typing cannot starve the work

_is_background = ContextVar("is_background", default=False)
_urgent_threads: set[int] = set()
_quiet_from = 0.0


@contextmanager
def urgent() -> Iterator[None]:
    """Hold up background work, at its next `give_way`, until the block has ended."""
    global _quiet_from
    _urgent_threads.add(threading.get_ident())
    try:
        yield
    finally:
        _quiet_from = time.monotonic() + _QUIET_SECONDS
        _urgent_threads.discard(threading.get_ident())


@contextmanager
def background() -> Iterator[None]:
    """Mark the block as work that nobody waits for, and start it once nothing urgent runs."""
    token = _is_background.set(True)
    try:
        give_way()
        yield
    finally:
        _is_background.reset(token)


def give_way() -> None:
    """In background work, wait until nothing urgent runs. Call it between steps, with no lock."""
    if _is_background.get():
        latest = time.monotonic() + _LONGEST_WAIT_SECONDS
        while (now := time.monotonic()) < latest and (_urgent_threads or now < _quiet_from):
            time.sleep(_QUIET_SECONDS)
