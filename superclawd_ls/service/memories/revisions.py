"""Saving a caller's change as a new revision of a memory."""

import time

from msgspec.structs import replace

from superclawd_ls.model.record import Action, HistoryEvent, Record
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import put_own
from superclawd_ls.service.sharing.approval import update_approval


def save(session: Session, record: Record, action: Action, detail: str | None = None) -> Record:
    """Clean and store a record, add the action to its history, and hold it for review if due."""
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
        record = put_own(session, record, [event])
        update_approval(session, record, action)
    return record
