"""The callback through which long work reports its progress to a front end."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Advance = Callable[[int], None]
# Takes a title and the number of steps, if that is known.
Progress = Callable[[str, int | None], AbstractContextManager[Advance]]


@contextmanager
def no_progress(title: str, total: int | None) -> Iterator[Advance]:
    yield lambda steps: None
