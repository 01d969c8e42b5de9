"""A store's change count, kept in a file beside it to reveal that the store went back in time.

That happens when SQLite drops a damaged write-ahead log, or an older copy replaces the store.
"""

import os
from pathlib import Path

from superclawd_ls.system.logs import best_effort


class HighWaterMark:
    def __init__(self, database: Path) -> None:
        self._mark = database.with_suffix(".mark")
        self._loss = database.with_suffix(".lost")
        self._written: int | None = None

    def read(self) -> int:
        return _number_in(self._mark)

    def write(self, change: int) -> None:
        """Record a committed change count. There is no fsync, as a mark that lags is harmless."""
        if change != self._written:
            _write_number(self._mark, change)
            self._written = change

    def clear(self) -> None:
        self._mark.unlink(missing_ok=True)

    def lost_changes(self) -> int:
        return _number_in(self._loss)

    def record_loss(self, changes: int) -> None:
        """Keep the number of lost changes until it is dismissed, as new ones hide the gap."""
        _write_number(self._loss, changes)

    def dismiss_loss(self) -> None:
        self._loss.unlink(missing_ok=True)


def _number_in(file: Path) -> int:
    try:
        return int(file.read_bytes())
    except (OSError, ValueError):
        return 0


def _write_number(file: Path, number: int) -> None:
    # Overwritten in place at a fixed width, which costs a save far less than a rename.
    with best_effort("record the store's change count", OSError):
        descriptor = os.open(file, os.O_CREAT | os.O_WRONLY, 0o600)
        try:
            os.write(descriptor, b"%020d" % number)
        finally:
            os.close(descriptor)
