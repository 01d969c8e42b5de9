"""A guard: a pattern that recognises the mistake that a lesson warns of."""

from typing import Literal, get_args

from msgspec import Struct

from superclawd_ls.model.clones import UNKNOWN_CLONE, Clone
from superclawd_ls.model.origin import Origin

GuardKind = Literal["code", "text", "command", "path", "output"]
GuardLevel = Literal["note", "warn", "block"]

GUARD_KINDS: tuple[GuardKind, ...] = get_args(GuardKind)
GUARD_LEVELS: tuple[GuardLevel, ...] = get_args(GuardLevel)  # mildest first


class Guard(Struct, frozen=True, kw_only=True):
    """This shape is the public JSON."""

    id: str = ""  # empty until it is saved
    on: GuardKind
    pattern: str
    unless: str | None = None  # has the pattern's form, and excuses a match
    language: str | None = None  # of a code guard; None for every programming language
    globs: tuple[str, ...] = ()  # narrow a code or text guard; `!` excludes
    level: GuardLevel = "warn"
    bad: str  # an example that it must match
    good: str | None = None  # an example that it must spare
    fix: str | None = None  # replaces a match, and may use the pattern's variables
    origin: Origin = "human"
    author: str | None = None
    approved: bool = False  # a person has approved this guard of an assistant's
    source: str | None = None  # "AGENTS.md:12", for a guard that lives in a rule file

    @property
    def awaits_approval(self) -> bool:
        return self.origin == "assistant" and not self.approved

    @property
    def target(self) -> tuple[object, ...]:
        """What it looks for, and where. A memory has one guard for each target."""
        return self.on, self.pattern, self.language, frozenset(self.globs)


class GuardClearance(Struct, frozen=True):
    """What the sharing gate needs to know before a guard may leave this machine."""

    written_in: Clone | None = UNKNOWN_CLONE  # None for one that was received
    waits: bool = False  # for a person's approval
    quoted: tuple[str, ...] = ()  # the lines of its examples that are code from a checkout


class StoredGuard(Struct, frozen=True):
    """A guard's row. Times are seconds since the epoch."""

    guard: Guard
    memory: int  # its memory's key
    file: int | None = None  # the key of the rule file that it lives in
    checkout: str = ""  # the only checkout in which it applies, if that file is in one
    from_teammate: bool = False
    changed_at: float = 0
    fired: int = 0
    last_fired_at: float | None = None
    clearance: GuardClearance = GuardClearance()

    @property
    def awaits_verdict(self) -> bool:
        """Whether a person can approve or decline it. In a rule file, they edit it instead."""
        return self.guard.awaits_approval and not self.file


def level_in_force(stored: StoredGuard, cap: GuardLevel) -> GuardLevel:
    """Return the level at which a guard acts for a user whose setting `guards` is `cap`."""
    guard = stored.guard
    if guard.on == "output" or (stored.from_teammate and guard.awaits_approval):
        return "note"
    highest: GuardLevel = "warn" if guard.origin == "assistant" else "block"
    return min(guard.level, highest, cap, key=GUARD_LEVELS.index)


class GuardMatch(Struct, frozen=True, kw_only=True):
    """One place that breaks a guard, in a file, a shell line, a path or a command's output.

    Lines are 1-based and inclusive. Columns count code points from 0, and the end is exclusive.
    """

    guard: Guard
    text: str
    start_line: int
    start_column: int
    end_line: int
    end_column: int
    fix: str | None = None  # the guard's, with its variables filled in
    waived: bool = False  # by a `superclawd: allow` comment
    waiver_is_new: bool = False  # the edit that added the match added that comment too
