"""Saving a caller's change as a new revision of a memory."""

import time

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.memory import Memory
from superclawd_ls.model.proposal import CARRIED_OUT
from superclawd_ls.model.record import Action, Record
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.service.core.disputes import counterpart, open_proposals
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import own_step, put_own
from superclawd_ls.service.guards.additions import require_guards_kept
from superclawd_ls.service.sharing.approval import update_approval, with_approval_kept
from superclawd_ls.service.sharing.held_changes import settle_predecessors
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
        if old and record.until not in (None, old.until):
            require_guards_kept(session, old, "give it a last day")
        was_waiting = session.store.policy.is_unapproved(record.key)
        record = put_own(session, with_approval_kept(session, old, record), [event])
        if session.actor.is_person and action == "edited":
            reviews.mark_seen(session.store, [record.key])
        update_approval(session, old, record, action)
        if was_waiting:
            settle_predecessors(session, record.id, is_rejected=record.state == "retired")
        if session.actor.is_person and record.state == "active":
            _close_granted(session, record)
    return record


def close_proposal(session: Session, record: Record, reason: str) -> Record:
    return save(session, replace(record, retired_reason=reason), "retired", reason)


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


def _close_granted(session: Session, lesson: Record) -> None:
    """Close the proposals that ask for no more than this lesson, which a person has saved."""
    for each in open_proposals(session):
        if each.proposal and each.proposal.action != "retire" and each.text == lesson.text:
            other = counterpart(session, each.proposal)
            if each.proposal.action == "add" or other is None or other.key == lesson.key:
                close_proposal(session, each, CARRIED_OUT)
