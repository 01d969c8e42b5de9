"""One look at a whole checkout, for code that is no longer where it was pinned."""

import time
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from superclawd_ls.code import shapes, word_filters
from superclawd_ls.code.files import Files
from superclawd_ls.code.history import Changes, GitHistory, Head, Uncommitted
from superclawd_ls.code.languages import family_of
from superclawd_ls.code.word_filters import Clues
from superclawd_ls.code.worktree import Buffers, Stamp
from superclawd_ls.model.pins import Pin

_TYPING_SECONDS = 10.0
_FILES_READ = 20_000
_FILES_PARSED = 12  # for one pin
_SAME_FILE = 0.6
_MARGIN = 0.1


class Look(NamedTuple):
    """The checkout at one moment."""

    buffers: Buffers
    survey: "Survey"


class Surveyor:
    """Starts surveys, and keeps for the next what git told the last. Not thread-safe."""

    def __init__(self, files: Files, history: GitHistory) -> None:
        self._files = files
        self._history = history
        # Each with the state of the checkout that it holds for.
        self._latest: tuple[object, float, Survey] | None = None
        self._head: tuple[object, float, Head] | None = None
        self._changes: tuple[object, dict[str, Changes | None]] = None, {}

    def survey(self, buffers: Buffers) -> "Survey":
        """While someone types, what git and the unopened files said a moment ago will do."""
        worktree, now = self._files.worktree, time.monotonic()
        git_stamp = worktree.git_stamp()
        state = [git_stamp, *((path, worktree.stamp(path)) for path in buffers)]
        seen, at, survey = self._latest or (None, 0.0, None)
        is_recent = state == seen and now - at < _TYPING_SECONDS
        if not (survey and is_recent and self._files.any_unsaved(buffers)):
            survey = Survey(self._files, self._history, self, git_stamp)
            self._latest = state, now, survey
        return survey

    def head(self) -> Head:
        """Running git costs as much as placing a file's pins, and its own files tell of a move."""
        stamp, now = self._files.worktree.git_stamp(), time.monotonic()
        seen, at, head = self._head or (None, 0.0, None)
        if not (head and stamp and stamp == seen and now - at < _TYPING_SECONDS):
            head = self._history.head()
            self._head = stamp, now, head
        return head

    def changes_by_commit(self, state: object) -> dict[str, Changes | None]:
        """For surveys to fill in and share. Pins come from many commits, each a run of git."""
        if state != self._changes[0]:
            self._changes = state, {}
        return self._changes[1]


class Survey:
    """Each question about the disk or git is asked once. Not thread-safe."""

    def __init__(
        self, files: Files, history: GitHistory, surveyor: Surveyor, git_stamp: object
    ) -> None:
        self.git_stamp = git_stamp
        self._files = files
        self._history = history
        self._surveyor = surveyor
        self._signatures: dict[tuple[str | None, str], list[tuple[str, int]]] = {}
        self._signature_of: dict[str, int] = {}
        self._samples: dict[str, str] = {}
        self._successors: dict[Pin, str | None] = {}
        self._stamps: dict[str, Stamp | None] = {}
        self._promises: dict[Pin, dict[str, float]] = {}
        self._other_branches: dict[str, list[str]] = {}

    @cached_property
    def head(self) -> Head:
        return self._surveyor.head()

    def baseline(self, pin: Pin) -> str | None:
        """A commit that shows what the checkout had beside the pinned code."""
        made = pin.provenance
        commits = (made.commit, made.base) if made else ()
        return next((each for each in commits if self.changes(each) is not None), None)

    def changes(self, commit: str | None) -> Changes | None:
        if commit is None:
            return None
        if commit not in self._changes:
            self._changes[commit] = self._history.changes_since(commit, self._uncommitted)
        return self._changes[commit]

    def versions_on_other_branches(self, path: str) -> list[str]:
        if path not in self._other_branches:
            head = self.head.commit
            found = self._history.versions_on_other_branches(path, head) if head else []
            self._other_branches[path] = found
        return self._other_branches[path]

    def stamp(self, path: str) -> Stamp | None:
        if path not in self._stamps:
            self._stamps[path] = self._files.worktree.stamp(path)
        return self._stamps[path]

    def likely_files(self, pin: Pin, clues: Clues, buffers: Buffers) -> list[str]:
        """Those that have the words of the pinned code, and that it can have been moved to."""
        family = family_of(pin.path or "")
        if pin not in self._promises:
            signed = self._signed(self.baseline(pin), family, pin.path or "")
            scored = ((path, clues.promise(signature)) for path, signature in signed)
            self._promises[pin] = {path: promise for path, promise in scored if promise}
        promises = self._promises[pin] | {
            path: clues.promise(self._files.signature(path, buffers))
            for path in buffers
            if family_of(path) == family
        }
        ranked = sorted(filter(promises.get, promises), key=lambda path: (-promises[path], path))
        return ranked[:_FILES_PARSED]

    def successor(self, pin: Pin) -> str | None:
        """The path that a missing file has now."""
        if pin not in self._successors:
            self._successors[pin] = self._renamed(pin) or self._by_content(pin)
        return self._successors[pin]

    def _renamed(self, pin: Pin) -> str | None:
        changes = self.changes(self.baseline(pin)) or {}
        if found := next((new for new, old in changes.items() if old == pin.path), None):
            return found
        head = self.head.commit
        if head is None or pin.path is None:
            return None
        names = [pin.path, *self._history.later_names(pin.path, head)]
        staged = (new for new, old in (self.changes(head) or {}).items() if old in names)
        return next((path for path in (*names, *staged) if self._files.exists(path, {})), None)

    def _by_content(self, pin: Pin) -> str | None:
        """For a move that git was not told of, or after which it no longer sees a likeness."""
        path, trace = pin.path or "", pin.trace
        if trace is None or pin.start_line is not None:
            return None
        changes = self.changes(self.baseline(pin))
        paths = self._all if changes is None else [p for p, old in changes.items() if old is None]
        name = path.rpartition("/")[2]
        recorded = [shapes.unpack(trace.shape)]
        if self.head.commit and (latest := self._history.text_at(self.head.commit, path)):
            recorded.append(word_filters.sample(latest))
        scores = []
        for other in _nearest(path, [p for p in paths if family_of(p) == family_of(path)]):
            if recorded[0]:
                alike = max(word_filters.overlap(each, self._sample(other)) for each in recorded)
            else:
                alike = float(self._files.worktree.fingerprint(other) == trace.file_digest)
            if alike >= _SAME_FILE:
                has_its_name = other.rpartition("/")[2] == name
                scores.append((alike + _MARGIN * 2 * has_its_name, other))
        scores.sort(reverse=True)
        is_clear = len(scores) == 1 or (len(scores) > 1 and scores[0][0] - scores[1][0] > _MARGIN)
        return scores[0][1] if is_clear else None

    def _sample(self, path: str) -> str:
        if path not in self._samples:
            self._samples[path] = word_filters.sample(self._files.text(path, {}) or "")
        return self._samples[path]

    def _signed(self, commit: str | None, family: str, near: str) -> list[tuple[str, int]]:
        """The files that differ from the commit, or without one all, each with its signature."""
        if (commit, family) not in self._signatures:
            changes = self.changes(commit)
            paths = [
                p for p in (self._all if changes is None else changes) if family_of(p) == family
            ]
            paths = _nearest(near, paths)
            for path in set(paths) - self._signature_of.keys():
                self._signature_of[path] = self._files.signature(path, {})
            self._signatures[commit, family] = [(p, self._signature_of[p]) for p in paths]
        return self._signatures[commit, family]

    @cached_property
    def _all(self) -> list[str]:
        return list(self._files.worktree.list_now())

    @cached_property
    def _uncommitted(self) -> Uncommitted:
        return self._history.uncommitted()

    @cached_property
    def _changes(self) -> dict[str, Changes | None]:
        stamps = list(map(self.stamp, self._uncommitted.edited))
        state = self.git_stamp, self.head.commit, self._uncommitted, stamps
        return self._surveyor.changes_by_commit(state)


def _nearest(path: str, others: list[str]) -> list[str]:
    """As many as may be read. If that is not all, those whose paths start most like this one."""
    if len(others) > _FILES_READ:
        others = sorted(others, key=lambda other: -Prefix.similarity(path, other))
    return others[:_FILES_READ]
