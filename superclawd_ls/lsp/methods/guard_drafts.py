"""The form behind "Guard against this". The server words and checks it; a plugin only draws it."""

import shlex
from typing import Any

from msgspec import Struct

from superclawd_ls.lsp.actions.guard_fields import FormField, form_fields, with_field
from superclawd_ls.lsp.methods.params import Params, Range, file_in
from superclawd_ls.lsp.methods.register import add_method
from superclawd_ls.lsp.methods.rows import Place
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard_json import definition_of, read_guard
from superclawd_ls.presentation import guard_summary, wording
from superclawd_ls.service.core import Session
from superclawd_ls.service.guards import add_guard, guard_against, preview_guard
from superclawd_ls.service.memories import Lesson, capture


class DraftParams(Params, frozen=True, kw_only=True):
    range: Range | None = None  # for the first draft
    guard: dict[str, Any] | None = None  # or the last draft's, with one field to change
    field: str | None = None
    value: str = ""


class SaveParams(Params, frozen=True, kw_only=True):
    guard: dict[str, Any]
    id: str | None = None  # of an existing memory
    text: str = ""  # or the lesson of a new one


class MatchRow(Struct, frozen=True):
    label: str
    text: str
    place: Place


class GuardForm(Struct, frozen=True, kw_only=True):
    guard: dict[str, Any]
    fields: list[FormField]
    is_sound: bool
    verdict: str  # how much it matches, or why it cannot be saved
    matches: list[MatchRow] = []


def register(server: Server) -> None:
    def first_draft(session: Session, uri: str | None, span: Range | None) -> dict[str, Any]:
        document = server.document(uri or "")
        if document is None or span is None:
            raise InvalidInput("`uri` and `range` must name a place in an open file")
        selected = document.selection(span.as_lsp())
        return definition_of(guard_against(file_in(session, uri), selected))

    def draft(session: Session, params: DraftParams) -> GuardForm:
        fields = params.guard or first_draft(session, params.uri, params.range)
        path = file_in(session, params.uri)
        if params.field:
            fields = with_field(fields, params.field, params.value, path)
        return _form(server, session, fields, path)

    def describe(session: Session, params: DraftParams) -> GuardForm:
        """Without a plugin there is no form, so show the command that would save the draft."""
        fields = first_draft(session, params.uri, params.range)
        form = _form(server, session, fields, file_in(session, params.uri))
        command = f"superclawd guard ID {_as_options(form.guard)}"
        server.show_message(f"{form.verdict} To add it to a memory, run: {command}")
        return form

    add_method(server, "draftGuard", DraftParams, draft)
    add_method(server, "saveGuard", SaveParams, _save)
    add_method(server, "guardSelection", DraftParams, describe)


def _form(server: Server, session: Session, fields: dict[str, Any], path: str) -> GuardForm:
    try:
        preview = preview_guard(session, read_guard(fields), near=[path])
    except InvalidInput as error:
        verdict = wording.printable(f"It cannot be saved yet: {error}")
        return GuardForm(guard=fields, fields=form_fields(fields), is_sound=False, verdict=verdict)
    fields, root = definition_of(preview.guard), session.location.root
    found = guard_summary.matches_now(preview.guard, preview.matches, complete=preview.complete)
    matches = [
        MatchRow(
            wording.printable(f"{each.path}:{each.start_line}"),
            wording.printable(each.text),
            Place(server.uri_of(root / each.path), each.start_line - 1),
        )
        for each in preview.places
    ]
    return GuardForm(
        guard=fields,
        fields=form_fields(fields),
        is_sound=True,
        verdict=found or "It matches its example.",
        matches=matches,
    )


def _as_options(fields: dict[str, Any]) -> str:
    named = [(name, fields.get(name)) for name in ("on", "language", "pattern", "bad")]
    named += [("glob", glob) for glob in fields.get("globs", ())]
    return " ".join(f"--{name}={shlex.quote(value)}" for name, value in named if value)


def _save(session: Session, params: SaveParams) -> dict[str, str]:
    if params.id:
        memory = add_guard(session, params.id, read_guard(params.guard)).memory
    else:
        # With no anchor: the selection is the mistake, and mending it must not make this stale.
        captured = capture(session, Lesson(text=params.text, kind="gotcha", guard=params.guard))
        if captured.guard_error:
            raise InvalidInput(f"the lesson is saved, but not its guard: {captured.guard_error}")
        memory = captured.memory
    return {"id": memory.id, "message": f"Guarded “{wording.label(memory.title)}”."}
