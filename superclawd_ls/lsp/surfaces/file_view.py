"""A snapshot of what one open file shows. Surfaces draw from it without reading the store."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from superclawd_ls.model.settings import Settings
from superclawd_ls.service.assistants import with_matches
from superclawd_ls.service.core import Session
from superclawd_ls.service.guards import Violation
from superclawd_ls.service.retrieval import (
    FileNote,
    Guessed,
    doubted_rules,
    guess_symbols,
    notes_for,
    rules_after_edit,
)

MATCHED = "Matches the prompt"

_MINIFIED_LINE_CHARS = 10_000
_SURFACES = {
    "hover": "hover",
    "code_lens": "codeLens",
    "diagnostics": "diagnostics",
    "code_actions": "codeActions",
}


class NoteGroup(Struct, frozen=True):
    """The notes on one range. Lines are zero-based."""

    first: int
    last: int
    notes: tuple[FileNote, ...]


class FileView(Struct, frozen=True, kw_only=True):
    root: Path | None = None
    surfaces: frozenset[str] = frozenset()  # the enabled surfaces, by their settings' names
    groups: tuple[NoteGroup, ...] = ()
    file_level: tuple[FileNote, ...] = ()
    # The keys of memories shown in high doubt, and in any. A save adds keys, and typing does not.
    flagged: frozenset[int] = frozenset()
    questioned: frozenset[int] = frozenset()
    matched: frozenset[int] = frozenset()  # the keys that match an assistant's latest prompt
    guesses: tuple[NoteGroup, ...] = ()  # file-level notes, repeated on their likeliest symbol
    guessed: Guessed = {}
    related: tuple[FileNote, ...] = ()  # similar in meaning; shown only in the summary lens
    violations: tuple[Violation, ...] = ()  # the matches of guards

    @property
    def notes(self) -> list[FileNote]:
        return [*self.file_level, *(note for group in self.groups for note in group.notes)]

    def is_flagged(self, note: FileNote) -> bool:
        return note.key in self.flagged and _is_doubted(note)

    def is_questioned(self, note: FileNote) -> bool:
        """Return whether the note gets the quiet mark of low doubt."""
        return note.key in self.questioned and note.doubt is not None and not self.is_flagged(note)

    def notes_on(self, first: int, last: int) -> list[FileNote]:
        """Return one note per memory that overlaps these lines, the innermost range first."""
        groups = (*self.groups, *self.guesses)
        touched = [group for group in groups if group.first <= last and first <= group.last]
        touched.sort(key=lambda group: group.last - group.first)
        notes = [note for group in touched for note in group.notes]
        return one_per_memory([*notes, *(self.file_level if first == 0 else ())])


def _is_doubted(note: FileNote) -> bool:
    return note.doubt is not None and note.doubt.level == "high"


def one_per_memory(notes: list[FileNote]) -> list[FileNote]:
    first_notes: dict[int, FileNote] = {}
    for note in notes:
        first_notes.setdefault(note.key, note)
    return list(first_notes.values())


def _group_by_range(notes: list[FileNote]) -> tuple[NoteGroup, ...]:
    ranges: dict[tuple[int, int], list[FileNote]] = {}
    for note in notes:
        if first := note.anchor.start_line:
            ranges.setdefault((first - 1, (note.anchor.end_line or first) - 1), []).append(note)
    return tuple(NoteGroup(*span, tuple(one_per_memory(on_it))) for span, on_it in ranges.items())


def build_view(
    session: Session,
    file: Path,
    text: str,
    *,
    is_saved: bool,
    previous: FileView,
    options: Mapping[str, object],
) -> FileView:
    root = session.location.root
    if not file.is_relative_to(root):
        return FileView()
    path = session.location.relative(file)
    notes = notes_for(session, path, text)
    guesses, guessed = guess_symbols(
        session, path, text, notes, {} if is_saved else previous.guessed
    )
    notes, matched = with_matches(session, path, notes)
    notes += (
        doubted_rules(session, path, text) if is_saved else rules_after_edit(previous.notes, text)
    )
    flagged = frozenset(note.key for note in notes if _is_doubted(note))
    questioned = frozenset(note.key for note in notes if note.doubt)
    is_news = flagged - previous.flagged or questioned - previous.questioned
    if is_news and not (is_saved or _is_on_disk(file, text)):
        flagged, questioned = flagged & previous.flagged, questioned & previous.questioned
    return FileView(
        root=root,
        surfaces=_enabled_surfaces(session.settings, options),
        groups=_group_by_range(notes),
        file_level=tuple(one_per_memory([note for note in notes if not note.anchor.start_line])),
        flagged=flagged,
        questioned=questioned,
        matched=matched,
        guesses=_group_by_range(guesses),
        guessed=guessed,
    )


def build_cell_view(session: Session, notebook: Path, options: Mapping[str, object]) -> FileView:
    """Return what a notebook's cell shows: the notebook's memories, as those of a whole file."""
    root = session.location.root
    if not notebook.is_relative_to(root):
        return FileView()
    notes = one_per_memory(notes_for(session, session.location.relative(notebook)))
    surfaces = _enabled_surfaces(session.settings, options)
    return FileView(root=root, surfaces=surfaces, file_level=tuple(notes))


def is_minified(text: str) -> bool:
    """Return whether a line is so long that comparing it at every keystroke would be slow."""
    return max(map(len, text.split("\n"))) > _MINIFIED_LINE_CHARS


def is_edit_in_place(file: Path, before: str, text: str) -> bool:
    """Return whether an edit kept the number of lines, and was not a reload of the file."""
    return text.count("\n") == before.count("\n") and not _is_on_disk(file, text)


def _is_on_disk(file: Path, text: str) -> bool:
    """Return whether `text` equals the file. Editors report a reload as an edit, not a save."""
    try:
        return file.read_text("utf-8-sig", errors="replace").splitlines() == text.splitlines()
    except OSError:
        return False


def _enabled_surfaces(settings: Settings, options: Mapping[str, object]) -> frozenset[str]:
    """Return the surfaces that neither our settings nor the editor's options switch off."""
    return frozenset(
        name
        for name, camel_name in _SURFACES.items()
        if getattr(settings, name) and options.get(camel_name, options.get(name)) is not False
    )
