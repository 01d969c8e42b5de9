"""The changes that are still to be sent on a channel. Only the store is read, not the mirror."""

import re
from typing import Literal, NamedTuple

from msgspec import Struct

from superclawd_ls.model.record import Record
from superclawd_ls.model.sharing import Channel, RemoteCopy
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.approval import is_waiting, verdict_on
from superclawd_ls.service.sharing.routes import carries, is_on, sending_channel
from superclawd_ls.service.sharing.tombstones import tombstone_for
from superclawd_ls.service.sharing.translator import Translator
from superclawd_ls.sharing.shared_memory import SharedContent, SharedMemory, base_of
from superclawd_ls.store.channels import Channels
from superclawd_ls.store.profile import Store
from superclawd_ls.store.reviews import Conflicts
from superclawd_ls.store.rules import Rules


class OutgoingChange(NamedTuple):
    content: SharedContent
    copy: RemoteCopy | None  # what it replaces
    record: Record | None


class Outbox(Struct):
    through: int  # the number of the store's last change that was examined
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
        translator, exclusions = Translator(session, channel), Exclusions(store)
        for memory_id in ids:
            record, copy = store.memories.by_id(memory_id), channels.copy(channel, memory_id)
            if record and carries(channel, record):
                if not exclusions.reason(record):  # even if an earlier form of it was sent
                    _add_change(
                        session, box, translator.to_shared(record, base_of(copy)), copy, record
                    )
            elif copy and (copy.resend or not copy.gone):
                _add_departure(session, box, channel, copy, record)
    return box


def _add_change(
    session: Session, box: Outbox, shared: SharedMemory, copy: RemoteCopy | None, record: Record
) -> None:
    change = OutgoingChange(shared, copy, record)
    is_shared = copy is not None and not copy.gone
    if copy and shared == base_of(copy):
        if copy.resend:
            box.ready.append(change)
        return
    verdict = verdict_on(session, record, is_shared=is_shared)
    if verdict == "approved":
        box.ready.append(change)
    elif verdict == "waiting" and (is_shared or record.state == "active"):
        box.waiting.append(record)


def _add_departure(
    session: Session, box: Outbox, channel: Channel, copy: RemoteCopy, record: Record | None
) -> None:
    """Add the tombstone of a memory that was forgotten or moved to another tier."""
    onward = record and record.tier != "private" and sending_channel(session, record)
    if onward and not copy.gone and not is_on(session, onward, copy.id):
        box.moving.append(copy.id)  # no tombstone until the new channel has it
    elif record and not copy.gone and is_waiting(session, record):
        box.waiting.append(record)
    else:
        tombstone = tombstone_for(session, channel, copy, record)
        box.ready.append(OutgoingChange(tombstone, copy, None))


ExclusionReason = Literal["tracked file", "untracked code"]

# Fenced, indented or in HTML. A deeply indented paragraph matches too, which is the safe mistake.
_CODE_BLOCK = re.compile(r"```|~~~|\n\n(?: {4}|\t)|<pre\b")


class Exclusions:
    """Finds the imported memories that are never synced.

    These come from a tracked file, which every clone has already, or hold code from an untracked
    one.
    """

    def __init__(self, store: Store) -> None:
        self._conflicts = Conflicts(store)
        self._tracked = Rules(store).from_tracked_files()
        self._untracked = Rules(store).from_untracked_files()

    def reason(self, record: Record) -> ExclusionReason | None:
        if record.key in self._tracked:
            return "tracked file"
        if record.key in self._untracked:
            texts = [record.text, *(loser.text for loser in self._conflicts.of(record.key))]
            if any(map(_CODE_BLOCK.search, texts)):
                return "untracked code"
        return None
