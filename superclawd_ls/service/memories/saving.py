"""The one way in which a memory is written."""

import time
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.record import Action, HistoryEvent, Record
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.search.terms import index_columns
from superclawd_ls.service.session import Session
from superclawd_ls.service.sharing.holds import note_step
from superclawd_ls.store.profile import Store


def save(session: Session, record: Record, action: Action, detail: str | None = None) -> Record:
    """Store one step that the caller took. A record that exists goes up a revision."""
    record, _ = clean(replace(record, revision=record.revision + bool(record.key)))
    event = HistoryEvent(
        at=time.time(),
        action=action,
        origin=session.actor.origin,
        author=session.author,
        text=record.text if action in ("created", "edited") else None,
        detail=detail,
    )
    with session.store.write():
        record = put(session.store, record, [event])
        note_step(session, record, action)
    return record


def put(store: Store, record: Record, events: Iterable[HistoryEvent]) -> Record:
    """Store a cleaned record as it is, with its keywords and these steps of history."""
    columns = index_columns(record)
    with store.write():
        record = store.memories.put(record)
        store.keywords.put(record.key, *columns)
        for event in events:
            store.history.add(record.key, event)
    return record


def mark_used(session: Session, keys: Iterable[int]) -> None:
    """Best effort: a read never waits for a writer, and works on a read-only store."""
    if used := list(keys):
        with suppress(StoreError), session.store.write_if_free():
            session.store.memories.mark_used(used, time.time())
