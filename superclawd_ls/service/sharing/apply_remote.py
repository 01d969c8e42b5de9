"""Taking one file's content into the store. The caller holds the write transaction."""

import time
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.record import Action, HistoryEvent, Record, new_id
from superclawd_ls.model.scope import EVERY_MEMORY
from superclawd_ls.model.sharing import Channel, Copy, Rival
from superclawd_ls.service.core.ownership import twin_of
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import put
from superclawd_ls.service.sharing.routes import carries
from superclawd_ls.service.sharing.translator import Translator
from superclawd_ls.sharing.file_format import File
from superclawd_ls.sharing.shared_memory import SharedMemory, Tombstone, base_of
from superclawd_ls.sharing.three_way_merge import merge
from superclawd_ls.store.channels import Channels
from superclawd_ls.store.former_ids import FormerIds
from superclawd_ls.store.verdicts import Conflicts, Verdicts

_RECEIVED = "received"
_STATE_ACTIONS: dict[str, Action] = {
    "active": "restored",
    "retired": "retired",
    "superseded": "superseded",
}


class IdTaken(InvalidInput):
    """The id belongs to a memory that this channel has no say over."""


class Arrivals:
    def __init__(self, session: Session, channel: Channel) -> None:
        self.changed = 0
        self.erased = False
        self._store = session.store
        self._channel = channel
        self._channels = Channels(session.store)
        self._translator = Translator(session, channel)

    def take(self, path: str, file: File, copy: Copy | None) -> None:
        content = file.content
        record = self._store.memories.by_id(content.id)
        agreed = Copy(id=content.id, path=path, version=file.version)
        if isinstance(content, Tombstone):
            if record and carries(self._channel, record) and not (copy and copy.gone):
                self._erase(record, base_of(copy))
            agreed = replace(agreed, gone=True)
        else:
            self._take_note(content, record, copy)
            agreed = replace(agreed, base=msgspec.json.encode(content))
        self._channels.put_copy(self._channel, agreed)

    def withdraw(self, copy: Copy) -> None:
        """A maintainer deleted its file. It is retired, which can be undone."""
        record, base = self._store.memories.by_id(copy.id), base_of(copy)
        if record and base and carries(self._channel, record) and base.state == "active":
            retired = replace(base, state="retired", retired_reason="removed from the workspace")
            self._merge_into(record, base, retired)
            copy = replace(copy, base=msgspec.json.encode(retired))
        self._channels.put_copy(self._channel, replace(copy, path=None))

    def revert(self, record: Record, base: SharedMemory) -> None:
        """Drop this store's unsent changes. Their texts stay in history."""
        self._merge_into(record, self._translator.note(record, base), base, agreed=base)

    def _take_note(self, note: SharedMemory, record: Record | None, copy: Copy | None) -> None:
        base = base_of(copy)
        if record and carries(self._channel, record):
            self._merge_into(record, base, note)
        elif copy and not copy.gone:  # forgotten or moved here, which goes out next and stands
            if record and note.text not in (record.text, base and base.text):
                self._store.history.add(record.key, _lost(_as_rival(note)))
        elif record:
            raise IdTaken(f"its id belongs to a {record.tier} memory here")
        else:
            self._add(note)

    def _add(self, note: SharedMemory) -> None:
        record = self._translator.new_record(note)
        twin = twin_of(self._store, record)
        if twin and self._can_fold(twin, record):
            self._merge_into(self._renamed(replace(twin, repo=record.repo), note.id), None, note)
            return
        created = HistoryEvent(
            at=record.created_at,
            action="created",
            origin=note.origin,
            author=note.author,
            text=note.text,
            detail=_RECEIVED,
        )
        record = put(self._store, record, [created, *map(_lost, note.conflicts)])
        if note.conflicts:
            Conflicts(self._store).put(record.key, note.conflicts)
        self.changed += 1

    def _can_fold(self, twin: Record, arrived: Record) -> bool:
        """Only a memory that nobody else knows by its id can take another."""
        paths_differ = twin.repo != arrived.repo and any(pin.path for pin in twin.pins)
        return not (paths_differ or self._channels.is_known(twin.id))

    def _renamed(self, twin: Record, memory_id: str) -> Record:
        for earlier in self._store.memories.superseded_by(EVERY_MEMORY, twin.id):
            self._store.memories.put(replace(earlier, superseded_by=memory_id))
        verdicts = Verdicts(self._store)
        if verdicts.of(twin.key) == "declined":
            verdicts.put(twin.key, "waiting")
        FormerIds(self._store).put(twin.id, twin.key)
        detail = f"was {twin.id}; someone else saved the same text"
        step = HistoryEvent(at=time.time(), action="moved", origin="human", detail=detail)
        self.changed += 1
        return put(self._store, replace(twin, id=memory_id), [step])

    def _merge_into(
        self,
        record: Record,
        base: SharedMemory | None,
        theirs: SharedMemory,
        agreed: SharedMemory | None = None,
    ) -> None:
        ours = self._translator.note(record, agreed or base)
        merged = merge(base, ours, theirs)
        updated = self._translator.updated(record, ours, merged)
        if updated == record and merged.conflicts == ours.conflicts:
            return
        steps = [*_steps(record, updated)]
        steps += [_lost(rival) for rival in merged.conflicts if rival not in ours.conflicts]
        if any(step.action in ("edited", "restored", "unlocked") for step in steps):
            updated = replace(updated, clock_at=time.time())
        put(self._store, replace(updated, revision=record.revision + 1), steps)
        Conflicts(self._store).put(record.key, merged.conflicts)
        self.changed += 1

    def _erase(self, record: Record, base: SharedMemory | None) -> None:
        self._store.memories.delete(record)
        self.changed += 1
        self.erased = True
        if base and record.text != base.text:
            # Whoever forgot it never saw this text, so it is kept: out of recall, and not shared.
            reason = f"edited here while {record.id} was forgotten or moved elsewhere"
            kept = replace(
                record,
                key=0,
                id=new_id(),
                state="retired",
                retired_reason=reason,
                superseded_by=None,
            )
            kept = put(self._store, kept, [_lost(_as_rival(kept))])
            Verdicts(self._store).put(kept.key, "declined")


def _steps(old: Record, new: Record) -> Iterator[HistoryEvent]:
    def step(action: Action) -> HistoryEvent:
        return HistoryEvent(at=time.time(), action=action, origin="human", detail=_RECEIVED)

    if old.text != new.text:
        yield replace(step("edited"), origin=new.origin, author=new.author, text=new.text)
    elif (old.title, old.kind, old.tags) != (new.title, new.kind, new.tags):
        yield step("edited")
    if old.pins != new.pins:
        yield step("anchored")
    if old.locked != new.locked:
        yield step("locked" if new.locked else "unlocked")
    if old.state != new.state:
        yield step(_STATE_ACTIONS[new.state])


def _as_rival(holder: Record | SharedMemory) -> Rival:
    return Rival(text=holder.text, author=holder.author, origin=holder.origin)


def _lost(rival: Rival) -> HistoryEvent:
    return HistoryEvent(
        at=time.time(),
        action="conflict",
        origin=rival.origin,
        author=rival.author,
        text=rival.text,
        detail="this text lost to a concurrent change",
    )
