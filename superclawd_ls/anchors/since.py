"""Deciding whether the changes since a commit are what made an anchor stale."""

import functools
from collections.abc import Sequence

from superclawd_ls.anchors import blocks, matcher, traces
from superclawd_ls.anchors.queries import CodeMatch, PinQuery
from superclawd_ls.code import word_filters
from superclawd_ls.code.ancestry import Ancestry
from superclawd_ls.code.files import Files
from superclawd_ls.code.history import ChangedPaths, GitHistory, MissingHistory
from superclawd_ls.code.languages import family_of
from superclawd_ls.code.source import SourceFile
from superclawd_ls.code.worktree import Buffers
from superclawd_ls.model.memory import Anchor
from superclawd_ls.model.pins import Pin, Placement
from superclawd_ls.system.batches import batches

_FILES_AT_ONCE = 32


class ChangesSince:
    def __init__(self, files: Files, history: GitHistory, commit: str, buffers: Buffers) -> None:
        self._files = files
        self._history = history
        self._commit = commit
        self._buffers = buffers
        on_disk = history.changes_since(commit, history.uncommitted())
        self._changes: ChangedPaths = {path: path for path in buffers} | on_disk
        self._removed = history.removed_since(commit)
        self._old = functools.lru_cache(maxsize=32)(self._old_source)
        self._old_texts: dict[str, str | None] = {}
        self._bloom_filter = functools.cache(self._build_bloom_filter)
        self._forks: dict[str, str | None] = {}
        self._later_names: dict[str, list[str]] = {}

    def made_stale(self, placed: Sequence[tuple[Pin, Placement]]) -> list[bool]:
        """Return whether each anchor is stale, and was not stale in the same way at the commit."""
        doubted = {pin: at.anchor for pin, at in placed if at.needs_a_look or at.unverified}
        ancestry = Ancestry(self._files.worktree.root, self._commit)
        made = filter(None, (pin.provenance for pin in doubted))
        self._forks = ancestry.forks({each.commit for each in made if each.commit})
        on_files = {pin.path or "" for pin in doubted if pin.start_line is None}
        self._later_names = ancestry.later_names(on_files)
        is_new: dict[Pin, bool] = {}
        for some in batches(doubted.items(), _FILES_AT_ONCE):
            paths = {self._changes.get(at.path or "") for _, at in some if at.start_line}
            wanted = list(filter(None, paths))
            self._old_texts = self._history.texts_at(self._commit, wanted) if wanted else {}
            is_new |= {pin: self._may_be_new(pin, anchor) for pin, anchor in some}
        return [is_new.get(pin, False) for pin, _ in placed]

    def _old_source(self, path: str) -> SourceFile | None:
        if path not in self._old_texts:
            return self._history.source_at(self._commit, path)
        text = self._old_texts[path]
        return None if text is None else SourceFile(path, text)

    def _may_be_new(self, pin: Pin, anchor: Anchor) -> bool:
        try:
            return self._is_new(pin, anchor)
        except MissingHistory:
            return True

    def _is_new(self, pin: Pin, anchor: Anchor) -> bool:
        if self._is_about_later_code(pin):
            return True
        if anchor.state in ("changed", "current"):
            return anchor.path in self._changes and not self._was_the_same(pin, anchor)
        if pin.start_line is None:
            names = pin.path, *self._later_names[pin.path or ""]
            return any(name in self._removed for name in names)
        return any(map(self._was_there, (pin, *pin.earlier)))

    def _is_about_later_code(self, pin: Pin) -> bool:
        """Return whether the pinned code was written on this branch, after the commit."""
        made = pin.provenance
        if made is None:
            return False
        if made.committed and made.commit in (self._commit, made.base):
            return False  # it was there already, or was written on the main branch
        return self._forks.get(made.commit or "") == self._commit

    def _was_the_same(self, pin: Pin, anchor: Anchor) -> bool:
        old_path = self._changes[anchor.path or ""]
        old = self._old(old_path) if old_path else None
        now = self._files.source(anchor.path or "", self._buffers)
        if old is None or now is None or not (anchor.start_line and anchor.end_line):
            return False
        if anchor.state == "changed" and old_path == pin.path:
            as_pinned = matcher.in_place(PinQuery(pin), old)
            if as_pinned and as_pinned.is_same:  # usually known from a digest, with no parsing
                return False
        as_it_is = traces.record(now, anchor.start_line, anchor.end_line).pin
        match = _match(as_it_is, old, is_home=True)
        if not (match and match.is_same):
            return False
        return blocks.around(old, match.first) == blocks.around(now, anchor.start_line)

    def _was_there(self, pin: Pin) -> bool:
        clues, family = word_filters.clues_of(pin), family_of(pin.path or "")
        for path in {*self._removed, *filter(None, self._changes.values())}:
            is_home = path == pin.path
            if is_home or (family_of(path) == family and clues.score(self._bloom_filter(path))):
                old = self._old(path)
                if old and _match(pin, old, is_home=is_home) and not self._is_still_in(pin, path):
                    return True
        return False

    def _is_still_in(self, pin: Pin, path: str) -> bool:
        """Return whether another file still has a match, which is then only similar code."""
        now = self._files.source(path, self._buffers) if path != pin.path else None
        return now is not None and _match(pin, now, is_home=False) is not None

    def _build_bloom_filter(self, path: str) -> int:
        text = self._history.text_at(self._commit, path)
        return word_filters.bloom_filter_of(text or "")


def _match(pin: Pin, source: SourceFile, *, is_home: bool) -> CodeMatch | None:
    query = PinQuery(pin)
    match = matcher.in_place(query, source) if is_home else None
    return match or matcher.clear_winner(list(matcher.displaced(query, source, is_home=is_home)))
