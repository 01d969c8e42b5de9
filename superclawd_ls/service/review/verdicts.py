"""A person's verdicts: approving, declining and resolving."""

import time
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model import decay
from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import Conflict, InvalidInput, Refused
from superclawd_ls.model.guard import Guard, StoredGuard
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.proposal import DECLINED
from superclawd_ls.model.record import Record
from superclawd_ls.model.sharing import HoldReason
from superclawd_ls.service.core.clones import clone_here
from superclawd_ls.service.core.lookup import find, find_all
from superclawd_ls.service.core.presenter import present, present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.additions import require_changeable
from superclawd_ls.service.guards.records import guards_of, update_guards
from superclawd_ls.service.guards.removals import find_guard
from superclawd_ls.service.memories.branch_corrections import look_for_code
from superclawd_ls.service.memories.reads import Memories
from superclawd_ls.service.memories.revisions import close_proposal, save
from superclawd_ls.service.memories.supersessions import reinstate_predecessors
from superclawd_ls.service.review.groups import to_decide_on
from superclawd_ls.service.review.overruled import Answered, answer, find_overrule
from superclawd_ls.service.review.proposals import carry_out
from superclawd_ls.service.review.unsent_changes import discard_unsent
from superclawd_ls.service.sharing.agreements import note_write
from superclawd_ls.service.sharing.approval import record_approval
from superclawd_ls.service.sharing.gate import EXPLANATIONS, UNCERTAIN_ORIGINS, Exclusions
from superclawd_ls.service.sharing.held_changes import approved_wording, as_all_arrived
from superclawd_ls.service.sharing.routes import channel_left_by
from superclawd_ls.service.sharing.summary import waiting_keys
from superclawd_ls.store.reviews import mark_seen
from superclawd_ls.system.git import GitError
from superclawd_ls.system.logs import best_effort


class Decided(Memories, frozen=True):
    guards: list[str]  # the ids of the guards that were approved or declined


class Waiting(Struct, frozen=True):
    captures: list[Memory]
    uncertain: dict[str, list[Memory]]  # by why they may not belong on the remote


def approve(
    session: Session,
    ids: Sequence[str],
    seen: Mapping[str, int] | None = None,
    seen_guards: Sequence[Guard] | None = None,
) -> Decided:
    """Approve guards, and memories together with their guards. A proposal is carried out.

    A memory is then shared as it is now, with the remotes that this clone has agreed to. `seen` has
    the revisions that the person was shown, by id, and `seen_guards` the guards. If one has
    changed since, nothing is approved.
    """
    require_person(session.actor, "approve a memory or a guard")
    store, sent = session.store, []
    with as_all_arrived(session):
        (guards, records), exclusions = _named(session, ids), Exclusions(store)
        for named in records:
            if seen and seen.get(named.id, named.revision) != named.revision:
                raise Conflict(f"memory {named.id} has changed since it was shown; read it again")
            if (record := _to_approve(session, named, seen or {})) is None:
                continue
            its_own = [each for each in guards_of(session, record.key) if each.awaits_verdict]
            guards += its_own
            reason = exclusions.reason(record)
            if (its_own or named.proposal) and (record.tier == "private" or reason):
                continue  # only its guards are meant, or the proposal
            _require_shareable(session, record, reason)
            note_write(session, record, is_chosen=True)
            store.verdicts.put(record.key, "approved")
            record_approval(session, record)
            sent.append(record.key)
        if seen_guards is not None and any(each.guard not in seen_guards for each in guards):
            raise Conflict("a guard has changed since it was shown; read it again")
        mark_seen(store, sent)
        approved = [replace(each, guard=replace(each.guard, approved=True)) for each in guards]
        update_guards(session, put=[_released(session, each) for each in approved])
        # A person's own guard may be held as another checkout's.
        others = [each for key in sent for each in guards_of(session, key) if not each.file]
        held = [e for e in others if e.clearance.written_in not in (None, clone_here(session))]
        update_guards(session, put=[_released(session, each) for each in held])
    for record in records:
        if record.proposal and record.proposal.correction:  # it may be from another branch
            with best_effort("look for a correction's code", GitError):
                look_for_code(session.holding(record), [record.key])
    return _decided(session, records, guards)


def _to_approve(session: Session, named: Record, seen: Mapping[str, int]) -> Record | None:
    """Return the lesson that approving this memory shares, if any. A proposal is carried out."""
    [record] = session.store.memories.by_keys([named.key])  # an earlier id may have changed it
    if named.is_proposed and not record.is_proposed:
        return None
    return carry_out(session, record, seen) if record.proposal else record


def waiting(session: Session) -> Waiting:
    """Return the memories that wait for approval."""

    def held_for(reason: HoldReason) -> list[Memory]:
        return to_decide_on(session, waiting_keys(session, [reason]))

    uncertain = {why: held_for(reason) for reason, why in UNCERTAIN_ORIGINS.items()}
    return Waiting(held_for("unapproved"), {why: each for why, each in uncertain.items() if each})


def decline(session: Session, ids: Sequence[str]) -> Decided:
    """Drop guards and proposals, keep new memories here, and revert shared ones' unsent changes."""
    require_person(session.actor, "decline a memory or a guard")
    with as_all_arrived(session):
        guards, records = _named(session, ids)
        update_guards(session, remove=guards)
        for record in records:
            if record.is_proposed:
                close_proposal(session, record, DECLINED)
            elif not record.proposal:
                _require_shareable(session, record)
                _decline(session, record)
        mark_seen(session.store, (record.key for record in records))
    return _decided(session, records, guards)


def reopen(session: Session, ids: Sequence[str]) -> None:
    """Let declined memories wait for approval again."""
    require_person(session.actor, "undo a decision")
    with session.store.write():
        for record in find_all(session, ids):
            if session.store.verdicts.of(record.key) == "declined":
                session.store.verdicts.put(record.key, "waiting")
        session.store.notify_servers()


def resolve(
    session: Session, memory_id: str, take: int | None = None, *, undo: bool = False
) -> Answered:
    """Settle a conflict or an overrule for everyone. By default the memory stays as it is.

    `undo` takes back a teammate's change, and `take` is a conflict's rival text, counted from 1.
    """
    require_person(session.actor, "resolve a conflict")
    if take is None and (overrule := find_overrule(session, memory_id)):
        return answer(session, overrule, undoes=undo)
    if undo:
        raise Refused(f"no teammate's change to {memory_id[:80]} is waiting to be undone")
    conflicts = session.store.conflicts
    with session.store.write():
        record = find(session, memory_id)
        rivals = conflicts.of(record.key)
        if not rivals:
            raise Refused(f"memory {record.id} has no conflict")
        if take is not None and not 1 <= take <= len(rivals):
            raise InvalidInput(f"there is no text {take}; choose from 1 to {len(rivals)}")
        conflicts.put(record.key, ())
        if take is None:
            record = save(session, record, "conflict", "resolved by keeping the text")
        else:
            rival = rivals[take - 1]
            chosen = replace(record, text=rival.text, author=rival.author, origin=rival.origin)
            record = save(session, chosen, "edited", "resolved a conflict")
    return Answered(present_one(session, record))


def _decline(session: Session, record: Record) -> None:
    """Take back a teammate's capture that the policy withholds, or else discard what is unsent."""
    is_withheld = session.asks_for_review and session.store.policy.is_unapproved(record.key)
    if is_withheld and decay.state_at(record, time.time()) == "active":
        _decline_arrival(session, record)
    else:
        discard_unsent(session, record)


def _decline_arrival(session: Session, record: Record) -> None:
    """Bring back the approved text, or else retire the memory and restore what it superseded."""
    if approved := approved_wording(session.store, record):
        save(session, approved, "edited", "back to the approved text")
    else:
        declined = replace(record, state="retired", retired_reason=DECLINED)
        reinstate_predecessors(session, save(session, declined, "retired", DECLINED))


def _released(session: Session, stored: StoredGuard) -> StoredGuard:
    clearance = replace(stored.clearance, written_in=clone_here(session), waits=False)
    return replace(stored, clearance=clearance)


def _named(session: Session, ids: Sequence[str]) -> tuple[list[StoredGuard], list[Record]]:
    """Return the guards and the memories that the ids name."""
    found = {each: find_guard(session, each) for each in ids}
    guards = [each for each in found.values() if each]
    for each in guards:
        require_changeable(session, each)
        if each.guard.origin == "human":
            raise Refused(f"guard {each.guard.id} is a person's, so it needs no approval")
    return guards, find_all(session, [each for each, guard in found.items() if guard is None])


def _require_shareable(session: Session, record: Record, held: HoldReason | None = None) -> None:
    """Refuse a memory that is never shared, unless teammates still have a copy from before."""
    if record.tier == "private" and not channel_left_by(session, record):
        raise Refused(f"memory {record.id} is private, so it is never shared")
    if held and not channel_left_by(session, record):
        raise Refused(f"memory {record.id} is never synced, like all {EXPLANATIONS[held]}")


def _decided(session: Session, named: list[Record], guards: list[StoredGuard]) -> Decided:
    keys = dict.fromkeys([*(r.key for r in named), *(g.memory for g in guards)])
    records = session.store.memories.by_keys(keys)
    return Decided(present(session, records), list(dict.fromkeys(g.guard.id for g in guards)))
