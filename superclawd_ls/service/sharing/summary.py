"""The status of sharing, for `status` and the editors. No remote is contacted."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.memory import Tier
from superclawd_ls.model.sharing import Channel
from superclawd_ls.service.core.presenter import as_datetime
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.outbox import Outbox, outbox
from superclawd_ls.service.sharing.routes import channels_here
from superclawd_ls.sharing import addresses
from superclawd_ls.store.channels import Channels
from superclawd_ls.store.reviews import Conflicts


class SkippedFile(Struct, frozen=True):
    path: str
    reason: str


class ChannelStatus(Struct, frozen=True, kw_only=True):
    tier: Tier
    remote: str
    ref: str
    receive_only: bool
    pending: int
    synced_at: datetime | None
    error: str | None
    notice: str | None
    skipped: list[SkippedFile]


class Sharing(Struct, frozen=True, kw_only=True):
    pending: int  # changes still to be sent
    waiting: int  # for a person's approval
    conflicts: int
    last_error: str | None
    channels: list[ChannelStatus]


def summarise(session: Session) -> Sharing | None:
    """Return the status of this repository's channels, or None if it has none."""
    channels = channels_here(session)
    if not channels:
        return None
    boxes = [outbox(session, channel) for channel in channels]
    statuses = [_status(session, *pair) for pair in zip(channels, boxes, strict=True)]
    return Sharing(
        pending=sum(status.pending for status in statuses),
        waiting=sum(len(box.waiting) for box in boxes),
        conflicts=len(conflict_keys(session)),
        last_error=next((channel.error for channel in channels if channel.error), None),
        channels=statuses,
    )


def waiting_keys(session: Session) -> list[int]:
    """Return the keys of the memories that wait for approval."""
    boxes = (outbox(session, channel) for channel in channels_here(session))
    return _in_view(session, tuple(record.key for box in boxes for record in box.waiting))


def conflict_keys(session: Session) -> list[int]:
    """Return the keys of the memories that have an unresolved conflict."""
    return _in_view(session, Conflicts(session.store).keys())


def _in_view(session: Session, keys: tuple[int, ...]) -> list[int]:
    scope = replace(session.id_scope(), among=keys)
    return session.store.memories.keys(scope) if keys else []


def _status(session: Session, channel: Channel, box: Outbox) -> ChannelStatus:
    skipped = Channels(session.store).skipped(channel)
    return ChannelStatus(
        tier=channel.tier,
        remote=addresses.shown(channel.url),
        ref=channel.ref,
        receive_only=channel.receive_only,
        pending=len(box.ready) + len(box.moving),
        synced_at=as_datetime(channel.synced_at) if channel.synced_at else None,
        error=channel.error,
        notice=channel.notice,
        skipped=[SkippedFile(file.path, file.reason) for file in skipped],
    )
