"""Showing proposals beside what they are about, and carrying them out."""

import time
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.actor import is_protected
from superclawd_ls.model.errors import Conflict, Refused
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.proposal import CARRIED_OUT, TAKEN, Proposal
from superclawd_ls.model.record import Record, digest
from superclawd_ls.service.core.disputes import by_any_id, counterpart, open_proposals
from superclawd_ls.service.core.lookup import find_all
from superclawd_ls.service.core.ownership import active_twin_of
from superclawd_ls.service.core.presenter import present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.records import guards_of, update_guards
from superclawd_ls.service.memories.proposals import as_successor
from superclawd_ls.service.memories.revisions import close_proposal, save
from superclawd_ls.service.memories.supersessions import supersede


class Proposed(Struct, frozen=True):
    memory: Memory
    beside: Memory | None  # what it is about, or that one's successor; None if it was forgotten
    outdated: bool  # approving it would put aside a text that the assistant did not see


class Proposals(Struct, frozen=True):
    proposals: list[Proposed]


def list_proposals(session: Session, ids: Sequence[str] | None = None) -> Proposals:
    """Return the open proposals, oldest first, or those of the named memories that are any."""
    listed = []
    for record in open_proposals(session) if ids is None else find_all(session, ids):
        if proposal := record.proposal:
            other = counterpart(session, proposal)
            beside = present_one(session, other) if other else None
            outdated = _is_outdated(proposal, other)
            listed.append(Proposed(present_one(session, record), beside, outdated))
    return Proposals(listed)


def carry_out(session: Session, record: Record, seen: Mapping[str, int]) -> Record | None:
    """Do what a proposal asks, in a transaction. Return the lesson that it adds, if any.

    `seen` has the revisions that the person was shown, by id.
    """
    proposal, session = record.proposal, session.holding(record)
    assert proposal is not None
    if not record.is_proposed:
        raise Refused(f"proposal {record.id} is closed; `restore` opens it again")
    other = counterpart(session, proposal)
    if other and _is_outdated(proposal, other) and seen.get(other.id) != other.revision:
        raise Conflict(
            f"memory {other.id} has a newer text than proposal {record.id} was about; "
            f"read both, and then `approve {record.id} --yes`"
        )
    old = other if other and other.state == "active" and proposal.action != "add" else None
    if proposal.action == "retire":
        if old:
            save(session, replace(old, state="retired", retired_reason=record.text), "retired")
        close_proposal(session, record, CARRIED_OUT)
        return None
    lesson = _take(session, record, old)
    also = (by_any_id(session, each) for each in proposal.replaces)
    for each in (old, *(each for each in also if each and not is_protected(each))):
        if each and each.state == "active" and each.key != lesson.key:
            _supersede(session, each, lesson, proposal)
    return session.store.memories.by_key(lesson.key)


def _is_outdated(proposal: Proposal, other: Record | None) -> bool:
    if proposal.action == "add" or other is None or other.state != "active":
        return False
    return digest(other.text) != proposal.digest


def _take(session: Session, record: Record, old: Record | None) -> Record:
    """Make a proposal a lesson, unless another has come to say the same."""
    lesson = replace(record, state="active", proposal=None, clock_at=time.time())
    if old and is_protected(old):  # or it would decay, and any assistant could change it
        lesson = replace(lesson, origin="human", author=session.author, locked=old.locked)
        lesson = as_successor(lesson, old)
    if twin := active_twin_of(session.store, lesson):
        close_proposal(session, record, CARRIED_OUT)
        if not is_protected(lesson) or is_protected(twin):
            return twin
        lesson = replace(twin, origin="human", author=session.author, locked=lesson.locked)
    if lesson.origin == "assistant":
        lesson = replace(lesson, approved_digest=lesson.words_digest)
    return save(session, lesson, "approved", TAKEN)


def _supersede(session: Session, old: Record, lesson: Record, proposal: Proposal) -> None:
    # A person's guard passes to the successor, where the assistant's must not stand in for it.
    kept = {it.guard.target for it in guards_of(session, old.key) if not it.guard.awaits_approval}
    own = guards_of(session, lesson.key)
    update_guards(
        session, remove=[it for it in own if it.awaits_verdict and it.guard.target in kept]
    )
    if tie := proposal.correction:
        tie = replace(tie, of=tuple(dict.fromkeys((old.id, *tie.of))))
    supersede(session, old.id, lesson, tie, replaces_guards=False)
