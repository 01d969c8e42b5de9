"""The requests behind our editor plugins: actions, rows, pages and gutter marks."""

from functools import partial
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import asdict

from superclawd_ls.lsp.actions.catalogue import act, row_actions
from superclawd_ls.lsp.actions.dialogue import ActionCall, Dialogue, Outcome, sentences
from superclawd_ls.lsp.actions.memory_actions import CONFIRM, RESTORE
from superclawd_ls.lsp.methods.outline import absence_note
from superclawd_ls.lsp.methods.params import IdParams, IdsParams, Limit, Params, read_params
from superclawd_ls.lsp.methods.register import add_method
from superclawd_ls.lsp.methods.rows import Rows, memory_rows, overruled_rows
from superclawd_ls.lsp.server import Server
from superclawd_ls.lsp.surfaces.file_view import FileView
from superclawd_ls.lsp.surfaces.view_cache import ViewCache
from superclawd_ls.service.core import Session, find_all, present
from superclawd_ls.service.memories import list_memories
from superclawd_ls.service.retrieval import recall, retired_in_absence
from superclawd_ls.service.review import (
    group_page,
    mark_all_seen,
    mark_seen,
    read_page,
    write_page,
)


class GroupParams(Params, frozen=True, kw_only=True):
    group: str
    limit: Limit = 100


class SeenParams(Params, frozen=True, kw_only=True):
    shown: dict[str, int] | None = None  # the revision of each row, by id
    through: Annotated[int, Meta(ge=0)] | None = None  # for all of them, shown or not


class SearchParams(Params, frozen=True, kw_only=True):
    query: str = ""
    limit: Limit = 20


class PageParams(IdParams, frozen=True, kw_only=True):
    text: str
    base: str
    sitting: Annotated[str, Meta(max_length=100)] = ""


def register(server: Server, views: ViewCache) -> None:
    add_method(server, "act", ActionCall, partial(act, server), even_if_off=True)
    add_method(server, "actions", Params, lambda s, p: row_actions(), even_if_off=True)
    add_method(server, "reviewGroup", GroupParams, partial(_group, server))
    add_method(server, "markSeen", SeenParams, _mark_seen)
    add_method(server, "rows", IdsParams, partial(_rows, server))
    add_method(server, "search", SearchParams, partial(_search, server))
    add_method(server, "readPage", IdParams, lambda s, p: read_page(s, p.id))
    add_method(server, "writePage", PageParams, partial(_write_page, server))

    @server.feature("superclawd/marks")
    async def marks(params: Any) -> Any:
        current = await views.current(read_params(params, Params).uri or "")
        return {"marks": _marks(current[1]) if current else []}


def _mark_seen(session: Session, params: SeenParams) -> None:
    mark_seen(session, params.shown or {})
    if params.through is not None:
        mark_all_seen(session, params.through)


def _group(server: Server, session: Session, params: GroupParams) -> Rows:
    page = group_page(session, params.group, params.limit)
    if params.group == "overruled":
        return Rows(overruled_rows(server, session, page), page.more)
    return Rows(memory_rows(server, session, page.memories), page.more)


def _rows(server: Server, session: Session, params: IdsParams) -> Rows:
    return Rows(memory_rows(server, session, present(session, find_all(session, params.ids))))


def _search(server: Server, session: Session, params: SearchParams) -> Rows:
    """Search as the user types, or list the newest for an empty query. Resets no decay clock."""
    if params.query.strip():
        recalled = recall(session, params.query, limit=params.limit, counts_as_use=False)
        found, unused = [hit.memory for hit in recalled.results], recalled.unused
        is_degraded = recalled.mode == "keyword" and session.model is not None
    else:
        found = list_memories(session, limit=params.limit).memories
        unused, is_degraded = retired_in_absence(session), False
    notes = [] if found else ["No memory was found"]
    if is_degraded:
        notes.append("Only keywords were searched, as the model is not ready")
    note = ". ".join([*notes, *absence_note(unused)])
    return Rows(memory_rows(server, session, found), note=note or None)


def _write_page(server: Server, session: Session, params: PageParams) -> dict[str, object]:
    """Return the saved page, with an `outcome` that offers the next step."""
    page = write_page(session, params.id, params.text, params.base, params.sitting)
    button = Dialogue(server, session, ActionCall(uri=params.uri)).button
    saved = "Saved, with a secret taken out." if page.redactions else "Saved."
    notice, buttons = page.notice, []
    if page.is_restorable:
        buttons = [button(RESTORE.title, RESTORE.name, [page.id])]
    elif page.needs_confirming:
        notice = sentences(notice, "It is stale until you confirm it.")
        buttons = [button("Confirm", CONFIRM.name, [page.id])]
    outcome = Outcome(sentences(saved, notice), buttons, bool(notice or page.redactions))
    return {**asdict(page), "outcome": outcome}


def _marks(view: FileView) -> list[dict[str, object]]:
    """Return a gutter mark for each line where memories start. File-level ones are on line 0."""
    spans = [(0, 0, view.file_level), *((g.first, g.last, g.notes) for g in view.groups)]
    marks = []
    for line in sorted({first for first, _, notes in spans if notes}):
        here = [(last, note) for first, last, notes in spans if first == line for note in notes]
        marks.append(
            {
                "line": line,
                "last": max(last for last, _ in here),
                "stale": any(view.is_flagged(note) for _, note in here),
                "ids": list(dict.fromkeys(note.memory.id for _, note in here)),
            }
        )
    return marks
