"""One SQLite file that many threads and processes use at once."""

import math
import os
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar

import apsw
import msgspec

from superclawd_ls.model.errors import InvalidInput, StoreBusy, StoreError
from superclawd_ls.system import folders
from superclawd_ls.system.logs import best_effort

T = TypeVar("T")
Bindings = Sequence[Any] | Mapping[str, Any]

_SCHEMAS = Path(__file__).parent / "schema"
_WAIT_SECONDS = 10.0
_RETRY_SECONDS = 0.02
_DAMAGED = "is damaged; run `superclawd doctor` to restore it"
_LOCKED = "is locked by another process; try again"
_READ_ONLY = "is read-only; check the permissions of the file and its folder"
_CAUSES: dict[type[apsw.Error], str] = {
    apsw.FullError: "cannot grow: the disk is full. Free some space and try again",
    apsw.IOError: "cannot be written or read: the disk may be full, over a quota or failing",
    apsw.ReadOnlyError: _READ_ONLY,
    apsw.CantOpenError: "cannot be opened; check the permissions of the file and its folder",
}


class NeedsRestoring(StoreError):
    """The file is damaged or gone."""

    def __init__(self, path: Path, trouble: str = _DAMAGED) -> None:
        super().__init__(f"{path} {trouble}")
        self.path = path


_wait_limit = threading.local()


def wait_at_most(seconds: float) -> None:
    """Limit how long this thread waits for a lock, in databases that it opens from now on."""
    _wait_limit.seconds = seconds


def as_json(value: object) -> str:
    """Encode a value for a JSON column, or a list for `json_each`."""
    try:
        return msgspec.json.encode(value).decode()
    except UnicodeEncodeError:
        raise InvalidInput("a file's name or another input is not valid UTF-8") from None


def explain(path: Path, error: apsw.Error) -> StoreError:
    """Convert a SQLite error to one that names the cause for the user."""
    if isinstance(error, apsw.BusyError):
        return StoreBusy(f"{path} {_LOCKED}")
    if isinstance(error, apsw.CorruptError | apsw.NotADBError):
        return NeedsRestoring(path)
    return StoreError(f"{path} {_CAUSES.get(type(error), f'failed: {error}')}")


def companions(path: Path) -> list[Path]:
    """Return the paths of a database's write-ahead log, shared memory and journal."""
    return [path.with_name(path.name + suffix) for suffix in ("-wal", "-shm", "-journal")]


def delete(path: Path) -> None:
    for file in (path, *companions(path)):
        file.unlink(missing_ok=True)


def create_empty(path: Path) -> None:
    """Create a file that only its owner can read. SQLite gives its companions that mode."""
    os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


@contextmanager
def file_lock(
    lock: Path, seconds: float = _WAIT_SECONDS, *, if_busy: Exception | None = None
) -> Iterator[None]:
    """Lock out other threads and processes. After `seconds`, raise `if_busy` or StoreBusy."""
    import filelock  # slow to load, and reading needs no lock

    held = filelock.FileLock(lock, mode=0o600)
    try:
        folders.make_private(lock.parent)
        held.acquire(seconds, poll_interval=_RETRY_SECONDS)
    except filelock.Timeout:
        raise if_busy or StoreBusy(f"{lock} {_LOCKED}") from None
    except OSError as error:
        raise StoreError(f"cannot write to {lock.parent}: {error.strerror}") from error
    try:
        yield
    finally:
        held.release()


def file_swap_lock(folder: Path) -> AbstractContextManager[None]:
    """Return the lock to hold while creating or replacing a database file in this folder."""
    return file_lock(folder / "files.lock")


class Database:
    """A database with one connection per thread. `schema` names its folder of migrations."""

    def __init__(
        self,
        path: Path,
        schema: str,
        *,
        wait_seconds: float = _WAIT_SECONDS,
        up_to: float = math.inf,
    ) -> None:
        self.path = path
        self._usual_wait = wait_seconds
        steps = {int(file.name[:4]): file for file in (_SCHEMAS / schema).glob("*.sql")}
        self._migrations = {number: file for number, file in steps.items() if number <= up_to}
        self._threads = threading.local()
        self._write_error: StoreError | None = None  # why it could be opened for reading only
        self._immutable = False  # opened with SQLite's `immutable` flag, which needs no companions
        try:
            if not path.exists():
                self._create_file()
            self._inode = path.stat().st_ino
        except OSError as error:
            raise StoreError(f"cannot open {path}: {error.strerror}") from error
        self._fall_back_to_read_only()
        self._migrate()

    @property
    def connection(self) -> apsw.Connection:
        if not hasattr(self._threads, "connection"):
            try:
                self._threads.connection = self._connect()
            except apsw.Error as error:
                raise self._explain(error) from error
        opened: apsw.Connection = self._threads.connection
        return opened

    def rows(self, sql: str, bindings: Bindings = ()) -> list[Any]:
        """Run SQL and return all its rows, so that no open cursor blocks a checkpoint."""
        try:
            return self.connection.execute(sql, bindings).fetchall()
        except apsw.Error as error:
            raise self._explain(error) from error
        except UnicodeEncodeError:
            raise InvalidInput("the input holds bytes that are not valid UTF-8") from None
        except UnicodeDecodeError as error:
            raise NeedsRestoring(self.path) from error

    def column(self, sql: str, bindings: Bindings = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, bindings)]

    def value(self, sql: str, bindings: Bindings = ()) -> Any:
        rows = self.rows(sql, bindings)
        return rows[0][0] if rows else None

    def run_many(self, sql: str, bindings: Iterable[Bindings]) -> None:
        try:
            self.connection.executemany(sql, bindings).fetchall()
        except apsw.Error as error:
            raise self._explain(error) from error

    @contextmanager
    def write(self) -> Iterator[None]:
        """Open a write transaction, or join the one that is already open."""
        if self._write_error:
            raise StoreError(str(self._write_error))
        if self._in_transaction():
            yield
            return
        with self._transaction("BEGIN IMMEDIATE"):
            self._require_known_version()  # a newer release may have migrated it meanwhile
            yield
        if self.was_replaced():  # SQLite goes on writing to a file that was unlinked
            raise StoreError(f"{self.path} was deleted or replaced meanwhile; try again")
        self._after_commit()

    def write_if_free(self) -> AbstractContextManager[None]:
        """Open a transaction for expendable writes. It waits for neither the lock nor fsync."""
        return self.write_without_fsync(may_wait=False)

    @contextmanager
    def write_without_fsync(self, *, may_wait: bool) -> Iterator[None]:
        """Open a transaction for what can be made again after a power cut."""
        if self._in_transaction():
            yield
            return
        self.rows("PRAGMA synchronous = NORMAL")
        try:
            with nullcontext() if may_wait else self._without_waiting(), self.write():
                yield
        finally:
            self.rows("PRAGMA synchronous = FULL")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Open a read transaction, so that several queries see the same state."""
        with self._transaction("BEGIN"):
            yield

    def scrub(self) -> bool:
        """Erase deleted data from the files. Return False if a lock or the disk prevents that."""
        with best_effort("erase deleted text from a database", StoreError):
            # secure_delete misses copies that page splits left in unused space.
            self.rows("VACUUM")
            # SQLite does not apply its busy timeout while another checkpoint is running.
            deadline = time.monotonic() + self._wait_seconds
            while not self._checkpoint("TRUNCATE"):
                if time.monotonic() > deadline:
                    return False
                time.sleep(_RETRY_SECONDS)
            return True
        return False

    def empty_log(self, *, quiet_seconds: float = 0) -> None:
        """Checkpoint the write-ahead log, unless it is in use or was written just now.

        SQLite silently drops a damaged log, and left to itself would keep days of writes in it.
        """
        failures = best_effort("empty the write-ahead log", OSError, StoreError)
        with failures, suppress(FileNotFoundError):
            log = companions(self.path)[0].stat()
            is_due = log.st_size and abs(time.time() - log.st_mtime) >= quiet_seconds
            if is_due and not self.was_replaced():
                with self._without_waiting():
                    self._checkpoint("PASSIVE")  # the slow part, which locks no writer out
                    self._checkpoint("TRUNCATE")

    def problems(self) -> list[str]:
        found = [line for line in self.column("PRAGMA integrity_check") if line != "ok"]
        orphaned = set(self.column("PRAGMA foreign_key_check"))
        return found + [f"{table} has rows that belong to nothing" for table in sorted(orphaned)]

    def was_replaced(self) -> bool:
        """Return whether the file must be reopened: it was deleted, replaced or read-only."""
        try:
            return self.path.stat().st_ino != self._inode or self._write_error is not None
        except OSError:
            return True

    def _checkpoint(self, mode: str) -> bool:
        blocked, _, _ = self.rows(f"PRAGMA wal_checkpoint({mode})")[0]
        return not blocked

    @contextmanager
    def _without_waiting(self) -> Iterator[None]:
        self.connection.set_busy_timeout(0)
        try:
            yield
        finally:
            self.connection.set_busy_timeout(int(self._wait_seconds * 1000))

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        if self._in_transaction():
            yield
            return
        self.rows(begin)
        try:
            yield
            self.rows("COMMIT")
        finally:
            if self._in_transaction():
                self.rows("ROLLBACK")

    @property
    def _wait_seconds(self) -> float:
        return min(self._usual_wait, getattr(_wait_limit, "seconds", self._usual_wait))

    def _in_transaction(self) -> bool:
        return hasattr(self._threads, "connection") and self.connection.in_transaction

    def _connect(self) -> apsw.Connection:
        if self._immutable:
            address = f"{self.path.absolute().as_uri()}?immutable=1"
            return apsw.Connection(address, flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)
        connection = apsw.Connection(str(self.path), flags=apsw.SQLITE_OPEN_READWRITE)
        connection.set_busy_timeout(int(self._wait_seconds * 1000))
        # Otherwise a statement with a bound LIMIT or range is compiled again each time it runs.
        connection.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)
        # secure_delete must be on for every write, or a later forget leaves copies behind.
        connection.execute("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON").fetchall()
        connection.pragma("fullfsync", True)  # on macOS, plain fsync stops at the drive's cache
        return connection

    def _create_file(self) -> None:
        # Closing a descriptor drops the process's locks, so an existing file is never opened here.
        folders.make_private(self.path.parent)
        with file_swap_lock(self.path.parent):
            if not self.path.exists():
                # The companions of a deleted file may still be in use, and would corrupt this one.
                for companion in companions(self.path):
                    companion.unlink(missing_ok=True)
                create_empty(self.path)

    def _fall_back_to_read_only(self) -> None:
        """Open the file read-only if it, or the companions that SQLite needs, cannot be written."""
        if not os.access(self.path, os.W_OK):
            self._write_error = StoreError(f"{self.path} {_READ_ONLY}")
        else:
            try:
                self.rows("PRAGMA user_version")
                return
            except StoreError as error:
                if type(error.__cause__) not in _CAUSES:
                    raise
                self._write_error = error
        log = companions(self.path)[0]
        self._immutable = not (log.exists() and log.stat().st_size)  # the file alone has everything
        self._threads = threading.local()

    def _prepare_to_migrate(self, version: int) -> None:
        """Let a subclass act before a migration. A new file has version 0."""

    def _after_commit(self) -> None:
        """Let a subclass act after each write transaction."""

    def _migrate(self) -> None:
        if (version := self._require_known_version()) == max(self._migrations):
            # A backup that was copied into place has a rollback journal, where writes block reads.
            if not self._write_error and self.value("PRAGMA journal_mode") != "wal":
                with best_effort("switch to a write-ahead log", StoreError):
                    self._switch_to_wal()
            return
        if self._write_error:
            raise self._write_error
        self._prepare_to_migrate(version)
        self._switch_to_wal()
        with self.write():
            version = self._require_known_version()  # another process may have been first
            for number, file in sorted(self._migrations.items()):
                if number > version:
                    self.rows(f"{file.read_text('utf-8')}; PRAGMA user_version = {number}")

    def _switch_to_wal(self) -> None:
        # SQLite does not apply its busy timeout when two processes switch at the same moment.
        deadline = time.monotonic() + self._wait_seconds
        while True:
            try:
                self.rows("PRAGMA journal_mode = WAL")
                return
            except StoreBusy:
                if time.monotonic() > deadline:
                    raise
                time.sleep(_RETRY_SECONDS)

    def _require_known_version(self) -> int:
        version: int = self.value("PRAGMA user_version")
        if version > max(self._migrations):
            raise StoreError(
                f"{self.path} was written by a newer release of superclawd-ls (format {version}; "
                f"this release reads up to {max(self._migrations)}). Upgrade to open it."
            )
        return version

    def _explain(self, error: apsw.Error) -> StoreError:
        return explain(self.path, error)


class Table:
    """The queries on one subject's rows in a profile's store."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def _count_change(self) -> int:
        """Advance and return the profile's change counter, which running servers watch."""
        return int(self._database.value("UPDATE changes SET latest = latest + 1 RETURNING latest"))

    def _decoded(self, decoder: msgspec.json.Decoder[T], stored: str) -> T:
        """Decode a JSON column. If it is garbled, the database is damaged."""
        try:
            return decoder.decode(stored)
        except (msgspec.DecodeError, TypeError) as error:
            raise NeedsRestoring(self._database.path) from error
