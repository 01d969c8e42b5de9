"""Letting work that a person waits for go ahead of background work.

Threads share one interpreter lock and a checkout's lock, and neither knows of priorities.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

Result = TypeVar("Result")

_QUIET_SECONDS = 0.03  # for the result to be sent, and the editor's next request to arrive
_LONGEST_WAIT_SECONDS = 5.0  # in one `give_way`, so that steady typing cannot starve the work

_is_background = ContextVar("is_background", default=False)
_interruptible_until = ContextVar("interruptible_until", default=0.0)
_urgent_threads: set[int] = set()
_quiet_from = 0.0


class _Interrupted(Exception):
    """Urgent work has begun."""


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


def is_background() -> bool:
    return _is_background.get()


def give_way() -> None:
    """In background work, wait until nothing urgent runs. Call it between steps, with no lock."""
    if is_background():
        _wait_for_quiet(time.monotonic() + _LONGEST_WAIT_SECONDS)


def interruptible(step: Callable[[], Result]) -> Result:
    """Run a long step. In the background it stops for urgent work, and then starts again.

    It can stop only at `allow_interruption`, and should cache what it has done until then.
    """
    if not is_background():
        return step()
    latest = time.monotonic() + _LONGEST_WAIT_SECONDS
    token = _interruptible_until.set(latest)
    try:
        while True:
            _wait_for_quiet(latest)
            with suppress(_Interrupted):
                return step()
    finally:
        _interruptible_until.reset(token)


def allow_interruption() -> None:
    """Leave an `interruptible` step, and so its locks, if urgent work has begun."""
    if _urgent_threads and time.monotonic() < _interruptible_until.get():
        raise _Interrupted


def _wait_for_quiet(latest: float) -> None:
    while (now := time.monotonic()) < latest and (_urgent_threads or now < _quiet_from):
        time.sleep(_QUIET_SECONDS)
