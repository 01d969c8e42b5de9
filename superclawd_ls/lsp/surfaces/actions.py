"""Code actions. They offer all that lenses do and more, as some editors have no lenses."""

from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from superclawd_ls.lsp.surfaces.view import FileView, distinct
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
    # An editor that asks by itself shows a light bulb for any answer, so it gets only repairs.
    unasked = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    here = view.notes_on(span.start.line, span.end.line)[:_MEMORIES_OFFERED]
    here.sort(key=lambda note: not note.anchor.is_stale)  # next to their repairs
    offers = [*_repairs(view, here, span)]
    offers += [
        each for note in here if view.is_flagged(note) or not unasked for each in _upkeep(note)
    ]
    if not unasked:
        offers.append(_remember(span))
    actions = [_action(document, *offer) for offer in offers]
    return [action for action in actions if not wanted or action.kind in wanted]


_Offer = tuple[str, str, dict[str, Any]]  # a title, a command and its argument


def _repairs(view: FileView, here: list[FileNote], span: types.Range) -> Iterator[_Offer]:
    changed = distinct([note for note in view.notes if note.anchor.state == "changed"])
    flagged_here = [note for note in here if note.anchor.state == "changed"]
    for note in flagged_here:
        yield f"Still true: {_name(note)}", "confirm", {"ids": [note.memory.id]}
    if flagged_here and len(changed) > 1:
        ids = [note.memory.id for note in changed]
        yield f"Still true: all {len(ids)} changed memories in this file", "confirm", {"ids": ids}
    for note in here:
        if note.anchor.state == "lost":
            yield f"Keep without the lost code: {_name(note)}", "detach", {"id": note.memory.id}
    if span.start != span.end:
        stale = distinct([note for note in view.notes if note.anchor.is_stale])
        for note in stale[:_MEMORIES_OFFERED]:
            argument = {"id": note.memory.id, "range": span}
            yield f"Attach to the selection: {_name(note)}", "attach", argument


def _upkeep(note: FileNote) -> Iterator[_Offer]:
    memory, name = note.memory, _name(note)
    yield f"Edit memory: {name}", "open", {"ids": [memory.id]}
    if memory.locked:
        yield f"Unlock memory: {name}", "unlock", {"id": memory.id}
    else:
        yield f"Lock memory: {name}", "lock", {"id": memory.id}
    yield f"Retire memory: {name}", "retire", {"id": memory.id}


def _remember(span: types.Range) -> _Offer:
    subject = "this line" if span.start == span.end else "the selection"
    return f"Remember {subject}", "rememberSelection", {"range": span}


def _name(note: FileNote) -> str:
    return wording.printable(wording.shorten(note.memory.title, _TITLE_CHARS))


def _action(
    document: Document, title: str, name: str, argument: dict[str, Any]
) -> types.CodeAction:
    arguments = [{"uri": document.uri, **argument}]
    command = types.Command(title=title, command=f"superclawd.{name}", arguments=arguments)
    return types.CodeAction(title=title, kind=types.CodeActionKind.QuickFix, command=command)
