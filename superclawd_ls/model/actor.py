"""Who is acting, where their memories go, and what they may change."""

from msgspec import Struct

from superclawd_ls.model.errors import InvalidInput, Refused
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.memory import Kind, Memory, Origin, Tier
from superclawd_ls.model.proposal import DECLINED, WITHDRAWN
from superclawd_ls.model.record import Record


class Actor(Struct, frozen=True):
    origin: Origin = "human"
    agent: str | None = None  # the named agent that is running

    @property
    def is_person(self) -> bool:
        return self.origin == "human"


PERSON = Actor()


def choose_tier(kind: Kind, tier: Tier | None, actor: Actor, *, private_memory: bool) -> Tier:
    """Return the tier for a new memory. Raise if the actor may not write to it."""
    if tier is None:
        if kind == "preference":
            tier = "private"
        else:
            tier = "agent" if kind == "role" and actor.agent else "repo"
    if tier == "team" and not actor.is_person:
        raise Refused("only a person can write to the team tier")
    if tier == "private" and not private_memory:
        raise Refused("private memory is switched off (the setting private_memory)")
    if tier == "agent" and not actor.agent:
        raise InvalidInput("the agent tier needs the name of an agent")
    return tier


def is_protected(memory: Record | Memory) -> bool:
    """Return whether only a person may change the memory. Such a memory never decays."""
    return memory.locked or memory.origin == "human" or memory.tier == "team"


def is_retired_by_a_person(record: Record) -> bool:
    """Return whether a person retired the memory, or declined it as a proposal."""
    if record.proposal:
        return record.retired_reason == DECLINED
    is_withdrawn = record.retired_reason == WITHDRAWN and not is_protected(record)
    return record.state == "retired" and not is_withdrawn


def may_change(actor: Actor, record: Record) -> bool:
    return actor.is_person or not is_protected(record)


def require_change(actor: Actor, record: Record) -> None:
    if not may_change(actor, record):
        reason = "is locked" if record.locked else "belongs to a person"
        raise Refused(f"memory {record.id} {reason}, so an assistant cannot change it")


def may_change_guard(actor: Actor, guard: Guard) -> bool:
    """Return whether the actor may replace or remove a guard. Approval makes it a person's."""
    return actor.is_person or guard.awaits_approval


def require_person(actor: Actor, action: str) -> None:
    if not actor.is_person:
        raise Refused(f"only a person can {action}")
