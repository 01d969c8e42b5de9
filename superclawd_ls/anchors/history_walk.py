"""Following code through the commits since it was pinned, where one jump is unsure."""

import functools
import time
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.anchors import matcher, moves, traces
from superclawd_ls.anchors.queries import CodeMatch, PinQuery
from superclawd_ls.anchors.survey import commits_of, file_ranking, nearest
from superclawd_ls.code import file_versions, word_filters
from superclawd_ls.code.ancestry import Ancestry
from superclawd_ls.code.file_versions import NO_FILE, FileStep
from superclawd_ls.code.history import Difference, GitHistory, MissingHistory
from superclawd_ls.code.languages import family_of
from superclawd_ls.code.source import SourceFile
from superclawd_ls.model.pins import Pin, Provenance
from superclawd_ls.model.waypoint import Fate, Waypoint
from superclawd_ls.system.batches import batches
from superclawd_ls.system.git import GitFailed
from superclawd_ls.system.logs import best_effort
from superclawd_ls.system.priority import give_way

_CPU_SECONDS = 20.0  # for all pins; the next walk goes on from there
_FILES_READ = 200  # of those that one commit changed
_FILES_PARSED = 12
_KEPT_CHARS = 3_000_000  # of parsed files, so that the pins of one file share its versions
_VERSIONS_AT_ONCE = 16


class Walked(NamedTuple):
    pin: Pin
    waypoint: Waypoint
    replaced: Waypoint | None  # the earlier walk that this one went on from


class _LastSeen(NamedTuple):
    source: SourceFile
    match: CodeMatch
    commit: str


class _Walker:
    """One pin on its way through the history."""

    def __init__(self, pin: Pin, commit: str, earlier: Waypoint | None) -> None:
        self.pin = pin
        self.earlier = earlier
        self.commit = commit  # how far it has come
        self.query = PinQuery((earlier and earlier.pin) or pin)
        self.path = self.query.pin.path or ""
        # Code that was pinned on a branch or before its commit may only arrive later.
        made = pin.provenance or Provenance()
        is_there = made.committed and made.commit == commit
        self.fate: Fate = earlier.fate if earlier else "there" if is_there else "unseen"
        self._last_seen: _LastSeen | None = None

    def saw(self, source: SourceFile, match: CodeMatch, commit: str) -> None:
        self._last_seen, self.path, self.fate = (
            _LastSeen(source, match, commit),
            source.path,
            "there",
        )

    def repin(self) -> None:
        """Make the code as it was last seen the one to search for."""
        if seen := self._last_seen:
            pin = traces.record(seen.source, seen.match.first, seen.match.last).pin
            made = Provenance(commit=seen.commit, committed=True)
            self.query, self._last_seen = PinQuery(replace(pin, provenance=made)), None

    def result(self) -> Walked:
        seen = self._last_seen
        if seen and not (seen.match.is_same and self.path == self.query.pin.path):
            self.repin()
        later = None if self.query.pin is self.pin else self.query.pin
        waypoint = Waypoint(pin=later, head=self.commit, is_committed=True, fate=self.fate)
        return Walked(self.pin, waypoint, self.earlier)


class HistoryWalk:
    """Reads only commits, so what it finds holds for every checkout of them. Not thread-safe."""

    def __init__(self, root: Path, history: GitHistory, head: str) -> None:
        self._history = history
        self._head = head
        self._ancestry = Ancestry(root, head)
        self._ends_at = time.thread_time() + _CPU_SECONDS
        self._blobs: dict[tuple[str, str], str] = {}  # by commit and path
        self._needed_paths = defaultdict[str, set[str]](set)  # by commit, until they are read
        self._changed = functools.lru_cache(maxsize=64)(history.differences_between)
        self._texts = functools.lru_cache(maxsize=8)(history.texts_of)
        self._bloom_filters: dict[str, int] = {}  # by blob
        self._sources: dict[tuple[str, str], SourceFile] = {}  # by path and text
        self._kept_chars = 0

    def follow(
        self, pins: Mapping[Pin, Sequence[Waypoint]], with_copy: Container[Pin]
    ) -> Iterator[Walked]:
        """Yield a waypoint for each pin that could be taken further than those that it has.

        `with_copy` are the pins whose code the checkout has, unchanged, in some other place.
        """
        walkers = self._walkers(pins)
        edits = self._ancestry.edits({(each.path, each.commit) for each in walkers})
        for edited in (each for each in walkers if edits[each.path, each.commit]):
            self._needed_paths[edited.commit].add(edited.path)
            self._needed_paths[self._head].add(edited.path)
        for walker in sorted(walkers, key=lambda each: (each.path, each.commit)):
            start = walker.commit
            with best_effort("follow an anchor through the history", MissingHistory):
                while walker.commit != self._head and self._has_time():
                    self._follow_in_file(walker)
                if walker.fate == "gone" and walker.pin in with_copy and self._had_twin(walker.pin):
                    walker.fate = "gone with twin"
            if walker.commit != start:
                yield walker.result()

    def _walkers(self, pins: Mapping[Pin, Sequence[Waypoint]]) -> list[_Walker]:
        """Start each pin at its last walk that the head descends from, or else at its fork."""
        heads = {each.head for known in pins.values() for each in known if each.head}
        forks = self._ancestry.forks({*heads, *(each for pin in pins for each in commits_of(pin))})
        walkers = []
        for pin, known in pins.items():
            walks = (each for each in known if each.is_committed and each.head)
            earlier = next((w for w in walks if forks.get(w.head or "") == w.head), None)
            fork = next(filter(None, map(forks.get, commits_of(pin))), None)
            if (start := earlier.head if earlier else fork) and start != self._head:
                walkers.append(_Walker(pin, start, earlier))
        return walkers

    def _follow_in_file(self, walker: _Walker) -> None:
        """Take the walker to the head, or to the commit in which its code leaves its file."""
        span = path, start = walker.path, walker.commit
        edits, chain = self._ancestry.edits({span})[span], list[FileStep]()
        if edits:
            chain = file_versions.steps(
                edits, self._blob(start, path), self._blob(self._head, path)
            )
        for some in batches(chain, _VERSIONS_AT_ONCE):
            texts = self._texts(tuple(step.blob for step in some if step.blob != NO_FILE))
            for step in some:
                give_way()
                text = texts.get(step.blob)
                self._cross(step, walker, None if text is None else self._source(path, text))
                walker.commit = step.commit
                if walker.path != path or not self._has_time():
                    return
        walker.commit = self._head

    def _blob(self, commit: str, path: str) -> str:
        """Return git's hash of a file. One run of git serves all the walkers."""
        if (commit, path) not in self._blobs:
            paths = {path, *self._needed_paths.pop(commit, ())}
            found = self._history.blobs_at(commit, paths)
            self._blobs |= {(commit, each): found.get(each, NO_FILE) for each in paths}
        return self._blobs[commit, path]

    def _cross(self, step: FileStep, walker: _Walker, source: SourceFile | None) -> None:
        """Follow the code across one commit. `source` is what that left of its file."""
        query, is_there = walker.query, walker.fate == "there"
        if source and not (is_there or source.words.issuperset(query.clues.name)):
            return
        match = matcher.in_place(query, source) if source else None
        if source and match and matcher.is_close(match):
            walker.saw(source, match, step.commit)
        elif is_there:
            walker.repin()
            if found := self._search(walker.query, step, source):
                walker.saw(*found, step.commit)
                walker.repin()
            else:
                walker.fate = "gone"

    def _search(
        self, query: PinQuery, step: FileStep, home: SourceFile | None
    ) -> tuple[SourceFile, CodeMatch] | None:
        if home is None:
            home = self._renamed(query.pin.path or "", step)
        match = matcher.in_place(query, home) if home else None
        sources = {home.path: home} if home else {}

        def in_other_files() -> Iterator[CodeMatch]:
            for changed, source in self._likely_files(query, step):
                if source.path not in sources:
                    sources[source.path] = source
                    found = list(matcher.displaced(query, source, is_home=False, has_baseline=True))
                    is_old = found and changed.status != "A"
                    old = self._source_at(step.parent, changed.old_path) if is_old else None
                    yield from moves.arrivals(query, found, source, old)

        if not matcher.is_settled(query, match):
            at_home = list(matcher.displaced(query, home, is_home=True)) if home else []
            match = moves.destination(match, at_home, in_other_files)
        return (sources[match.path], match) if match else None

    def _renamed(self, path: str, step: FileStep) -> SourceFile | None:
        for each in self._changed(step.parent, step.commit):
            if each.status == "R" and each.old_path == path:
                return self._source_at(step.commit, each.path)
        return None

    def _likely_files(self, query: PinQuery, step: FileStep) -> list[tuple[Difference, SourceFile]]:
        """Return the files of a commit that the code may have moved to, likeliest first."""
        path = query.pin.path or ""
        changed = {
            each.path: each
            for each in self._changed(step.parent, step.commit)
            if each.status != "D" and family_of(each.path) == family_of(path)
        }
        near = [changed[each] for each in nearest(path, list(changed), _FILES_READ)]
        unread = tuple(each.blob for each in near if each.blob not in self._bloom_filters)
        texts, rank = self._texts(unread), file_ranking(query.pin)
        for blob in unread:
            self._bloom_filters[blob] = word_filters.bloom_filter_of(texts.get(blob) or "")
        ranked = sorted((-rank(self._bloom_filters[each.blob]), each.path) for each in near)
        likely = [changed[other] for score, other in ranked[:_FILES_PARSED] if score]
        texts = texts | self._texts(tuple(each.blob for each in likely if each.blob not in texts))
        return [(each, self._source(each.path, texts.get(each.blob) or "")) for each in likely]

    def _had_twin(self, pin: Pin) -> bool:
        """Return whether another file had the same code when the pin was made."""
        query, path = PinQuery(pin), pin.path or ""
        commit = next(iter(self._ancestry.forks(commits_of(pin))), None)
        words = [word.decode() for word in query.clues.literal or query.clues.rare]
        if not (commit and words):
            return False
        paths: list[str] = []
        with best_effort("look for a twin of removed code", GitFailed):  # as in a partial clone
            paths = self._history.files_with(commit, words)
        others = [each for each in paths if each != path and family_of(each) == family_of(path)]
        sources = (self._source_at(commit, each) for each in nearest(path, others, _FILES_PARSED))
        return any(
            match.is_same
            for source in filter(None, sources)
            for match in matcher.displaced(query, source, is_home=False, has_baseline=True)
        )

    def _source_at(self, commit: str, path: str) -> SourceFile | None:
        text = self._history.text_at(commit, path)
        return None if text is None else self._source(path, text)

    def _source(self, path: str, text: str) -> SourceFile:
        if (path, text) not in self._sources:
            if self._kept_chars + len(text) > _KEPT_CHARS:
                self._sources, self._kept_chars = {}, 0
            self._sources[path, text] = SourceFile(path, text)
            self._kept_chars += len(text)
        return self._sources[path, text]

    def _has_time(self) -> bool:
        return time.thread_time() < self._ends_at
