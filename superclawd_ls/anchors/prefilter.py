"""Ruling out the pins that cannot be in a file. It runs for every pin on every edit."""

from collections.abc import Callable
from typing import NamedTuple

from superclawd_ls.anchors.survey import Snapshot
from superclawd_ls.anchors.trail import Trail
from superclawd_ls.code import word_filters
from superclawd_ls.code.files import BoundedCache, Files
from superclawd_ls.code.languages import family_of
from superclawd_ls.code.source import SourceFile
from superclawd_ls.code.word_filters import Clues
from superclawd_ls.model.pins import Pin

# Shares of a pin's rare words.
_HALF = 0.5
_NEARLY_ALL = 0.75


class _RuledOut(NamedTuple):
    """The pins of other files that were ruled out for one version of a file."""

    around: tuple[str, Snapshot]  # the file's path, and the snapshot without its buffer
    text: str
    absent: set[Pin]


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

    def for_file(self, path: str, snapshot: Snapshot) -> Callable[[Pin], bool]:
        """Return a test of whether a pin may be in the file."""
        source, family = self._files.source(path, snapshot.buffers), family_of(path)
        around = path, snapshot._replace(buffers={**snapshot.buffers, path: ""})
        before, absent = self._ruled_out, set[Pin]()
        self._ruled_out = _RuledOut(around, source.text, absent) if source else None
        if source and before and before.around == around:
            # A pin that was ruled out stays so, unless the edit has some of its words.
            was_absent, edited = before.absent, source.words_edited_since(before.text)
        else:
            was_absent, edited = set(), set()

        def may_have_come(pin: Pin) -> bool:
            clues = word_filters.clues_of(pin)
            is_untouched = pin in was_absent and clues.words and edited.isdisjoint(clues.words)
            if source and not is_untouched and self._may_have_come(pin, clues, source, snapshot):
                return True
            absent.add(pin)
            return False

        def may_be_here(pin: Pin) -> bool:
            if pin.earlier and any(map(may_be_here, pin.earlier)):
                return True
            later = self._trail.later_pins(pin)
            return may_hold(pin) or (bool(later) and any(map(may_hold, later)))

        def may_hold(pin: Pin) -> bool:
            home = pin.path or ""
            if home == path:
                return True
            if pin.start_line is None or pin.trace is None:
                return home not in snapshot.buffers and not self._files.worktree.has(home)
            return family_of(home) == family and may_have_come(pin)

        return may_be_here

    def stays_at_home(self, pin: Pin, snapshot: Snapshot) -> bool:
        """Return whether the pin is ruled out for every file but its own."""
        home = pin.path or ""
        if pin.earlier or not (home in snapshot.buffers or snapshot.survey.stamp(home)):
            return False
        if self._trail.later_pins(pin):
            return False
        is_on_lines = pin.start_line is not None and pin.trace is not None
        return not is_on_lines or self._is_plainly_at_home(pin, snapshot)

    def _may_have_come(
        self, pin: Pin, clues: Clues, source: SourceFile, snapshot: Snapshot
    ) -> bool:
        home, share = pin.path or "", clues.share_of(source.words)
        has_its_words = clues.are_among(source.words, share)
        is_alike = has_its_words or share >= _HALF
        is_namesake = home.rpartition("/")[2] == source.path.rpartition("/")[2]
        if (
            (is_alike or is_namesake)
            and home not in snapshot.buffers
            and not snapshot.survey.stamp(home)
        ):
            # Asking git about a rename is slow, so check the names first.
            has_its_name = source.words.issuperset(clues.name)
            if (is_namesake or has_its_name) and snapshot.survey.successor(pin) == source.path:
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
                words = home.words
                verdict = clues.share_of(words) >= _NEARLY_ALL and words.issuperset(clues.literal)
            self._plainly_at_home[pin] = version, verdict
        return verdict
