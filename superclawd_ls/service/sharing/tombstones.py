"""Writing and obeying tombstones, so that none erases text which its writer never saw."""

from msgspec.structs import replace

from superclawd_ls.model.guard import StoredGuard
from superclawd_ls.model.record import TEXT_FIELDS, Record, field_values
from superclawd_ls.model.redaction import redact
from superclawd_ls.model.sharing import Channel, LosingText, RemoteCopy
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.routes import channels_here
from superclawd_ls.sharing.guard_files import path_for
from superclawd_ls.sharing.shared_memory import SharedMemory, Tombstone, base_of
from superclawd_ls.store.departures import Departures
from superclawd_ls.store.guard_copies import is_on_a_remote


def tombstone_for(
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


def texts_to_spare(
    session: Session, record: Record, copy: RemoteCopy | None, tombstone: Tombstone
) -> list[LosingText]:
    """Return the memory's texts, in force or in conflict, that stay here despite its tombstone.

    These are the unsent ones, and this person's own if they may be unseen or have nowhere to go.
    """
    base = base_of(copy)
    if copy is None or base is None:
        return []
    current = LosingText(**field_values(record, TEXT_FIELDS))
    is_at_risk = _may_be_unseen(session, record, copy, tombstone) or (
        tombstone.moved_to is not None
        and tombstone.moved_to not in {channel.tier for channel in channels_here(session)}
    )
    return [
        each
        for each in (current, *session.store.conflicts.of(record.key))
        if redact(each.text).text not in texts_of(base)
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


def texts_of(shared: SharedMemory) -> set[str]:
    return {shared.text, *(loser.text for loser in shared.conflicts)}


def _may_be_unseen(
    session: Session, record: Record, copy: RemoteCopy, tombstone: Tombstone
) -> bool:
    if tombstone.unseen_from is not None:
        return copy.version >= tombstone.unseen_from
    # This tombstone does not say, so any rewrite may have been missed.
    texts = {event.text for event in session.store.history.of(record.key) if event.text}
    return copy.version != 1 and len(texts) > 1


def is_shared_by_others(session: Session, record: Record) -> bool:
    """Return whether the memory is shared, and someone else wrote one of its texts."""
    if record.tier == "private" or not session.store.channels.is_known(record.id):
        return False
    earlier = {event.author for event in session.store.history.of(record.key) if event.text}
    return {record.author, *earlier} != {session.author}
