"""Code lenses: one on each range, and a summary at the top."""

from collections.abc import Sequence

from lsprotocol import types

from superclawd_ls.lsp.surfaces.file_view import MATCHED, FileView, one_per_memory
from superclawd_ls.lsp.wire.documents import Document
from superclawd_ls.presentation import wording
from superclawd_ls.service.retrieval import FileNote

OPEN = "superclawd.open"


def lenses_for(document: Document, view: FileView) -> list[types.CodeLens]:
    if "code_lens" not in view.surfaces:
        return []
    own = [note for note in view.notes if not _is_only_prompt_match(view, note)]
    counted = one_per_memory([*own, *view.related])
    is_stale = any(map(view.is_flagged, own))
    lenses = [_lens(document, 0, _summary(view, own), counted, is_stale)] if counted else []
    if matched := [note for note in view.file_level if note.key in view.matched]:
        lenses.append(_titled_lens(document, view, 0, matched))
    for group in (*view.groups, *view.guesses):
        lenses.append(_titled_lens(document, view, group.first, group.notes))
    return lenses


def _is_only_prompt_match(view: FileView, note: FileNote) -> bool:
    """Return whether the note has no file, and shows here only as it matches the prompt."""
    is_anchored = any(anchor.path for anchor in note.memory.anchors)
    return note.key in view.matched and note.relation == "file" and not is_anchored


def _summary(view: FileView, own: list[FileNote]) -> str:
    if not own:
        return wording.count(len(view.related), "related memory", "related memories")
    parts = [f"{wording.count_memories(len(one_per_memory(own)))} in this file"]
    for state, label in (("changed", "changed"), ("lost", "lost"), ("current", "in doubt")):
        notes = [n for n in own if n.anchor.state == state and view.is_flagged(n)]
        if notes:
            parts.append(f"⚠ {len(one_per_memory(notes))} {label}")
    if view.related:
        parts.append(f"{len(view.related)} related")
    return " · ".join(parts)


def _titled_lens(
    document: Document, view: FileView, line: int, notes: Sequence[FileNote]
) -> types.CodeLens:
    lead = max(notes, key=lambda note: (note.key in view.matched, view.is_flagged(note)))
    is_stale = view.is_flagged(lead) and lead.relation != "guess"
    prefix = "◆"
    if is_stale:
        prefix = "⚠ Code changed:" if lead.anchor.is_stale else "⚠ In doubt:"
    if lead.relation == "guess":
        prefix = "◇"
    elif lead.key in view.matched:
        prefix = f"★ {MATCHED}: {prefix}".removesuffix(" ◆")
    more = f" (+{len(notes) - 1} more)" if len(notes) > 1 else ""
    edited = " · code edited" if view.is_questioned(lead) else ""
    title = f"{prefix} {wording.label(lead.memory.title)}{edited}{more}"
    return _lens(document, line, title, notes, is_stale)


def _lens(
    document: Document, line: int, title: str, notes: Sequence[FileNote], is_stale: bool
) -> types.CodeLens:
    argument = {"uri": document.uri, "ids": [note.memory.id for note in notes]}
    return types.CodeLens(
        range=document.span(line, line),
        command=types.Command(title=title, command=OPEN, arguments=[argument]),
        data={"stale": is_stale},
    )
