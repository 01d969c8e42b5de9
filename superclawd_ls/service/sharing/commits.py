"""Turning a channel's outbox into one commit."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from superclawd_ls.model import limits
from superclawd_ls.model.record import HistoryEvent, Record
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.model.scope import Scope
from superclawd_ls.model.sharing import Channel, GuardCopy, RemoteCopy, SharedStep
from superclawd_ls.service.core.ownership import same_owner
from superclawd_ls.service.core.rule_sources import notice_tracking
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import put
from superclawd_ls.service.sharing.attribution import outgoing_steps
from superclawd_ls.service.sharing.code_clearance import lines_on_remote
from superclawd_ls.service.sharing.gate import SharingGate
from superclawd_ls.service.sharing.guard_inbox import settle_guards
from superclawd_ls.service.sharing.guard_outbox import GuardChange, guard_outbox
from superclawd_ls.service.sharing.outbox import Outbox, OutgoingChange, outbox
from superclawd_ls.service.sharing.routes import is_on
from superclawd_ls.sharing import commit_messages, file_format, guard_files
from superclawd_ls.sharing.file_format import FILE_BYTES, LAST_VERSION, SharedFile
from superclawd_ls.sharing.guard_files import GuardFile, digest_of
from superclawd_ls.sharing.mirror import Mirror
from superclawd_ls.sharing.shared_memory import Tombstone, base_of
from superclawd_ls.store.guard_copies import GuardCopies


class OutgoingCommit(NamedTuple):
    commit: str | None  # None when there is nothing to send
    size: int
    problems: list[str]  # one for each change that cannot go
    guards: int = 0  # how many of the changes are to guards
    steps: Sequence[SharedStep] = ()


def commit_outbox(session: Session, channel: Channel, mirror: Mirror) -> OutgoingCommit:
    """Commit the outbox on top of the channel's tip, and record the commit as being pushed."""
    if not SharingGate(session, channel).may_push:
        return OutgoingCommit(None, 0, [])
    channels, box = session.store.channels, _deduplicated_outbox(session, channel)
    unreadable = {file.path for file in channels.skipped(channel)}
    files: dict[str, bytes | None] = {}
    copies, going, problems = [], [], []
    replaced = {change.copy.path for change in box.ready if change.copy and change.copy.path}
    former_files = mirror.contents(channel.tip, replaced)
    for change in box.ready:
        former_path = change.copy.path if change.copy else None
        copy, data = _serialize(change, former_files.get(former_path or ""))
        if blocked := unreadable & {copy.path, former_path}:
            problems.append(f"{copy.id} was not sent, as it would replace {blocked.pop()}")
        elif len(data) > FILE_BYTES:
            problems.append(f"{copy.id} was not sent: with its anchors, {file_format.TOO_LARGE}")
        else:
            files |= {former_path: None} if former_path else {}
            files[copy.path or ""] = data
            copies.append(copy)
            going.append(change)
    contents = [change.content for change in going]
    guards = guard_outbox(session, channel, contents) if problems else box.guards
    guard_copies = dict(_serialize_guards(session, channel, mirror, guards.ready))
    files |= {copy.path: data for copy, data in guard_copies.items()}
    sent_guards = [each for each in guards.ready if each.copy.path in files]
    steps = outgoing_steps(session, going, sent_guards)
    message = commit_messages.write(steps, channel.tier)
    commit = mirror.commit(channel.tip, files, message) if files else None
    entries = mirror.guard_files(commit) if commit and guard_copies else []
    blobs = {entry.path: entry.blob for entry in entries}
    if commit or (box.through, set(box.ids)) != (channel.change, set(channel.queued)):
        with session.store.write():
            channels.update(channel, change=box.through, queued=box.ids)
            if commit:
                channels.begin_push(channel, commit, copies)
                in_flight = (replace(copy, blob=blobs[copy.path]) for copy in guard_copies)
                GuardCopies(session.store, channel).put(in_flight, in_flight=True)
    return OutgoingCommit(
        commit, len(copies) + len(guard_copies), problems, len(guard_copies), steps
    )


def _deduplicated_outbox(session: Session, channel: Channel) -> Outbox:
    box = outbox(session, channel)
    if not box.ready:
        return box
    if notice_tracking(session):
        box = outbox(session, channel)
    folded = [_merge_duplicate(session, channel, change) for change in box.ready]
    if not any(folded):
        return box
    settle_guards(session, channel)
    return outbox(session, channel)


def _serialize_guards(
    session: Session, channel: Channel, mirror: Mirror, changes: Sequence[GuardChange]
) -> Iterator[tuple[GuardCopy, bytes]]:
    """Yield each guard's file. An example that quotes code which the remote lacks is replaced."""
    quoted = {line for each in changes if each.stored for line in each.stored.clearance.quoted}
    pushed = lines_on_remote(session, channel, mirror.transport, quoted)
    for former, memory_id, stored, _ in changes:
        version = min(former.version + 1, LAST_VERSION)
        file = GuardFile(version=version, memory=memory_id, guard=stored.guard if stored else None)
        if stored and (lines := set(stored.clearance.quoted)):
            from superclawd_ls.guards.examples import without_lines  # it loads the parsers

            if (guard := without_lines(stored.guard, lines - pushed)) is None:
                continue
            file = replace(file, guard=guard, quoted=tuple(sorted(lines & pushed)))
        base = digest_of(stored.guard if stored else None)
        copy = GuardCopy(path=former.path, memory_id=memory_id, version=version, base=base)
        yield copy, guard_files.write(file)


def _serialize(change: OutgoingChange, former_file: bytes | None) -> tuple[RemoteCopy, bytes]:
    content, former, _ = change
    version = min(former.version + 1, LAST_VERSION) if former else 1
    copy = RemoteCopy(id=content.id, path=file_format.path_for(content.id), version=version)
    if isinstance(content, Tombstone):
        copy = replace(copy, gone=True)  # at the default path: a custom name may reveal the text
    else:
        path = former.path if former and former.path else copy.path
        copy = replace(copy, path=path, base=msgspec.json.encode(content))
    return copy, file_format.write(SharedFile(content, version), former_file)


def _merge_duplicate(session: Session, channel: Channel, change: OutgoingChange) -> bool:
    """Supersede a memory whose text the channel already has. Return whether it has."""
    record, base = change.record, base_of(change.copy)
    if record is None or record.state != "active":
        return False
    if base and (base.text, base.state) == (clean(record)[0].text, "active"):
        return False
    if _shared_twin(session, channel, record) is None:
        return False
    with session.store.write():
        latest = session.store.memories.by_id(record.id)
        twin = _shared_twin(session, channel, record)
        if latest and twin and latest.revision == record.revision:
            _supersede_duplicate(session, latest, twin)
    return True


def _shared_twin(session: Session, channel: Channel, record: Record) -> Record | None:
    for twin in session.store.memories.with_text(Scope(every_agent=True), record.text):
        pins_fit = twin.repo == record.repo or not any(pin.path for pin in record.pins)
        is_twin = twin.key != record.key and same_owner(twin, record)
        if is_twin and pins_fit and is_on(session, channel, twin.id):
            return twin
    return None


def _supersede_duplicate(session: Session, record: Record, twin: Record) -> None:
    step = HistoryEvent(at=time.time(), action="superseded", origin="human", detail="the same text")
    gone = replace(record, state="superseded", superseded_by=twin.id, revision=record.revision + 1)
    put(session.store, gone, [step])
    pins = tuple(dict.fromkeys((*twin.pins, *record.pins)))
    tags = tuple(dict.fromkeys((*twin.tags, *record.tags)))[: limits.TAGS]
    richer = replace(twin, pins=pins, tags=tags, locked=twin.locked or record.locked)
    if richer != twin:
        put(session.store, replace(richer, revision=twin.revision + 1), [])
