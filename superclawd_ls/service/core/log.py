"""The log of who changed which memory, here and among teammates."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from superclawd_ls.model.memory import Origin
from superclawd_ls.model.proposal import (
    CARRIED_OUT,
    DECLINED,
    PROPOSED_AGAIN,
    REOPENED,
    TAKEN,
    WITHDRAWN,
)
from superclawd_ls.model.record import Deed, HistoryEvent, Record
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.presenter import as_datetime
from superclawd_ls.service.core.session import Session
from superclawd_ls.store.change_log import LogRow

LOG_LIMIT = 50
_ENDINGS: dict[str | None, Deed] = {
    DECLINED: "declined",
    WITHDRAWN: "withdrawn",
    CARRIED_OUT: "carried out",
}


class LoggedChange(Struct, frozen=True, kw_only=True):
    at: datetime
    author: str | None
    origin: Origin
    action: Deed
    id: str
    title: str | None  # None for a memory that was forgotten, or for its move to another tier
    commit: str | None  # on the remote; None until it is shared


class ChangeLog(Struct, frozen=True):
    changes: list[LoggedChange]


def change_log(session: Session, limit: int = LOG_LIMIT, origin: Origin | None = None) -> ChangeLog:
    """Return the latest changes, newest first. With `origin`, only people's or assistants'."""
    rows = session.store.log.latest(session.id_scope(), limit, origin)
    return ChangeLog(with_titles(session, rows))


def with_titles(session: Session, rows: Sequence[LogRow]) -> list[LoggedChange]:
    """Return the steps with their memories' titles, where the caller may see those."""
    keys = tuple({row.memory for row in rows if row.memory})
    visible = session.store.memories.newest(session.id_scope(among=keys)) if keys else []
    titles: dict[int | None, str] = {record.key: _title(record) for record in visible}
    proposed = {record.key for record in visible if _began_as_proposal(session, record)}
    return [
        LoggedChange(
            at=as_datetime(event.at),
            author=event.author,
            origin=event.origin,
            action=_deed(event, began_as_proposal=key in proposed),
            id=memory_id,
            title=titles.get(key),
            commit=event.commit,
        )
        for memory_id, key, event in rows
    ]


def _title(record: Record) -> str:
    title, proposal = wording.title_of(record), record.proposal
    return f"retire {proposal.of} ({title})" if proposal and proposal.action == "retire" else title


def _began_as_proposal(session: Session, record: Record) -> bool:
    steps = session.store.history.of(record.key)
    return record.proposal is not None or any(step.detail == TAKEN for step in steps)


def _deed(event: HistoryEvent, *, began_as_proposal: bool) -> Deed:
    if event.action == "retired":
        return _ENDINGS.get(event.detail, "retired")
    if event.action == "restored" and event.detail in (PROPOSED_AGAIN, REOPENED):
        return "proposed" if event.detail == PROPOSED_AGAIN else "reopened"
    return "proposed" if event.action == "created" and began_as_proposal else event.action
