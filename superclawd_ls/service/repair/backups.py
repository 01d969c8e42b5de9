"""When backups are made: while memories change, and the more often the smaller the store is.

The list of repositories is tiny, so it is copied whenever it differs from its last backup. Without
it, the memories and settings of a folder that has no git history would belong to nothing.
"""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from superclawd_ls.model.errors import StoreError
from superclawd_ls.service.profiles import Profile
from superclawd_ls.service.runtime import Runtime
from superclawd_ls.store.backups import BackedUp
from superclawd_ls.store.database import StoreBusy
from superclawd_ls.store.profile import Store
from superclawd_ls.store.registry import Registry

_TINY_BYTES = 2**20
_SMALL_BYTES = 16 * 2**20
_MANY_CHANGES = 50
_RETRY_SECONDS = 600


def back_up(runtime: Runtime, profile: Profile) -> None:
    for database in (runtime.registry, profile.store):
        with database.backups.turn():
            _take(database)


def back_up_when_due(runtime: Runtime, profile: Profile) -> None:
    """A failure is a warning: whatever the caller came for has been done."""
    retry_at = profile.kept("next try at a backup", lambda: [0.0])
    if time.monotonic() < retry_at[0]:
        return
    try:
        try:
            _take_if_due(registry := runtime.registry, partial(_registry_is_due, registry))
        finally:
            _take_if_due(profile.store, partial(_store_is_due, profile.store, runtime.warm))
    except StoreError as error:
        retry_at[0] = time.monotonic() + _RETRY_SECONDS
        runtime.warn(f"No backup was made: {error}")


def _take_if_due(database: BackedUp, is_due: Callable[[], bool]) -> None:
    if not database.was_replaced() and is_due():
        with suppress(StoreBusy), database.backups.turn(0):
            if is_due():  # another process may have been first
                _take(database)


def _registry_is_due(registry: Registry) -> bool:
    backups = registry.backups.newest_first()
    return not backups or backups[0].change != registry.change()


def _store_is_due(store: Store, in_server: bool) -> bool:
    change, backups = store.change(), store.backups.newest_first()
    if not backups or (then := backups[0].change) is None:
        return change > 0
    if change == then:
        return False
    # In proportion, so that a long import is not copied over and over.
    is_much = change - then >= max(_MANY_CHANGES, then / 2)
    return is_much or abs(time.time() - backups[0].taken_at) >= _interval_seconds(store, in_server)


def _interval_seconds(store: Store, in_server: bool) -> float:
    """A server is still there a minute later. After a command, the next may be weeks away."""
    size = store.path.stat().st_size
    if size < _TINY_BYTES and not in_server:
        return 0
    return 60 if size < _SMALL_BYTES else 3600


def _take(database: BackedUp) -> None:
    if shutil.disk_usage(database.path.parent).free < 2 * database.path.stat().st_size:
        raise StoreError("the disk is nearly full, and new memories need the space more")
    database.back_up()
