"""The requests behind our editor plugins: the review list, pickers, pages and gutter marks."""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Meta, Struct

from superclawd_ls.lsp.methods.params import IdParams, IdsParams, Limit, Params, read_params
from superclawd_ls.lsp.methods.register import add_method
from superclawd_ls.lsp.methods.rows import Rows, rows_of
from superclawd_ls.lsp.server import Server
from superclawd_ls.lsp.surfaces.file_view import FileView
from superclawd_ls.lsp.surfaces.view_cache import ViewCache
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import Session, find_all, present
from superclawd_ls.service.memories import list_memories
from superclawd_ls.service.retrieval import recall
from superclawd_ls.service.review import (
    ReviewGroup,
    ReviewOutline,
    group_page,
    mark_all_seen,
    mark_seen,
    read_page,
    review_outline,
    write_page,
)
from superclawd_ls.service.setup import Status, status


class ReviewParams(Params, frozen=True, kw_only=True):
    topics: bool = True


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


class Review(Struct, frozen=True, kw_only=True):
    uri: str  # of the repository, for the requests that follow
    repository: str
    profile: str
    enabled: bool
    memories: int
    waiting: int
    pending: int  # changes still to be sent
    through: int  # pass it to `markSeen`
    groups: list[ReviewGroup]
    notes: list[str]
    problems: list[str]


def register(server: Server, views: ViewCache) -> None:
    add_method(server, "review", ReviewParams, _review, even_if_off=True)
    add_method(server, "reviewGroup", GroupParams, _group)
    add_method(server, "markSeen", SeenParams, _mark_seen)
    add_method(server, "rows", IdsParams, _rows)
    add_method(server, "search", SearchParams, _search)
    add_method(server, "readPage", IdParams, lambda s, p: read_page(s, p.id))
    add_method(
        server, "writePage", PageParams, lambda s, p: write_page(s, p.id, p.text, p.base, p.sitting)
    )

    @server.feature("superclawd/marks")
    async def marks(params: Any) -> Any:
        current = await views.current(read_params(params, Params).uri or "")
        return {"marks": _marks(current[1]) if current else []}


def _review(session: Session, params: ReviewParams) -> Review:
    state = status(session, with_graph=False)
    nothing = ReviewOutline(groups=[], memories=0, waiting=0, through=0)
    outline = review_outline(session, with_topics=params.topics) if state.enabled else nothing
    return Review(
        uri=session.location.root.as_uri(),
        repository=wording.printable(state.repository),
        profile=state.profile,
        enabled=state.enabled,
        memories=outline.memories,
        waiting=outline.waiting,
        pending=state.sharing.pending if state.sharing else 0,
        through=outline.through,
        groups=outline.groups,
        notes=[wording.printable(note) for note in _notes(state)],
        problems=[wording.printable(problem) for problem in _problems(state)],
    )


def _notes(state: Status) -> Iterator[str]:
    if not state.enabled:
        yield "Switched off for this repository"
    if state.model_note:
        yield f"Search is by keyword only: {state.model_note}"
    if state.sharing:
        if state.sharing.pending:
            yield f"{wording.count(state.sharing.pending, 'change')} still to be synced"
        yield from (channel.notice for channel in state.sharing.channels if channel.notice)
        yield from dict.fromkeys(each.paused for each in state.sharing.channels if each.paused)


def _problems(state: Status) -> Iterator[str]:
    if state.sharing and state.sharing.last_error:
        yield f"The last sync failed: {state.sharing.last_error}"
    yield from state.warnings


def _group(session: Session, params: GroupParams) -> Rows:
    page = group_page(session, params.group, params.limit)
    return rows_of(session, page.memories, page.more)


def _mark_seen(session: Session, params: SeenParams) -> None:
    mark_seen(session, params.shown or {})
    if params.through is not None:
        mark_all_seen(session, params.through)


def _rows(session: Session, params: IdsParams) -> Rows:
    return rows_of(session, present(session, find_all(session, params.ids)))


def _search(session: Session, params: SearchParams) -> Rows:
    """Search as the user types, or list the newest for an empty query. Resets no decay clock."""
    if not params.query.strip():
        return rows_of(session, list_memories(session, limit=params.limit).memories)
    hits = recall(session, params.query, limit=params.limit, counts_as_use=False).results
    return rows_of(session, [hit.memory for hit in hits])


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
