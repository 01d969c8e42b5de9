"""One look at a whole checkout, for code that is no longer where it was pinned."""

from collections.abc import Callable, Hashable
from functools import cached_property

from rapidfuzz.distance import Prefix

from superclawd_ls.anchors import shapes, vocabulary
from superclawd_ls.anchors.files import Buffers, Files
from superclawd_ls.anchors.history import Changes, Head, History, Uncommitted
from superclawd_ls.anchors.languages import family_of
from superclawd_ls.anchors.vocabulary import Clues
from superclawd_ls.anchors.worktree import Stamp
from superclawd_ls.model.pins import Pin

_FILES_READ = 20_000
_FILES_PARSED = 12  # for one pin
_SAME_FILE = 0.6
_MARGIN = 0.1


class Survey:
    """Each question about the disk or git is asked once. Not thread-safe."""

    def __init__(self, files: Files, history: History, head: Callable[[], Head]) -> None:
        self._files = files
        self._history = history
        self._head = head
        self._changes: dict[str | None, Changes | None] = {}
        self._signatures: dict[tuple[str | None, str], list[tuple[str, int]]] = {}
        self._signature_of: dict[str, int] = {}
        self._samples: dict[str, str] = {}
        self._successors: dict[Pin, str | None] = {}
        self._stamps: dict[str, Stamp | None] = {}
        self._promises: dict[Pin, dict[str, float]] = {}
        self._other_branches: dict[str, list[str]] = {}

    @cached_property
    def head(self) -> Head:
        return self._head()

    def baseline(self, pin: Pin) -> str | None:
        """A commit that shows what the checkout had beside the pinned code."""
        made = pin.provenance
        commits = (made.commit, made.base) if made else ()
        return next((each for each in commits if self.changes(each) is not None), None)

    def changes(self, commit: str | None) -> Changes | None:
        if commit not in self._changes:
            changes = self._history.changes_as_of(commit, self._working_tree) if commit else None
            if changes is not None:
                changes = dict.fromkeys(self._uncommitted.untracked) | changes
            self._changes[commit] = changes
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
            recorded.append(vocabulary.sample(latest))
        scores = []
        for other in _nearest(path, [p for p in paths if family_of(p) == family_of(path)]):
            if recorded[0]:
                alike = max(vocabulary.overlap(each, self._sample(other)) for each in recorded)
            else:
                alike = float(self._files.worktree.fingerprint(other) == trace.file_digest)
            if alike >= _SAME_FILE:
                scores.append((alike + _MARGIN * 2 * f"/{other}".endswith(f"/{name}"), other))
        scores.sort(reverse=True)
        is_clear = len(scores) == 1 or (len(scores) > 1 and scores[0][0] - scores[1][0] > _MARGIN)
        return scores[0][1] if is_clear else None

    def _sample(self, path: str) -> str:
        if path not in self._samples:
            self._samples[path] = vocabulary.sample(self._files.text(path, {}) or "")
        return self._samples[path]

    def _signed(self, commit: str | None, family: str, near: str) -> list[tuple[str, int]]:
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
    def _working_tree(self) -> Hashable:
        """Equal for as long as the tracked files are."""
        edited = self._uncommitted.edited.items()
        return self.head.commit, *((path, status, self.stamp(path)) for path, status in edited)


def _nearest(path: str, others: list[str]) -> list[str]:
    if len(others) > _FILES_READ:
        others = sorted(others, key=lambda other: -Prefix.similarity(path, other))
    return others[:_FILES_READ]
