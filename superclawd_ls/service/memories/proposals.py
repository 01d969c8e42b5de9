"""Keeping an assistant's lesson as a proposal, where it meets a person's word."""

import time

from msgspec.structs import replace

from superclawd_ls.model.actor import is_protected, is_retired_by_a_person
from superclawd_ls.model.branches import Correction
from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.proposal import (
    CARRIED_OUT,
    PROPOSED_AGAIN,
    WITHDRAWN,
    Proposal,
    ProposedAction,
)
from superclawd_ls.model.record import Record, digest
from superclawd_ls.service.core.disputes import counterpart, latest_version
from superclawd_ls.service.core.ownership import same_owner, with_owner_of
from superclawd_ls.service.core.presenter import present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.memories.revisions import close_proposal, save
from superclawd_ls.service.memories.supersessions import reinstate_predecessors
from superclawd_ls.service.retrieval.persons_word import ruling_on
from superclawd_ls.service.sharing.routes import sending_channel


def disputed_by_correcting(session: Session, named: Record) -> Record | None:
    """Return the memory that the caller can only propose to supersede, if naming this one does."""
    if session.actor.is_person:
        return None
    if named.proposal and named.proposal.action != "add":  # a better wording of that proposal
        return counterpart(session, named.proposal)
    if is_protected(named) or is_retired_by_a_person(named):
        return latest_version(session, named)
    return None


def as_successor(record: Record, old: Record) -> Record:
    """Return a proposal in the tier that it gets when approved. It cannot wait in the team's."""
    return with_owner_of(old, record) if (old.tier, record.tier) == ("team", "repo") else record


def propose(
    session: Session,
    draft: Record,
    action: ProposedAction,
    other: Record,
    tie: Correction | None = None,
    *,
    instead_of: Record | None = None,
) -> Record:
    """Store a draft as a proposal about `other`, or return the one that has said so before.

    Call it in a transaction. `instead_of` is withdrawn, if it is an assistant's open proposal.
    """
    proposal = Proposal(action=action, of=other.id, digest=digest(other.text), correction=tie)
    repeats = session.store.memories.with_text(session.id_scope(), draft.text)
    repeats = [each for each in repeats if same_owner(each, draft)]
    if known := next(
        (each for each in repeats if _asks_the_same(session, each, other, action)), None
    ):
        record = renewed(session, known, proposal)
    elif own := next((each for each in repeats if _can_become_proposal(session, each)), None):
        record = _turn_into_proposal(session, replace(own, pins=own.pins or draft.pins), proposal)
    else:
        record = save(session, replace(draft, state="retired", proposal=proposal), "created")
        record = _turn_into_proposal(session, record, proposal)
    earlier = instead_of and session.store.memories.by_key(instead_of.key)
    if earlier and earlier.key != record.key and earlier.is_proposed and not is_protected(earlier):
        close_proposal(session, earlier, WITHDRAWN)
    return record


def renewed(session: Session, known: Record, proposal: Proposal | None = None) -> Record:
    """Restart the clock of a proposal that is made again. One that was declined stays so."""
    if known.state != "retired" or known.retired_reason not in (None, WITHDRAWN):
        return known
    proposal = proposal or known.proposal
    if proposal and known.proposal:
        proposal = replace(proposal, replaces=known.proposal.replaces)
    record = replace(known, clock_at=time.time(), retired_reason=None, proposal=proposal)
    if known.is_proposed and proposal == known.proposal:
        return session.store.memories.put(record)
    return save(session, record, "restored", PROPOSED_AGAIN)


def save_unshared(session: Session, draft: Record) -> Record:
    """Save a new lesson. An assistant's is not shared until `propose_if_contested` has seen it.

    If the process dies before that, it waits for approval.
    """
    record = save(session, draft, "created")
    if _would_go_unreviewed(session, record):
        session.store.verdicts.put(record.key, "waiting")
    return record


def propose_if_contested(session: Session, record: Record) -> Record:
    """Make an assistant's new lesson a proposal if a person has spoken on its point."""
    if session.actor.is_person or record.proposal:
        return record
    store = session.store
    try:
        other = ruling_on(session, record)
        if other or _would_go_unreviewed(session, record):
            with store.write():
                latest = store.memories.by_key(record.key)
                if other and latest and _can_become_proposal(session, latest):
                    proposal = Proposal(action="add", of=other.id, digest=digest(other.text))
                    return _turn_into_proposal(session, latest, proposal)
                if not other:
                    store.verdicts.drop_waiting(record.key)
                    store.notify_servers()
    except StoreError as error:
        session.runtime.warn(f"Saved, but not compared with what people have written: {error}")
    return record


def shown_beside(session: Session, proposal: Proposal) -> Memory | None:
    other = counterpart(session, proposal)
    return present_one(session, other) if other else None


def _would_go_unreviewed(session: Session, record: Record) -> bool:
    is_reviewed = session.actor.is_person or session.holding(record).settings.share_review
    return not is_reviewed and sending_channel(session, record) is not None


def _asks_the_same(session: Session, known: Record, other: Record, action: ProposedAction) -> bool:
    """Return whether it is that proposal, or one to add the text, which is now made more exact."""
    if not known.proposal or known.state != "retired" or known.retired_reason == CARRIED_OUT:
        return False
    if known.proposal.action == "add":
        return action == "supersede"
    about = counterpart(session, known.proposal)
    return known.proposal.action == action and about is not None and about.key == other.key


def _can_become_proposal(session: Session, record: Record) -> bool:
    """Return whether it is an assistant's lesson that no person or teammate has come to rely on."""
    store = session.store
    return (
        record.state == "active"
        and not is_protected(record)
        and store.verdicts.of(record.key) != "approved"
        and not store.channels.is_known(record.id)
    )


def _turn_into_proposal(session: Session, record: Record, proposal: Proposal) -> Record:
    """Turn a saved lesson into a proposal. What it had superseded applies again meanwhile."""
    replaces = tuple(each.id for each in reinstate_predecessors(session, record))
    if record.awaits_merge and (tie := record.correction):
        replaces += tie.of
        proposal = replace(proposal, correction=proposal.correction or tie)
    proposal = replace(proposal, replaces=replaces)
    # An export carries this, so that release 0.1.0 does not share it as a retired memory.
    session.store.verdicts.put(record.key, "waiting")
    return session.store.memories.put(
        replace(record, state="retired", correction=None, proposal=proposal)
    )
