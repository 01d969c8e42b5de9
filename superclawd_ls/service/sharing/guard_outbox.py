"""The changes to guards that are still to be sent on a channel."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.model import limits
from superclawd_ls.model.clones import UNKNOWN_CLONE
from superclawd_ls.model.guard import StoredGuard
from superclawd_ls.model.sharing import Channel, GuardCopy, HoldReason
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.inheritance import heir_id
from superclawd_ls.service.guards.records import update_guards
from superclawd_ls.service.sharing.gate import SharingGate
from superclawd_ls.service.sharing.guard_inbox import NO_MEMORY
from superclawd_ls.service.sharing.routes import is_on
from superclawd_ls.sharing.guard_files import REMOVED, digest_of, id_in, path_for
from superclawd_ls.sharing.shared_memory import SharedContent, Tombstone
from superclawd_ls.store.guard_copies import GuardCopies


class GuardChange(NamedTuple):
    copy: GuardCopy  # what it replaces
    memory_id: str
    stored: StoredGuard | None  # None for a tombstone
    is_derived: bool = False  # every member works it out from what the remote holds


class GuardOutbox(NamedTuple):
    ready: Sequence[GuardChange] = ()
    held: Sequence[tuple[StoredGuard, HoldReason]] = ()


def guard_outbox(
    session: Session, channel: Channel, memories: Sequence[SharedContent]
) -> GuardOutbox:
    """Return what can go in a commit with these memories, and what the gate holds back."""
    table, gate = GuardCopies(session.store, channel), SharingGate(session, channel)
    copies, going = table.by_path(), {each.id: each for each in memories}
    taken = Counter(copy.memory_id for copy in copies.values() if copy.base)
    ready, held = [], []
    changes = sorted(_changes(session, channel, copies, going), key=lambda c: c.stored is not None)
    for change in changes:
        stored, copy, memory_id = change.stored, change.copy, change.memory_id
        if stored is None:
            taken[memory_id] -= bool(copy.base)
            ready.append(change)
        elif memory_id in going or is_on(session, channel, memory_id):
            reason = gate.guard_hold_reason(stored, is_changed=digest_of(stored.guard) != copy.base)
            is_full = taken[memory_id] >= limits.GUARDS_PER_MEMORY
            if not (reason or copy.base) and (
                is_full or taken.total() >= limits.GUARDS_PER_CHANNEL
            ):
                reason = "no room"
            if reason:
                held.append((stored, reason))
            else:
                taken[memory_id] += not copy.base
                ready.append(change)
    # Most members may not push to the team's branch, so these wait for a push that is wanted.
    is_idle = channel.tier == "team" and not going and all(each.is_derived for each in ready)
    return GuardOutbox([] if is_idle else ready, held)


def discard_guard_changes(session: Session, channel: Channel, box: GuardOutbox) -> list[str]:
    """Have the next sync restore shared guards, and keep new ones here. Return their ids."""
    changes = [change for change in box.ready if not change.is_derived]
    for copy, _, stored, _ in changes:
        if copy.base and copy.blob:  # as if the remote had changed it since
            again = replace(
                copy, base=digest_of(stored.guard if stored else None), blob=None, resend=False
            )
            GuardCopies(session.store, channel).put([again])
            session.store.channels.update(channel, guard_tip=None)
        elif copy.resend:
            GuardCopies(session.store, channel).put([replace(copy, resend=False)])
        elif stored:
            kept = replace(stored.clearance, written_in=UNKNOWN_CLONE)
            update_guards(session, put=[replace(stored, clearance=kept)])
    return [id_in(change.copy.path) for change in changes]


def _changes(
    session: Session,
    channel: Channel,
    copies: dict[str, GuardCopy],
    going: dict[str, SharedContent],
) -> Iterator[GuardChange]:
    """Yield every difference from the remote. A file that could not be read is left alone."""
    local = GuardCopies(session.store, channel).local()
    heirs = {heir_id(each.id, each.successor_id) for each in local.values() if each.successor_id}
    for guard_id, memory_id, _, stored in local.values():
        copy = copies.get(path := path_for(guard_id)) or GuardCopy(path=path)
        digest = digest_of(stored.guard if stored else None)
        if copy.problem or (digest == copy.base and not copy.resend):
            continue
        is_heir = guard_id in heirs and copy.base is None
        # An heir's tombstone keeps the others from passing the guard on themselves.
        is_shared = memory_id in going or is_on(session, channel, memory_id)
        if stored or copy.base is not None or (is_heir and is_shared):
            is_own = stored is not None and stored.clearance.written_in is not None
            yield GuardChange(copy, memory_id, stored, is_heir and not is_own)
    skipped = session.store.channels.skipped(channel) if copies else []
    unread = {name for file in skipped for name in (file.path, file.blocked_by)} - {None}
    for copy in copies.values():
        if copy.memory_id is None or copy.problem not in (None, NO_MEMORY):
            continue
        if id_in(copy.path) in local:
            continue
        if copy.base == REMOVED and not copy.problem:
            is_due = copy.resend
        else:  # it goes when its memory does, whoever forgot or moved that
            memory = session.store.channels.copy(channel, copy.memory_id)
            may_be_back = copy.memory_id in going or (memory and unread & {memory.path, memory.id})
            is_gone = bool(memory and memory.gone and not may_be_back)
            is_due = is_gone or isinstance(going.get(copy.memory_id), Tombstone)
        if is_due:
            yield GuardChange(copy, copy.memory_id, None, is_derived=not copy.resend)
