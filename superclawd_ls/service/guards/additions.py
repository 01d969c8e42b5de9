"""Adding a guard to a memory, or changing one by adding it again."""

import time

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model import decay
from superclawd_ls.model.actor import may_change_guard
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.guard import Guard, GuardClearance, StoredGuard
from superclawd_ls.model.guard_json import definition_of
from superclawd_ls.model.limits import GUARDS_PER_MEMORY
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.record import Record, new_id
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.presenter import present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import own_step
from superclawd_ls.service.guards.clearance import clearance_for
from superclawd_ls.service.guards.previews import MatchedPlace, search_checkout
from superclawd_ls.service.guards.proofs import proved
from superclawd_ls.service.guards.records import guards_of, update_guards


class Guarded(Struct, frozen=True):
    memory: Memory
    guard: Guard
    matches: int  # the places in this checkout that match now
    places: list[MatchedPlace]  # the first of them
    complete: bool  # false if time ran out before every file was searched


def add_guard(session: Session, memory_id: str, guard: Guard) -> Guarded:
    """Prove a guard and save it, in place of the memory's guard with the same target."""
    record = find(session, memory_id)
    guard = proved(session, guard, record)
    clearance = clearance_for(session, record, guard)
    with session.store.write():
        guard = save_guard(session, find(session, memory_id), guard, clearance)
    return with_matches(session, memory_id, guard)


def with_matches(session: Session, memory_id: str, guard: Guard) -> Guarded:
    """Return a saved guard with its memory, and the places that it matches now."""
    found, memory = search_checkout(session, guard), present_one(session, find(session, memory_id))
    return Guarded(memory, guard, found.matches, found.places, found.complete)


def save_guard(session: Session, record: Record, guard: Guard, clearance: GuardClearance) -> Guard:
    """Store a proved guard, and return it with its id. Call it in a write transaction."""
    earlier = guard_to_replace(session, record, guard)
    if earlier and definition_of(earlier.guard) == definition_of(guard):
        is_taken_over = session.actor.is_person and earlier.guard.origin == "assistant"
        if earlier.file or not is_taken_over:
            return earlier.guard
    if earlier:
        require_changeable(session, earlier)
    guard = replace(guard, id=earlier.guard.id if earlier else new_id())
    update_guards(session, put=[StoredGuard(guard, record.key, clearance=clearance)])
    session.store.log.add(record, own_step(session, "guarded"))
    return guard


def guard_to_replace(session: Session, record: Record, guard: Guard) -> StoredGuard | None:
    """Return the memory's guard with the same target. Raise if the memory cannot take this one."""
    if (state := decay.state_at(record, time.time())) not in ("active", "proposed"):
        raise Refused(f"memory {record.id} is {state}, so a guard on it would do nothing")
    others = guards_of(session, record.key)
    earlier = next((each for each in others if each.guard.target == guard.target), None)
    if earlier is None and len(others) >= GUARDS_PER_MEMORY:
        raise Refused(f"memory {record.id} has {GUARDS_PER_MEMORY} guards already; remove one")
    return earlier


def require_changeable(session: Session, stored: StoredGuard) -> None:
    """Refuse an assistant a person's guard, and anyone a guard that lives in a rule file."""
    guard = stored.guard
    if not may_change_guard(session.actor, guard):
        raise Refused(f"guard {guard.id} belongs to a person, so an assistant cannot change it")
    if stored.file:
        raise Refused(f"guard {guard.id} lives in {guard.source}; change it there")


def require_guards_kept(session: Session, record: Record, action: str) -> None:
    """Refuse an assistant an action that would take a person's guard out of force."""
    if not all(may_change_guard(session.actor, e.guard) for e in guards_of(session, record.key)):
        raise Refused(f"memory {record.id} has a person's guard, so an assistant cannot {action}")
