"""Working out what a channel has yet to be sent. It reads the store and no memory file."""

from typing import NamedTuple

from msgspec import Struct

from superclawd_ls.model.record import Record
from superclawd_ls.model.sharing import Channel, Copy
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.approval import is_waiting, verdict_on
from superclawd_ls.service.sharing.exclusions import LeftOut
from superclawd_ls.service.sharing.routes import carries, is_on, sending_channel
from superclawd_ls.service.sharing.translator import Translator
from superclawd_ls.sharing.shared_memory import Content, SharedMemory, Tombstone, base_of
from superclawd_ls.store.channels import Channels


class OutgoingChange(NamedTuple):
    content: Content
    copy: Copy | None  # what it replaces
    record: Record | None


class Outbox(Struct):
    through: int  # the last of the store's changes that it accounts for
    ready: list[OutgoingChange] = []
    waiting: list[Record] = []  # for a person's approval
    moving: list[str] = []  # ids that stay until their new tier's channel has them

    @property
    def ids(self) -> list[str]:
        ready = [change.content.id for change in self.ready]
        return [*ready, *(record.id for record in self.waiting), *self.moving]


def outbox(session: Session, channel: Channel) -> Outbox:
    store, channels = session.store, Channels(session.store)
    with store.snapshot():
        box = Outbox(store.memories.latest_change())
        if channel.receive_only or not (ids := channels.touched(channel)):
            return box
        translator, left_out = Translator(session, channel), LeftOut(store)
        for memory_id in ids:
            record, copy = store.memories.by_id(memory_id), channels.copy(channel, memory_id)
            if record and carries(channel, record):
                if not left_out.reason(record):  # even if an earlier form of it was sent
                    _add_change(session, box, translator.note(record, base_of(copy)), copy, record)
            elif copy and (copy.resend or not copy.gone):
                _add_departure(session, box, channel, copy, record)
    return box


def _add_change(
    session: Session, box: Outbox, note: SharedMemory, copy: Copy | None, record: Record
) -> None:
    change = OutgoingChange(note, copy, record)
    is_shared = copy is not None and not copy.gone
    if copy and note == base_of(copy):
        if copy.resend:
            box.ready.append(change)
        return
    verdict = verdict_on(session, record, is_shared=is_shared)
    if verdict == "approved":
        box.ready.append(change)
    elif verdict == "waiting" and (is_shared or record.state == "active"):
        box.waiting.append(record)


def _add_departure(
    session: Session, box: Outbox, channel: Channel, copy: Copy, record: Record | None
) -> None:
    """A memory was forgotten, or moved to another tier."""
    onward = record and record.tier != "private" and sending_channel(session, record)
    if onward and not copy.gone and not is_on(session, onward, copy.id):
        box.moving.append(copy.id)  # so that a refused push there leaves nobody without it
    elif record and not copy.gone and is_waiting(session, record):
        box.waiting.append(record)
    else:
        tombstone = Tombstone(id=copy.id, tier=channel.tier, state="forgotten")
        box.ready.append(OutgoingChange(tombstone, copy, None))
