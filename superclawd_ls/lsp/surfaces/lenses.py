"""Code lenses: one on each range, and a summary at the top."""

from collections.abc import Sequence

from lsprotocol import types

from superclawd_ls.lsp.surfaces.view import MATCHED, FileView, distinct
from superclawd_ls.lsp.wire.documents import Document
from superclawd_ls.presentation import wording
from superclawd_ls.service.retrieval import FileNote

OPEN = "superclawd.open"


def lenses_for(document: Document, view: FileView) -> list[types.CodeLens]:
    if "code_lens" not in view.surfaces:
        return []
    own = [note for note in view.notes if not _is_visiting(view, note)]
    counted = distinct([*own, *view.related])
    lenses = [_lens(document, 0, _summary(view, own), counted)] if counted else []
    if matched := [note for note in view.file_level if note.key in view.matched]:
        lenses.append(_lens(document, 0, _label(view, matched), matched))
    for group in (*view.groups, *view.guesses):
        lenses.append(_lens(document, group.first, _label(view, group.notes), group.notes))
    return lenses


def _is_visiting(view: FileView, note: FileNote) -> bool:
    """A prompt's match that is anchored to no file shows in every file, but is not about it."""
    is_anchored = any(anchor.path for anchor in note.memory.anchors)
    return note.key in view.matched and note.relation == "file" and not is_anchored


def _summary(view: FileView, own: list[FileNote]) -> str:
    if not own:
        return wording.count(len(view.related), "related memory", "related memories")
    parts = [f"{wording.count_memories(len(distinct(own)))} in this file"]
    for state in ("changed", "lost"):
        notes = [n for n in own if n.anchor.state == state and view.is_flagged(n)]
        if notes:
            parts.append(f"⚠ {len(distinct(notes))} {state}")
    if view.related:
        parts.append(f"{len(view.related)} related")
    return " · ".join(parts)


def _label(view: FileView, notes: Sequence[FileNote]) -> str:
    lead = max(notes, key=lambda note: (note.key in view.matched, view.is_flagged(note)))
    mark = "⚠ Code changed:" if view.is_flagged(lead) else "◆"
    if lead.relation == "guess":
        mark = "◇"
    elif lead.key in view.matched:
        mark = f"★ {MATCHED}: {mark}".removesuffix(" ◆")
    more = f" (+{len(notes) - 1} more)" if len(notes) > 1 else ""
    return f"{mark} {wording.printable(lead.memory.title)}{more}"


def _lens(document: Document, line: int, title: str, notes: Sequence[FileNote]) -> types.CodeLens:
    argument = {"uri": document.uri, "ids": [note.memory.id for note in notes]}
    return types.CodeLens(
        range=document.span(line, line),
        command=types.Command(title=title, command=OPEN, arguments=[argument]),
    )
