"""Reading memories: by id, as a list, and with their history."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.memory import Kind, Memory, Origin, State, Tier
from superclawd_ls.model.record import Action, HistoryEvent, Record
from superclawd_ls.service.core.lookup import find, find_all
from superclawd_ls.service.core.presenter import as_datetime, present_afresh, present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import mark_used
from superclawd_ls.service.memories.usage_meter import meter


class Memories(Struct, frozen=True):
    memories: list[Memory]


class Step(Struct, frozen=True):
    id: str
    at: datetime
    action: Action
    origin: Origin
    author: str | None
    text: str | None
    detail: str | None
    commit: str | None


class MemoryHistory(Struct, frozen=True):
    memory: Memory
    history: list[Step]


def get_memories(session: Session, ids: Sequence[str]) -> Memories:
    records = find_all(session, ids)
    meter(session, records)
    keys = [record.key for record in records]
    mark_used(session, keys)
    return Memories(present_afresh(session, session.store.memories.by_keys(keys)))


def list_memories(
    session: Session,
    *,
    tier: Tier | None = None,
    kind: Kind | None = None,
    origin: Origin | None = None,
    states: Sequence[State] = ("active",),
    tags: Sequence[str] = (),
    limit: int | None = None,
) -> Memories:
    """Return the memories that match the filters, newest first."""
    scope = session.review_scope(
        tier, kind=kind, origin=origin, states=tuple(states), tags=tuple(tags)
    )
    return Memories(present_afresh(session, session.store.memories.newest(scope, limit)))


def history(session: Session, memory_id: str) -> MemoryHistory:
    """Return a memory's history, oldest first, with that of the memories it superseded."""
    record = find(session, memory_id)
    line = [record]
    for successor in line:  # grows as it is walked
        earlier = session.store.memories.superseded_by(session.id_scope(), successor.id)
        line += [each for each in earlier if each not in line]
    events = [(each.id, event) for each in line for event in readable_history(session, each)]
    steps = [
        Step(owner, as_datetime(e.at), e.action, e.origin, e.author, e.text, e.detail, e.commit)
        for owner, e in sorted(events, key=lambda pair: pair[1].at)
    ]
    return MemoryHistory(present_one(session, record), steps)


def readable_history(session: Session, record: Record) -> list[HistoryEvent]:
    """Return a memory's steps. Under a team's policy, an assistant gets no unapproved text."""
    events = session.store.history.of(record.key)
    if session.actor.is_person or not session.asks_for_review:
        return events
    present = record.text if record.state == "active" or record.is_approved else None
    return [
        e if e.origin == "human" or e.text == present else replace(e, text=None) for e in events
    ]
