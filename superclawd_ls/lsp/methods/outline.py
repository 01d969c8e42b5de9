"""The outline of the review list and the status text, for one repository or for all folders."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.lsp.actions.catalogue import ActionName
from superclawd_ls.lsp.methods.params import Params
from superclawd_ls.lsp.methods.register import add_method
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import Session
from superclawd_ls.service.retrieval import retired_in_absence
from superclawd_ls.service.review import ReviewGroup, ReviewOutline, review_outline
from superclawd_ls.service.setup import Status, status

_FOLDED = ("topic", "elsewhere", "retired", "superseded")
_HEADING_ACTIONS = {
    "overruled": ActionName("accept", "Accept all the changes"),
    "waiting": ActionName("approve", "Approve all for sharing"),
}
_RESTORE_UNUSED = ActionName("restoreUnused", "Restore all that went unused")


class ReviewParams(Params, frozen=True, kw_only=True):
    topics: bool = True


class Heading(Struct, frozen=True, kw_only=True):
    id: str
    label: str
    count: int
    groups: list["Heading"]
    is_folded: bool
    tracks_seen: bool  # the rows that were on the screen go to `markSeen`
    action: ActionName | None  # for `act`, with this `group`


class StatusText(Struct, frozen=True):
    text: str
    details: str


class Review(Struct, frozen=True, kw_only=True):
    uri: str  # of the repository, for the requests that follow
    repository: str
    profile: str
    enabled: bool
    memories: int
    waiting: int
    pending: int  # changes still to be sent
    through: int  # pass it to `markSeen`
    groups: list[Heading]
    notes: list[str]
    problems: list[str]
    status: StatusText = StatusText("", "")


class FolderReviews(Struct, frozen=True, kw_only=True):
    reviews: list[Review]  # one for each repository; each one's status shows `waiting`
    here: str | None  # the `uri` of the review that the request's `uri` belongs to
    waiting: int  # in all of them, each memory once
    decay: list[tuple[str, str]]  # the expiring and retired groups, by `uri` and id, urgent first
    failure: str | None  # why a folder is missing


def register(server: Server) -> None:
    def review(session: Session, params: ReviewParams) -> Review:
        found, _ = _review(session, params)
        return _with_status(found, found.waiting)

    def review_folders(session: Session, params: ReviewParams) -> FolderReviews:
        session_for = server.sessions(session.actor, even_if_off=True)
        found, failure = {}, None
        for uri in (*(folder.as_uri() for folder in server.folders()), params.uri):
            try:
                each = session_for(uri)
                if each.location.root not in found:
                    found[each.location.root] = _review(each, params)
            except SuperclawdError as error:
                failure = wording.printable(str(error))
        return _together([*found.values()], session.location.root.as_uri(), failure)

    add_method(server, "review", ReviewParams, review, even_if_off=True)
    add_method(server, "reviewFolders", ReviewParams, review_folders, even_if_off=True)


def _together(
    found: Sequence[tuple[Review, ReviewOutline]], here: str, failure: str | None
) -> FolderReviews:
    waiting = len({(r.profile, key) for r, outline in found for key in outline.flagged})
    soonest = sorted((o.oldest_clock, r.uri) for r, o in found if o.oldest_clock is not None)
    decay = [(uri, "expiring") for _, uri in soonest]
    decay += [(r.uri, group.id) for r, _ in found for group in r.groups if group.id == "retired"]
    reviews = [_with_status(review, waiting) for review, _ in found]
    return FolderReviews(reviews=reviews, here=here, waiting=waiting, decay=decay, failure=failure)


def _review(session: Session, params: ReviewParams) -> tuple[Review, ReviewOutline]:
    state, outline, unused = status(session, with_graph=False), ReviewOutline(), 0
    if state.enabled:
        outline = review_outline(session, with_topics=params.topics)
        unused = retired_in_absence(session)
    review = Review(
        uri=session.location.root.as_uri(),
        repository=wording.printable(state.repository),
        profile=state.profile,
        enabled=state.enabled,
        memories=outline.memories,
        waiting=len(outline.flagged),
        pending=state.sharing.pending if state.sharing else 0,
        through=outline.through,
        groups=[_heading(group) for group in outline.groups],
        notes=[wording.printable(note) for note in _notes(state)],
        problems=[wording.printable(each) for each in (*_problems(state), *absence_note(unused))],
    )
    return review, outline


def absence_note(unused: int) -> list[str]:
    advice = "retired while you were away. Restore them from Retired, in the review list"
    return [f"{wording.count_memories(unused)} {advice}"] if unused else []


def _heading(group: ReviewGroup) -> Heading:
    return Heading(
        id=group.id,
        label=group.label,
        count=group.count,
        groups=[_heading(inner) for inner in group.groups],
        is_folded=group.id.startswith(_FOLDED),
        tracks_seen=group.id == "new",
        action=_RESTORE_UNUSED if group.has_unused else _HEADING_ACTIONS.get(group.id),
    )


def _with_status(review: Review, waiting: int) -> Review:
    parts = [
        wording.count_memories(review.memories) if review.enabled else "off",
        review.profile != "default" and review.profile,
        waiting and f"{waiting:,} to review",
        review.pending and f"↑{review.pending:,}",
        review.problems and "⚠",
    ]
    text = " · ".join(str(part) for part in parts if part)
    heading = f"{review.repository}, profile {review.profile}"
    details = "\n".join([heading, *review.notes, *review.problems])
    return replace(review, status=StatusText(text, details))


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
