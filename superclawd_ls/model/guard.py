"""A guard: a pattern that recognises the mistake that a lesson warns of."""

from typing import Literal, get_args

from msgspec import Struct

from superclawd_ls.model.memory import Origin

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
