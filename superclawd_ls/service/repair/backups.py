"""When backups are made: while memories change, and the more often the smaller the store is."""

import shutil
import time
from contextlib import suppress

from superclawd_ls.model.errors import StoreError
from superclawd_ls.service.profiles import Profile
from superclawd_ls.service.runtime import Runtime
from superclawd_ls.store.database import NeedsRestoring, StoreBusy
from superclawd_ls.store.restoring import has_garbled_rows

_TINY_BYTES = 2**20
_SMALL_BYTES = 16 * 2**20
_MANY_CHANGES = 50
_RETRY_SECONDS = 600


def back_up(runtime: Runtime, profile: Profile) -> None:
    with profile.store.backups.turn():
        _take(runtime, profile)


def back_up_when_due(runtime: Runtime, profile: Profile) -> None:
    """A failure is a warning: whatever the caller came for has been done."""
    retry_at = profile.kept("next try at a backup", lambda: [0.0])
    try:
        if time.monotonic() >= retry_at[0] and _is_due(runtime, profile):
            with suppress(StoreBusy), profile.store.backups.turn(0):
                if _is_due(runtime, profile):  # another process may have been first
                    _take(runtime, profile)
    except StoreError as error:
        retry_at[0] = time.monotonic() + _RETRY_SECONDS
        runtime.warn(f"No backup was made: {error}")


def _is_due(runtime: Runtime, profile: Profile) -> bool:
    store = profile.store
    if store.was_replaced():
        return False
    change, backups = store.memories.latest_change(), store.backups.newest_first()
    if not backups or backups[0].change is None:
        return change > 0
    taken_at, _, then = backups[0]
    assert then is not None
    # In proportion, so that a long import is not copied over and over.
    is_much = change - then >= max(_MANY_CHANGES, then / 2)
    if change == then:
        return False
    return is_much or abs(time.time() - taken_at) >= _interval_seconds(runtime, profile)


def _interval_seconds(runtime: Runtime, profile: Profile) -> float:
    """A server is still there a minute later. After a command, the next may be weeks away."""
    size = profile.store.path.stat().st_size
    if size < _TINY_BYTES and not runtime.warm:
        return 0
    return 60 if size < _SMALL_BYTES else 3600


def _take(runtime: Runtime, profile: Profile) -> None:
    store, registry = profile.store, runtime.registry
    if shutil.disk_usage(profile.folder).free < 2 * store.path.stat().st_size:
        raise StoreError("the disk is nearly full, and new memories need the space more")
    if has_garbled_rows(store):  # SQLite's own check would pass them, into the only good copy
        raise NeedsRestoring(store.path)
    # Without it, the memories of a folder that has no git history would belong to nothing.
    with registry.backups.turn():
        registry.back_up()
    store.back_up(store.memories.latest_change())
