"""Diagnostics: one for each range, on its first line, and one for each match of a guard."""

from collections.abc import Sequence

from lsprotocol import types

from superclawd_ls.lsp.surfaces.file_view import MATCHED, FileView
from superclawd_ls.lsp.surfaces.violations import SOURCE, diagnostic_of
from superclawd_ls.lsp.wire.documents import Document
from superclawd_ls.presentation import wording
from superclawd_ls.service.retrieval import FileNote


def diagnostics_for(document: Document, view: FileView) -> list[types.Diagnostic]:
    if "diagnostics" not in view.surfaces:
        return []
    top = [(0, [n]) for n in view.file_level if view.is_flagged(n) or n.key in view.matched]
    ranges = [(group.first, group.notes) for group in view.groups]
    return [
        *(_diagnostic(document, view, line, notes) for line, notes in (*top, *ranges)),
        *(diagnostic_of(document, violation) for violation in view.violations),
    ]


def _diagnostic(
    document: Document, view: FileView, line: int, notes: Sequence[FileNote]
) -> types.Diagnostic:
    return types.Diagnostic(
        range=document.span(line, line),
        message=wording.printable("\n".join(_message(view, note) for note in notes)),
        severity=min(_severity(view, note) for note in notes),
        source=SOURCE,
        data={"ids": [note.memory.id for note in notes]},
    )


def _message(view: FileView, note: FileNote) -> str:
    matched = MATCHED if note.key in view.matched else None
    message = note.memory.title
    if note.doubt and view.is_flagged(note):
        message = f"{note.doubt.reason.rstrip('.')}. Is “{message.rstrip('.')}” still true?"
    return ": ".join(filter(None, [matched, message]))


def _severity(view: FileView, note: FileNote) -> types.DiagnosticSeverity:
    if view.is_flagged(note):
        return types.DiagnosticSeverity.Warning
    if note.memory.kind == "gotcha" or note.key in view.matched:
        return types.DiagnosticSeverity.Information
    return types.DiagnosticSeverity.Hint
