"""The log of who changed which memory, here and among teammates."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from superclawd_ls.model.memory import Origin
from superclawd_ls.model.record import Action
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.presenter import as_datetime
from superclawd_ls.service.core.session import Session
from superclawd_ls.store.change_log import LogRow

LOG_LIMIT = 50


class LoggedChange(Struct, frozen=True, kw_only=True):
    at: datetime
    author: str | None
    origin: Origin
    action: Action
    id: str
    title: str | None  # None for a memory that was forgotten, or for its move to another tier
    commit: str | None  # on the remote; None until it is shared


class ChangeLog(Struct, frozen=True):
    changes: list[LoggedChange]


def change_log(session: Session, limit: int = LOG_LIMIT) -> ChangeLog:
    """Return the latest changes, newest first."""
    return ChangeLog(with_titles(session, session.store.log.latest(session.id_scope(), limit)))


def with_titles(session: Session, rows: Sequence[LogRow]) -> list[LoggedChange]:
    """Return the steps with their memories' titles, where the caller may see those."""
    keys = tuple({row.memory for row in rows if row.memory})
    visible = session.store.memories.newest(session.id_scope(among=keys)) if keys else []
    titles: dict[int | None, str] = {record.key: wording.title_of(record) for record in visible}
    return [
        LoggedChange(
            at=as_datetime(event.at),
            author=event.author,
            origin=event.origin,
            action=event.action,
            id=memory_id,
            title=titles.get(key),
            commit=event.commit,
        )
        for memory_id, key, event in rows
    ]
