"""The changes that are still to be sent on a channel. Only the store is read, not the mirror."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.record import Record
from superclawd_ls.model.sharing import Channel, HoldReason, RemoteCopy
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.approval import is_waiting
from superclawd_ls.service.sharing.gate import NEEDS_APPROVAL
from superclawd_ls.service.sharing.guard_outbox import GuardOutbox, guard_outbox
from superclawd_ls.service.sharing.routes import carries, is_on, sending_channel
from superclawd_ls.service.sharing.translator import Translator
from superclawd_ls.sharing.shared_memory import SharedContent, Tombstone, base_of
from superclawd_ls.store.departures import Departures

_FINAL: tuple[HoldReason, ...] = ("proposal", "tracked file", "declined")


class OutgoingChange(NamedTuple):
    content: SharedContent
    copy: RemoteCopy | None  # what it replaces
    record: Record | None


class Outbox(Struct):
    through: int  # the number of the store's last change that was examined
    ready: list[OutgoingChange] = []
    held: list[tuple[Record, HoldReason]] = []  # by the gate, which may yet let them go
    moving: list[str] = []  # ids that stay until their new tier's channel has them
    guards: GuardOutbox = GuardOutbox()

    @property
    def has_news(self) -> bool:
        return bool(self.ready or self.guards.ready)

    @property
    def waiting(self) -> list[Record]:
        """The memories that wait for a person's approval."""
        return [record for record, reason in self.held if reason in NEEDS_APPROVAL]

    @property
    def ids(self) -> list[str]:
        ready = [change.content.id for change in self.ready]
        return [*ready, *(record.id for record, _ in self.held), *self.moving]


def outbox(session: Session, channel: Channel) -> Outbox:
    store, channels = session.store, session.store.channels
    with store.snapshot():
        box = Outbox(store.memories.latest_change())
        if channel.receive_only:
            return box
        translator = Translator(session, channel)
        for memory_id in channels.touched(channel):
            record, copy = store.memories.by_id(memory_id), channels.copy(channel, memory_id)
            if record and carries(channel, record):
                _add_change(box, translator, copy, record)
            elif copy and (copy.resend or not copy.gone):
                _add_departure(session, box, channel, copy, record)
        box.guards = guard_outbox(session, channel, [change.content for change in box.ready])
    return box


def _add_change(
    box: Outbox, translator: Translator, copy: RemoteCopy | None, record: Record
) -> None:
    shared = translator.outgoing(record, copy) if copy else None
    is_changed = shared is None or shared != base_of(copy)
    if not (is_changed or (copy and copy.resend)):
        return
    reason = translator.gate.hold_reason(record, is_changed=is_changed)
    if reason is None:
        box.ready.append(OutgoingChange(shared or translator.outgoing(record, None), copy, record))
    elif reason not in _FINAL and (record.state == "active" or (copy and not copy.gone)):
        box.held.append((record, reason))


def _add_departure(
    session: Session, box: Outbox, channel: Channel, copy: RemoteCopy, record: Record | None
) -> None:
    """Add the tombstone of a memory that was forgotten or moved to another tier."""
    onward = record and record.tier != "private" and sending_channel(session, record)
    if onward and not copy.gone and not is_on(session, onward, copy.id):
        box.moving.append(copy.id)  # no tombstone until the new channel has it
    elif record and not copy.gone and is_waiting(session, record):
        box.held.append((record, "unapproved"))
    else:
        tombstone = _tombstone_for(session, channel, copy, record)
        box.ready.append(OutgoingChange(tombstone, copy, None))


def _tombstone_for(
    session: Session, channel: Channel, copy: RemoteCopy, moved: Record | None
) -> Tombstone:
    """Return the tombstone of a memory that was forgotten here, or is now the record `moved`."""
    unseen_from = Departures(session.store, channel).unseen_from(copy.id)
    tombstone = Tombstone(
        id=copy.id,
        tier=channel.tier,
        state="forgotten",
        unseen_from=copy.version + 1 if unseen_from is None else unseen_from,
    )
    is_still_shared = moved is not None and moved.tier not in ("private", channel.tier)
    return replace(tombstone, moved_to=moved.tier) if moved and is_still_shared else tombstone
