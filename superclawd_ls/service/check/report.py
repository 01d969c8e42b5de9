"""All that `check` finds, and whether that is a failure."""

from collections.abc import Callable
from typing import Literal, get_args

from msgspec import Struct

from superclawd_ls.model.memory import Memory
from superclawd_ls.service.check.broken_guards import BrokenGuards, GuardFinding, Unsearched
from superclawd_ls.service.check.lessons import CheckedLessons, DoubtedRule, Unverified
from superclawd_ls.service.core.session import Session

FailOn = Literal["doubt", "stale", "never"]

FAIL_ON: tuple[FailOn, ...] = get_args(FailOn)
DEFAULT_FAIL_ON: FailOn = "doubt"

_MEMORY_FAILS: dict[FailOn, Callable[[Memory], bool]] = {
    "doubt": lambda memory: memory.is_doubted,
    "stale": lambda memory: memory.is_stale,
    "never": lambda memory: False,
}


class Checked(Struct, frozen=True, kw_only=True, omit_defaults=True):
    memories: list[Memory]  # the anchored ones and any in doubt, by path and line
    anchored: int  # how many memories are anchored here, whether or not `since` left them out
    unanchored: int = 0  # how many others name something that could go
    rules: list[DoubtedRule] = []
    last_seen: dict[str, str] = {}  # by memory id, the file that had a name which is gone
    unverified: list[Unverified] = []
    findings: list[GuardFinding]  # by path and line
    lessons: list[Memory] = []  # the memories that the findings name
    guards: int = 0  # how many were searched for
    unsearched: list[Unsearched] = []

    @property
    def stale(self) -> list[Memory]:
        return [memory for memory in self.memories if memory.is_stale]

    def fails(self, fail_on: FailOn) -> bool:
        """What could not be checked fails too, if it might have held a failure."""
        return fail_on != "never" and (
            any(memory_fails(memory, fail_on) for memory in self.memories)
            or bool(self.unverified)
            or any(each.level == "block" for each in self.findings)
            or any(each.level != "warn" for each in self.unsearched)
        )


def memory_fails(memory: Memory, fail_on: FailOn) -> bool:
    return _MEMORY_FAILS[fail_on](memory)


def check(session: Session, since: str | None = None, *, tracked_only: bool = False) -> Checked:
    """Return the checked memories and the broken guards; with `since`, only what is new.

    Guards in rule files are those last read, so call `follow_edits_for_check` first.
    """
    lessons = CheckedLessons(session, since)
    broken = BrokenGuards(session, since, tracked_only=tracked_only)
    return Checked(
        memories=lessons.memories,
        anchored=lessons.anchored,
        unanchored=lessons.unanchored,
        rules=lessons.rules,
        last_seen=lessons.last_seen,
        unverified=lessons.unverified,
        findings=broken.findings,
        lessons=broken.lessons,
        guards=broken.guards_tried,
        unsearched=broken.unsearched,
    )
