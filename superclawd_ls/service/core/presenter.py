"""Converting stored records to public memories, with anchors located and decay applied."""

import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import asdict, replace

from superclawd_ls.model import decay
from superclawd_ls.model.doubt import Inquiry
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.memory import Anchor, Memory
from superclawd_ls.model.pins import Pin, Placement
from superclawd_ls.model.record import Record, field_values
from superclawd_ls.model.scope import Repository
from superclawd_ls.presentation import wording
from superclawd_ls.search.terms import meaning_text
from superclawd_ls.service.core.disputes import DISPUTED, disputes
from superclawd_ls.service.core.doubts import NO_INQUIRY, doubt_of, last_inquiries
from superclawd_ls.service.core.held_edits import held_edits
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.waypoints import stored_waypoints
from superclawd_ls.system.deadline import OutOfTime
from superclawd_ls.system.git import GitError
from superclawd_ls.system.logs import best_effort


def present(session: Session, records: Sequence[Record]) -> list[Memory]:
    """Return the memories, with the doubts that are known without asking git."""
    return present_placed(session, records, place(session, records))


def present_afresh(session: Session, records: Sequence[Record]) -> list[Memory]:
    """Return the memories, after asking git what became of the things that they name."""
    placed = place_by_key(session, records)
    placements = [placed[record.key] for record in records]
    return present_placed(session, records, placements, ask_git(session, records, placed))


def ask_git(
    session: Session,
    records: Sequence[Record],
    placed: Mapping[int, Sequence[Placement]],
    *,
    waits: bool = False,
) -> dict[int, Inquiry]:
    """Return fresh inquiries by memory key, or where git fails, the last ones."""
    from superclawd_ls.service.core.inquiries import inquire  # late, as few hooks need it

    inquiries = last_inquiries(session, records)
    for holder, own in own_records(session, records):
        with best_effort("ask git what puts memories in doubt", GitError, OutOfTime):
            inquiries |= inquire(holder, own, placed, waits=waits)
    return inquiries


def own_records(
    session: Session, records: Sequence[Record]
) -> Iterator[tuple[Session, list[Record]]]:
    """Yield this repository and those inside it, each with the memories about its code."""
    here = session.repository.id
    yield session, [r for r in records if r.repo == here or (r.repo is None and _has_path(r))]
    for inner in session.inner:
        if own := [record for record in records if record.repo == inner.repository.id]:
            yield session.holding(own[0]), own


def _has_path(record: Record) -> bool:
    return any(pin.path for pin in record.pins)


def present_placed(
    session: Session,
    records: Sequence[Record],
    placements: Sequence[Sequence[Placement]],
    inquiries: Mapping[int, Inquiry] | None = None,
) -> list[Memory]:
    now = time.time()
    inquiries = last_inquiries(session, records) if inquiries is None else inquiries
    repositories: dict[str | None, Repository | None] = {None: None}
    repositories[session.repository.id] = session.repository
    for repo in {record.repo for record in records if record.repo} - repositories.keys():
        repositories[repo] = session.runtime.registry.repository(repo or "")
    has_shared = session.store.channels.were_ever_used()  # if not, git is not asked who we are
    declined = session.store.verdicts.declined() if has_shared else ()
    held = set(session.store.policy.unapproved() if session.asks_for_review else ())
    edits = held_edits(session) if session.asks_for_review else {}
    guards: dict[int, tuple[Guard, ...]] = {}
    for each in session.store.guards.of_memories((r.key for r in records), session.checkout_key):
        guards[each.memory] = (*guards.get(each.memory, ()), each.guard)

    has_successor = any(record.superseded_by for record in records)
    forgotten = set(session.store.memories.forgotten_since(0).values() if has_successor else ())
    local, disputed = session.local_states().by_key, disputes(session) if records else {}
    sources = session.store.branches.shifted_sources((r.key for r in records), session.checkout_key)

    def memory_of(record: Record, placed: Sequence[Placement]) -> Memory:
        repository = repositories[record.repo]
        workspace = (repository and repository.workspace) or session.repository.workspace
        fields: dict[str, Any] = field_values(record) | {"title": wording.title_of(record)}
        fields["source"] = sources.get(record.key, record.source)
        if lapse := decay.lapse(record, now):
            fields |= {"state": "retired", "retired_reason": lapse}
        elif record.is_proposed:
            fields["state"] = "proposed"
        elif record.key in local:
            fields |= local[record.key]._asdict()
        if record.superseded_by in forgotten:
            fields["superseded_by"] = None
        edit = edits.get(record.key)
        shows_edit = edit is not None and edit.words_digest == record.words_digest
        inquiry = inquiries.get(record.key, NO_INQUIRY)
        doubt = doubt_of(session, record, zip(record.pins, placed, strict=True), inquiry)
        return Memory(
            **fields,
            id=record.id,
            tier=record.tier,
            repo=repository.name if repository else None,
            workspace=workspace.name if workspace and workspace.id == record.workspace else None,
            created_at=as_datetime(record.created_at),
            last_used_at=None if record.last_used_at is None else as_datetime(record.last_used_at),
            decays_in_days=decay.days_left(record, now),
            anchors=tuple(placement.anchor for placement in placed),
            revision=record.revision,
            folder=session.folder_of(session.holding(record)) if session.inner else None,
            doubt=doubt or (DISPUTED if record.key in disputed else None),
            proposal=record.proposal,
            disputed_by=tuple(disputed.get(record.key, ())),
            guards=guards.get(record.key, ()),
            from_others=has_shared and record.tier != "private" and not session.has_written(record),
            declined=record.tier != "private" and record.key in declined,
            held_by_policy=(record.key in held or shows_edit) and fields["state"] == "active",
            held_edit=meaning_text(edit) if edit and not shows_edit else None,
        )

    return [memory_of(*pair) for pair in zip(records, placements, strict=True)]


def present_one(session: Session, record: Record) -> Memory:
    return present(session, [record])[0]


def place(
    session: Session, records: Sequence[Record], *, waits: bool = False
) -> list[list[Placement]]:
    """Return the current placement of each record's pins, with paths from the session's root.

    A server reads the history of moved code only for a caller that `waits`.
    """
    placed = _place_here(session, records, waits)
    for inner in session.inner:
        own = {at: each for at, each in enumerate(records) if each.repo == inner.repository.id}
        if own:
            holder, folder = session.holding(records[min(own)]), session.folder_of(inner)
            inside = _place_here(holder, list(own.values()), waits)
            for at, placements in zip(own, inside, strict=True):
                placed[at] = [_under(f"{folder}/", each) for each in placements]
    return placed


def place_by_key(session: Session, records: Sequence[Record]) -> dict[int, list[Placement]]:
    placed = place(session, records, waits=True)
    return dict(zip((record.key for record in records), placed, strict=True))


def _under(prefix: str, placement: Placement) -> Placement:
    path = placement.anchor.path
    return replace(placement, anchor=replace(placement.anchor, path=path and prefix + path))


def _place_here(session: Session, records: Sequence[Record], waits: bool) -> list[list[Placement]]:
    owned = [(r.key, pin) for r in records for pin in r.pins if points_here(session, r, pin)]
    found: Iterator[Placement] = iter(())
    if pins := [pin for _, pin in owned]:
        with stored_waypoints(session, owned, waits=waits) as walks:
            found = iter(session.checkout.locate(pins, session.buffers, walks=walks))
    return [
        [
            next(found)
            if points_here(session, record, pin)
            else Placement(Anchor(**asdict(pin.place), state="elsewhere"))
            for pin in record.pins
        ]
        for record in records
    ]


def points_here(session: Session, record: Record, pin: Pin) -> bool:
    """Return whether the pin applies in this repository. A glob applies in any."""
    return pin.path is None or record.repo in (None, session.repository.id)


def as_datetime(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
