"""Answering a teammate's change to a lesson of this person's, or to a locked one."""

import time
from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model import decay
from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import InvalidInput, Refused
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.record import HistoryEvent, Record, digest
from superclawd_ls.model.sharing import Overrule
from superclawd_ls.service.core.log import LoggedChange, with_titles
from superclawd_ls.service.core.ownership import active_twin_of
from superclawd_ls.service.core.presenter import present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vectors import embed_one
from superclawd_ls.service.memories.revisions import save
from superclawd_ls.store.change_log import LogRow
from superclawd_ls.store.reviews import mark_seen


class Overruled(Struct, frozen=True, kw_only=True):
    change: LoggedChange
    memory: Memory | None  # as it is now, or the copy that was kept; None if nothing is left
    former_text: str | None  # if the text is now another
    successor: Memory | None  # if it was superseded
    was_locked: bool
    can_undo: bool


class Answered(Struct, frozen=True):
    memory: Memory | None


def list_overruled(session: Session, ids: Collection[str] | None = None) -> list[Overruled]:
    """Return the changes that this person has not answered, newest first, or those to `ids`."""
    overrules = session.store.overrules.in_scope(session.id_scope())
    if ids is not None and overrules:
        wanted = set(ids)
        keys = {record.key for record in map(session.store.memories.by_id, wanted) if record}
        overrules = [each for each in overrules if each.memory in keys or each.id in wanted]
    changes = with_titles(session, [LogRow(each.id, each.memory, each.event) for each in overrules])
    listed = []
    for overrule, change in zip(overrules, changes, strict=True):
        record = session.store.memories.by_key(overrule.memory)
        former = record and _former_wording(session, record, overrule)
        successor = record and session.store.memories.by_id(record.superseded_by or "")
        listed.append(
            Overruled(
                change=change,
                memory=present_one(session, record) if record else None,
                former_text=former.text if former else None,
                successor=present_one(session, successor) if successor else None,
                was_locked=overrule.was_locked,
                can_undo=record is not None
                and (former is not None or _is_weakened(record, overrule)),
            )
        )
    return listed


def overruled_keys(session: Session) -> list[int]:
    return [e.memory for e in session.store.overrules.in_scope(session.id_scope()) if e.memory]


def forgotten_ids(session: Session) -> list[str]:
    """Return the ids of the overruled memories of which nothing is left."""
    return [e.id for e in session.store.overrules.in_scope(session.id_scope()) if not e.memory]


def find_overrule(session: Session, prefix: str) -> Overrule | None:
    """Return the overrule of the memory with this id, which may be a forgotten one or its copy."""
    found = []
    for each in session.store.overrules.in_scope(session.id_scope()) if prefix else ():
        record = session.store.memories.by_key(each.memory)
        if each.id.startswith(prefix) or (record and record.id.startswith(prefix)):
            found.append(each)
    if len(found) > 1:
        raise InvalidInput(f"{prefix!r} fits more than one memory: {found[0].id}, {found[1].id}")
    return next(iter(found), None)


def answer(session: Session, overrule: Overrule, *, undoes: bool) -> Answered:
    """Accept a teammate's change, or undo it for everyone."""
    require_person(session.actor, "answer a teammate's change")
    with session.store.write():
        record = session.store.memories.by_key(overrule.memory)
        if undoes and record is None:
            raise Refused(f"memory {overrule.id} was forgotten, so its text is gone")
        session.store.overrules.drop(overrule.id)
        session.store.notify_servers()
        if undoes and record:
            record = _undo(session, record, overrule)
        mark_seen(session.store, [record.key] if record else [])
    if undoes and record:
        embed_one(session, record)
    return Answered(present_one(session, record) if record else None)


def _undo(session: Session, record: Record, overrule: Overrule) -> Record:
    detail = f"undid the change by {overrule.event.author or 'a teammate'}"
    successor = session.store.memories.by_id(record.superseded_by or "")
    if successor and successor.state == "active":
        retired = replace(successor, state="retired", retired_reason=f"{record.id} holds after all")
        save(session, retired, "retired", detail)
    if former := _former_wording(session, record, overrule):
        origin, author = former.origin, former.author
        reworded = replace(record, text=former.text or "", origin=origin, author=author)
        record = save(session, reworded, "edited", detail)
    if decay.ends_sooner(record.until, overrule.former_until):
        record = save(session, replace(record, until=overrule.former_until), "edited", detail)
    if record.state != "active":
        record = save(session, decay.revived(record, time.time()), "restored", detail)
    if overrule.was_locked and not record.locked:
        record = save(session, replace(record, locked=True), "locked", detail)
    if twin := active_twin_of(session.store, record):
        raise Refused(f"memory {twin.id} already says exactly this")
    if record.id != overrule.id:  # the copy of a forgotten memory, which was kept unshared
        session.store.verdicts.put(record.key, "approved")
    return record


def _is_weakened(record: Record, overrule: Overrule) -> bool:
    is_ended = record.state != "active" or decay.ends_sooner(record.until, overrule.former_until)
    return is_ended or (overrule.was_locked and not record.locked)


def _former_wording(session: Session, record: Record, overrule: Overrule) -> HistoryEvent | None:
    """Return the step that gave a rewritten memory its former text, if its history has that."""
    if overrule.former_digest in (None, digest(record.text)):
        return None
    worded = (event for event in session.store.history.of(record.key) if event.text)
    return next((e for e in worded if digest(e.text or "") == overrule.former_digest), None)
