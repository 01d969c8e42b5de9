"""A memory as every front end shows it. These shapes are the public JSON."""

from datetime import datetime
from typing import Literal, get_args

from msgspec import Struct

from superclawd_ls.model.branches import Correction
from superclawd_ls.model.doubt import Absences, Doubt
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.origin import Origin as Origin
from superclawd_ls.model.proposal import Proposal

Tier = Literal["team", "repo", "agent", "private"]
Kind = Literal["fact", "command", "gotcha", "decision", "convention", "preference", "role"]
StoredState = Literal["active", "retired", "superseded"]
State = Literal[StoredState, "proposed"]
AnchorState = Literal["current", "changed", "lost", "elsewhere"]

TIERS: tuple[Tier, ...] = get_args(Tier)
KINDS: tuple[Kind, ...] = get_args(Kind)
ORIGINS: tuple[Origin, ...] = get_args(Origin)
STATES: tuple[State, ...] = get_args(State)
STORED_STATES: tuple[StoredState, ...] = get_args(StoredState)


class AnchorFields(Struct, frozen=True, kw_only=True):
    """A glob, or a path with optional lines and a symbol. Lines are 1-based and inclusive."""

    path: str | None = None
    glob: str | None = None
    start_line: int | None = None
    end_line: int | None = None
    symbol: str | None = None


class Anchor(AnchorFields, frozen=True, kw_only=True):
    """Where a memory's code is now."""

    state: AnchorState = "current"

    @property
    def is_stale(self) -> bool:
        return self.state in ("changed", "lost")


class Memory(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    text: str
    tier: Tier
    kind: Kind
    repo: str | None
    workspace: str | None
    agent: str | None
    tags: tuple[str, ...]
    origin: Origin
    author: str | None
    source: str | None
    locked: bool
    state: State
    created_at: datetime
    last_used_at: datetime | None
    decays_in_days: int | None
    anchors: tuple[Anchor, ...]
    retired_reason: str | None
    superseded_by: str | None
    revision: int
    until: str | None = None  # the last day on which it holds, as YYYY-MM-DD
    approved_digest: str | None = None  # of the assistant's words that a person approved
    doubt: Doubt | None = None
    guards: tuple[Guard, ...] = ()
    correction: Correction | None = None  # if it was made on a branch, about that branch's code
    absent: Absences = ()  # digests of the names whose absence does not put it in doubt
    proposal: Proposal | None = None  # if it is an assistant's proposal, open or closed
    disputed_by: tuple[str, ...] = ()  # the ids of open proposals to supersede or retire it
    folder: str | None = None  # of its repository, if that lies inside the one that was asked
    from_others: bool = False  # it is shared, and someone else wrote it
    declined: bool = False  # its tier is shared, but a person chose to keep it on this machine
    held_by_policy: bool = False  # a teammate's capture, which no assistant gets until approved
    held_edit: str | None = None  # the words that approving it would give it; only for a person

    @property
    def is_stale(self) -> bool:
        return any(anchor.is_stale for anchor in self.anchors)

    @property
    def is_doubted(self) -> bool:
        """Whether its doubt is high, which people and assistants are warned of."""
        return self.doubt is not None and self.doubt.level == "high"


class Hit(Struct, frozen=True):
    memory: Memory
    score: float
    why: tuple[str, ...]
