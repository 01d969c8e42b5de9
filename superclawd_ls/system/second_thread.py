"""SQLite and the model both let go of the interpreter's lock, so they can run side by side."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

Result = TypeVar("Result")


def start(work: Callable[[], Result]) -> Callable[[], Result]:
    """Begin short work now. The function that is returned waits for its result."""
    return _executor().submit(work).result


@cache
def _executor() -> "Executor":
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1, "second")
