"""A memory as an importer reads it, from a file or from another tool."""

from typing import Literal

from msgspec import Struct, field

from superclawd_ls.model.guard import Guard
from superclawd_ls.model.memory import Tier
from superclawd_ls.model.pins import Pin, Target
from superclawd_ls.model.proposal import Proposal
from superclawd_ls.model.record import HistoryEvent, PortableFields
from superclawd_ls.model.rules import RuleOrigin
from superclawd_ls.model.scope import Repository


class ExportExtras(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What an export adds to a Memory, under `stored`, so that importing it loses nothing."""

    clock_at: float | None = None
    uses: int = 0
    derived_title: bool = False
    decayed: bool = False  # it is retired only by the clock
    repo_bound: bool | None = field(default=None, name="tied")  # only for a private memory
    held: Literal["waiting", "declined"] | None = None  # why it is withheld from sharing
    unapproved: bool = False  # its words are a teammate's assistant's, and lack a person's approval
    approved_title: str | None = None  # if those words have replaced it
    pins: tuple[Pin, ...] = ()
    history: tuple[HistoryEvent, ...] = ()
    rule_files: tuple[RuleOrigin, ...] = ()
    # Set by `export --all` only. Without it, a memory joins the repository that imports it.
    repository: Repository | None = None


class ImportEntry(PortableFields, frozen=True, kw_only=True):
    """A memory to import. Only the text is required. Times are seconds since the epoch."""

    id: str | None = None
    tier: Tier | None = None
    revision: int = 1
    created_at: float | None = None
    last_used_at: float | None = None
    decays_in_days: int | None = None
    anchors: tuple[Target, ...] = ()
    guards: tuple[Guard, ...] = ()
    proposal: Proposal | None = None
    stored: ExportExtras | None = None
