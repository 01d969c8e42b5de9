"""Ruling out the pins that cannot be in a file. It runs for every pin on every edit."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from superclawd_ls.anchors.survey import Snapshot
from superclawd_ls.anchors.trail import Trail
from superclawd_ls.code import word_filters
from superclawd_ls.code.files import BoundedCache, Files
from superclawd_ls.code.languages import family_of
from superclawd_ls.code.source import SourceFile
from superclawd_ls.code.word_filters import Clues
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.waypoint import key_of
from superclawd_ls.system.deadline import OutOfTime
from superclawd_ls.system.git import GitError
from superclawd_ls.system.priority import is_background

# Shares of a pin's rare words.
_HALF = 0.5
_NEARLY_ALL = 0.75

_NEAR_LINES = 150

_Absent = dict[Pin, frozenset[bytes]]  # each with the words that an edit needs to bring it in


class _RuledOut(NamedTuple):
    """The pins of other files that were ruled out for one version of a file."""

    around: tuple[str, Snapshot]  # the file's path, and the snapshot without its buffer
    text: str
    absent: _Absent


class Prefilter:
    """Tests words first, and calls `has_moved_to`, which parses, last. Not thread-safe."""

    def __init__(
        self, files: Files, trail: Trail, has_moved_to: Callable[[Pin, str, Snapshot], bool]
    ) -> None:
        self._files = files
        self._trail = trail
        self._has_moved_to = has_moved_to
        self._plainly_at_home = BoundedCache[Pin, tuple[object, bool]]()  # with the file's version
        self._ruled_out: _RuledOut | None = None

    def likely_in(self, path: str, pins: Mapping[int, Pin], snapshot: Snapshot) -> list[int]:
        """Return the positions of the pins that may be in the file."""
        source = self._files.source(path, snapshot.buffers)
        absent = self._still_absent(source, snapshot) if source else {}
        followed = self._trail.keys_with_later_pins()

        def may_be_here(pin: Pin) -> bool:
            if pin.earlier and any(map(may_be_here, pin.earlier)):
                return True
            later = self._trail.later_pins(pin) if followed and key_of(pin) in followed else ()
            for each in (pin, *later):
                if each not in absent and self._may_be_in(each, path, source, snapshot, absent):
                    return True
            return False

        likely = []
        for at, pin in pins.items():
            try:
                if may_be_here(pin):
                    likely.append(at)
            except (GitError, OutOfTime) as error:
                snapshot.survey.note_failure(error)
        return likely

    def stays_at_home(self, pin: Pin, snapshot: Snapshot) -> bool:
        """Return whether the pin is ruled out for every file but its own."""
        home = pin.path or ""
        if pin.earlier or not (home in snapshot.buffers or snapshot.survey.stamp(home)):
            return False
        if self._trail.later_pins(pin):
            return False
        is_on_lines = pin.start_line is not None and pin.trace is not None
        return not is_on_lines or self._is_plainly_at_home(pin, snapshot)

    def _still_absent(self, source: SourceFile, snapshot: Snapshot) -> _Absent:
        """Return the pins ruled out before the latest edit, unless that has some of their words.

        What the caller adds to the result is kept for the next edit.
        """
        around = source.path, snapshot._replace(buffers={**snapshot.buffers, source.path: ""})
        before, absent = self._ruled_out, {}
        if before and before.around == around:
            edited = source.words_edited_since(before.text)
            absent = {p: words for p, words in before.absent.items() if edited.isdisjoint(words)}
        if not is_background():  # a pass over all open files would displace the one typed in
            self._ruled_out = _RuledOut(around, source.text, absent)
        return absent

    def _may_be_in(
        self, pin: Pin, path: str, source: SourceFile | None, snapshot: Snapshot, absent: _Absent
    ) -> bool:
        """Test one version of a pin. If the file's words rule it out, add it to `absent`."""
        home = pin.path or ""
        if home == path:
            return True
        if pin.start_line is None or pin.trace is None:
            return home not in snapshot.buffers and not self._files.worktree.has(home)
        if source is None or family_of(home) != family_of(path):
            return False
        clues = word_filters.clues_of(pin)
        if self._may_have_come(pin, clues, source, snapshot):
            return True
        if clues.words:
            absent[pin] = clues.words
        return False

    def _may_have_come(
        self, pin: Pin, clues: Clues, source: SourceFile, snapshot: Snapshot
    ) -> bool:
        home, share = pin.path or "", clues.share_of(source.words)
        has_its_words = clues.are_among(source.words, share)
        is_alike = (has_its_words or share >= _HALF) and source.words.issuperset(clues.name)
        if is_alike or home.rpartition("/")[2] == source.path.rpartition("/")[2]:
            # Asking git about a rename is slow, so it comes after the words and names.
            is_missing = home not in snapshot.buffers and not snapshot.survey.stamp(home)
            if is_missing and snapshot.survey.successor(pin) == source.path:
                return True
        if not has_its_words or self._is_plainly_at_home(pin, snapshot):
            return False
        return self._has_moved_to(pin, source.path, snapshot)

    def _is_plainly_at_home(self, pin: Pin, snapshot: Snapshot) -> bool:
        """Return whether the pin's own file still has its text or its unique words."""
        path, clues = pin.path or "", word_filters.clues_of(pin)
        version = snapshot.buffers.get(path) or snapshot.survey.stamp(path)
        seen, verdict = self._plainly_at_home.get(pin, ((), False))
        if seen != version:
            home = self._files.peek(path, version, snapshot.buffers)
            is_distinctive = bool(clues.rare and pin.trace and not pin.trace.clues_repeat)
            verdict = (pin.code or "\0") in home.text
            if is_distinctive and not verdict:
                # Edited code is seldom far off, and splitting all of a long file is slow.
                line = pin.start_line or 1
                nearby = word_filters.words_in(home.excerpt(line - _NEAR_LINES, line + _NEAR_LINES))
                verdict = _has_nearly_all(nearby, clues) or _has_nearly_all(home.words, clues)
            self._plainly_at_home[pin] = version, verdict
        return verdict


def _has_nearly_all(words: set[bytes], clues: Clues) -> bool:
    return clues.share_of(words) >= _NEARLY_ALL and words.issuperset(clues.literal)
