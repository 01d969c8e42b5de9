"""A time limit for a block of work, which the slow steps inside it consult."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from superclawd_ls.model.errors import SuperclawdError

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
