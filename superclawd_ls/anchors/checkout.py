"""Pinning code in one checkout, and finding it again."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from msgspec.structs import replace

from superclawd_ls.anchors.waypoints import Waypoints
from superclawd_ls.code.globs import with_literal_names
from superclawd_ls.code.worktree import Buffers, Worktree
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Anchor
from superclawd_ls.model.pins import Definition, Pin, Pinned, Placement, Target
from superclawd_ls.model.record import field_values
from superclawd_ls.model.waypoint import WaypointsByPin
from superclawd_ls.system.deadline import seconds_left
from superclawd_ls.system.git import GitError
from superclawd_ls.system.logs import best_effort
from superclawd_ls.system.priority import give_way, interruptible

if TYPE_CHECKING:  # imported on first use, as most commands need no parser
    from superclawd_ls.anchors.committed_pins import References
    from superclawd_ls.anchors.pinner import Pinner
    from superclawd_ls.anchors.survey import Snapshot
    from superclawd_ls.anchors.tracker import Tracker
    from superclawd_ls.code.files import Files
    from superclawd_ls.code.history import GitHistory

NO_BUFFERS: Buffers = MappingProxyType({})


class _SharedSurvey:
    """What several searches of one thread have learned together."""

    def __init__(self) -> None:
        self.snapshot: Snapshot | None = None
        self.stays_at_home: dict[Pin, bool] = {}


class Checkout:
    """A git working tree or a plain folder. Paths are relative to it, with `/`. Thread-safe."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.worktree = Worktree(root)
        self._pinner: Pinner | None = None
        self._head: tuple[object, str | None] = None, None
        self._lock = threading.RLock()  # held for one pin or file, so that typing waits little
        self._shared: dict[int, _SharedSurvey] = {}  # by thread
        self._waypoints = Waypoints()

    @contextmanager
    def one_survey(self) -> Iterator[None]:
        """Make this thread's searches within the block share what they learn of disk and git."""
        self._shared[threading.get_ident()] = _SharedSurvey()
        try:
            yield
        finally:
            del self._shared[threading.get_ident()]

    def git_stamp(self) -> object:
        """Return a value that changes after a commit, a fetch or a switch of branches."""
        return self.worktree.git_stamp()

    def head(self) -> str | None:
        """Return the commit that is checked out. Git is asked only when that may have changed."""
        stamp, (seen, commit) = self.git_stamp(), self._head
        if not stamp or stamp != seen:
            commit = self.history.resolve("HEAD")
            self._head = stamp, commit
        return commit

    def files(self) -> Sequence[str]:
        """Return the files that git does not ignore. The list may be two seconds old."""
        return self.worktree.files()

    def text(self, path: str, buffers: Buffers = NO_BUFFERS) -> str | None:
        """Return a file's text, or None if it is missing, binary or too large."""
        return buffers[path] if path in buffers else self.worktree.read(path)

    def files_now(self) -> Sequence[str]:
        """Return the files that git does not ignore, listed afresh."""
        return self.worktree.list_now()

    def whole_text(self, path: str, buffers: Buffers = NO_BUFFERS) -> str | None:
        """Like `text`, but for large files too, and a failure raises. See `Worktree.read_whole`."""
        return buffers[path] if path in buffers else self.worktree.read_whole(path)

    def outside_sparse_checkout(self) -> set[str]:
        """Return the tracked files that are missing because git was told to leave them out."""
        return self.worktree.outside_sparse_checkout()

    def symbols(self, path: str, buffers: Buffers = NO_BUFFERS) -> list[Definition]:
        """Return a file's definitions in order, or none if its language is not parsed."""
        with self._lock:
            source = self._files.source(path, buffers)
            symbols = source.symbols if source else []
        return [Definition(each.name, each.first, each.head, each.last) for each in symbols]

    def pin(self, target: Target, buffers: Buffers = NO_BUFFERS) -> Pinned:
        """Record a glob, a file, some lines or a named symbol as it is now."""
        if target.glob and target.path is None:
            paths = self.files() if "[" in target.glob else ()
            return Pinned(Pin(glob=with_literal_names(target.glob, paths)))
        from superclawd_ls.anchors.pinner import Pinner

        with self._lock:
            if self._pinner is None or self._pinner.is_outdated:
                self._pinner = Pinner(self._files, self.history)
            return self._pinner.pin(target, buffers)

    def locate(
        self, pins: Sequence[Pin], buffers: Buffers = NO_BUFFERS, *, walks: bool = True
    ) -> list[Placement]:
        """Return where each pin's code is now. A lost anchor keeps its path and has no lines.

        With `walks`, code that is hard to find is followed through the commits in between.
        """
        placements = [Placement(Anchor(glob=pin.glob)) for pin in pins]
        on_paths = sorted((pin.path, at) for at, pin in enumerate(pins) if pin.path is not None)
        if on_paths:
            with self._lock:
                snapshot = self._snapshot(buffers)
            sought = []
            for _, at in on_paths:  # file by file, so that each is parsed once
                with self._turn():
                    if unchanged := self._tracker.place_if_unchanged(pins[at], snapshot):
                        placements[at] = unchanged
                    else:
                        sought.append(at)
            self._search(sought, pins, placements, snapshot)
            if walks and sought:
                advanced = self._walk({at: pins[at] for at in sought}, placements)
                self._search(advanced, pins, placements, snapshot)
        return placements

    def locate_in(
        self, path: str, pins: Sequence[Pin], buffers: Buffers = NO_BUFFERS, *, walks: bool = False
    ) -> list[Placement | None]:
        """Locate the pins that are in one file now, or were lost from it. Others give None."""
        if not pins:
            return []
        if walks:
            self.follow_moved(pins, buffers)
        pins = [self._completed(pin) if pin.untracked or pin.earlier else pin for pin in pins]
        with self._lock:
            candidates = self._candidates(path, pins, buffers)
            snapshot, has = self._snapshot(buffers), self.worktree.has
            snapshot.survey.expect(
                p for p in candidates.values() if p.path == path or not has(p.path or "")
            )
            tracker = self._tracker
            placements: list[Placement | None] = [None] * len(pins)
            for at in tracker.prefilter.likely_in(path, candidates, snapshot):
                pin = pins[at]
                found = tracker.place_if_unchanged(pin, snapshot) or tracker.place(pin, snapshot)
                placements[at] = found if found.anchor.path == path else None
        return placements

    def former_line(self, pin: Pin, path: str, buffers: Buffers = NO_BUFFERS) -> int | None:
        """Return a line of a file near where a pin's lost code was. It runs no git."""
        from superclawd_ls.anchors import vacancy

        with self._lock:
            source = self._files.source(path, buffers)
            later = (p for p in self._tracker.trail.later_pins(pin) if p.trace and p.path == path)
            return vacancy.line_of(next(later, pin), source) if source else None

    def follow_moved(self, pins: Sequence[Pin], buffers: Buffers = NO_BUFFERS) -> None:
        """Locate the code that is not plainly in its place, so that `locate_in` can find it."""
        with self._lock:
            snapshot, tracker = self._snapshot(buffers), self._tracker
        moved = []
        for pin in sorted(map(self._completed, pins), key=lambda pin: pin.path or ""):
            with self._turn():
                stays = tracker.prefilter.stays_at_home(pin, snapshot)
                if pin.start_line and (tracker.trail.is_unsure(pin) or not stays):
                    moved.append(pin)
        self.locate(moved, buffers)

    @property
    def waypoints_revision(self) -> int:
        return self._waypoints.revision

    def load_waypoints(self, stored: WaypointsByPin) -> None:
        with self._lock:
            self._waypoints.load(stored)

    def has_unstored_waypoints(self) -> bool:
        with self._lock:
            return bool(self._due() or self._waypoints.unstored())

    def unstored_waypoints(self) -> WaypointsByPin:
        """Make the waypoints that searches have called for, and return all that are not stored."""
        with self._lock:
            due = self._due()
        for pin in takewhile(lambda _: seconds_left(), due):
            with self._turn():
                self._tracker.trail.make_waypoint(pin)
        with self._lock:
            return self._waypoints.unstored()

    def mark_stored(self, stored: WaypointsByPin) -> None:
        with self._lock:
            self._waypoints.mark_stored(stored)

    def made_stale(
        self, pins: Sequence[Pin], commit: str, buffers: Buffers = NO_BUFFERS
    ) -> list[bool]:
        """Return for each pin whether changes since a commit made it stale, or more so."""
        from superclawd_ls.anchors.since import ChangesSince

        pins = list(map(self._completed, pins))
        placements = self.locate(pins, buffers)
        with self._lock:
            # At the commit, code that is lost now may have been as it was last found.
            later = ([p for p in self._tracker.trail.later_pins(pin) if p.trace] for pin in pins)
            placed = [
                (replace(pin, earlier=(*pin.earlier, *others)), placement)
                for pin, others, placement in zip(pins, later, placements, strict=True)
            ]
            return ChangesSince(self._files, self.history, commit, buffers).made_stale(placed)

    def confirm(self, pin: Pin, buffers: Buffers = NO_BUFFERS) -> Pin:
        """Pin the code as it is now. Versions that were accepted earlier stay accepted."""
        anchor = self.locate([pin], buffers)[0].anchor
        if anchor.state in ("lost", "elsewhere"):
            raise InvalidInput(f"the code in {anchor.path} cannot be found, so cannot be confirmed")
        target = Target(**field_values(anchor, ("path", "glob", "start_line", "end_line")))
        return self.pin(target, buffers).pin.succeeding(pin)

    def _turn(self) -> AbstractContextManager[object]:
        """Return the lock for one pin's search. Background work first lets urgent work finish."""
        give_way()
        return self._lock

    def _search(
        self, sought: list[int], pins: Sequence[Pin], into: list[Placement], snapshot: "Snapshot"
    ) -> None:
        """Place the pins at these positions."""

        def place(pin: Pin) -> Placement:
            with self._lock:
                return self._tracker.place(self._completed(pin), snapshot)

        with self._lock:
            first = [pins[at] for at in sought]
            later = [each for pin in first for each in self._tracker.trail.later_pins(pin)]
            snapshot.survey.expect([*first, *later])
        for at in sought:
            into[at] = interruptible(partial(place, pins[at]))

    def _due(self) -> list[Pin]:
        return self._tracker.trail.due() if "_tracker" in vars(self) else []

    def _walk(self, pins: Mapping[int, Pin], placed: Sequence[Placement]) -> list[int]:
        """Walk the history for the pins that a search was unsure of. Return those that advanced.

        The lock is not held meanwhile, so that typing goes on.
        """
        with self._lock:
            is_unsure = self._tracker.trail.is_unsure
            unsure = {
                at: list(takewhile(is_unsure, self._completed(pin).versions))
                for at, pin in pins.items()
            }
            known = {each: self._waypoints.of(each) for some in unsure.values() for each in some}
        current = (some for at, some in unsure.items() if placed[at].anchor.state == "current")
        with_copy, advanced = {each for some in current for each in some}, set[Pin]()
        with best_effort("follow anchors through the history", GitError):
            if known and (head := self.head()):
                from superclawd_ls.anchors.history_walk import HistoryWalk

                for walked in HistoryWalk(self.root, self.history, head).follow(known, with_copy):
                    with self._lock:
                        self._waypoints.add(*walked)
                        self._tracker.trail.drop_sighting(walked.pin)
                    advanced.add(walked.pin)
        return [at for at, versions in unsure.items() if advanced.intersection(versions)]

    def _candidates(self, path: str, pins: Sequence[Pin], buffers: Buffers) -> dict[int, Pin]:
        """Return the pins by position, less those that a shared survey rules out for this file."""
        shared = self._shared.get(threading.get_ident())
        if shared is None or shared.snapshot is None:  # it pays only from the second file on
            return dict(enumerate(pins))
        snapshot, verdicts, candidates = self._snapshot(buffers), shared.stays_at_home, {}
        for at, pin in enumerate(pins):
            stays = pin.path != path and verdicts.get(pin)
            if stays is None:
                stays = verdicts[pin] = self._tracker.prefilter.stays_at_home(pin, snapshot)
            if not stays:
                candidates[at] = pin
        return candidates

    def _snapshot(self, buffers: Buffers) -> "Snapshot":
        shared = self._shared.get(threading.get_ident()) or _SharedSurvey()
        shared.snapshot = shared.snapshot or self._tracker.snapshot(buffers)
        return shared.snapshot._replace(buffers=buffers)

    def _completed(self, pin: Pin) -> Pin:
        """Return the pin with its code, if it is a reference to a commit that this clone has."""
        if not (pin.is_reference or any(each.is_reference for each in pin.earlier)):
            return pin
        with self._lock:
            return self._references.completed(pin)

    @cached_property
    def _references(self) -> "References":
        from superclawd_ls.anchors.committed_pins import References

        return References(self.worktree)

    @cached_property
    def history(self) -> "GitHistory":
        from superclawd_ls.code.history import GitHistory

        return GitHistory(self.root)

    @cached_property
    def _files(self) -> "Files":
        from superclawd_ls.code.files import Files

        return Files(self.worktree)

    @cached_property
    def _tracker(self) -> "Tracker":
        from superclawd_ls.anchors.tracker import Tracker

        return Tracker(self._files, self.history, self._waypoints)
