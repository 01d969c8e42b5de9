"""Converting an imported entry to a record: choosing its tier, pinning it and redacting it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from superclawd_ls.model import decay
from superclawd_ls.model.actor import Actor, choose_tier
from superclawd_ls.model.entry import ExportExtras, ImportEntry
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.memory import Tier
from superclawd_ls.model.pins import Pin, Target, redact_pin
from superclawd_ls.model.record import HistoryEvent, Record, field_values, new_id
from superclawd_ls.model.redaction import redact
from superclawd_ls.model.sanitizer import clean, is_valid_id
from superclawd_ls.service.core.fingerprints import adopt
from superclawd_ls.service.core.ownership import assign_owner
from superclawd_ls.service.core.pins import pin_all
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.transfer.guard_imports import proved_guards

T = TypeVar("T")

_NO_EXTRAS = ExportExtras()


class Draft(NamedTuple):
    record: Record
    history: tuple[HistoryEvent, ...]
    secrets: int
    extras: ExportExtras
    guards: Sequence[Guard] = ()
    guard_problems: Sequence[str] = ()
    is_known_in_any_tier: bool = False  # a memory with its id is this one, wherever it now is

    def with_clock_at(self, now: float) -> "Draft":
        """Return the draft with its decay clock restarted, however old the memory is."""
        return self._replace(record=replace(self.record, clock_at=now))


def draft(
    session: Session,
    entry: ImportEntry,
    tier: Tier | None,
    now: float,
    *,
    repo_bound: bool | None = None,
) -> Draft:
    """Return the entry as a record that is ready to store.

    `repo_bound` says whether a private memory applies only in this repository. By default, that
    depends on its anchors.
    """
    extras = _without_secrets(entry.stored) if entry.stored else _NO_EXTRAS
    importer = Actor("human", entry.agent or session.actor.agent)
    private_memory = session.settings.private_memory
    pins, secrets_in_code = extras.pins, 0
    if entry.anchors and not pins:
        pins, secrets_in_code = _pins(session, entry.anchors)
    fields: dict[str, Any] = field_values(entry) | {
        "title": None if extras.derived_title else entry.title,
        "agent": importer.agent,
        "author": entry.author or (None if entry.stored else session.author),
    }
    if extras.decayed and not entry.proposal:
        fields |= {"state": "active", "retired_reason": None}
    record = Record(
        **fields,
        id=entry.id if entry.id and is_valid_id(entry.id) else new_id(),
        tier=choose_tier(entry.kind, tier or entry.tier, importer, private_memory=private_memory),
        created_at=now if entry.created_at is None else entry.created_at,
        clock_at=_clock(entry, now) if extras.clock_at is None else extras.clock_at,
        last_used_at=entry.last_used_at,
        uses=extras.uses,
        revision=entry.revision,
        pins=pins,
        proposal=entry.proposal,
    )
    repository = session.repository
    if extras.repository:
        repository = adopt(session.runtime.registry, extras.repository, repository.id)
    repo_bound = extras.repo_bound if repo_bound is None else repo_bound
    record = assign_owner(record, repository, repo_bound=bool(repo_bound or extras.repository))
    if record.tier == "private" and repo_bound is False and all(pin.glob for pin in pins):
        record = replace(record, repo=None)
    record, secrets = clean(record)
    created = HistoryEvent(
        at=record.created_at,
        action="created",
        origin=record.origin,
        author=record.author,
        text=record.text,
        detail="imported",
    )
    history = extras.history or (created,)
    return Draft(
        record, history, secrets + secrets_in_code, extras, *proved_guards(session, entry, record)
    )


def _clock(entry: ImportEntry, now: float) -> float:
    if entry.decays_in_days:
        return now - max(0, decay.LIFETIME_DAYS - entry.decays_in_days) * decay.DAY
    dates = [date for date in (entry.created_at, entry.last_used_at) if date is not None]
    return min(now, max(dates, default=now))


def _pins(session: Session, targets: Sequence[Target]) -> tuple[tuple[Pin, ...], int]:
    pins: list[Pin] = []
    secrets = 0
    for target in targets:
        try:
            pinned, found = pin_all(session, [target])
        except InvalidInput:
            if target.path is None or target.path.startswith("/") or ".." in target.path.split("/"):
                raise
            pinned, found = (Pin(**asdict(target)),), 0  # its code is gone, and it shows as lost
        pins += pinned
        secrets += found
    return tuple(pins), secrets


def _without_secrets(extras: ExportExtras) -> ExportExtras:
    """Redact the history and the anchored code, leaving the pins' hashes as they are."""
    return replace(_redacted(replace(extras, pins=())), pins=tuple(map(redact_pin, extras.pins)))


def _redacted(value: T) -> T:
    def walk(part: Any) -> Any:
        if isinstance(part, str):
            return redact(part, keep_lines=True).text
        if isinstance(part, dict):
            return {key: walk(item) for key, item in part.items()}
        return [walk(item) for item in part] if isinstance(part, list | tuple) else part

    return msgspec.convert(walk(msgspec.to_builtins(value)), type(value))
