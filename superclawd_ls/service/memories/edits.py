"""Changing a memory's text, tier and anchors."""

import time
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.actor import Actor, choose_tier, require_change
from superclawd_ls.model.errors import Conflict, Refused
from superclawd_ls.model.memory import Anchor, Kind, Memory, Tier
from superclawd_ls.model.pins import Pin, Target
from superclawd_ls.model.record import DETAIL_FIELDS, Action, Record, field_values
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.service.core.lookup import find, find_all
from superclawd_ls.service.core.ownership import assign_owner, is_repo_bound, twin_of
from superclawd_ls.service.core.pins import pin_all
from superclawd_ls.service.core.presenter import place, points_here, present, present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vectors import embed_one
from superclawd_ls.service.memories.reads import Memories
from superclawd_ls.service.memories.revisions import save


class Changes(Struct, frozen=True, kw_only=True):
    """None leaves a field as it is. An empty title is derived from the text again."""

    text: str | None = None
    title: str | None = None
    kind: Kind | None = None
    tier: Tier | None = None
    tags: tuple[str, ...] | None = None
    targets: tuple[Target, ...] | None = None  # these replace every anchor
    revision: int | None = None  # the one that the caller read; a newer one is not overwritten


class Edited(Struct, frozen=True):
    memory: Memory
    redactions: int


def edit(session: Session, memory_id: str, changes: Changes) -> Edited:
    """Apply changes to a memory. A new text also confirms its changed anchors."""
    pins, secrets_in_code = pin_all(session, changes.targets or ())
    read = find(session, memory_id)
    pins = _succeeding_the_stale(session, read, pins)
    is_reworded = changes.text is not None and changes.text.strip() != read.text
    renewed = _renewed_pins(session, read) if is_reworded and changes.targets is None else {}
    with session.store.write():
        old = find(session, memory_id)
        require_change(session.actor, old)
        if changes.revision not in (None, old.revision):
            raise Conflict(f"memory {old.id} was changed elsewhere since you opened it")
        record = _with_pins_renewed(_changed(session, old, changes, pins), renewed)
        record, secrets = clean(record)
        if record != old:
            _require_no_twin(session, old, record)
            step = _step(old, record)
            record = save(session, replace(record, clock_at=time.time()), *step)
    if (record.text, record.title) != (old.text, old.title):
        embed_one(session, record)
    return Edited(present_one(session, record), secrets + secrets_in_code)


def attach(session: Session, memory_id: str, target: Target) -> Edited:
    """Anchor a memory here, in place of its stale anchors and of any range that this overlaps."""
    record = find(session, memory_id)
    require_change(session.actor, record)
    pins, secrets = pin_all(session, [target])
    _require_own_repository(session, record, pins)
    placed = list(zip(record.pins, place(session, [record])[0], strict=True))
    new = [each.anchor for each in place(session, [replace(record, pins=pins)])[0]]
    kept = [
        pin
        for pin, now in placed
        if not (now.anchor.is_stale or pin in pins or any(_overlap(now.anchor, n) for n in new))
    ]
    pins = _succeeding_the_stale(session, record, pins)
    moved = assign_owner(
        replace(record, pins=(*kept, *pins)), session.repository, repo_bound=is_repo_bound(record)
    )
    return Edited(present_one(session, _save_pins(session, moved, "anchored")), secrets)


def detach_lost(session: Session, memory_id: str) -> Edited:
    """Remove a memory's lost anchors."""
    record = find(session, memory_id)
    require_change(session.actor, record)
    placed = zip(record.pins, place(session, [record])[0], strict=True)
    kept = tuple(pin for pin, now in placed if now.anchor.state != "lost")
    if kept != record.pins:
        record = _save_pins(session, replace(record, pins=kept), "anchored")
    return Edited(present_one(session, record), 0)


def confirm(session: Session, ids: Sequence[str]) -> Memories:
    """Accept the memories' code as it is now. If one cannot be confirmed, none is."""
    records = find_all(session, ids)
    for record in records:
        require_change(session.actor, record)
    confirmed = [_confirmed(session, record) for record in records]
    with session.store.write():
        saved = [
            old if new == old else _save_pins(session, new, "confirmed")
            for old, new in zip(records, confirmed, strict=True)
        ]
    return Memories(present(session, saved))


def _succeeding_the_stale(session: Session, record: Record, pins: Sequence[Pin]) -> tuple[Pin, ...]:
    """Return the pins with the stale ones as earlier versions, which other branches may have."""
    if not any(pin.path for pin in pins):
        return tuple(pins)
    placed = zip(record.pins, place(session, [record])[0], strict=True)
    stale = [pin for pin, now in placed if now.anchor.is_stale]
    return tuple(pin.succeeding(*stale) if pin.path else pin for pin in pins)


def _overlap(one: Anchor, other: Anchor) -> bool:
    if not (one.start_line and one.end_line and other.start_line and other.end_line):
        return False
    return one.path == other.path and (
        one.start_line <= other.end_line and other.start_line <= one.end_line
    )


def _confirmed(session: Session, record: Record) -> Record:
    states = [placement.anchor.state for placement in place(session, [record])[0]]
    if "lost" in states and "changed" not in states:
        raise Refused(
            f"the code of memory {record.id} is gone, so there is nothing to confirm it against; "
            "attach it to other code (edit --file), detach it (edit --detach) or retire it. "
            "Nothing was confirmed"
        )
    return _with_pins_renewed(record, _renewed_pins(session, record))


def _renewed_pins(session: Session, record: Record) -> dict[Pin, Pin]:
    """Map each pin whose code has changed to one that accepts the code as it is now."""
    placed = zip(record.pins, place(session, [record])[0], strict=True)
    changed = [pin for pin, now in placed if now.anchor.state == "changed"]
    return {pin: session.checkout.confirm(pin, session.buffers) for pin in changed}


def _with_pins_renewed(record: Record, renewed: Mapping[Pin, Pin]) -> Record:
    return replace(record, pins=tuple(renewed.get(pin, pin) for pin in record.pins))


def _save_pins(session: Session, record: Record, action: Action) -> Record:
    with session.store.write():
        latest = find(session, record.id)
        if latest.revision != record.revision:
            raise Conflict(f"memory {record.id} was changed elsewhere just now; try again")
        updated = replace(latest, pins=record.pins, repo=record.repo, clock_at=time.time())
        return save(session, updated, action)


def _changed(session: Session, old: Record, changes: Changes, pins: tuple[Pin, ...]) -> Record:
    given = field_values(changes, set(Changes.__struct_fields__) - {"targets", "revision"})
    record = replace(old, **{name: value for name, value in given.items() if value is not None})
    if changes.targets is not None:
        _require_own_repository(session, old, pins)
        record = replace(record, pins=pins)
    if record.tier != old.tier or (record.tier == "agent" and session.actor.agent):
        actor = Actor(session.actor.origin, session.actor.agent or old.agent)
        choose_tier(record.kind, record.tier, actor, private_memory=session.settings.private_memory)
        record = replace(record, agent=actor.agent)
    if (record.tier, record.pins) != (old.tier, old.pins):
        # A team memory that came from a sibling repository moves to the one at hand.
        stays_put = old.repo is not None and (old.workspace is None or record.tier == old.tier)
        own = session.runtime.registry.repository(old.repo or "") if stays_put else None
        record = assign_owner(record, own or session.repository, repo_bound=is_repo_bound(old))
    if session.actor.is_person and record.text.strip() != old.text:
        record = replace(record, origin="human", author=session.author)
    return record


def _require_own_repository(session: Session, record: Record, pins: Sequence[Pin]) -> None:
    if not all(points_here(session, record, pin) for pin in pins):
        raise Refused(f"memory {record.id} can only be anchored in the repository it was saved in")


def _require_no_twin(session: Session, old: Record, record: Record) -> None:
    twin = twin_of(session.store, record)
    if twin and twin.state == "active" and twin != twin_of(session.store, old):
        raise Refused(f"memory {twin.id} already says exactly this")


def _step(old: Record, record: Record) -> tuple[Action, str | None]:
    fields = [f for f in DETAIL_FIELDS if getattr(old, f) != getattr(record, f)]
    if old.text != record.text or fields:
        return "edited", ", ".join(fields) or None
    if (old.tier, old.agent) != (record.tier, record.agent):
        return "moved", f"from {old.tier} to {record.tier}"
    return "anchored", None
