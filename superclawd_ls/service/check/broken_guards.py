"""The broken guards of a checkout and of the repositories inside it, as `check` reports them."""

from collections.abc import Iterable

from msgspec import Struct

from superclawd_ls.model.guard import GuardLevel, GuardMatch
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.redaction import redact
from superclawd_ls.presentation import guard_summary
from superclawd_ls.service.check.base_commits import base_commit
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.rule_sources import guard_problems
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.in_force import guards_in_force


class GuardFinding(Struct, frozen=True):
    """A place that breaks a guard. Lines are 1-based and inclusive; a path guard's are 1."""

    id: str  # the memory's
    path: str
    start_line: int
    end_line: int
    level: GuardLevel
    message: str


class Unsearched(Struct, frozen=True):
    """A file that guards apply to but could not search, or a guard that could not be used."""

    path: str | None
    level: GuardLevel | None  # the firmest of those guards; None if it could not be read
    reason: str


class BrokenGuards:
    def __init__(self, session: Session, since: str | None, *, tracked_only: bool) -> None:
        self.findings: list[GuardFinding] = []
        self.lessons: list[Memory] = []
        self.unsearched: list[Unsearched] = []
        self.guards_tried = 0
        for holder in (session, *session.inner):
            if holder.settings.guards != "off":
                self._search(session, holder, since, tracked_only)
        self.findings.sort(key=lambda each: (each.path, each.start_line, each.id))

    def _search(self, top: Session, holder: Session, since: str | None, tracked_only: bool) -> None:
        folder = "" if holder is top else f"{top.folder_of(holder)}/"
        self.unsearched += (Unsearched(None, None, folder + why) for why in guard_problems(holder))
        kinds = ("code", "text") if since is None else ("code", "text", "path")
        in_force = guards_in_force(holder)
        guards = [each for each in in_force.guards if each.on in kinds and each.level != "note"]
        if not guards:
            return
        from superclawd_ls.service.check.guard_search import GuardSearch  # loads the matchers

        base = None if since is None else base_commit(top, holder, since)
        search = GuardSearch(holder, guards, base)
        search.run(tracked_only=tracked_only)
        self.guards_tried += len(guards)
        for path, missed, reason in search.gaps:
            level = _firmest(guard.level for guard in missed)
            reason = reason if path else f"guard {missed[0].id} is ignored: {reason}"
            self.unsearched.append(Unsearched(path and folder + path, level, reason))
        keys = in_force.memory_keys
        records = top.store.memories.by_keys({keys[each.guard.id] for _, each in search.matches})
        lessons = dict(zip((each.key for each in records), present(top, records), strict=True))
        self.lessons += lessons.values()
        self.findings += dict.fromkeys(
            _finding(lesson, folder + path, match)
            for path, match in search.matches
            if (lesson := lessons.get(keys[match.guard.id]))
            and not _is_in_its_rule(lesson, path, match)
        )


def _finding(lesson: Memory, path: str, match: GuardMatch) -> GuardFinding:
    fix = match.guard.fix if "\n" in (match.fix or "") else match.fix  # too long for one line
    fix = fix and redact(fix).text  # it may quote the file, and CI logs can be public
    message = guard_summary.lesson_line(lesson, fix)
    return GuardFinding(
        lesson.id, path, match.start_line, match.end_line, match.guard.level, message
    )


def _is_in_its_rule(lesson: Memory, path: str, match: GuardMatch) -> bool:
    """Return whether the match is the imported rule itself, quoting the mistake."""
    file, _, line = (lesson.source or "").rpartition(":")
    if match.guard.on != "text" or file != path or not line.isdecimal():
        return False
    return (
        0 <= match.start_line - int(line) <= lesson.text.count("\n") and match.text in lesson.text
    )


def _firmest(levels: Iterable[GuardLevel]) -> GuardLevel:
    return "block" if "block" in levels else "warn"
