"""When backups are made: after memories change, and more often for a small store.

The list of repositories is tiny, so it is copied whenever it has changed. Without it, the memories
and settings of a folder that has no git history could not be matched to that folder.
"""

import shutil
import time
from pathlib import Path

from superclawd_ls.model.errors import StoreBusy, StoreError
from superclawd_ls.service.core.profile import Profile
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.store.backups import BackedUpDatabase
from superclawd_ls.store.registry import Registry
from superclawd_ls.system.logs import best_effort

_TINY_BYTES = 2**20
_SMALL_BYTES = 16 * 2**20
_MANY_CHANGES = 50
_RETRY_SECONDS = 600

_retry_at: dict[Path, float] = {}


def back_up(runtime: Runtime, profile: Profile) -> None:
    for database in (runtime.registry, profile.store):
        with database.backups.lock():
            _take(database)


def back_up_when_due(runtime: Runtime) -> None:
    """Back up each open database that is due. A failure only warns."""
    in_server = runtime.role.has_chores
    for database in runtime.open_databases():
        if time.monotonic() < _retry_at.get(database.path, 0) or database.was_replaced():
            continue
        try:
            if _is_due(database, in_server):
                with best_effort("make a backup", StoreBusy), database.backups.lock(0):
                    if _is_due(database, in_server):  # another process may have been first
                        _take(database)
        except StoreError as error:
            _retry_at[database.path] = time.monotonic() + _RETRY_SECONDS
            runtime.warn(f"No backup was made: {error}")


def _is_due(database: BackedUpDatabase, in_server: bool) -> bool:
    change, backups = database.change(), database.backups.newest_first()
    if not backups or (then := backups[0].change) is None:
        return change > 0
    if change == then or isinstance(database, Registry):
        return change != then
    # Relative to all changes so far, so that a long import is not copied over and over.
    is_much = change - then >= max(_MANY_CHANGES, then / 2)
    age = abs(time.time() - backups[0].taken_at)
    return is_much or age >= _interval_seconds(database.path.stat().st_size, in_server)


def _interval_seconds(size: int, in_server: bool) -> float:
    """Return the least time between backups. A command cannot put one off, as a server can."""
    if size < _TINY_BYTES and not in_server:
        return 0
    return 60 if size < _SMALL_BYTES else 3600


def _take(database: BackedUpDatabase) -> None:
    if shutil.disk_usage(database.path.parent).free < 2 * database.path.stat().st_size:
        raise StoreError("the disk is nearly full, and new memories need the space more")
    database.back_up()
