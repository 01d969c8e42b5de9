"""A lead: something that the repository suggests remembering. This shape is the public JSON."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from superclawd_ls.model.guard import Guard
from superclawd_ls.model.memory import Anchor
from superclawd_ls.model.record import digest

DEFAULT_LEADS = 10


class Lead(Struct, frozen=True, kw_only=True):
    id: str
    source: Literal["commit", "rule"]
    text: str  # the commit's explanation, or the sentence of the rule
    commit: str | None = None
    authored_at: datetime | None = None
    memory: str | None = None  # the id of the rule
    rule_source: str | None = None  # "AGENTS.md:12", for one that was imported
    anchors: tuple[Anchor, ...] = ()  # the commit's lines, or the first places that a guard matches
    guard: Guard | None = None
    matches: int = 0  # the places in this checkout that the guard matches now
    complete: bool = True  # false if time ran out before every file was searched


def lead_id(essence: str) -> str:
    """Return the id of a lead. It is the same in every checkout that finds the lead."""
    return digest(essence)[:12]
