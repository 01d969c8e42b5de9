"""A time limit for a block of work, which the slow steps inside it consult."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

from superclawd_ls.model.errors import SuperclawdError

Result = TypeVar("Result")

_GRACE_SECONDS = 0.2  # for work that heeds the limit to hand over what it has

_ends_at = ContextVar("ends_at", default=math.inf)


class OutOfTime(SuperclawdError):
    """The time limit has passed."""


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Limit this thread's work in the block. An enclosing limit that ends sooner still holds."""
    token = _ends_at.set(min(_ends_at.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _ends_at.reset(token)


def seconds_left() -> float:
    """Return the time that remains: 0 once it is up, and infinity without a limit."""
    return max(0.0, _ends_at.get() - time.monotonic())


def check() -> None:
    """Raise if the time is up. Call it before each step of work that can be done without."""
    if not seconds_left():
        raise OutOfTime("there was no time to look further")


def wait_for(work: Callable[[], Result]) -> Result:
    """Return what `work` returns. If the time runs out first, raise and leave it running.

    It runs on a thread of its own, under the same limit. This suits work that has long steps and
    changes nothing.
    """
    results: list[Result] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=copy_context().run, args=(run,), daemon=True)
    thread.start()
    thread.join(min(seconds_left() + _GRACE_SECONDS, threading.TIMEOUT_MAX))
    if errors:
        raise errors[0]
    if not results:
        raise OutOfTime("there was no time to finish")
    return results[0]
