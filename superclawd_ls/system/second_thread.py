"""One helper thread. SQLite and the embedding model release the GIL, so they can overlap."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

Result = TypeVar("Result")


def start(work: Callable[[], Result]) -> Callable[[], Result]:
    """Start short work on the helper thread. Return a function, to call once, for its result.

    If the helper has not begun by then, the caller does the work itself.
    """
    job = _executor().submit(work)
    return lambda: work() if job.cancel() else job.result()


@cache
def _executor() -> "Executor":
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1, "second")
