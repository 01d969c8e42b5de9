"""Bringing entries into the store: all are checked first, and a second run adds nothing."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from superclawd_ls.importers import jsonl
from superclawd_ls.importers.json_stream import problem_at
from superclawd_ls.model import decay
from superclawd_ls.model.actor import Actor, require_person, route
from superclawd_ls.model.cleaning import clean, is_valid_id
from superclawd_ls.model.entry import Carried, Entry
from superclawd_ls.model.errors import InvalidInput, Refused
from superclawd_ls.model.memory import Tier
from superclawd_ls.model.pins import Pin, Target
from superclawd_ls.model.record import Event, Record, digest, new_id
from superclawd_ls.model.redaction import redact
from superclawd_ls.service.embedding import fill_vectors
from superclawd_ls.service.identity import adopt
from superclawd_ls.service.pinning import pin_all, unseen_pins
from superclawd_ls.service.saving import housed, put, save, share_home, twin_of
from superclawd_ls.service.session import Session

T = TypeVar("T")

_BATCH = 500  # keeps the write lock short


class Imported(Struct):
    imported: int = 0
    skipped: int = 0
    redactions: int = 0


class _Draft(NamedTuple):
    record: Record
    history: tuple[Event, ...]
    secrets: int


def import_files(
    session: Session, paths: Sequence[Path], *, tier: Tier | None = None, dry_run: bool = False
) -> Imported:
    require_person(session.actor, "import memories")
    now = time.time()

    def drafts() -> Iterator[_Draft]:
        for path in paths:
            for line, entry in jsonl.read_entries(path):
                try:
                    yield _draft(session, entry, tier, now)
                except (InvalidInput, Refused) as error:
                    raise problem_at(path, line, InvalidInput(error)) from None

    if dry_run:
        return _preview(session, drafts())
    report = _write(session, drafts)
    fill_vectors(session)
    return report


def _preview(session: Session, drafts: Iterable[_Draft]) -> Imported:
    report, seen = Imported(), set()
    for record, _, secrets in drafts:
        mark = (record.tier, record.repo, record.agent, digest(record.text))
        if mark in seen or _already_there(session, record):
            report.skipped += 1
        else:
            report.imported += 1
            report.redactions += secrets
        seen.add(mark)
    return report


def _write(session: Session, drafts: Callable[[], Iterator[_Draft]]) -> Imported:
    total = sum(1 for _ in drafts())  # a bad entry raises here, before anything is written
    report, remaining = Imported(), drafts()
    with session.runtime.progress("Importing", total) as advance:
        while batch := list(islice(remaining, _BATCH)):
            with session.store.write():
                for draft in batch:
                    _write_one(session, draft, report)
            advance(len(batch))
    return report


def _write_one(session: Session, draft: _Draft, report: Imported) -> None:
    record = draft.record
    if known := _already_there(session, record):
        report.skipped += 1
        if known.id != record.id and (pins := unseen_pins(session, known, record.pins)):
            save(session, replace(known, pins=(*known.pins, *pins)), "anchored")
        return
    record = replace(
        record,
        id=_free_id(session, record, record.id),
        superseded_by=record.superseded_by and _free_id(session, record, record.superseded_by),
    )
    put(session.store, record, draft.history)
    report.imported += 1
    report.redactions += draft.secrets


def _already_there(session: Session, record: Record) -> Record | None:
    same_id = session.store.memories.by_id(_free_id(session, record, record.id))
    return same_id or twin_of(session.store, record)


def _free_id(session: Session, record: Record, wanted: str) -> str:
    """A copy in another scope needs an id of its own, and the same one on every run."""
    holder = session.store.memories.by_id(wanted)
    if holder is None or share_home(holder, record):
        return wanted
    seed = f"{wanted} {record.tier} {record.workspace or record.repo} {record.agent}"
    return hashlib.sha256(seed.encode()).hexdigest()[:12]


def _draft(session: Session, entry: Entry, tier: Tier | None, now: float) -> _Draft:
    carried = _redacted(entry.stored or Carried())
    importer = Actor("human", entry.agent or session.actor.agent)
    private_memory = session.settings.private_memory
    pins, secrets_in_code = carried.pins, 0
    if not pins:
        pins, secrets_in_code = _pins(session, entry.anchors)
    record = Record(
        id=entry.id if entry.id and is_valid_id(entry.id) else new_id(),
        text=entry.text,
        title=None if carried.derived_title else entry.title,
        kind=entry.kind,
        tier=route(entry.kind, tier or entry.tier, importer, private_memory=private_memory),
        agent=importer.agent,
        tags=entry.tags,
        origin=entry.origin,
        author=entry.author or (None if entry.stored else session.author),
        source=entry.source,
        locked=entry.locked,
        state="active" if carried.decayed else entry.state,
        retired_reason=None if carried.decayed else entry.retired_reason,
        superseded_by=entry.superseded_by,
        created_at=now if entry.created_at is None else entry.created_at,
        clock_at=_clock(entry, now) if carried.clock_at is None else carried.clock_at,
        last_used_at=entry.last_used_at,
        uses=carried.uses,
        revision=entry.revision,
        pins=pins,
    )
    repository = session.repository
    if carried.repository:
        repository = adopt(session.runtime.registry, carried.repository)
    record, secrets = clean(housed(record, repository, tied=carried.repository is not None))
    created = Event(
        at=record.created_at,
        action="created",
        origin=record.origin,
        author=record.author,
        text=record.text,
        detail="imported",
    )
    return _Draft(record, carried.history or (created,), secrets + secrets_in_code)


def _clock(entry: Entry, now: float) -> float:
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


def _redacted(value: T) -> T:
    """Old texts and anchored code can hold secrets too."""

    def walk(part: Any) -> Any:
        if isinstance(part, str):
            return redact(part, keep_lines=True).text
        if isinstance(part, dict):
            return {key: walk(item) for key, item in part.items()}
        return [walk(item) for item in part] if isinstance(part, list | tuple) else part

    return msgspec.convert(walk(msgspec.to_builtins(value)), type(value))
