"""A list that is kept on disk, for what may not fit in memory."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")

_IN_MEMORY_BYTES = 256 * 1024


class Spool(Generic[T]):
    """Written once, and read by one reader at a time. Closing it deletes its temporary file."""

    def __init__(self, items: Iterable[T]) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._length = 0
        try:
            for item in items:
                pickle.dump(item, self._file)
                self._length += 1
            self._file.flush()
        except BaseException as error:
            self.close()
            if isinstance(error, OSError) and not error.filename:
                error.filename = tempfile.gettempdir()  # so the message says which disk is full
            raise

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._length))

    def close(self) -> None:
        with suppress(OSError):  # closing flushes, which fails again on a full disk
            self._file.close()
