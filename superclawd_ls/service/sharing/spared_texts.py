"""Keeping texts that another's change would erase: as retired memories, or in a history."""

import time

from msgspec.structs import replace

from superclawd_ls.model.guard import StoredGuard
from superclawd_ls.model.record import (
    TEXT_FIELDS,
    HistoryEvent,
    PortableFields,
    Record,
    field_values,
    new_id,
)
from superclawd_ls.model.sharing import Channel, LosingText
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import put
from superclawd_ls.service.guards.records import write_guards
from superclawd_ls.sharing.shared_memory import Tombstone

_IDS_NAMED = 5


class SparedTexts:
    """Keeps what tombstones must not erase, and tells the person through the channel's notice."""

    def __init__(self, session: Session, channel: Channel) -> None:
        self._session = session
        self._store = session.store
        self._channel = channel
        self._ids: list[str] = []

    def keep(
        self,
        record: Record,
        tombstone: Tombstone,
        texts: list[LosingText],
        guards: list[StoredGuard],
    ) -> list[int]:
        """Keep these texts and guards of an erased memory. Return the new memories' keys."""
        if tombstone.moved_to:
            reason = f"{record.id} was moved to the {tombstone.moved_to} tier elsewhere"
        else:
            reason = f"{record.id} was forgotten or moved elsewhere"
        return [
            self._keep_retired(replace(record, **field_values(text, TEXT_FIELDS)), reason, guards)
            for text in texts or ([losing_text(record)] if guards else [])
        ]

    def _keep_retired(self, record: Record, reason: str, guards: list[StoredGuard]) -> int:
        """Keep a text as a new memory that is out of recall and not shared. Return its key."""
        kept = replace(
            record, key=0, id=new_id(), state="retired", retired_reason=reason, superseded_by=None
        )
        kept = put(self._store, kept, [conflict_event(losing_text(kept))])
        self._store.verdicts.put(kept.key, "declined")
        copies = (replace(e, memory=kept.key, guard=replace(e.guard, id=new_id())) for e in guards)
        write_guards(self._session, put=copies)
        self._ids.append(kept.id)
        self._store.channels.update(self._channel, notice=self.notice)
        return kept.key

    @property
    def notice(self) -> str | None:
        """What to tell the person about their texts that were kept from a tombstone."""
        if not self._ids:
            return None
        ids = ", ".join(self._ids[:_IDS_NAMED]) + ", …" * (len(self._ids) > _IDS_NAMED)
        return (
            "Someone forgot or moved what you had written, perhaps without seeing it. "
            f"It is kept here as {wording.count_memories(len(self._ids))}, "
            f"retired and not shared: {ids}. "
            "`superclawd restore ID` brings one back, and `forget ID` erases it"
        )


def losing_text(memory: PortableFields) -> LosingText:
    return LosingText(**field_values(memory, TEXT_FIELDS))


def conflict_event(loser: LosingText) -> HistoryEvent:
    return HistoryEvent(
        at=time.time(),
        action="conflict",
        origin=loser.origin,
        author=loser.author,
        text=loser.text,
        detail="this text lost to a concurrent change",
    )
