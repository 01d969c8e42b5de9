"""The guards that an open file breaks, kept current as a person types."""

import threading
from typing import TYPE_CHECKING

from msgspec import Struct

from superclawd_ls.model.guard import GUARD_LEVELS, Guard, GuardMatch
from superclawd_ls.presentation.wording import title_of
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.in_force import GuardsInForce, guards_in_force
from superclawd_ls.system.git import GitError
from superclawd_ls.system.logs import best_effort

if TYPE_CHECKING:  # imported on first use, as most files have no guard
    from superclawd_ls.guards.baseline import Baseline
    from superclawd_ls.guards.live_file import LiveFile

_MOST_SHOWN = 200  # an editor is sent all of them at every keystroke
_NEVER_READ = object()


class Violation(Struct, frozen=True):
    """A match that is not waived, with its guard at the level in force."""

    match: GuardMatch
    memory_id: str
    title: str
    is_new: bool  # the last commit lacks it; for a path guard, the file differs from that commit


class GuardedFile:
    """One open file. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inputs: tuple[str, tuple[Guard, ...]] | None = None  # of the three below
        self._live: LiveFile | None = None
        self._on_path: list[GuardMatch] = []
        self._baseline: Baseline | None = None
        self._in_force: GuardsInForce | None = None
        self._lessons: dict[int, tuple[str, str]] = {}  # ids and titles, by memory key
        self._opened_text: str | None = None
        self._latest_text: str | None = None
        self._committed_text: str | None = None
        self._git_stamp = _NEVER_READ

    def violations(self, session: Session, path: str, text: str) -> tuple[Violation, ...]:
        """Return the file's violations in order, up to a limit."""
        in_force = guards_in_force(session)
        with self._lock:
            is_edit = self._latest_text not in (None, text)
            self._latest_text = text
            if self._opened_text is None:
                self._opened_text = text
            if not in_force:
                return ()
            live = self._live_file(in_force, path)
            matches = [*self._on_path, *(each for each in live.matches(text) if not each.waived)]
            if not matches:
                return ()
            stamp = session.checkout.git_stamp()
            # Typing never waits for git. An editor reports a reload as an edit too.
            if stamp != self._git_stamp and (not is_edit or text == session.checkout.text(path)):
                self._git_stamp = stamp
                self._read_commit(session, path)
            judged = self._with_newness(in_force, path, live, matches)
            return self._with_lessons(session, in_force, _most_pressing(judged))

    def _live_file(self, in_force: GuardsInForce, path: str) -> "LiveFile":
        """Return the file's searcher, which is new only if the guards themselves have changed."""
        from superclawd_ls.guards.live_file import LiveFile

        if in_force is not self._in_force:
            self._in_force, self._lessons = in_force, {}
        if self._live is None or self._inputs != (path, in_force.guards):
            self._inputs, self._baseline = (path, in_force.guards), None
            self._live = LiveFile(in_force.guard_set, path)
            self._on_path = in_force.guard_set.in_path(path)
        return self._live

    def _read_commit(self, session: Session, path: str) -> None:
        """Read the file's last commit. For one that git ignores, use its text when opened."""
        history = session.checkout.history
        with best_effort("read a file's last commit", GitError):
            commit = history.head().commit
            text = history.text_at(commit, path) if commit else None
            if text is None and history.ignores(path):
                text = self._opened_text
            if text != self._committed_text:
                self._committed_text, self._baseline = text, None

    def _with_newness(
        self, in_force: GuardsInForce, path: str, live: "LiveFile", matches: list[GuardMatch]
    ) -> list[tuple[GuardMatch, bool]]:
        """Return each match with whether it is new."""
        from superclawd_ls.guards.baseline import Baseline

        if self._committed_text is None:
            return [(match, True) for match in matches]
        if self._baseline is None:
            self._baseline = Baseline(in_force.guard_set, path, self._committed_text, live.latest)
        if self._baseline.has_text_of(live.latest):
            return [(match, False) for match in matches]
        added = self._baseline.added(live.latest)
        return [
            (m, m.guard.on == "path" or (m.guard, m.start_line, m.start_column) in added)
            for m in matches
        ]

    def _with_lessons(
        self, session: Session, in_force: GuardsInForce, judged: list[tuple[GuardMatch, bool]]
    ) -> tuple[Violation, ...]:
        keys = [in_force.memory_keys[match.guard.id] for match, _ in judged]
        if missing := {*keys} - self._lessons.keys():
            records = session.store.memories.by_keys(missing)
            self._lessons |= {record.key: (record.id, title_of(record)) for record in records}
        return tuple(
            Violation(match, *self._lessons[key], is_new)
            for (match, is_new), key in zip(judged, keys, strict=True)
            if key in self._lessons
        )


def waiver_for(path: str, text: str, violation: Violation) -> str | None:
    """Return the line to insert above a violation to waive it, or None if no comment fits there."""
    from superclawd_ls.guards.waiver_comments import waiver_above

    match = violation.match
    return None if match.guard.on == "path" else waiver_above(path, text, match.start_line)


def _most_pressing(judged: list[tuple[GuardMatch, bool]]) -> list[tuple[GuardMatch, bool]]:
    """Return those to show, in their order: new before old, and then the firmest levels."""

    def urgency(index: int) -> tuple[bool, int]:
        match, is_new = judged[index]
        return is_new, GUARD_LEVELS.index(match.guard.level)

    kept = sorted(range(len(judged)), key=urgency, reverse=True)[:_MOST_SHOWN]
    return [judged[index] for index in sorted(kept)]
