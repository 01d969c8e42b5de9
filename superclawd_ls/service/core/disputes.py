"""The open proposals, and the memories that they are about."""

from collections import defaultdict

from superclawd_ls.model.doubt import Doubt
from superclawd_ls.model.proposal import Proposal
from superclawd_ls.model.record import Record, digest
from superclawd_ls.service.core.session import Session

# Low, so that an assistant's word alone neither demotes a person's lesson nor fails `check`.
DISPUTED = Doubt("low", "An assistant has proposed a correction")


def open_proposals(session: Session) -> list[Record]:
    if not session.store.memories.has_proposals():
        return []
    return session.store.memories.proposals(session.review_scope(states=("proposed",)))


def disputes(session: Session) -> dict[int, list[str]]:
    """Return the ids of the proposals to supersede or retire each memory, by its key.

    A memory that was reworded or has left recall since is no longer disputed.
    """
    found = defaultdict(list)
    for record in open_proposals(session):
        if (proposal := record.proposal) and proposal.action != "add":
            other = by_any_id(session, proposal.of)
            if other and other.state == "active" and digest(other.text) == proposal.digest:
                found[other.key].append(record.id)
    return found


def counterpart(session: Session, proposal: Proposal) -> Record | None:
    """Return the memory that a proposal is about, or its latest successor. None if forgotten."""
    return latest_version(session, by_any_id(session, proposal.of))


def latest_version(session: Session, record: Record | None) -> Record | None:
    """Follow a memory's successors in this checkout, as far as they still exist."""
    local, passed = session.local_states().by_key, set()
    while record and record.key not in passed:
        passed.add(record.key)
        successor_id = local.get(record.key, record).superseded_by
        if successor_id:
            record = by_any_id(session, successor_id) or record
    return record


def by_any_id(session: Session, memory_id: str) -> Record | None:
    """Return the memory that has this id, or had it before a sync.

    None if it is hidden from the assistant that asks, as a reply would quote it.
    """
    memories, former_keys = session.store.memories, session.store.former_ids.keys
    record = memories.by_id(memory_id) or memories.by_key(next(iter(former_keys(memory_id)), None))
    if record is None or session.actor.is_person:
        return record
    visible = memories.by_id_prefix(session.id_scope(), record.id, 1)
    return next((each for each in visible if each.key == record.key), None)
