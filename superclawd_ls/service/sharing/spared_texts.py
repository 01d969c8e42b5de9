"""Keeping the texts and guards that a teammate would erase without ever having seen them."""

import time

from msgspec.structs import replace

from superclawd_ls.model.guard import StoredGuard
from superclawd_ls.model.record import (
    TEXT_FIELDS,
    HistoryEvent,
    Record,
    field_values,
    new_id,
)
from superclawd_ls.model.redaction import redact
from superclawd_ls.model.sharing import Channel, LosingText, RemoteCopy
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import put
from superclawd_ls.service.guards.records import update_guards
from superclawd_ls.service.sharing.routes import channels_here
from superclawd_ls.sharing.guard_files import path_for
from superclawd_ls.sharing.shared_memory import Tombstone, base_of
from superclawd_ls.store.guard_copies import is_on_a_remote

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
            for text in texts or ([LosingText.of(record)] if guards else [])
        ]

    def _keep_retired(self, record: Record, reason: str, guards: list[StoredGuard]) -> int:
        """Keep a text as a new memory that is out of recall and not shared. Return its key."""
        kept = replace(
            record, key=0, id=new_id(), state="retired", retired_reason=reason, superseded_by=None
        )
        kept = put(self._store, kept, [conflict_event(LosingText.of(kept))])
        self._store.verdicts.put(kept.key, "declined")
        copies = (replace(e, memory=kept.key, guard=replace(e.guard, id=new_id())) for e in guards)
        update_guards(self._session, put=copies)
        self._ids.append(kept.id)
        self._store.channels.update(self._channel, notice=self.notice)
        return kept.key

    @property
    def notice(self) -> str | None:
        """What to tell the person about their texts that were kept from a tombstone."""
        if not self._ids:
            return None
        ids = wording.some_of(self._ids, _IDS_NAMED)
        return (
            "Someone forgot or moved what you had written, perhaps without seeing it. "
            f"It is kept here as {wording.count_memories(len(self._ids))}, "
            f"retired and not shared: {ids}. "
            "`superclawd restore ID` brings one back, and `forget ID` erases it"
        )


def conflict_event(loser: LosingText) -> HistoryEvent:
    return HistoryEvent(
        at=time.time(),
        action="conflict",
        origin=loser.origin,
        author=loser.author,
        text=loser.text,
        detail="this text lost to a concurrent change",
    )


def texts_to_spare(
    session: Session, record: Record, copy: RemoteCopy | None, tombstone: Tombstone
) -> list[LosingText]:
    """Return the memory's texts, in force or in conflict, that stay here despite its tombstone.

    These are the unsent ones, and this person's own if they may be unseen or have nowhere to go.
    """
    base = base_of(copy)
    if copy is None or base is None:
        return []
    current = LosingText.of(record)
    is_at_risk = _may_be_unseen(session, record, copy, tombstone) or (
        tombstone.moved_to is not None
        and tombstone.moved_to not in {channel.tier for channel in channels_here(session)}
    )
    return [
        each
        for each in (current, *session.store.conflicts.of(record.key))
        if redact(each.text).text not in base.texts
        or (is_at_risk and each.author == session.author)
    ]


def guards_to_spare(
    session: Session, record: Record, copy: RemoteCopy | None, tombstone: Tombstone
) -> list[StoredGuard]:
    """Return this person's guards that may not have moved with the memory to another tier."""
    if copy is None or tombstone.moved_to is None:
        return []
    is_at_risk = _may_be_unseen(session, record, copy, tombstone)
    return [
        each
        for each in session.store.guards.of_memories([record.key], "")
        if each.guard.author == session.author and not each.file
        if is_at_risk or not is_on_a_remote(session.store, path_for(each.guard.id))
    ]


def _may_be_unseen(
    session: Session, record: Record, copy: RemoteCopy, tombstone: Tombstone
) -> bool:
    if tombstone.unseen_from is not None:
        return copy.version >= tombstone.unseen_from
    # This tombstone does not say, so any rewrite may have been missed.
    texts = {event.text for event in session.store.history.of(record.key) if event.text}
    return copy.version != 1 and len(texts) > 1
