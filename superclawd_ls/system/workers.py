"""The threads on which a server answers requests."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


class Workers:
    """A thread pool that uses its first thread whenever that is free. Submit from one thread.

    Each thread has its own connections, and SQLite drops a connection's cached pages when another
    one writes. Threads that took turns would read the same pages again for every request.
    """

    def __init__(self, count: int, name: str) -> None:
        self._first = ThreadPoolExecutor(1, name)
        self._others = ThreadPoolExecutor(count - 1, name)
        self._job_of_first: Future[Any] | None = None

    def submit(self, work: Callable[[], T]) -> Future[T]:
        if self._job_of_first and not self._job_of_first.done():
            return self._others.submit(work)
        self._job_of_first = job = self._first.submit(work)
        return job
