"""Folding a lesson into the memory that already has its text."""

import time

from msgspec.structs import replace

from superclawd_ls.model import decay
from superclawd_ls.model.actor import is_retired_by_a_person, may_change
from superclawd_ls.model.memory import STATES
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.proposal import CARRIED_OUT
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.ownership import same_owner, twin_of
from superclawd_ls.service.core.presenter import points_here
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import mark_used
from superclawd_ls.service.memories import proposals
from superclawd_ls.service.memories.branch_corrections import untie
from superclawd_ls.service.memories.echoes import echoed
from superclawd_ls.service.memories.revisions import save


def save_or_fold(
    session: Session, draft: Record, new_pins: tuple[Pin, ...], *, corrects: bool
) -> Record:
    """Save the draft, or fold it into what it repeats. Call it in a transaction."""
    known = repeated_by(session, draft)
    if known is None:
        return proposals.save_unshared(session, draft)
    if known.proposal:
        return proposals.renewed(session, known)
    return _fold_in(session, known, draft, new_pins, corrects=corrects)


def repeated_by(session: Session, draft: Record) -> Record | None:
    """Return the memory that the draft repeats, if any."""
    twin = twin_of(session.store, draft)
    if session.actor.is_person or (twin and twin.state == "active"):
        return twin
    # An assistant's echo of its own context would otherwise be copied into every tier.
    seen = session.store.memories.with_text(session.scope(states=STATES), draft.text)
    seen.sort(key=lambda each: (each.state != "active", not each.is_proposed))
    return next((each for each in seen if each.retired_reason != CARRIED_OUT), twin) or echoed(
        session, draft.text
    )


def _fold_in(
    session: Session, known: Record, draft: Record, new_pins: tuple[Pin, ...], *, corrects: bool
) -> Record:
    """Add a repeat's anchors, tags and lock to the known memory, and revive it if allowed."""
    if not (same_owner(known, draft) and may_change(session.actor, known)):
        mark_used(session, [known.key])
        return known
    if session.actor.is_person:
        session.store.rules.disown(known.key)
        if not corrects and known.key in session.local_states().by_key:
            known = untie(session, known)
    record = replace(known, clock_at=draft.clock_at)
    # What a person retired, only a person brings back.
    is_withdrawn = known.state == "retired" and not is_retired_by_a_person(known)
    revives = session.actor.is_person or is_withdrawn or (known.state == "superseded" and corrects)
    if decay.lapse(known, draft.clock_at) or (known.state != "active" and revives):
        record = save(session, decay.revived(known, draft.clock_at), "restored", "saved again")
    if record.state != "active":
        return known
    pins = [p for p in new_pins if p not in record.pins and points_here(session, record, p)]
    if pins:
        record = save(session, replace(record, pins=(*record.pins, *pins)), "anchored")
    if tags := [tag for tag in draft.tags if tag not in record.tags]:
        record = save(session, replace(record, tags=(*record.tags, *tags)), "edited", "tags")
    if draft.until not in (None, record.until):
        record = save(session, replace(record, until=draft.until), "edited", "until")
    if draft.locked and not record.locked:
        record = save(session, replace(record, locked=True), "locked")
    mark_used(session, [record.key])
    return record


def repeat_notice(known: Record, record: Record) -> str | None:
    """Return what a repeat did to the known memory, if the caller would not expect it."""
    now, said = time.time(), []
    if (state := decay.state_at(known, now)) != decay.state_at(record, now):
        said.append(f"It was {state}, and is active again.")
    if len(record.pins) > len(known.pins):
        said.append("It is now anchored here too.")
    if record.until not in (None, known.until):
        said.append(f"Its last day is now {record.until}.")
    return " ".join(said) or None
