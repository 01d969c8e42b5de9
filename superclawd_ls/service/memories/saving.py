"""The one way in which a memory is written, and the rules for where it lives."""

import time
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from superclawd_ls.anchors import globs
from superclawd_ls.model.cleaning import clean
from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.record import Action, Event, Record
from superclawd_ls.model.repository import Repository
from superclawd_ls.model.scope import EVERY_MEMORY
from superclawd_ls.search.terms import index_columns
from superclawd_ls.service.session import Session
from superclawd_ls.service.sharing.holds import note_step
from superclawd_ls.store.profile import Store


def save(session: Session, record: Record, action: Action, detail: str | None = None) -> Record:
    """Store one step that the caller took. A record that exists goes up a revision."""
    record, _ = clean(replace(record, revision=record.revision + bool(record.key)))
    event = Event(
        at=time.time(),
        action=action,
        origin=session.actor.origin,
        author=session.author,
        text=record.text if action in ("created", "edited") else None,
        detail=detail,
    )
    with session.store.write():
        record = put(session.store, record, [event])
        note_step(session, record, action)
    return record


def put(store: Store, record: Record, events: Iterable[Event]) -> Record:
    """Store a cleaned record as it is, with its keywords and these steps of history."""
    columns = index_columns(record)
    with store.write():
        record = store.memories.put(record)
        store.keywords.put(record.key, *columns)
        for event in events:
            store.history.add(record.key, event)
    return record


def mark_used(session: Session, keys: Iterable[int]) -> None:
    """Best effort: a read never waits for a writer, and works on a read-only store."""
    if used := list(keys):
        with suppress(StoreError), session.store.write_if_free():
            session.store.memories.mark_used(used, time.time())


def housed(record: Record, repository: Repository, *, tied: bool = False) -> Record:
    """The record as its tier places it. `tied` keeps any private one in the repository."""
    stays = tied or record.tier != "private" or any(map(is_specific, record.pins))
    workspace = repository.workspace if record.tier in ("team", "agent") else None
    return replace(
        record,
        repo=repository.id if stays else None,
        workspace=workspace.id if workspace else None,
        agent=record.agent if record.tier == "agent" else None,
    )


def is_tied(record: Record) -> bool:
    """Whether more than its anchors keeps it in its repository, such as the file it came from."""
    is_unanchored = record.tier == "private" and not any(map(is_specific, record.pins))
    return record.repo is not None and (is_unanchored or record.source is not None)


def is_specific(pin: Pin) -> bool:
    return pin.glob is None or not globs.is_catch_all(pin.glob)


def share_home(one: Record, other: Record) -> bool:
    return _home(one) == _home(other)


def twin_of(store: Store, record: Record) -> Record | None:
    """Another memory with the same text in the same scope, an active one for choice."""
    twins = store.memories.with_text(EVERY_MEMORY, record.text)
    return next((t for t in twins if t.key != record.key and share_home(t, record)), None)


def _home(record: Record) -> tuple[str | None, ...]:
    return record.tier, record.workspace or record.repo, record.agent
