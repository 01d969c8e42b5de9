"""The lowest-level writes: a record with its index and history, and a memory's use."""

import time
from collections.abc import Iterable

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.record import Action, HistoryEvent, Record
from superclawd_ls.search.terms import index_columns
from superclawd_ls.service.core.session import Session
from superclawd_ls.store.profile import Store
from superclawd_ls.system.logs import best_effort


def put(store: Store, record: Record, events: Iterable[HistoryEvent]) -> Record:
    """Store a cleaned record as it is, with its keywords, triggers and steps of history."""
    from superclawd_ls.guards.quotes import triggers_in  # late, as a hook stores no record

    columns, triggers = index_columns(record), triggers_in(record.text)
    with store.write():
        record = store.memories.put(record)
        store.keywords.put(record.key, *columns)
        store.triggers.put(record.key, triggers)
        for event in events:
            store.history.add(record.key, event)
    return record


def put_own(session: Session, record: Record, events: Iterable[HistoryEvent]) -> Record:
    """Store a record as `put` does, and note that a new one came from the session's clone."""
    with session.store.write():
        stored = put(session.store, record, events)
        if not record.key:
            session.store.saved_in.put(stored.key, session.clone)
    return stored


def own_step(session: Session, action: Action, detail: str | None = None) -> HistoryEvent:
    """Return a step that the caller takes now."""
    origin, author = session.actor.origin, session.author
    return HistoryEvent(at=time.time(), action=action, origin=origin, author=author, detail=detail)


def mark_used(session: Session, keys: Iterable[int]) -> None:
    """Restart these memories' decay clocks, unless the store is busy or read-only."""
    if used := list(keys):
        with best_effort("record use", StoreError), session.store.write_if_free():
            session.store.memories.mark_used(used, time.time())
