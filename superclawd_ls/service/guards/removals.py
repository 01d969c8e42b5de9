"""Removing one guard, or those of a memory."""

from msgspec import Struct

from superclawd_ls.model.actor import may_change_guard
from superclawd_ls.model.errors import InvalidInput, NotFound, Refused
from superclawd_ls.model.guard import Guard, StoredGuard
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.presenter import present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import own_step
from superclawd_ls.service.guards.additions import require_changeable
from superclawd_ls.service.guards.records import guards_of, update_guards
from superclawd_ls.sharing.guard_files import path_for
from superclawd_ls.store.guard_copies import is_on_a_remote


class Unguarded(Struct, frozen=True):
    memory: Memory
    removed: list[Guard]


def remove_guards(session: Session, guard_or_memory_id: str) -> Unguarded:
    """Remove the guard with this id, or all that the caller may remove of a memory's."""
    with session.store.write():
        named = guards_named(session, guard_or_memory_id)
        removed = [e for e in named if may_change_guard(session.actor, e.guard) and not e.file]
        if not removed:
            require_changeable(session, named[0])
        [record] = session.store.memories.by_keys([named[0].memory])
        if not session.actor.is_person and session.settings.share_review:
            _require_unshared(session, record, removed)
        update_guards(session, remove=removed)
        session.store.log.add(record, own_step(session, "unguarded"))
        [record] = session.store.memories.by_keys([record.key])  # it may decay again now
    return Unguarded(present_one(session, record), [each.guard for each in removed])


def _require_unshared(session: Session, record: Record, guards: list[StoredGuard]) -> None:
    """Raise if removing one would reach teammates, which needs a person's approval."""
    for guard in (each.guard for each in guards if record.tier != "private"):
        if is_on_a_remote(session.store, path_for(guard.id)):
            raise Refused(
                f"guard {guard.id} is shared with the team, so a person must remove it: "
                f"`superclawd guard {guard.id} --remove`"
            )


def find_guard(session: Session, prefix: str) -> StoredGuard | None:
    """Return the only guard whose id starts with this, or None if there is none."""
    guards = session.store.guards.in_scope(session.id_scope(), session.checkout_key)
    found = [each for each in guards if prefix and each.guard.id.startswith(prefix)]
    if not found:
        return None
    ids = [each.guard.id for each in found]
    ids += [each.id for each in session.store.memories.by_id_prefix(session.id_scope(), prefix, 1)]
    if len(ids) > 1:
        raise InvalidInput(f"{prefix!r} fits more than one id: {', '.join(ids[:5])}")
    return found[0]


def guards_named(session: Session, prefix: str) -> list[StoredGuard]:
    """Return the guard with this id, or the guards of the memory with it. Raise if none."""
    if guard := find_guard(session, prefix):
        return [guard]
    try:
        record = find(session, prefix)
    except NotFound:
        raise NotFound(f"no guard or memory here has the id {prefix[:80]!r}") from None
    if not (guards := guards_of(session, record.key)):
        raise NotFound(f"memory {record.id} has no guard")
    return guards
