"""Writing a memory's guards. The memory keeps its revision and its history."""

import time
from collections.abc import Iterable

from msgspec.structs import replace

from superclawd_ls.model.guard import StoredGuard
from superclawd_ls.service.core.session import Session


def guards_of(session: Session, memory_key: int) -> list[StoredGuard]:
    return session.store.guards.of_memories([memory_key], session.checkout_key)


def update_guards(
    session: Session, *, put: Iterable[StoredGuard] = (), remove: Iterable[StoredGuard] = ()
) -> None:
    """Store and remove guards in one transaction, and let servers know of it."""
    store, now, put, remove = session.store, time.time(), list(put), list(remove)
    keys = {each.memory for each in (*put, *remove)}
    if not keys:
        return
    with store.write():
        was_guarded = {each.key for each in store.memories.by_keys(keys) if each.has_persons_guard}
        for each in remove:
            store.guards.remove(each, now)
        for each in put:
            store.guards.put(replace(each, changed_at=now))
        for record in store.memories.by_keys(keys):
            # Its decay starts afresh when a person's guard no longer holds it off.
            restarts = record.key in was_guarded and not record.has_persons_guard
            store.memories.put(replace(record, clock_at=now) if restarts else record)
