"""Changing a saved guard, even in what it looks for and where."""

from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import NotFound
from superclawd_ls.model.guard import Guard, StoredGuard
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.additions import (
    Guarded,
    require_changeable,
    save_guard,
    with_matches,
)
from superclawd_ls.service.guards.clearance import clearance_for
from superclawd_ls.service.guards.proofs import proved
from superclawd_ls.service.guards.records import update_guards
from superclawd_ls.service.guards.removals import find_guard


def change_guard(session: Session, guard_id: str, guard: Guard) -> Guarded:
    """Prove a guard and save it in place of the one with this id. Only a person may."""
    require_person(session.actor, "put one guard in place of another")
    [record] = session.store.memories.by_keys([_changeable(session, guard_id).memory])
    guard = proved(session, guard, record)
    clearance = clearance_for(session, record, guard)
    with session.store.write():
        earlier = _changeable(session, guard_id)
        if earlier.guard.target != guard.target:
            update_guards(session, remove=[earlier])
        guard = save_guard(session, find(session, record.id), guard, clearance)
    return with_matches(session, record.id, guard)


def _changeable(session: Session, guard_id: str) -> StoredGuard:
    stored = find_guard(session, guard_id)
    if stored is None:
        raise NotFound(f"no guard here has the id {guard_id[:80]!r}")
    require_changeable(session, stored)
    return stored
