"""Approving and declining by any id: an assistant's guard's, or a memory's."""

from collections.abc import Sequence

from msgspec.structs import replace

from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.guard import StoredGuard
from superclawd_ls.service.core.clones import clone_here
from superclawd_ls.service.core.lookup import find, find_all
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.additions import require_changeable
from superclawd_ls.service.guards.records import guards_of, write_guards
from superclawd_ls.service.guards.removals import find_guard
from superclawd_ls.service.memories.reads import Memories
from superclawd_ls.service.review import verdicts
from superclawd_ls.service.sharing.gate import Exclusions


class Decided(Memories, frozen=True):
    guards: list[str]  # the ids of the guards that were approved or declined


def approve(session: Session, ids: Sequence[str]) -> Decided:
    """Approve guards, and memories together with their guards."""
    require_person(session.actor, "approve a memory or a guard")
    with session.store.write():
        guards, memory_ids = _sorted_out(session, ids)
        records, exclusions, to_share = find_all(session, memory_ids), Exclusions(session.store), []
        for record in records:
            its_own = [each for each in guards_of(session, record.key) if each.awaits_verdict]
            guards += its_own
            if not (its_own and (record.tier == "private" or exclusions.reason(record))):
                to_share.append(record.id)
        if to_share:
            verdicts.approve(session, to_share)
        sent = [record.key for record in records if record.id in to_share]
        approved = [replace(each, guard=replace(each.guard, approved=True)) for each in guards]
        write_guards(session, put=[_released(session, each) for each in approved])
        # A person's own guard may be held as another checkout's.
        others = [each for key in sent for each in guards_of(session, key) if not each.file]
        held = [
            each for each in others if each.clearance.written_in not in (None, clone_here(session))
        ]
        write_guards(session, put=[_released(session, each) for each in held])
    return _decided(session, [record.key for record in records], guards)


def decline(session: Session, ids: Sequence[str]) -> Decided:
    """Remove the guards that are named, and decline the memories, whose guards stay."""
    require_person(session.actor, "decline a memory or a guard")
    with session.store.write():
        guards, memory_ids = _sorted_out(session, ids)
        keys = [find(session, each).key for each in memory_ids]
        write_guards(session, remove=guards)
        if memory_ids:
            verdicts.decline(session, memory_ids)
    return _decided(session, keys, guards)


def _released(session: Session, stored: StoredGuard) -> StoredGuard:
    clearance = replace(stored.clearance, written_in=clone_here(session), waits=False)
    return replace(stored, clearance=clearance)


def _sorted_out(session: Session, ids: Sequence[str]) -> tuple[list[StoredGuard], list[str]]:
    """Return the guards that the ids name, and the remaining ids."""
    found = {each: find_guard(session, each) for each in ids}
    guards = [each for each in found.values() if each]
    for each in guards:
        require_changeable(session, each)
        if each.guard.origin == "human":
            raise Refused(f"guard {each.guard.id} is a person's, so it needs no approval")
    return guards, [each for each, guard in found.items() if guard is None]


def _decided(session: Session, keys: Sequence[int], guards: Sequence[StoredGuard]) -> Decided:
    records = session.store.memories.by_keys(dict.fromkeys([*keys, *(g.memory for g in guards)]))
    return Decided(present(session, records), list(dict.fromkeys(g.guard.id for g in guards)))
