"""Converting between a Record and a SharedMemory, which omits what must stay local."""

import time
from typing import Any

from msgspec.structs import replace

from superclawd_ls.model.pins import redact_pin
from superclawd_ls.model.record import PORTABLE_FIELDS, STATE_FIELDS, Record, field_values
from superclawd_ls.model.sharing import Channel, RemoteCopy
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.fingerprints import recognise, register_unknown
from superclawd_ls.service.core.presenter import as_datetime
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.gate import SharingGate, as_on_remote
from superclawd_ls.service.sharing.routes import is_on, sending_channel
from superclawd_ls.sharing.shared_memory import (
    MAX_FINGERPRINTS,
    NEVER_CLEARED,
    SharedMemory,
    SharedRepository,
    base_of,
    redacted,
)

_VERBATIM = tuple(name for name in PORTABLE_FIELDS if name not in STATE_FIELDS)
_BY_ID = "id:"  # starts the fingerprint of a folder that has no git history


class Translator:
    def __init__(self, session: Session, channel: Channel) -> None:
        self._session = session
        self._channel = channel
        self.gate = SharingGate(session, channel)
        self._repositories: dict[SharedRepository, str] = {}
        self._sources: dict[str, SharedRepository] = {}

    def to_shared(self, record: Record, base: SharedMemory | None) -> SharedMemory:
        """Return the record's shared form. It equals `base` unless there is something to send."""
        return self._shared(record, base, base)

    def outgoing(self, record: Record, copy: RemoteCopy | None) -> SharedMemory:
        """Return the form to send. It differs from `to_shared` if the remote lacks its copy."""
        return self._shared(record, base_of(copy), as_on_remote(copy))

    def new_record(self, shared: SharedMemory) -> Record:
        now = time.time()
        return Record(
            id=shared.id,
            tier=shared.tier,
            repo=self._repository_id(shared.repository),
            workspace=self._channel.home if shared.tier in ("team", "agent") else None,
            created_at=shared.created.timestamp() if shared.created else now,
            clock_at=now,
            pins=shared.anchors,
            **field_values(shared),
        )

    def updated(self, record: Record, ours: SharedMemory, merged: SharedMemory) -> Record:
        """Return the record with the changes from `ours` to `merged`, keeping its local data."""
        fields = field_values(merged, _VERBATIM)
        if merged.source == ours.source:
            del fields["source"]
        for name in NEVER_CLEARED:
            if not fields[name]:  # release 0.1.0 drops it; it is sent again
                del fields[name]
        if merged.anchors != ours.anchors:
            whole_pins = {pin.outline(): pin for pin in record.pins}
            forms = self.gate.anchors(record, ours)
            sent = {redact_pin(form): pin for pin, form in forms.items()}
            whole_pins |= {form.as_first_released(): pin for form, pin in sent.items()} | sent
            fields["pins"] = tuple(dict.fromkeys(whole_pins.get(p, p) for p in merged.anchors))
        if field_values(merged, STATE_FIELDS) != field_values(ours, STATE_FIELDS):
            fields |= field_values(merged, STATE_FIELDS)
        if merged.repository != ours.repository:
            fields["repo"] = self._repository_id(merged.repository)
        return replace(record, **fields)

    def _shared(
        self, record: Record, base: SharedMemory | None, on_remote: SharedMemory | None
    ) -> SharedMemory:
        record = self._session.store.policy.as_received(record)
        fields = field_values(record, _VERBATIM) | self._shared_state(record, base)
        fields["source"] = self.gate.source(record, on_remote)
        if fields.get("retired_reason") == record.retired_reason:
            fields["retired_reason"] = self.gate.retired_reason(record, on_remote)
        shared = SharedMemory(
            id=record.id,
            tier=record.tier,
            created=base.created if base else as_datetime(record.created_at),
            repository=self._shared_repository(record, base),
            anchors=tuple(dict.fromkeys(self.gate.anchors(record, on_remote).values())),
            conflicts=self._session.store.conflicts.of(record.key),
            **fields,
        )
        return redacted(shared)

    def _shared_state(self, record: Record, base: SharedMemory | None) -> dict[str, Any]:
        """Return the state fields as others may see them: never naming an unshared successor."""
        own, link = field_values(record, STATE_FIELDS), record.superseded_by
        if link is None or record.tier == "private" or (base and base.superseded_by == link):
            return own
        successor = self._session.store.memories.by_id(link)
        if successor is None and not self._session.store.verdicts.was_withheld(link):
            return own | {"superseded_by": None}
        if successor and self._reaches_others(successor):
            return own
        # For others, nothing has replaced it.
        return field_values(base, STATE_FIELDS) if base else {}

    def _reaches_others(self, record: Record) -> bool:
        channel = sending_channel(self._session, record)
        if channel is None or record.tier == "private":
            return False
        gate = (
            self.gate if channel.key == self._channel.key else SharingGate(self._session, channel)
        )
        is_shared = is_on(self._session, channel, record.id)
        return is_shared or gate.hold_reason(record) in (None, "tracked file")

    def _shared_repository(
        self, record: Record, base: SharedMemory | None
    ) -> SharedRepository | None:
        if record.tier == "repo" or record.repo is None:
            return None
        if base and self._repository_id(base.repository) == record.repo:
            return base.repository
        if record.repo not in self._sources:
            known = self._session.runtime.registry.repository(record.repo)
            name = wording.printable(" ".join(known.name.split())) if known else ""
            fingerprints = known.fingerprints[:MAX_FINGERPRINTS] if known else ()
            self._sources[record.repo] = SharedRepository(
                name or "unnamed", fingerprints or (_BY_ID + record.repo,)
            )
        return self._sources[record.repo]

    def _repository_id(self, source: SharedRepository | None) -> str | None:
        if self._channel.tier == "repo":
            return self._channel.home
        if source is not None and source not in self._repositories:
            self._repositories[source] = self._recognise(source)
        return self._repositories[source] if source else None

    def _recognise(self, source: SharedRepository) -> str:
        """Return the repository's local id, and register the repository if it is unknown."""
        registry, fingerprint = self._session.runtime.registry, source.fingerprints[0]
        if known := recognise(registry, source.fingerprints, self._session.repository.id):
            return known
        if fingerprint.startswith(_BY_ID) and registry.repository(fingerprint.removeprefix(_BY_ID)):
            return fingerprint.removeprefix(_BY_ID)
        return register_unknown(registry, source.name, source.fingerprints)
