"""Looking memories up by id, listing them, and the decay review."""

import time
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model import decay
from superclawd_ls.model.errors import InvalidInput, NotFound
from superclawd_ls.model.memory import Memory, Origin, State, Tier
from superclawd_ls.model.record import Action, Record
from superclawd_ls.model.sharing import Rival
from superclawd_ls.service.assistants.usage import meter
from superclawd_ls.service.memories.presenting import as_datetime, present, present_one
from superclawd_ls.service.memories.saving import mark_used
from superclawd_ls.service.session import Session
from superclawd_ls.service.sharing.summary import conflict_keys, waiting_keys
from superclawd_ls.store.former_ids import FormerIds
from superclawd_ls.store.verdicts import Conflicts

_CANDIDATES_NAMED = 5


class Memories(Struct, frozen=True):
    memories: list[Memory]


class Contested(Struct, frozen=True):
    memory: Memory
    rivals: tuple[Rival, ...]


class DecayReview(Struct, frozen=True):
    expiring: list[Memory]
    retired: list[Memory]
    waiting: list[Memory]  # for a person to approve their sharing
    conflicts: list[Contested]


class Step(Struct, frozen=True):
    id: str
    at: datetime
    action: Action
    origin: Origin
    author: str | None
    text: str | None
    detail: str | None


class MemoryHistory(Struct, frozen=True):
    memory: Memory
    history: list[Step]


def find(session: Session, prefix: str, *, any_agent: bool = False) -> Record:
    """The memory with this id, or the only one whose id starts with it."""
    if not prefix.strip():
        raise InvalidInput("the id is empty")
    memories, scope = session.store.memories, session.id_scope()
    if any_agent:
        scope = replace(scope, every_agent=True)
    found = memories.by_id_prefix(scope, prefix, _CANDIDATES_NAMED)
    if not found and (renamed := FormerIds(session.store).keys(prefix)):
        found = memories.newest(replace(scope, among=renamed), _CANDIDATES_NAMED)
    if not found and memories.by_id_prefix(replace(scope, every_agent=True), prefix, 1):
        raise NotFound(f"memory {prefix} is a named agent's; if you are one, pass `agent`")
    if not found:
        raise NotFound(f"no memory here has the id {prefix[:80]!r}")
    if len(found) > 1 and found[0].id != prefix:
        ids = ", ".join(record.id for record in found)
        raise InvalidInput(f"{prefix!r} fits more than one memory: {ids}")
    return found[0]


def find_all(session: Session, ids: Sequence[str], *, any_agent: bool = False) -> list[Record]:
    found = (find(session, each, any_agent=any_agent) for each in ids)
    return list({record.key: record for record in found}.values())


def get_memories(session: Session, ids: Sequence[str], *, any_agent: bool = False) -> Memories:
    records = find_all(session, ids, any_agent=any_agent)
    meter(session, records)
    keys = [record.key for record in records]
    mark_used(session, keys)
    return Memories(present(session, session.store.memories.by_keys(keys)))


def list_memories(
    session: Session,
    *,
    tier: Tier | None = None,
    states: Sequence[State] = ("active",),
    tags: Sequence[str] = (),
    limit: int | None = None,
) -> Memories:
    """Newest first."""
    scope = session.review_scope(tier, states=tuple(states), tags=tuple(tags))
    return Memories(present(session, session.store.memories.newest(scope, limit)))


def decay_review(session: Session) -> DecayReview:
    memories = session.store.memories
    soon = time.time() + decay.REVIEW_DAYS * decay.DAY
    everyones = session.id_scope().every_agent
    return DecayReview(
        present(session, memories.expiring(session.scope(every_agent=everyones), soon)),
        present(
            session, memories.newest(session.scope(every_agent=everyones, states=("retired",)))
        ),
        present(session, memories.by_keys(waiting_keys(session))),
        [
            Contested(present_one(session, record), Conflicts(session.store).of(record.key))
            for record in memories.by_keys(conflict_keys(session))
        ],
    )


def history(session: Session, memory_id: str) -> MemoryHistory:
    """Oldest first, with the steps of the memories that this one superseded."""
    record = find(session, memory_id)
    line = [record]
    for successor in line:  # grows as it is walked
        earlier = session.store.memories.superseded_by(session.id_scope(), successor.id)
        line += [each for each in earlier if each not in line]
    events = [(each.id, event) for each in line for event in session.store.history.of(each.key)]
    steps = [
        Step(owner, as_datetime(e.at), e.action, e.origin, e.author, e.text, e.detail)
        for owner, e in sorted(events, key=lambda pair: pair[1].at)
    ]
    return MemoryHistory(present_one(session, record), steps)
