"""Ruling out the pins that cannot be in one file. Every pin passes through it on every edit."""

from collections.abc import Callable
from typing import NamedTuple

from superclawd_ls.anchors.survey import Look
from superclawd_ls.code import word_filters
from superclawd_ls.code.files import Files, Recent
from superclawd_ls.code.languages import family_of
from superclawd_ls.code.source import SourceFile
from superclawd_ls.code.word_filters import Clues
from superclawd_ls.model.pins import Pin

# Shares of a pin's rare words.
_HALF = 0.5
_NEARLY_ALL = 0.75


class _Sifted(NamedTuple):
    """The pins of other files that had not come to one version of a file."""

    around: tuple[str, Look]  # the file's path, and all but its own buffer
    text: str
    absent: set[Pin]


class Prefilter:
    """It goes by words, and asks `has_moved_to`, which parses, last. Not thread-safe."""

    def __init__(self, files: Files, has_moved_to: Callable[[Pin, str, Look], bool]) -> None:
        self._files = files
        self._has_moved_to = has_moved_to
        self._plainly_at_home = Recent[Pin, tuple[object, bool]]()  # with the file's version
        self._sifted: _Sifted | None = None

    def for_file(self, path: str, look: Look) -> Callable[[Pin], bool]:
        """A test of whether a pin may belong in the file."""
        source, family = self._files.source(path, look.buffers), family_of(path)
        around = path, look._replace(buffers={**look.buffers, path: ""})
        before, absent = self._sifted, set[Pin]()
        self._sifted = _Sifted(around, source.text, absent) if source else None
        if source and before and before.around == around:
            # While someone types, only an edit that has some of a pin's words can bring its code.
            was_absent, edited = before.absent, source.words_edited_since(before.text)
        else:
            was_absent, edited = set(), set()

        def may_have_come(pin: Pin) -> bool:
            clues = word_filters.clues_of(pin)
            is_untouched = pin in was_absent and clues.words and edited.isdisjoint(clues.words)
            if source and not is_untouched and self._may_have_come(pin, clues, source, look):
                return True
            absent.add(pin)
            return False

        def may_be_here(pin: Pin) -> bool:
            home = pin.path or ""
            if home == path or (pin.earlier and any(map(may_be_here, pin.earlier))):
                return True
            if pin.start_line is None or pin.trace is None:
                return home not in look.buffers and not self._files.worktree.has(home)
            return family_of(home) == family and may_have_come(pin)

        return may_be_here

    def _may_have_come(self, pin: Pin, clues: Clues, source: SourceFile, look: Look) -> bool:
        home, share = pin.path or "", clues.share_of(source.words)
        has_its_words = clues.are_among(source.words, share)
        is_alike = has_its_words or share >= _HALF
        is_namesake = home.rpartition("/")[2] == source.path.rpartition("/")[2]
        if (is_alike or is_namesake) and home not in look.buffers and not look.survey.stamp(home):
            # Asking git whether this is its file, renamed, takes a moment.
            has_its_name = source.words.issuperset(clues.name)
            if (is_namesake or has_its_name) and look.survey.successor(pin) == source.path:
                return True
        if not has_its_words or self._is_plainly_at_home(pin, look):
            return False
        return self._has_moved_to(pin, source.path, look)

    def _is_plainly_at_home(self, pin: Pin, look: Look) -> bool:
        """Without parsing: its file still has its text, or the words that only it had."""
        path, clues = pin.path or "", word_filters.clues_of(pin)
        version = look.buffers.get(path) or look.survey.stamp(path)
        seen, verdict = self._plainly_at_home.get(pin, ((), False))
        if seen != version:
            home = self._files.glance(path, version, look.buffers)
            is_telling = bool(clues.rare and pin.trace and not pin.trace.clues_repeat)
            verdict = (pin.code or "\0") in home.text
            if is_telling and not verdict:
                words = home.words
                verdict = clues.share_of(words) >= _NEARLY_ALL and words.issuperset(clues.literal)
            self._plainly_at_home[pin] = version, verdict
        return verdict
