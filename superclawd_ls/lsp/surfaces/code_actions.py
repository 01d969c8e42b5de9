"""Code actions. They include everything that lenses offer, as some editors have no lenses."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from lsprotocol import types
from msgspec.structs import asdict

from superclawd_ls.lsp.actions.dialogue import Button
from superclawd_ls.lsp.actions.guard_actions import ADJUST, actions_of
from superclawd_ls.lsp.surfaces.file_view import FileView, one_per_memory
from superclawd_ls.lsp.uris import is_cell
from superclawd_ls.lsp.wire.documents import Document
from superclawd_ls.presentation import guard_summary, wording
from superclawd_ls.service.guards import Violation
from superclawd_ls.service.retrieval import FileNote

_MEMORIES_OFFERED = 5
_TITLE_CHARS = 44
_COMMANDS = ("open", "perform", "rememberSelection", "guardSelection")  # other names are actions


def actions_for(
    document: Document,
    view: FileView,
    params: types.CodeActionParams,
    quick_fixes: Iterable[types.CodeAction],
    undo: Button | None,
) -> list[types.CodeAction]:
    if "code_actions" not in view.surfaces:
        return []
    span, wanted = params.range, params.context.only
    # Any action shows a light bulb, so automatic requests get actions only for what is wrong.
    is_automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    here = view.notes_on(span.start.line, span.end.line)[:_MEMORIES_OFFERED]
    here.sort(key=lambda note: not note.doubt)  # those in doubt first, next to their repairs
    found = [*_repairs(view, here, span)]
    found += [
        each for note in here if view.is_flagged(note) or not is_automatic for each in _edits(note)
    ]
    if undo and not is_automatic:
        found.insert(0, (undo.title, "perform", msgspec.to_builtins(undo.call)))
    if not is_automatic:
        found.append(_remember(span))
        if span.start != span.end and not is_cell(document.uri):
            found.append(("Guard against this", "guardSelection", {"range": span}))
    actions = [*quick_fixes, *(_code_action(document, *each) for each in found)]
    # A lesson may be both anchored and broken here, and is offered once.
    distinct = {(each.title, repr(each.command), repr(each.edit)): each for each in actions}
    return [action for action in distinct.values() if not wanted or action.kind in wanted]


def guard_edits(
    document: Document, violations: Sequence[Violation], params: types.CodeActionParams
) -> Iterator[types.CodeAction]:
    """Yield the ways to mend the guards themselves, for a plugin, which can ask questions."""
    if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
        return
    for guard in {each.match.guard.id: each.match.guard for each in violations}.values():
        if ADJUST in actions_of(guard):
            title = f"{ADJUST.title}: {_short(guard_summary.pattern_line(guard))}"
            yield _code_action(document, title, ADJUST.name, {"ids": [guard.id]})
    for memory_id, title in {each.memory_id: each.title for each in violations}.items():
        name = _short(wording.label(title))
        yield _code_action(document, f"Edit memory: {name}", "open", {"ids": [memory_id]})


_Action = tuple[str, str, dict[str, Any]]  # a title, a command or action, and its argument


def _repairs(view: FileView, here: list[FileNote], span: types.Range) -> Iterator[_Action]:
    """Yield the repairs. Each names its anchors, so that a memory's others stay as they are."""
    changed = [note for note in view.notes if note.anchor.state == "changed"]
    changed_here = [note for note in changed if _touches(note, span)][:_MEMORIES_OFFERED]
    for note in changed_here:
        argument = {"ids": [note.memory.id], "anchors": _anchors(note)}
        yield f"Still true: {_title_and_place(note)}", "confirm", argument
    if changed_here and len(changed) > 1:
        ids = [note.memory.id for note in one_per_memory(changed)]
        what = f"{len(ids)} changed memories" if len(ids) > 1 else f"{len(changed)} changed places"
        argument = {"ids": ids, "anchors": _anchors(*changed)}
        yield f"Still true: all {what} in this file", "confirm", argument
    for note in here:
        if note.doubt and not note.memory.is_stale:
            yield f"Still true: {_short_title(note)}", "confirm", {"ids": [note.memory.id]}
        if note.anchor.state == "lost":
            detached = {"ids": [note.memory.id], "anchors": _anchors(note)}
            yield f"Keep without the lost code: {_title_and_place(note)}", "detach", detached
    if span.start != span.end:
        for note in _attachable(view, span)[:_MEMORIES_OFFERED]:
            attached = {"ids": [note.memory.id], "range": span, "anchors": _anchors(note)}
            title = _title_and_place(note, "in place of ")
            yield f"Attach to the selection: {title}", "attach", attached


def _attachable(view: FileView, span: types.Range) -> list[FileNote]:
    """Return the stale notes. Of a memory that is stale within the selection, only that note."""
    stale = [note for note in view.notes if note.anchor.is_stale]
    selected = [note for note in stale if note.anchor.start_line and _touches(note, span)]
    keys = {note.key for note in selected}
    return [*selected, *(note for note in stale if note.key not in keys)]


def _touches(note: FileNote, span: types.Range) -> bool:
    first = (note.anchor.start_line or 1) - 1
    last = (note.anchor.end_line or first + 1) - 1
    # A selection of whole lines ends at the start of the next one.
    ends_above = span.end.character == 0 and span.end.line > span.start.line
    return first <= span.end.line - ends_above and span.start.line <= last


def _anchors(*notes: FileNote) -> list[dict[str, Any]]:
    fields = (asdict(note.anchor) for note in notes)
    return [{name: value for name, value in each.items() if value} for each in fields]


def _title_and_place(note: FileNote, lead: str = "") -> str:
    if len(note.memory.anchors) < 2:
        return _short_title(note)
    place = wording.printable(note.anchor.symbol or wording.location(note.anchor))
    return f"{_short_title(note)} ({lead}{place})"


def _edits(note: FileNote) -> Iterator[_Action]:
    memory, name = note.memory, _short_title(note)
    yield f"Edit memory: {name}", "open", {"ids": [memory.id]}
    if memory.locked:
        yield f"Unlock memory: {name}", "unlock", {"ids": [memory.id]}
    else:
        yield f"Lock memory: {name}", "lock", {"ids": [memory.id]}
    yield f"Retire memory: {name}", "retire", {"ids": [memory.id]}


def _remember(span: types.Range) -> _Action:
    subject = "this line" if span.start == span.end else "the selection"
    return f"Remember {subject}", "rememberSelection", {"range": span}


def _short_title(note: FileNote) -> str:
    return _short(wording.label(note.memory.title))


def _short(name: str) -> str:
    return wording.shorten(name, _TITLE_CHARS)


def _code_action(
    document: Document, title: str, name: str, argument: dict[str, Any]
) -> types.CodeAction:
    if name not in _COMMANDS:
        name, argument = "perform", {"action": name, **argument}
    arguments = [{"uri": document.uri, **argument}]
    command = types.Command(title=title, command=f"superclawd.{name}", arguments=arguments)
    return types.CodeAction(title=title, kind=types.CodeActionKind.QuickFix, command=command)
