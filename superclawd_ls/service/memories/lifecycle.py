"""Locking, retiring and restoring. Each can be undone."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model import decay
from superclawd_ls.model.actor import require_change, require_person
from superclawd_ls.model.branches import Correction
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.proposal import DECLINED, REOPENED
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.lookup import find, find_all
from superclawd_ls.service.core.ownership import active_twin_of
from superclawd_ls.service.core.presenter import place, present, present_one
from superclawd_ls.service.core.rule_sources import old_rule_notice
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.memories.branch_corrections import untie
from superclawd_ls.service.memories.branch_edits import retire_on_branch, tie_of_retirement
from superclawd_ls.service.memories.objections import refuse_retirement
from superclawd_ls.service.memories.reads import Memories
from superclawd_ls.service.memories.revisions import close_proposal, save
from superclawd_ls.store.unused import decayed_keys

_ON_THIS_BRANCH = (
    "This branch's code put it in doubt, so it is retired where that code is, "
    "and everywhere once that is merged."
)
T = TypeVar("T")


class Updated(Struct, frozen=True):
    memory: Memory


class Retired(Struct, frozen=True):
    memory: Memory
    notice: str | None = None  # about its branch, or the rule file that it came from


def change_all(
    session: Session, ids: Sequence[str], change: Callable[[Session, str], T]
) -> list[T]:
    """Lock, unlock or restore several memories. If any is refused, none is changed."""
    records = find_all(session, ids)
    place(session, records)  # reads their files now, so that the write finds them cached
    with session.store.write():
        return [change(session, record.id) for record in records]


def set_locked(session: Session, memory_id: str, locked: bool) -> Updated:
    require_person(session.actor, "lock or unlock a memory")
    with session.store.write():
        record = replace(find(session, memory_id), locked=locked, clock_at=time.time())
        record = save(session, record, "locked" if locked else "unlocked")
    return Updated(present_one(session, record))


def retire(session: Session, memory_id: str, reason: str | None = None) -> Retired:
    """Retire a memory. If this branch's code put it in doubt, that holds only where the code is."""
    return retire_all(session, [memory_id], reason)[0]


def retire_all(session: Session, ids: Sequence[str], reason: str | None = None) -> list[Retired]:
    """Retire several memories as `retire` does. If any is refused, none is changed."""
    if not session.actor.is_person:
        refuse_retirement(session, ids, reason)
    ties = {  # this may ask git, so it is done before the lock is taken
        record.id: tie_of_retirement(session, record) for record in find_all(session, ids)
    }
    with session.store.write():
        records = [_retire(session, find(session, each), reason, ties[each]) for each in ties]
    results = []
    for record, memory in zip(records, present(session, records), strict=True):
        on_branch = _ON_THIS_BRANCH if ties[record.id] else None
        notices = on_branch, old_rule_notice(session, replace(record, state="retired"))
        results.append(Retired(memory, " ".join(filter(None, notices)) or None))
    return results


def retire_everywhere(session: Session, memory_id: str, reason: str | None) -> None:
    """Retire a memory on every branch, without reading the checkout. Call it in a transaction."""
    require_person(session.actor, "retire a memory")
    _retire(session, find(session, memory_id), reason, None)


def _retire(session: Session, record: Record, reason: str | None, tie: Correction | None) -> Record:
    if record.state == "superseded":
        raise Refused(f"memory {record.id} is superseded, so it has left recall already")
    if record.proposal:
        return close_proposal(session, record, DECLINED) if record.is_proposed else record
    explained = replace(record, retired_reason=reason or record.retired_reason)
    if tie:
        return retire_on_branch(session, explained, tie)
    retired = replace(explained, state="retired")
    return record if retired == record else save(session, retired, "retired")


def restore(session: Session, memory_id: str) -> Updated:
    with session.store.write():
        record = find(session, memory_id)
        require_change(session.actor, record)
        if record.state == "retired":
            require_person(session.actor, "restore a memory that a person retired")
        if record.proposal:
            return Updated(present_one(session, _reopened(session, record)))
        if record.key in session.local_states().by_key or record.retires_on_merge:
            require_person(session.actor, "restore a memory that is for another branch")
            record = untie(session, record)
        if record.state != "active" and (twin := active_twin_of(session.store, record)):
            advice = "; restore that one" if decay.has_decayed(twin, time.time()) else ""
            raise Refused(f"memory {twin.id} already says exactly this{advice}")
        record = save(session, decay.revived(record, time.time()), "restored")
    return Updated(present_one(session, record))


def restore_unused(session: Session) -> Memories:
    """Restore every memory here that has decayed. What a person retired stays retired."""
    store, now = session.store, time.time()
    with store.write():
        restored = [
            save(session, replace(record, clock_at=now), "restored")
            for record in store.memories.by_keys(unused_keys(session))
        ]
    return Memories(present(session, restored))


def unused_keys(session: Session) -> list[int]:
    return decayed_keys(session.store, session.scope(every_agent=session.id_scope().every_agent))


def _reopened(session: Session, record: Record) -> Record:
    """Put a proposal back in the review. Only approval makes it a lesson."""
    require_person(session.actor, "restore a proposal")
    reopened = replace(
        record, state="retired", retired_reason=None, superseded_by=None, clock_at=time.time()
    )
    return save(session, reopened, "restored", REOPENED)
