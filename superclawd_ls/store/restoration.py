"""Replacing a damaged or deleted database with what can be read of it and of its backups."""

import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import apsw

from superclawd_ls.model.errors import StoreError
from superclawd_ls.store import ledger, profile, registry, salvage
from superclawd_ls.store.backups import Backup, Backups, is_sound, opened
from superclawd_ls.store.database import Database, create_empty, explain, file_swap_lock
from superclawd_ls.store.high_water_mark import HighWaterMark

_SCHEMAS = {profile.FILE_NAME: "profile", registry.FILE_NAME: "registry", ledger.FILE_NAME: "usage"}
_WRITER_MILLISECONDS = 10_000
# The counters must stay ahead of every row, wherever that came from.
_SETTLE_PROFILE = """
    INSERT INTO trigger_backlog SELECT key FROM memories;
    DELETE FROM memories WHERE key IN (SELECT key FROM forgotten);
    INSERT INTO changes SELECT max(number) + 1 FROM (
        SELECT 0 AS number UNION ALL SELECT latest FROM changes
        UNION ALL SELECT change FROM memories UNION ALL SELECT change FROM forgotten);
    DELETE FROM changes WHERE latest < (SELECT max(latest) FROM changes);
    DELETE FROM sqlite_sequence WHERE name = 'memories';
    INSERT INTO sqlite_sequence SELECT 'memories', coalesce(max(key), 0) FROM (
        SELECT key FROM memories UNION ALL SELECT key FROM forgotten)"""


class Restored(NamedTuple):
    backup: Backup | None
    gaps: set[str]  # the tables that may lack what changed since the backup
    read: Counter[str]  # rows from the damaged file, by table
    filled: Counter[str]  # rows from the backup
    set_aside: Path | None = None
    stopped_sharing: bool = False


def restore(path: Path) -> Restored:
    """Restore the database. If this is interrupted, running it again loses nothing more."""
    backups = Backups(path)
    try:
        with backups.lock(), ExitStack() as stack:
            backup = next((each for each in backups.newest_first() if is_sound(each.path)), None)
            damaged = stack.enter_context(_without_writers(path))
            with backups.draft() as draft:
                restored = _rebuild(draft, path, damaged, backup)
                result = backups.add(draft, "change0")
            with backups.draft() as draft, file_swap_lock(path.parent):
                shutil.copyfile(result, draft)
                with opened(draft) as copy:
                    copy.pragma("journal_mode", "wal")
                if sys.platform == "win32":  # where an open file cannot be moved
                    stack.close()
                set_aside = backups.set_aside()
                HighWaterMark(path).clear()  # a restore gives its own account of what is lost
                draft.replace(path)
    except apsw.Error as error:
        raise explain(path, error) from error
    return restored._replace(set_aside=set_aside)


@contextmanager
def _without_writers(path: Path) -> Iterator[apsw.Connection | None]:
    """Yield a connection that locks writers out, or None if nothing can be read.

    A writer that was waiting then finds its file replaced, and reports that.
    """
    if not path.exists():
        yield None
        return
    with opened(path) as damaged:
        damaged.set_busy_timeout(_WRITER_MILLISECONDS)
        damaged.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
        try:
            damaged.execute("PRAGMA writable_schema = ON")  # also opens a file that was cut short
            damaged.execute("BEGIN IMMEDIATE")
            is_readable = bool(salvage.tables_of(damaged)) and damaged.pragma("user_version") > 0
        except salvage.UNREADABLE:
            is_readable = False
        yield damaged if is_readable else None


def _rebuild(
    draft: Path, path: Path, damaged: apsw.Connection | None, backup: Backup | None
) -> Restored:
    if damaged:
        restored = _salvage(draft, _SCHEMAS[path.name], damaged, backup)
    elif backup:
        restored = _copy(draft, backup)
    elif salvaged := _salvage_a_backup(draft, path):
        restored = salvaged
    elif path.name == ledger.FILE_NAME:  # start the usage meter afresh rather than fail
        Database(draft, _SCHEMAS[path.name]).connection.close()
        restored = Restored(None, {"charges"}, read=Counter(), filled=Counter())
    else:
        unsound = "".join(f" and {each.path}" for each in Backups(path).newest_first())
        raise StoreError(
            f"nothing can be read from {path}, and it has no sound backup. "
            f"To start afresh, move it{unsound} away"
        )
    with opened(draft) as result:
        result.pragma("journal_mode", "delete")
        # Sharing may have been stopped since the backup, and what is sent cannot be taken back.
        stop = "UPDATE channels SET enabled = 0 WHERE enabled RETURNING 1"
        stopped = "channels" in restored.gaps and bool(result.execute(stop).fetchall())
    return restored._replace(stopped_sharing=stopped)


def _copy(draft: Path, backup: Backup) -> Restored:
    shutil.copyfile(backup.path, draft)
    with opened(draft) as copy:
        tables = salvage.tables_of(copy)
        rows = {table: copy.execute(f"SELECT count(*) FROM {table}").get for table in tables}
    return Restored(backup, set(tables), read=Counter(), filled=Counter(rows))


def _salvage_a_backup(draft: Path, path: Path) -> Restored | None:
    """Recover what can be read of the newest damaged backup, as a last resort."""
    for backup in Backups(path).newest_first():
        with _without_writers(backup.path) as readable:
            if readable:
                found = _salvage(draft, _SCHEMAS[path.name], readable, None)
                tables = set(salvage.tables_of(readable))
                return Restored(backup, tables, read=Counter(), filled=found.read)
    return None


def _salvage(draft: Path, schema: str, damaged: apsw.Connection, backup: Backup | None) -> Restored:
    version = damaged.pragma("user_version")
    _migrate(draft, schema, version)
    with ExitStack() as stack:
        target, older = stack.enter_context(opened(draft)), None
        if target.pragma("user_version") != version:
            raise StoreError("it was written by a newer release; upgrade to restore it")
        if backup:
            copy = draft.with_name(f"{draft.name}.older")  # removed with the draft
            create_empty(copy)
            shutil.copyfile(backup.path, copy)
            _migrate(copy, schema, version)
            older = stack.enter_context(opened(copy))
        work = salvage.Salvage(target, damaged, older)
        target.pragma("secure_delete", True)
        with target:
            # These are recomputed: a row may belong to another text than the restored one.
            work.run(leave_out=["vectors", "triggers", "trigger_backlog"])
            if schema == "profile":
                target.execute(_SETTLE_PROFILE)
            salvage.drop_orphans(target)
    return Restored(backup, work.gaps, work.read, work.filled)


def _migrate(path: Path, schema: str, version: int) -> None:
    Database(path, schema, up_to=version).connection.close()
