"""Saving a caller's change as a new revision of a memory."""

import time

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.memory import Memory
from superclawd_ls.model.record import Action, Record
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import own_step, put_own
from superclawd_ls.service.sharing.approval import update_approval, with_approval_kept
from superclawd_ls.store import reviews


class Edited(Struct, frozen=True):
    memory: Memory
    redactions: int
    notice: str | None = None  # what the caller may not expect, such as that a copy was made


def save(session: Session, record: Record, action: Action, detail: str | None = None) -> Record:
    """Clean and store a record, add the action to its history, and hold it for review if due."""
    session = session.holding(record)  # its own repository's settings decide on a review
    record, _ = clean(replace(record, revision=record.revision + bool(record.key)))
    text = record.text if action in ("created", "edited") else None
    event = replace(own_step(session, action, detail), text=text)
    with session.store.write():
        old = session.store.memories.by_id(record.id)
        record = put_own(session, with_approval_kept(session, old, record), [event])
        if session.actor.is_person and action == "edited":
            reviews.mark_seen(session.store, [record.key])
        update_approval(session, old, record, action)
    return record


def save_in_sitting(session: Session, record: Record, sitting: str, detail: str | None) -> Record:
    """Save an edit from an open page, in place of that page's last one if it was just now."""
    sittings, now = session.store.sittings, time.time()
    with session.store.write():
        if sittings.continues(record, sitting, now):
            replaced = session.store.history.pop(record.key)
            fields = ", ".join(filter(None, [replaced.detail, detail])).split(", ")
            detail = ", ".join(dict.fromkeys(fields)) or None
        record = save(session, record, "edited", detail)
        sittings.note_save(record, sitting, now)
    return record
