"""Code actions. They include everything that lenses offer, as some editors have no lenses."""

from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from superclawd_ls.lsp.surfaces.file_view import FileView, one_per_memory
from superclawd_ls.lsp.wire.documents import Document
from superclawd_ls.presentation import wording
from superclawd_ls.service.retrieval import FileNote

_MEMORIES_OFFERED = 5
_TITLE_CHARS = 44


def actions_for(
    document: Document, view: FileView, params: types.CodeActionParams
) -> list[types.CodeAction]:
    if "code_actions" not in view.surfaces:
        return []
    span, wanted = params.range, params.context.only
    # Any action shows a light bulb, so automatic requests get actions only for stale memories.
    is_automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    here = view.notes_on(span.start.line, span.end.line)[:_MEMORIES_OFFERED]
    here.sort(key=lambda note: not note.anchor.is_stale)  # stale first, next to their repairs
    found = [*_repairs(view, here, span)]
    found += [
        each for note in here if view.is_flagged(note) or not is_automatic for each in _edits(note)
    ]
    if not is_automatic:
        found.append(_remember(span))
    actions = [_code_action(document, *each) for each in found]
    return [action for action in actions if not wanted or action.kind in wanted]


_Action = tuple[str, str, dict[str, Any]]  # a title, a command and its argument


def _repairs(view: FileView, here: list[FileNote], span: types.Range) -> Iterator[_Action]:
    changed = one_per_memory([note for note in view.notes if note.anchor.state == "changed"])
    changed_here = [note for note in here if note.anchor.state == "changed"]
    for note in changed_here:
        yield f"Still true: {_short_title(note)}", "confirm", {"ids": [note.memory.id]}
    if changed_here and len(changed) > 1:
        ids = [note.memory.id for note in changed]
        yield f"Still true: all {len(ids)} changed memories in this file", "confirm", {"ids": ids}
    for note in here:
        if note.anchor.state == "lost":
            yield (
                f"Keep without the lost code: {_short_title(note)}",
                "detach",
                {"id": note.memory.id},
            )
    if span.start != span.end:
        stale = one_per_memory([note for note in view.notes if note.anchor.is_stale])
        for note in stale[:_MEMORIES_OFFERED]:
            argument = {"id": note.memory.id, "range": span}
            yield f"Attach to the selection: {_short_title(note)}", "attach", argument


def _edits(note: FileNote) -> Iterator[_Action]:
    memory, name = note.memory, _short_title(note)
    yield f"Edit memory: {name}", "open", {"ids": [memory.id]}
    if memory.locked:
        yield f"Unlock memory: {name}", "unlock", {"id": memory.id}
    else:
        yield f"Lock memory: {name}", "lock", {"id": memory.id}
    yield f"Retire memory: {name}", "retire", {"id": memory.id}


def _remember(span: types.Range) -> _Action:
    subject = "this line" if span.start == span.end else "the selection"
    return f"Remember {subject}", "rememberSelection", {"range": span}


def _short_title(note: FileNote) -> str:
    return wording.printable(wording.shorten(note.memory.title, _TITLE_CHARS))


def _code_action(
    document: Document, title: str, name: str, argument: dict[str, Any]
) -> types.CodeAction:
    arguments = [{"uri": document.uri, **argument}]
    command = types.Command(title=title, command=f"superclawd.{name}", arguments=arguments)
    return types.CodeAction(title=title, kind=types.CodeActionKind.QuickFix, command=command)
