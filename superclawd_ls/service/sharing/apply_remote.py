"""Applying a remote's files to the store. The caller holds the write transaction."""

import time
from collections.abc import Iterable
from functools import partial

import msgspec
from msgspec.structs import replace

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.record import HistoryEvent, Record
from superclawd_ls.model.scope import EVERY_MEMORY
from superclawd_ls.model.sharing import Channel, LosingText, RemoteCopy
from superclawd_ls.service.core.ownership import twin_of
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import own_step, put
from superclawd_ls.service.sharing.approval import policy_would_hold
from superclawd_ls.service.sharing.attribution import Attribution, steps_between
from superclawd_ls.service.sharing.held_changes import release
from superclawd_ls.service.sharing.overrules import overrule_by
from superclawd_ls.service.sharing.routes import carries
from superclawd_ls.service.sharing.spared_texts import (
    SparedTexts,
    conflict_event,
    guards_to_spare,
    texts_to_spare,
)
from superclawd_ls.service.sharing.translator import Translator
from superclawd_ls.sharing.file_format import SharedFile
from superclawd_ls.sharing.shared_memory import SharedMemory, Tombstone, base_of
from superclawd_ls.sharing.three_way_merge import merge
from superclawd_ls.store.change_log import LogRow
from superclawd_ls.store.departures import Departures


class IdTaken(InvalidInput):
    """A file's id is already used by another file, or by a memory outside this channel."""


class RemoteApplier:
    """Applies one channel's files to the store, and counts the memories that change."""

    def __init__(
        self, session: Session, channel: Channel, attribution: Attribution | None = None
    ) -> None:
        self.changed = 0
        self.steps: list[LogRow] = []  # to report as the sync's result
        self.erased = False
        self.spared = SparedTexts(session, channel)
        self._session = session
        self._attribution = attribution or Attribution()
        self._store = session.store
        self._departures = Departures(session.store, channel)
        self._channel = channel
        self._channels = session.store.channels
        self._translator = Translator(session, channel)

    def apply(self, path: str, file: SharedFile, copy: RemoteCopy | None) -> None:
        content = file.content
        record = self._store.memories.by_id(content.id)
        synced = RemoteCopy(id=content.id, path=path, version=file.version)
        if isinstance(content, Tombstone):
            if record and carries(self._channel, record) and not (copy and copy.gone):
                self._erase(record, copy, content, path)
            synced = replace(synced, gone=True)
        else:
            self._apply_memory(content, synced, record, copy)
            synced = replace(synced, base=msgspec.json.encode(content))
        self._channels.put_copy(self._channel, synced)

    def withdraw(self, copy: RemoteCopy) -> None:
        """Retire a team memory whose file a maintainer deleted."""
        record, base = self._store.memories.by_id(copy.id), base_of(copy)
        if record and base and carries(self._channel, record) and base.state == "active":
            retired = replace(base, state="retired", retired_reason="removed from the workspace")
            self._merge_into(record, base, retired, copy.path or "")
            copy = replace(copy, base=msgspec.json.encode(retired))
        self._channels.put_copy(self._channel, replace(copy, path=None))

    def revert(self, record: Record, base: SharedMemory) -> None:
        """Discard a memory's unsent changes. Its discarded texts stay in its history."""
        record = release(self._store, record)
        ours = self._translator.to_shared(record, base)
        reverted = self._translator.updated(record, ours, base)
        if reverted != record or ours.conflicts != base.conflicts:
            detail = "back to the shared version"
            steps = steps_between(record, reverted, partial(own_step, self._session, detail=detail))
            self._save(record, reverted, base, steps)

    def log_guard_steps(self) -> None:
        for step in self._attribution.guard_steps():
            if (record := self._store.memories.by_id(step.id)) and carries(self._channel, record):
                self._store.log.add(record, step.event)
                self._report(record, [step.event])

    def _apply_memory(
        self,
        shared: SharedMemory,
        arrived: RemoteCopy,
        record: Record | None,
        copy: RemoteCopy | None,
    ) -> None:
        base, path = base_of(copy), arrived.path or ""
        if record and carries(self._channel, record):
            self._departures.drop(record.id)  # it may have been moved away and back
            self._merge_into(record, base, shared, path)
        elif copy and not copy.gone:  # a local forget or move wins, and is sent next
            if not self._was_seen(shared, base):
                # An edit by hand leaves the version as it was.
                self._departures.note_unseen(shared.id, min(arrived.version, copy.version + 1))
            if record and shared.text not in (record.text, base and base.text):
                self._store.history.add(record.key, conflict_event(LosingText.of(shared)))
        elif record:
            raise IdTaken(f"its id belongs to a {record.tier} memory here")
        else:
            self._departures.drop(shared.id)
            self._add(shared, path)

    def _was_seen(self, shared: SharedMemory, base: SharedMemory | None) -> bool:
        """Return whether all its texts were here before the memory was forgotten or moved."""
        if base:
            return shared.texts <= base.texts
        return all(self._departures.had_text(shared.id, text) for text in shared.texts)

    def _add(self, shared: SharedMemory, path: str) -> None:
        record = self._translator.new_record(shared)
        twin = twin_of(self._store, record)
        if twin and self._can_adopt_id(twin, record):
            self._merge_into(
                self._renamed(replace(twin, repo=record.repo), shared.id), None, shared, path
            )
            return
        steps = self._attribution.steps_of_arrival(record, path)
        record = put(self._store, record, [*steps, *map(conflict_event, shared.conflicts)])
        self._store.policy.set_unapproved(record.key, policy_would_hold(record))
        self._report(record, steps)
        if shared.conflicts:
            self._store.conflicts.put(record.key, shared.conflicts)
        self.changed += 1

    def _can_adopt_id(self, twin: Record, arrived: Record) -> bool:
        """Return whether a local duplicate may take the incoming id. A synced one may not."""
        paths_differ = twin.repo != arrived.repo and any(pin.path for pin in twin.pins)
        return not (paths_differ or self._channels.is_known(twin.id))

    def _renamed(self, twin: Record, memory_id: str) -> Record:
        for earlier in self._store.memories.superseded_by(EVERY_MEMORY, twin.id):
            self._store.memories.put(replace(earlier, superseded_by=memory_id))
        verdicts = self._store.verdicts
        if verdicts.of(twin.key) == "declined":
            verdicts.put(twin.key, "waiting")
        self._store.former_ids.put(twin.id, twin.key)
        detail = f"was {twin.id}; someone else saved the same text"
        step = HistoryEvent(at=time.time(), action="moved", origin="human", detail=detail)
        self.changed += 1
        return put(self._store, replace(twin, id=memory_id), [step])

    def _merge_into(
        self, in_force: Record, base: SharedMemory | None, theirs: SharedMemory, path: str
    ) -> None:
        record = release(self._store, in_force)
        ours = self._translator.to_shared(record, base)
        merged = merge(base, ours, theirs)
        updated = self._translator.updated(record, ours, merged)
        if updated == record and merged.conflicts == ours.conflicts:
            return
        steps = self._attribution.steps_of_change(record, updated, path)
        self._report(record, steps)
        is_contested = any(loser.text == record.text for loser in merged.conflicts)
        overrule = None if is_contested else overrule_by(self._session, in_force, updated, steps)
        steps += [
            conflict_event(loser) for loser in merged.conflicts if loser not in ours.conflicts
        ]
        self._save(record, updated, merged, steps)
        if overrule:
            self._store.overrules.put(overrule, record.owner)
        elif not is_contested:
            self._store.overrules.drop(record.id)  # the teammate took it back

    def _save(
        self, record: Record, updated: Record, shared: SharedMemory, steps: list[HistoryEvent]
    ) -> None:
        is_same = (record.words_digest, record.locked) == (updated.words_digest, updated.locked)
        if not is_same or not updated.lacks_approval:
            self._store.policy.set_unapproved(record.key, policy_would_hold(updated))
        if any(step.action in ("edited", "restored", "unlocked") for step in steps):
            updated = replace(updated, clock_at=time.time())
        put(self._store, replace(updated, revision=record.revision + 1), steps)
        self._store.conflicts.put(record.key, shared.conflicts)
        if record.is_approved and updated.lacks_approval:
            self._store.policy.set_approved_title(record.key, record.title)
        self.changed += 1

    def _report(self, record: Record, steps: Iterable[HistoryEvent]) -> None:
        self.steps += [LogRow(record.id, record.key, replace(step, text=None)) for step in steps]

    def _erase(
        self, record: Record, copy: RemoteCopy | None, tombstone: Tombstone, path: str
    ) -> None:
        received = self._store.policy.as_received(record)
        texts = texts_to_spare(self._session, received, copy, tombstone)
        guards = guards_to_spare(self._session, record, copy, tombstone)
        step = self._attribution.step(record.id, path, "forgotten")
        overrule = overrule_by(self._session, record, None, [step])
        self._store.memories.delete(record)
        self._departures.drop(record.id)
        self.changed += 1
        self.erased = True
        kept = self.spared.keep(record, tombstone, texts, guards)
        if tombstone.moved_to:
            step = self._attribution.step(record.id, path, "moved")
        self._store.log.add(record, step)
        self._report(record, [step])
        if overrule and (kept or not tombstone.moved_to):
            copy_key = next(iter(kept), None)
            self._store.overrules.put(replace(overrule, memory=copy_key), record.owner)
