"""What becomes of a memory's guards when another memory supersedes it."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from superclawd_ls.model.actor import may_change_guard
from superclawd_ls.model.clones import UNKNOWN_CLONE
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.guard import StoredGuard
from superclawd_ls.model.limits import GUARDS_PER_MEMORY
from superclawd_ls.model.record import Record, derived_id
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.records import guards_of, update_guards


def heir_id(guard_id: str, successor_id: str) -> str:
    """Return the id of a guard's copy on a successor, which is the same on every machine."""
    return derived_id(f"{guard_id} {successor_id}")


def inherit_guards(
    session: Session, old: Record, successor: Record, *, replaced: bool, stay_here: bool
) -> None:
    """Copy a memory's guards to its successor. The old one keeps them, in case it is restored.

    `replaced` means that the successor brings a guard of its own. Then only those that the caller
    may not change are copied, so an assistant cannot shed a person's guard. With `stay_here`, the
    copies are not shared until a person approves them. A rule file's guards stay with their rule.
    """
    its_own = {each.guard.target: each for each in guards_of(session, successor.key)}
    stored = [each for each in guards_of(session, old.key) if not each.file]
    for each in sorted(stored, key=lambda each: each.guard.awaits_approval):
        heir = _heir(each, successor)
        if not session.store.guards.knows(heir.guard.id):
            _leave_out(session, heir)  # overwritten below, if the copy is made under this id
        rival = its_own.get(each.guard.target)
        is_full = rival is None and len(its_own) >= GUARDS_PER_MEMORY
        if may_change_guard(session.actor, each.guard):
            if replaced or rival or is_full:
                continue
        elif is_full:
            raise Refused(f"memory {successor.id} has no room for the guards of {old.id}")
        elif rival and not rival.awaits_verdict:
            continue
        if rival:
            heir = replace(heir, guard=replace(heir.guard, id=rival.guard.id))
        if stay_here:
            heir = replace(heir, clearance=replace(heir.clearance, written_in=UNKNOWN_CLONE))
        its_own[heir.guard.target] = heir
        update_guards(session, put=[heir])


def pass_on_guards(
    session: Session, lacking: Iterable[tuple[StoredGuard, Record]], removed: Collection[str]
) -> int:
    """Copy each guard to a successor that never had it, and return how many were copied."""
    count = 0
    for stored, successor in lacking:
        heir = _heir(stored, successor)
        if session.store.guards.knows(heir.guard.id):
            continue
        targets = [each.guard.target for each in guards_of(session, successor.key)]
        has_room = heir.guard.target not in targets and len(targets) < GUARDS_PER_MEMORY
        if has_room and heir.guard.id not in removed:
            update_guards(session, put=[heir])
            count += 1
        else:
            _leave_out(session, heir)
    return count


def _heir(stored: StoredGuard, successor: Record) -> StoredGuard:
    guard = replace(stored.guard, id=heir_id(stored.guard.id, successor.id))
    return replace(stored, guard=guard, memory=successor.key)


def _leave_out(session: Session, heir: StoredGuard) -> None:
    """Record the copy as removed, so that no sync makes it later."""
    session.store.guards.put(heir)
    session.store.guards.remove(heir, heir.changed_at)
