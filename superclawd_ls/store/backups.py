"""Whole copies of a database, in a folder beside it."""

import os
import re
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import apsw

from superclawd_ls.model.errors import StoreError
from superclawd_ls.store.database import (
    Database,
    NeedsRestoring,
    companions,
    create_empty,
    explain,
    file_lock,
)
from superclawd_ls.system import folders
from superclawd_ls.system.logs import best_effort

_DAYS_KEPT = 3
_FORMATS_KEPT = 2
_WAIT_SECONDS = 60.0
_CLOCK_SLACK_SECONDS = 3600
_NAME = re.compile(r"\w+-(\d{8}T\d{6}Z)-(change|format|ahead)(\d+)\.db")


class Backup(NamedTuple):
    taken_at: float
    path: Path
    change: int | None  # the database's `change()` at the time; None if kept out of rotation


class Backups:
    """The backups of one database. Hold `lock` while changing them."""

    def __init__(self, original: Path) -> None:
        self.folder = original.parent / "backups"
        self._original = original

    def newest_first(self) -> list[Backup]:
        found = []
        for path in self._files("-*.db"):
            with suppress(ValueError):
                if name := _NAME.fullmatch(path.name):
                    taken_at = datetime.fromisoformat(name[1]).timestamp()
                    change = int(name[3]) if name[2] == "change" else None
                    found.append(Backup(taken_at, path, change))
        return sorted(found, reverse=True)

    @contextmanager
    def lock(self, seconds: float = _WAIT_SECONDS) -> Iterator[None]:
        try:
            folders.make_private(self.folder)
            with file_lock(self.folder / f"{self._original.stem}.lock", seconds):
                self._remove(".draft*")  # left by a process that was killed
                yield
        except OSError as error:
            raise StoreError(f"cannot write to {self.folder}: {error.strerror}") from error

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """Yield an empty temporary file, which is removed afterwards unless it was moved."""
        path = self.folder / f"{self._original.stem}.draft"
        create_empty(path)
        try:
            yield path
        finally:
            self._remove(".draft*")

    def take(self, source: apsw.Connection, label: str) -> None:
        """Back up `source`. A copy that fails the integrity check is not kept."""
        with self.draft() as draft:
            try:
                source.execute("VACUUM INTO ?", [str(draft)]).fetchall()
            except apsw.Error as error:
                is_damage = isinstance(error, apsw.CorruptError | apsw.ConstraintError)
                raise (
                    NeedsRestoring(self._original) if is_damage else explain(self.folder, error)
                ) from error
            if not is_sound(draft):
                raise NeedsRestoring(self._original)
            self.add(draft, label)
        self._rotate()

    def add(self, draft: Path, label: str) -> Path:
        _flush_to_disk(draft)
        self._redate_future_backups()
        # It must sort last, even within one second.
        now = max([time.time(), *(each.taken_at + 1 for each in self.newest_first())])
        return draft.replace(self._path(now, label))

    def keep_if_ahead(self, change: int) -> None:
        """Take the newest backup out of the daily rotation if it has later changes than this."""
        for backup in self.newest_first()[:1]:
            if (backup.change or 0) > change:
                backup.path.replace(self._path(backup.taken_at, f"ahead{backup.change}"))

    def kept_ahead(self) -> Path | None:
        """Return the backup that `keep_if_ahead` last kept."""
        return max(self._files("-*-ahead*.db"), default=None)

    def set_aside(self) -> Path | None:
        """Move the damaged original into the backups folder, in place of any earlier one."""
        kept = self.folder / f"{self._original.stem}.damaged"
        was_there = self._original.exists()
        if was_there:
            self._remove(".damaged*")
            self._original.replace(kept)
        for old, new in zip(companions(self._original), companions(kept), strict=True):
            if old.exists():
                old.replace(new) if was_there else old.unlink()
        return kept if was_there else None

    def drop_set_aside(self) -> None:
        self._remove(".damaged*")

    def erase(self, remove_rows: Callable[[apsw.Connection], bool]) -> None:
        """Run `remove_rows` on each backup and vacuum it. Delete a backup that is too damaged."""
        for backup in self.newest_first():
            try:
                with opened(backup.path) as copy:
                    copy.execute("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON").fetchall()
                    copy.pragma("fullfsync", True)
                    with copy:
                        removed = remove_rows(copy)
                    if removed:
                        copy.execute("VACUUM")
            except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, UnicodeDecodeError):
                backup.path.unlink()
            except apsw.Error as error:
                raise explain(backup.path, error) from error

    def _redate_future_backups(self) -> None:
        """Move backups dated in the future to before now, in the same order and as far apart.

        Every later backup would otherwise be dated after them, and so count as of the same day.
        """
        now, backups = time.time(), self.newest_first()
        if not backups or backups[0].taken_at < now + _CLOCK_SLACK_SECONDS:
            return
        shift, previous = backups[0].taken_at - now + 1, 0.0
        for taken_at, path, _ in reversed(backups):
            if taken_at > now:
                taken_at = max(taken_at - shift, previous + 1)
                path.replace(self._path(taken_at, path.stem.rpartition("-")[2]))
            previous = taken_at

    def _path(self, taken_at: float, label: str) -> Path:
        return self.folder / f"{self._original.stem}-{_stamp(taken_at)}-{label}.db"

    def _rotate(self) -> None:
        """Delete all but the last backup of each recent day and the latest ones kept aside."""
        backups = self.newest_first()
        formats = [each for each in backups if each.change is None]
        by_day = {each.taken_at // 86400: each for each in reversed(backups) if each not in formats}
        kept = {*formats[:_FORMATS_KEPT], *list(by_day.values())[-_DAYS_KEPT:]}
        for backup in set(backups) - kept:
            backup.path.unlink()

    def _files(self, ending: str) -> list[Path]:
        return list(self.folder.glob(self._original.stem + ending))

    def _remove(self, ending: str) -> None:
        for file in self._files(ending):
            file.unlink(missing_ok=True)


class BackedUpDatabase(Database, ABC):
    """A database that cannot be rebuilt. If it is lost, opening it fails until a restore."""

    def __init__(self, path: Path, schema: str) -> None:
        self.backups = Backups(path)
        super().__init__(path, schema)
        self._first_connection = self.connection

    @abstractmethod
    def change(self) -> int:
        """Return a number that changes whenever there is something new to back up."""

    def back_up(self) -> None:
        """Make a backup. The caller holds `backups.lock`."""
        if self.was_replaced():
            raise self._write_error or StoreError(f"{self.path} was deleted or replaced meanwhile")
        self.backups.take(self.connection, f"change{self.change()}")
        # Otherwise, losing the log would leave the file older than this backup, and the next
        # backup would replace this one with older data.
        self.empty_log()

    def rescue(self) -> None:
        """Back up a deleted file through a connection that still has it open.

        If the backups were deleted too, the deletion is taken as deliberate and nothing is saved.
        """
        with best_effort("back up a deleted database", StoreError):
            if self.backups.newest_first() and not self.path.exists():
                with self.backups.lock():
                    if not self.path.exists():
                        self.backups.take(self._first_connection, "change0")

    def _create_file(self) -> None:
        self._require_no_backups("is missing")
        super()._create_file()

    def _prepare_to_migrate(self, version: int) -> None:
        if version == 0:
            # Another process may have filled it, and backed it up, since we looked.
            if self.backups.newest_first() and self._require_known_version() == 0:
                self._require_no_backups("was emptied")
            return
        with self.backups.lock():
            if self._require_known_version() == version:
                self.backups.take(self.connection, f"format{version}")

    def _require_no_backups(self, trouble: str) -> None:
        if self.backups.newest_first():
            advice = f"Run `superclawd doctor` to restore it, or delete {self.backups.folder}"
            raise NeedsRestoring(self.path, f"{trouble}. {advice} to start afresh")


def opened(path: Path) -> closing[apsw.Connection]:
    """Open an existing database without migrating it."""
    return closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE))


def is_sound(path: Path) -> bool:
    try:
        with opened(path) as copy:
            verdict = copy.execute("PRAGMA integrity_check(1)").fetchall()
            return verdict == [("ok",)] and copy.pragma("user_version") > 0
    except (apsw.Error, UnicodeDecodeError):
        return False


def _flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
        if sys.platform == "darwin":  # where fsync stops at the drive's cache
            import fcntl

            with best_effort("flush the drive's cache", OSError):
                fcntl.fcntl(file, fcntl.F_FULLFSYNC)


def _stamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y%m%dT%H%M%SZ")
