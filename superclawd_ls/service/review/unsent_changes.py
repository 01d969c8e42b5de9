"""Taking back changes that were never sent."""

from superclawd_ls.model.actor import require_person
from superclawd_ls.model.record import Record
from superclawd_ls.model.sharing import Channel, Skipped
from superclawd_ls.service.core.ownership import with_owner_of
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.memories.revisions import save
from superclawd_ls.service.sharing.apply_remote import RemoteApplier
from superclawd_ls.service.sharing.guard_outbox import discard_guard_changes
from superclawd_ls.service.sharing.outbox import outbox
from superclawd_ls.service.sharing.routes import (
    channel_left_by,
    channel_of,
    channels_here,
    last_synced,
)
from superclawd_ls.service.sharing.translator import Translator
from superclawd_ls.sharing.shared_memory import base_of


def discard_refused(session: Session) -> list[str]:
    """Stop offering the changes that the team branch does not accept, and return their ids."""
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
                    discard_unsent(session, record)
                if copy and (copy.resend or not record):
                    channels.drop_copy(channel, copy.id)
                    if copy.path:  # a file that is skipped like this is read again by the next sync
                        channels.skip(channel, Skipped(path=copy.path, reason="to be read again"))
                    elif record:
                        session.store.verdicts.put(record.key, "declined")
    return ids


def discard_unsent(session: Session, record: Record) -> None:
    """Keep a new memory on this machine, or revert a shared one to the version on its remote."""
    verdicts = session.store.verdicts
    if not last_synced(session, record) and (left := channel_left_by(session, record)):
        record = _move_back(session, record, left)
    channel = channel_of(session, record)
    if channel and (base := last_synced(session, record)):
        RemoteApplier(session, channel).revert(record, base)
        verdicts.put(record.key, "approved")
    else:
        verdicts.put(record.key, "declined")
    session.store.notify_servers()


def _move_back(session: Session, record: Record, channel: Channel) -> Record:
    synced = base_of(session.store.channels.copy(channel, record.id))
    if synced is None:
        return record
    there = Translator(session, channel).new_record(synced)
    return save(session, with_owner_of(there, record), "moved", f"back to {channel.tier}")
