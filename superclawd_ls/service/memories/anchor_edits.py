"""Confirming, attaching and detaching. Given places, each leaves the other anchors as they are."""

import time
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from superclawd_ls.doubt.absences import with_absences
from superclawd_ls.model.actor import require_change
from superclawd_ls.model.errors import Conflict, Refused
from superclawd_ls.model.memory import Anchor, AnchorFields, AnchorState, Memory
from superclawd_ls.model.pins import Pin, Target
from superclawd_ls.model.record import Action, Record
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.lookup import find, find_all
from superclawd_ls.service.core.ownership import assign_owner, is_repo_bound
from superclawd_ls.service.core.pins import pin_all
from superclawd_ls.service.core.presenter import place, points_here, present, present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.memories.branch_edits import confirmed_absences
from superclawd_ls.service.memories.reads import Memories
from superclawd_ls.service.memories.revisions import Edited, save

Places = Sequence[Target] | None  # the anchors that an action names; None names none in particular

_Anchors = dict[Pin, Anchor]


def confirm(session: Session, ids: Sequence[str], places: Places = None) -> Memories:
    """Accept the memories' changed code as it is now. If one cannot be confirmed, none is."""
    records = find_all(session, ids)
    for record in records:
        require_change(session.actor, record)
    renewals = [renewed_pins(session, record, places) for record in records]
    accepted = confirmed_absences(session, records)
    records = [with_absences(r, accepted[r.key]) if accepted[r.key] else r for r in records]
    with session.store.write():
        saved = [
            _save_pins(session, with_pins_renewed(record, renewed), "confirmed")
            if renewed or accepted[record.key]
            else record
            for record, renewed in zip(records, renewals, strict=True)
        ]
    return Memories(present(session, saved))


def confirm_checked(session: Session, ids: Sequence[str], checked: Sequence[str]) -> Memories:
    """Confirm for a caller who may have seen only one of a memory's changed places.

    Where there are several, `checked` must name those to confirm: by location, path or symbol.
    """
    places, refusals = [], []
    for record in find_all(session, ids):
        require_change(session.actor, record)
        changed = [a for a in _to_confirm(session, record).values() if a.state == "changed"]
        named = [a for a in changed if {wording.location(a), a.path, a.symbol} & set(checked)]
        if len(changed) > 1 and not named:
            locations = ", ".join(map(wording.location, changed))
            refusals.append(f"memory {record.id} has changed code in {locations}")
        places += named or changed
    if refusals:
        advice = "Name in `places` those that you checked. Nothing was confirmed"
        raise Refused(f"{'; '.join(refusals)}. {advice}")
    lines = [Target(path=a.path, start_line=a.start_line, end_line=a.end_line) for a in places]
    return confirm(session, ids, lines)


def attach(session: Session, memory_id: str, target: Target, places: Places = None) -> Edited:
    """Anchor a memory here, in place of the anchors at `places`.

    Without them it replaces the ranges that it overlaps, or else the only stale anchor. Of several
    stale ones it replaces none, as nothing says which is meant.
    """
    record = find(session, memory_id)
    require_change(session.actor, record)
    (pin,), secrets = pin_all(session, [target])
    require_own_repository(session, record, [pin])
    anchors = _anchors_of(session, record)
    new = _anchors_of(session, replace(record, pins=(pin,)))[pin]
    stale = [old for old, anchor in anchors.items() if anchor.is_stale]
    replaced = [old for old, anchor in anchors.items() if old == pin or _is_same(anchor, new)]
    if places is not None:
        replaced += _require_some(record, _at(anchors, places), anchors, "anchor")
    elif not replaced:
        replaced = [old for old, anchor in anchors.items() if _overlap(anchor, new)]
        replaced = replaced or (stale if len(stale) == 1 else [])
    if pin.path:  # other branches may still have the code that it replaces
        pin = pin.succeeding(*(old for old in stale if old in replaced))
    pins = (*(old for old in record.pins if old not in replaced), pin)
    moved = assign_owner(
        replace(record, pins=pins), session.repository, repo_bound=is_repo_bound(record)
    )
    return Edited(present_one(session, _save_pins(session, moved, "anchored")), secrets)


def detach_lost(session: Session, memory_id: str, places: Places = None) -> Edited:
    """Remove a memory's lost anchors."""
    record = find(session, memory_id)
    require_change(session.actor, record)
    if lost := _chosen(record, _anchors_of(session, record), "lost", places):
        kept = tuple(pin for pin in record.pins if pin not in lost)
        record = _save_pins(session, replace(record, pins=kept), "anchored")
    return Edited(present_one(session, record), 0)


def keep(session: Session, memory_id: str) -> Memory:
    """Take a memory out of doubt: drop its lost anchors, and confirm all else."""
    detach_lost(session, memory_id)
    return confirm(session, [memory_id]).memories[0]


def renewed_pins(session: Session, record: Record, places: Places = None) -> dict[Pin, Pin]:
    """Map each pin whose code has changed to one that accepts the code as it is now."""
    anchors = _to_confirm(session, record)
    changed = _chosen(record, anchors, "changed", places)
    if not changed and any(anchor.state == "lost" for anchor in anchors.values()):
        raise Refused(
            f"the code of memory {record.id} is gone, so there is nothing to confirm it against; "
            f"attach it to other code (`superclawd attach {record.id} --file PATH:LINE`), keep it "
            f"without that code (`superclawd detach {record.id}`) or retire it. "
            "Nothing was confirmed"
        )
    holder = session.holding(record)
    return {pin: holder.checkout.confirm(pin, holder.buffers) for pin in changed}


def with_pins_renewed(record: Record, renewed: Mapping[Pin, Pin]) -> Record:
    return replace(record, pins=tuple(renewed.get(pin, pin) for pin in record.pins))


def with_stale_as_earlier(session: Session, record: Record, pins: Sequence[Pin]) -> tuple[Pin, ...]:
    """Return the pins with the stale ones as earlier versions, which other branches may have."""
    if not any(pin.path for pin in pins):
        return tuple(pins)
    stale = [pin for pin, anchor in _anchors_of(session, record).items() if anchor.is_stale]
    return tuple(pin.succeeding(*stale) if pin.path else pin for pin in pins)


def require_own_repository(session: Session, record: Record, pins: Sequence[Pin]) -> None:
    if not all(points_here(session, record, pin) for pin in pins):
        raise Refused(f"memory {record.id} can only be anchored in the repository it was saved in")


def _anchors_of(session: Session, record: Record) -> _Anchors:
    placed = zip(record.pins, place(session, [record], waits=True)[0], strict=True)
    return {pin: placement.anchor for pin, placement in placed}


def _to_confirm(session: Session, record: Record) -> _Anchors:
    """Return the anchors, counting lines that left or entered a block as changed."""
    placed = zip(record.pins, place(session, [record], waits=True)[0], strict=True)
    return {p: replace(at.anchor, state="changed") if at.blocks else at.anchor for p, at in placed}


def _chosen(record: Record, anchors: _Anchors, state: AnchorState, places: Places) -> list[Pin]:
    """Return the pins in this state that are at the places. Raise if all of them are elsewhere."""
    in_state = {pin: anchor for pin, anchor in anchors.items() if anchor.state == state}
    if places is None or not in_state:
        return list(in_state)
    named = [pin for pin in _at(anchors, places) if pin in in_state]
    return _require_some(record, named, in_state, f"{state} anchor")


def _require_some(record: Record, found: list[Pin], among: _Anchors, noun: str) -> list[Pin]:
    if not found:
        others = ", ".join(map(wording.anchor_name, among.values())) or "none"
        raise Refused(f"memory {record.id} has no {noun} there; it has {others}")
    return found


def _at(anchors: _Anchors, places: Sequence[Target]) -> list[Pin]:
    """Return the pins at these places: for each, those exactly there, or else all that it meets."""
    found = []
    for wanted in places:
        exact = [pin for pin, anchor in anchors.items() if _is_same(anchor, wanted)]
        found += exact or [pin for pin, anchor in anchors.items() if _meets(anchor, wanted)]
    return found


def _is_same(anchor: Anchor, other: AnchorFields) -> bool:
    names = ("path", "glob", "start_line", "end_line")
    is_there = all(getattr(anchor, name) == getattr(other, name) for name in names)
    if anchor.state in ("lost", "elsewhere"):  # it has no lines, so only its symbol tells it apart
        return is_there and isinstance(other, Target) and bool(other.symbol == anchor.symbol)
    return is_there


def _meets(anchor: Anchor, wanted: Target) -> bool:
    given = [name for name in ("path", "glob", "symbol") if getattr(wanted, name)]
    fits = all(getattr(anchor, name) == getattr(wanted, name) for name in given)
    is_at_the_top = anchor.start_line is None and wanted.start_line == 1  # where editors show it
    return fits and (wanted.start_line is None or is_at_the_top or _overlap(anchor, wanted))


def _overlap(anchor: Anchor, other: AnchorFields) -> bool:
    if anchor.state == "elsewhere" or not (anchor.start_line and other.start_line):
        return False
    return (
        anchor.path == other.path
        and anchor.start_line <= (other.end_line or other.start_line)
        and other.start_line <= (anchor.end_line or anchor.start_line)
    )


def _save_pins(session: Session, record: Record, action: Action) -> Record:
    with session.store.write():
        latest = find(session, record.id)
        if latest.revision != record.revision:
            raise Conflict(f"memory {record.id} was changed elsewhere just now; try again")
        updated = replace(latest, pins=record.pins, repo=record.repo, absent=record.absent)
        return save(session, replace(updated, clock_at=time.time()), action)
