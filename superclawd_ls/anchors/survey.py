"""Searching a whole checkout for code that is no longer where it was pinned."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from superclawd_ls.code import distances, shapes, word_filters
from superclawd_ls.code.ancestry import Ancestry, FileSpan
from superclawd_ls.code.files import Files
from superclawd_ls.code.history import ChangedPaths, GitHistory, Head, Uncommitted
from superclawd_ls.code.languages import family_of
from superclawd_ls.code.source import SourceFile
from superclawd_ls.code.word_filters import Clues
from superclawd_ls.code.worktree import Buffers, Stamp
from superclawd_ls.model.pins import Pin
from superclawd_ls.system import deadline, priority
from superclawd_ls.system.git import GitTimeout
from superclawd_ls.system.logs import log

_TYPING_SECONDS = 10.0
_FILES_READ = 20_000
_FILES_PARSED = 12  # for one pin
_LEFT_OUT_READ = 50  # each costs a run of git
_SAME_FILE = 0.6
_MARGIN = 0.1


class Snapshot(NamedTuple):
    """The state of the checkout that one request works from."""

    buffers: Buffers
    survey: "Survey"


class Surveyor:
    """Creates surveys, and caches git's answers between them. Not thread-safe."""

    def __init__(self, files: Files, history: GitHistory) -> None:
        self._files = files
        self._history = history
        # Each cached value is stored with the state of the checkout that it is valid for.
        self._latest: tuple[object, float, Survey] | None = None
        self._head: tuple[object, float, Head] | None = None
        self._changes: tuple[object, dict[str, ChangedPaths]] = None, {}
        self._ancestry: tuple[object, Ancestry] | None = None
        self._left_out: tuple[object, set[str]] | None = None

    def survey(self, buffers: Buffers) -> "Survey":
        """Return a new survey, or the last one if it is recent and only unsaved text changed."""
        worktree, now = self._files.worktree, time.monotonic()
        git_stamp = worktree.git_stamp()
        state = [git_stamp, *((path, worktree.stamp(path)) for path in buffers)]
        seen, at, survey = self._latest or (None, 0.0, None)
        is_recent = state == seen and now - at < _TYPING_SECONDS
        if not (survey and is_recent and self._files.any_unsaved(buffers)):
            survey = Survey(self._files, self._history, self, git_stamp)
            if buffers:  # a chore has none, and must not displace the survey that typing uses
                self._latest = state, now, survey
        return survey

    def head(self) -> Head:
        """Return HEAD, cached while git's own files are unchanged, as running git is slow."""
        stamp, now = self._files.worktree.git_stamp(), time.monotonic()
        seen, at, head = self._head or (None, 0.0, None)
        if not (head and stamp and stamp == seen and now - at < _TYPING_SECONDS):
            head = self._history.head()
            self._head = stamp, now, head
        return head

    def ancestry(self, head: Head, git_stamp: object) -> Ancestry | None:
        """Return the history behind HEAD, or None before the first commit."""
        if head.commit is None:
            return None
        state = head.commit, head.is_shallow and git_stamp
        if self._ancestry is None or self._ancestry[0] != state:
            self._ancestry = state, Ancestry(self._files.worktree.root, head.commit)
        return self._ancestry[1]

    def left_out(self, git_stamp: object) -> set[str]:
        """Return the files outside a sparse checkout, cached while git's index is unchanged."""
        if self._left_out is None or self._left_out[0] != git_stamp or not git_stamp:
            self._left_out = git_stamp, self._files.worktree.outside_sparse_checkout()
        return self._left_out[1]

    def changes_by_commit(self, state: object) -> dict[str, ChangedPaths]:
        """Return the cache of diffs that surveys share, emptied if `state` has changed."""
        if state != self._changes[0]:
            self._changes = state, {}
        return self._changes[1]


class Survey:
    """Asks the disk and git about a checkout, and caches every answer. Not thread-safe."""

    def __init__(
        self, files: Files, history: GitHistory, surveyor: Surveyor, git_stamp: object
    ) -> None:
        self.git_stamp = git_stamp
        self._files = files
        self._history = history
        self._surveyor = surveyor
        self._bloom_filters: dict[tuple[str | None, str], list[tuple[str, int]]] = {}
        self._bloom_filter_of: dict[str, int] = {}
        self._minhashes: dict[str, str] = {}
        self._successors: dict[Pin, str | None] = {}
        self._stamps: dict[str, Stamp | None] = {}
        self._scores: dict[Pin, dict[str, float]] = {}
        self._timeout: str | None = None
        self._announced: Iterable[Pin] = ()
        self._sought: dict[Pin, None] = {}  # an ordered set
        self._forks: dict[str, str | None] = {}
        self._unknown_commits: set[str] = set()
        self._later_names: dict[str, list[str]] = {}
        self._versions: dict[FileSpan, list[str]] = {}
        self._other_branches: dict[str, list[str]] = {}

    def expect(self, pins: Iterable[Pin]) -> None:
        """Name the pins that may need the history, so that one walk serves them all.

        They are not iterated until it is needed.
        """
        self._announced = pins

    def check_time(self) -> None:
        """Raise if a deadline has passed, or git has hung: it is not waited for once per pin.

        It comes before each slow step, so a search in the background stops here for urgent work.
        """
        priority.allow_interruption()
        deadline.check()
        if self._timeout:
            raise GitTimeout(self._timeout)

    def note_failure(self, error: Exception) -> None:
        log.info("could not follow an anchor (%s)", error)
        if isinstance(error, GitTimeout):
            self._timeout = str(error)

    @cached_property
    def head(self) -> Head:
        self.check_time()
        return self._surveyor.head()

    def baseline(self, pin: Pin) -> str | None:
        """Return a known commit that shows the checkout as it was when the pin was made."""
        return next(filter(self._knows, commits_of(pin)), None)

    def changes(self, commit: str | None) -> ChangedPaths | None:
        """Compare the working tree with a known commit."""
        if commit is None or self._ancestry is None:
            return None
        if commit not in self._changes:
            self.check_time()
            if commit == self.head.commit:
                self._changes[commit] = self._history.changes_since(commit, self._uncommitted)
            else:
                upcoming = filter(None, map(self.baseline, self._expected()))
                self._changes[commit] = self._with_uncommitted(
                    self._ancestry.changes(commit, upcoming)
                )
        return self._changes[commit]

    def _with_uncommitted(self, committed: ChangedPaths) -> ChangedPaths:
        """Extend the changes up to HEAD with those that are not committed."""
        gone = {path for path, status in self._uncommitted.edited.items() if "D" in status}
        since_head = self.changes(self.head.commit) or {}
        return {path: old for path, old in committed.items() if path not in gone} | {
            path: old and committed.get(old, old) for path, old in since_head.items()
        }

    def fork(self, pin: Pin) -> str | None:
        """Return the newest commit that HEAD shares with the branch that the pin was made on."""
        return next(filter(None, (self._forks[c] for c in commits_of(pin) if self._knows(c))), None)

    def descends_from(self, pin: Pin) -> bool:
        """Return whether HEAD descends from a commit that had the code as it was pinned."""
        made = pin.provenance
        return bool(made and made.committed and self.fork(pin) == made.commit)

    def is_in_history(self, commit: str | None) -> bool:
        """Return whether HEAD is this commit or descends from it. None is before every commit."""
        if commit is None or commit == self.head.commit:
            return True
        return self._knows(commit) and self._forks[commit] == commit

    def versions(self, pin: Pin) -> list[str]:
        """Return the latest commits since the `fork` that changed the pin's file."""
        span = pin.path or "", self.fork(pin)
        if span not in self._versions and self._ancestry:
            spans = {(each.path or "", self.fork(each)) for each in self._unmerged()}
            self._versions |= self._ancestry.versions({span, *spans})
        return self._versions.get(span, [])

    def versions_on_other_branches(self, path: str) -> list[str]:
        if path not in self._other_branches and self._ancestry:
            paths = {path, *(each.path or "" for each in self._unmerged())}
            self._other_branches |= self._ancestry.versions_on_other_branches(paths)
        return self._other_branches.get(path, [])

    def is_left_out(self, path: str) -> bool:
        """Return whether the file is missing only because the checkout is sparse."""
        return path in self._left_out

    def stamp(self, path: str) -> Stamp | None:
        if path not in self._stamps:
            self._stamps[path] = self._files.worktree.stamp(path)
        return self._stamps[path]

    def likely_files(self, pin: Pin, buffers: Buffers) -> list[str]:
        """Return the files that the pinned code may have moved to, likeliest first."""
        family, rank = family_of(pin.path or ""), file_ranking(pin)
        if pin not in self._scores:
            filtered = self._with_bloom_filters(self.baseline(pin), family, pin.path or "")
            scored = ((path, rank(bloom_filter)) for path, bloom_filter in filtered)
            self._scores[pin] = {path: score for path, score in scored if score}
        scores = self._scores[pin] | {
            path: rank(self._files.bloom_filter(path, buffers))
            for path in buffers
            if family_of(path) == family
        }
        ranked = sorted(filter(scores.get, scores), key=lambda path: (-scores[path], path))
        return ranked[:_FILES_PARSED]

    def likely_left_out(self, pin: Pin, clues: Clues) -> Iterator[SourceFile]:
        """Yield the changed files outside a sparse checkout that the code may have moved to."""
        path = pin.path or ""
        changed = self._left_out and self._left_out.intersection(
            self.changes(self.baseline(pin)) or ()
        )
        paths = sorted(each for each in changed if family_of(each) == family_of(path))
        for each in nearest(path, paths, _LEFT_OUT_READ):
            self.check_time()
            text = self._history.text_at(self.head.commit or "", each)
            if text and clues.score(word_filters.bloom_filter_of(text)):
                yield SourceFile(each, text)

    def successor(self, pin: Pin) -> str | None:
        """Return the new path of a pin's missing file, if it was moved or renamed."""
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
        if pin.path not in self._later_names and self._ancestry:
            paths = {each.path or "" for each in self._expected()}
            missing = {path for path in paths if not self._files.worktree.has(path)}
            self._later_names |= self._ancestry.later_names({pin.path, *missing})
        names = [pin.path, *self._later_names[pin.path]]
        staged = (new for new, old in (self.changes(head) or {}).items() if old in names)
        return next(filter(self._is_in_checkout, (*names, *staged)), None)

    def _is_in_checkout(self, path: str) -> bool:
        return self._files.exists(path, {}) or self.is_left_out(path)

    def _knows(self, commit: str) -> bool:
        if self._ancestry is None:
            return False
        if commit not in self._forks and commit not in self._unknown_commits:
            self.check_time()
            others = [] if self._ancestry.has_fork_of(commit) else self._expected()
            commits = {commit, *(each for pin in others for each in commits_of(pin))}
            self._forks |= self._ancestry.forks(commits)
            self._unknown_commits |= commits - self._forks.keys()
        return commit in self._forks

    def _expected(self) -> list[Pin]:
        self.check_time()
        self._sought |= {each: None for pin in self._announced for each in (pin, *pin.earlier)}
        self._announced = ()
        return list(self._sought)

    def _unmerged(self) -> list[Pin]:
        """Return the expected pins whose code this branch may never have had."""
        return [pin for pin in self._expected() if pin.provenance and not self.descends_from(pin)]

    def _by_content(self, pin: Pin) -> str | None:
        """Find a moved file by its content, for when git does not report a rename."""
        path, trace = pin.path or "", pin.trace
        if trace is None or pin.start_line is not None:
            return None
        changes = self.changes(self.baseline(pin))
        paths = (
            self._all_files if changes is None else [p for p, old in changes.items() if old is None]
        )
        name = path.rpartition("/")[2]
        recorded = [shapes.unpack(trace.shape)]
        if self.head.commit and (latest := self._history.text_at(self.head.commit, path)):
            recorded.append(word_filters.minhash(latest))
        scores = []
        for other in nearest(path, [p for p in paths if family_of(p) == family_of(path)]):
            if recorded[0]:
                alike = max(
                    word_filters.minhash_similarity(each, self._minhash(other)) for each in recorded
                )
            else:
                alike = float(self._files.worktree.fingerprint(other) == trace.file_digest)
            if alike >= _SAME_FILE:
                has_its_name = other.rpartition("/")[2] == name
                scores.append((alike + _MARGIN * 2 * has_its_name, other))
        scores.sort(reverse=True)
        is_clear = len(scores) == 1 or (len(scores) > 1 and scores[0][0] - scores[1][0] > _MARGIN)
        return scores[0][1] if is_clear else None

    def _minhash(self, path: str) -> str:
        if path not in self._minhashes:
            self.check_time()
            self._minhashes[path] = word_filters.minhash(self._files.text(path, {}) or "")
        return self._minhashes[path]

    def _with_bloom_filters(
        self, commit: str | None, family: str, near: str
    ) -> list[tuple[str, int]]:
        """Return each file changed since the commit (all, without one) with its Bloom filter."""
        if (commit, family) not in self._bloom_filters:
            changes = self.changes(commit)
            among = self._all_files if changes is None else changes
            paths = nearest(near, [path for path in among if family_of(path) == family])
            for path in set(paths) - self._bloom_filter_of.keys():
                self.check_time()
                self._bloom_filter_of[path] = self._files.bloom_filter(path, {})
            self._bloom_filters[commit, family] = [(p, self._bloom_filter_of[p]) for p in paths]
        return self._bloom_filters[commit, family]

    @cached_property
    def _ancestry(self) -> Ancestry | None:
        return self._surveyor.ancestry(self.head, self.git_stamp)

    @cached_property
    def _left_out(self) -> set[str]:
        self.check_time()
        return self._surveyor.left_out(self.git_stamp)

    @cached_property
    def _all_files(self) -> list[str]:
        self.check_time()
        return list(self._files.worktree.list_now())

    @cached_property
    def _uncommitted(self) -> Uncommitted:
        self.check_time()
        return self._history.uncommitted()

    @cached_property
    def _changes(self) -> dict[str, ChangedPaths]:
        stamps = list(map(self.stamp, self._uncommitted.edited))
        state = self.git_stamp, self.head.commit, self._uncommitted, stamps
        return self._surveyor.changes_by_commit(state)


@lru_cache(maxsize=256)
def file_ranking(pin: Pin) -> Callable[[int], float]:
    """Return a score for a file's Bloom filter, which is 0 if the file is not worth parsing.

    Among files with the same rare words, those that have more of the pin's other words win.
    """
    clues = word_filters.clues_of(pin)
    words = word_filters.bloom_filter_of(pin.code or "")
    weight = _MARGIN / (words.bit_count() or 1)

    def rank(bits: int) -> float:
        score = clues.score(bits)
        return score and score + weight * (words & bits).bit_count()

    return rank


def commits_of(pin: Pin) -> list[str]:
    made = pin.provenance
    return [each for each in (made.commit, made.base) if each] if made else []


def nearest(path: str, others: list[str], limit: int = _FILES_READ) -> list[str]:
    """Limit the paths, preferring those that share a prefix with `path`."""
    if len(others) > limit:
        others = sorted(others, key=lambda other: -distances.Prefix.similarity(path, other))
    return others[:limit]
