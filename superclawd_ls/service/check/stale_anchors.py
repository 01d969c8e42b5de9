"""GuardFinding the memories whose anchored code has changed or is gone."""

from collections.abc import Sequence

from msgspec import Struct

from superclawd_ls.model.memory import Memory
from superclawd_ls.model.record import Record
from superclawd_ls.service.check.baseline import base_commit
from superclawd_ls.service.core.presenter import place, points_here, present, present_placed
from superclawd_ls.service.core.session import Session


class Unverified(Struct, frozen=True):
    """An anchor whose code is not in its place, and whose fate git could not tell."""

    id: str
    path: str | None
    reason: str


class CheckedAnchors(Struct, frozen=True):
    memories: list[Memory]  # by path and line
    anchored: int
    unverified: list[Unverified]


def check_anchors(session: Session, since: str | None) -> CheckedAnchors:
    """Return the memories anchored here; with `since`, only those made stale after that commit."""
    records = [
        record
        for record in session.store.memories.anchored(session.review_scope())
        if any(
            pin.path and points_here(session.holding(record), record, pin) for pin in record.pins
        )
    ]
    doubted = records if since is None else _doubted_anywhere(session, records, since)
    placements = place(session, doubted)
    unverified = [
        Unverified(record.id, placement.anchor.path, placement.unverified)
        for record, placed in zip(doubted, placements, strict=True)
        for placement in placed
        if placement.unverified
    ]
    memories = sorted(present_placed(session, doubted, placements), key=_position)
    return CheckedAnchors(memories, len(records), unverified)


def _doubted_anywhere(session: Session, records: Sequence[Record], revision: str) -> list[Record]:
    """Return those made stale since `revision`, here and in the repositories inside this one."""
    own = [record for record in records if session.holding(record) is session]
    doubted = _doubted_since(session, own, base_commit(session, session, revision))
    for inner in session.inner:
        if theirs := [record for record in records if record.repo == inner.repository.id]:
            holder = session.holding(theirs[0])
            doubted += _doubted_since(holder, theirs, base_commit(session, holder, revision))
    return doubted


def _doubted_since(session: Session, records: Sequence[Record], base: str | None) -> list[Record]:
    if base is None or not records:  # with nothing to compare it with, all that is stale counts
        stale = {memory.id for memory in present(session, records) if memory.is_stale}
        return [record for record in records if record.id in stale]
    owned = [(record.key, pin) for record in records for pin in record.pins if pin.path]
    verdicts = session.checkout.made_stale([pin for _, pin in owned], base, session.buffers)
    keys = {key for (key, _), is_doubted in zip(owned, verdicts, strict=True) if is_doubted}
    return [record for record in records if record.key in keys]


def _position(memory: Memory) -> tuple[str, int, str]:
    anchor = min(memory.anchors, key=lambda each: (not each.is_stale, each.path is None))
    return anchor.path or "", anchor.start_line or 0, memory.id
