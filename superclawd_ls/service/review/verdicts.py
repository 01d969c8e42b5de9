"""A person's decisions about shared memories: approvals, refused changes and conflicts."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import InvalidInput, Refused
from superclawd_ls.model.record import Record
from superclawd_ls.model.sharing import Channel, Skipped
from superclawd_ls.service.core.lookup import find, find_all
from superclawd_ls.service.core.presenter import present, present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.memories.lifecycle import Updated
from superclawd_ls.service.memories.reads import Memories
from superclawd_ls.service.memories.revisions import save
from superclawd_ls.service.sharing.agreements import note_write
from superclawd_ls.service.sharing.apply_remote import RemoteApplier
from superclawd_ls.service.sharing.gate import EXPLANATIONS, Exclusions
from superclawd_ls.service.sharing.guard_outbox import discard_guard_changes
from superclawd_ls.service.sharing.outbox import outbox
from superclawd_ls.service.sharing.routes import (
    channel_left_by,
    channels_here,
    home_of,
    last_synced,
)
from superclawd_ls.service.sharing.summary import waiting_keys
from superclawd_ls.service.sharing.translator import Translator
from superclawd_ls.sharing.shared_memory import base_of
from superclawd_ls.store.reviews import mark_seen


class Discarded(Struct, frozen=True):
    discarded: list[str]


def approve(session: Session, ids: Sequence[str]) -> Memories:
    """Let memories be shared as they are now, with the remotes that this clone has agreed to."""
    require_person(session.actor, "approve a memory for sharing")
    with session.store.write():
        records, exclusions = _shareable(session, ids), Exclusions(session.store)
        for record in records:
            if (reason := exclusions.reason(record)) and not channel_left_by(session, record):
                raise Refused(
                    f"memory {record.id} is never synced, like all {EXPLANATIONS[reason]}"
                )
            note_write(session, record, is_own_word=True)
            session.store.verdicts.put(record.key, "approved")
            session.store.memories.put(record)  # counts as a change, which the next sync looks at
        mark_seen(session.store, (record.key for record in records))
    return Memories(present(session, records))


def waiting(session: Session) -> Memories:
    """Return the memories that wait for approval."""
    return Memories(present(session, session.store.memories.by_keys(waiting_keys(session))))


def decline(session: Session, ids: Sequence[str]) -> Memories:
    """Keep new memories on this machine, and revert shared ones to their shared version."""
    require_person(session.actor, "decline a memory")
    with session.store.write():
        records = _shareable(session, ids)
        for record in records:
            _decline(session, record)
        mark_seen(session.store, (record.key for record in records))
    return Memories(present(session, session.store.memories.by_keys(r.key for r in records)))


def discard_refused(session: Session) -> Discarded:
    """Stop offering the changes that the team branch does not accept."""
    require_person(session.actor, "discard changes")
    channels, ids = session.store.channels, []
    with session.store.write():
        for channel in channels_here(session):
            if channel.tier != "team":
                continue
            box = outbox(session, channel)
            ids += discard_guard_changes(session, channel, box.guards)
            for content, copy, record in box.ready:
                ids.append(content.id)
                if record:
                    _decline(session, record)
                if copy and (copy.resend or not record):
                    channels.drop_copy(channel, copy.id)
                    if copy.path:  # no release has read it, so the next sync does
                        channels.skip(channel, Skipped(path=copy.path, reason="to be read again"))
                    elif record:
                        session.store.verdicts.put(record.key, "declined")
    return Discarded(ids)


def resolve(session: Session, memory_id: str, take: int | None = None) -> Updated:
    """Settle a conflict for everyone: keep the text, or take a rival, counted from 1."""
    require_person(session.actor, "resolve a conflict")
    conflicts = session.store.conflicts
    with session.store.write():
        record = find(session, memory_id)
        rivals = conflicts.of(record.key)
        if not rivals:
            raise Refused(f"memory {record.id} has no conflict")
        if take is not None and not 1 <= take <= len(rivals):
            raise InvalidInput(f"there is no text {take}; choose from 1 to {len(rivals)}")
        conflicts.put(record.key, ())
        if take is None:
            record = save(session, record, "conflict", "resolved by keeping the text")
        else:
            rival = rivals[take - 1]
            chosen = replace(record, text=rival.text, author=rival.author, origin=rival.origin)
            record = save(session, chosen, "edited", "resolved a conflict")
    return Updated(present_one(session, record))


def _decline(session: Session, record: Record) -> None:
    channels, verdicts = session.store.channels, session.store.verdicts
    if not last_synced(session, record) and (left := channel_left_by(session, record)):
        record = _move_back(session, record, left)
    channel = channels.find(record.tier, home_of(record))
    if channel and (base := last_synced(session, record)):
        RemoteApplier(session, channel).revert(record, base)
        verdicts.put(record.key, "approved")
    else:
        verdicts.put(record.key, "declined")
    channels.notify_servers()


def _move_back(session: Session, record: Record, channel: Channel) -> Record:
    agreed = base_of(session.store.channels.copy(channel, record.id))
    if agreed is None:
        return record
    there = Translator(session, channel).new_record(agreed)
    home = {name: getattr(there, name) for name in ("tier", "repo", "workspace", "agent")}
    return save(session, replace(record, **home), "moved", f"back to {channel.tier}")


def _shareable(session: Session, ids: Sequence[str]) -> list[Record]:
    """Find the memories, refusing a private one unless teammates still have a shared copy."""
    records = find_all(session, ids)
    for record in records:
        if record.tier == "private" and not channel_left_by(session, record):
            raise Refused(f"memory {record.id} is private, so it is never shared")
    return records
