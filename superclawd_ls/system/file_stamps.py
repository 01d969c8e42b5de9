"""Telling that a file has changed without reading it."""

import os
from collections.abc import Iterable
from contextlib import suppress


def stamp_of_files(folder: str | os.PathLike[str], names: Iterable[str]) -> str:
    """Return a value that changes when one of the files does. It is empty if none exists."""
    stamps = []
    for name in dict.fromkeys(names):
        with suppress(OSError):
            status = os.stat(os.path.join(folder, name))  # noqa: PTH116, PTH118
            times = f"{status.st_mtime_ns}:{status.st_ctime_ns}"  # on Windows, ctime is its birth
            stamps.append(f"{status.st_ino}:{status.st_size}:{times}")
    return " ".join(stamps)
