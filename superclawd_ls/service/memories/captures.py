"""Saving a lesson: routing it, folding in a repeat, and superseding what it corrects."""

import time
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model import decay
from superclawd_ls.model.actor import Actor, choose_tier, may_change, require_change, require_person
from superclawd_ls.model.branches import Correction
from superclawd_ls.model.errors import InvalidInput, Refused
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.guard_json import read_guard
from superclawd_ls.model.memory import STATES, Kind, Memory, Tier
from superclawd_ls.model.pins import Pin, Target
from superclawd_ls.model.record import Record, new_id
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.service.core.bases import accept_captures, already_absent
from superclawd_ls.service.core.clones import clone_here
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.ownership import assign_owner, same_owner, twin_of
from superclawd_ls.service.core.pins import pin_all, unseen_pins
from superclawd_ls.service.core.presenter import place, points_here, present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vectors import embed_ahead
from superclawd_ls.service.core.writes import mark_used
from superclawd_ls.service.guards.additions import require_guards_kept, save_guard
from superclawd_ls.service.guards.clearance import clearance_for
from superclawd_ls.service.guards.inheritance import inherit_guards
from superclawd_ls.service.guards.previews import GuardPreview, search_checkout
from superclawd_ls.service.guards.proofs import proved
from superclawd_ls.service.memories.branch_corrections import (
    settled,
    supersede_on_branch,
    tie_to_branch,
    untie,
)
from superclawd_ls.service.memories.echoes import echoed
from superclawd_ls.service.memories.leaked_markup import refuse_leaked_markup
from superclawd_ls.service.memories.revisions import save
from superclawd_ls.service.retrieval.for_capture import similar_to
from superclawd_ls.service.sharing.gate import Exclusions, is_kept_here
from superclawd_ls.service.sharing.summary import destination


class Lesson(Struct, frozen=True, kw_only=True):
    """What to save. Fields that are left out come from the superseded memory, if there is one."""

    text: str
    title: str | None = None
    kind: Kind | None = None
    tier: Tier | None = None
    tags: tuple[str, ...] = ()
    targets: tuple[Target, ...] = ()
    locked: bool = False
    until: str | None = None
    supersedes: str | None = None
    source: str | None = None
    guard: object = None  # its JSON, unchecked: a bad guard does not cost the lesson


class Captured(Struct, frozen=True):
    outcome: Literal["created", "duplicate"]
    memory: Memory
    similar: list[Memory]
    redactions: int
    guard: GuardPreview | None = None  # the guard that was saved, with its matches
    guard_error: str | None = None  # why the guard was refused
    destination: str | None = None  # a sentence on whether, and with whom, it is shared


def capture(session: Session, lesson: Lesson) -> Captured:
    """Save a lesson, or merge it into the memory that already has its text."""
    if not session.actor.is_person:
        for text in (lesson.text, lesson.title or ""):
            refuse_leaked_markup(text)
    if lesson.locked:
        require_person(session.actor, "lock a memory")
    corrected = find(session, lesson.supersedes) if lesson.supersedes else None
    if corrected:
        require_change(session.actor, corrected)
    if corrected and not lesson.targets and (holder := session.holding(corrected)) is not session:
        captured = capture(holder, lesson)  # a correction stays in the repository of the original
        shown = present(session, [find(holder, captured.memory.id)])[0]
        return replace(captured, memory=shown)
    draft, redactions = _draft(session, lesson, corrected)
    # Placing pins reads files, so it is done before the lock is taken.
    known = _repeated(session, draft)
    new_pins = unseen_pins(session, known, draft.pins) if known else draft.pins
    draft = replace(draft, absent=() if known else tuple(already_absent(session, draft.text)))
    tie = tie_to_branch(session, corrected, draft, known) if corrected else None
    clone_here(session)  # this may run git, and the write needs its answer
    vector = None if known else embed_ahead(session, draft)
    guard, guard_error = _proved_guard(session, lesson, draft)
    clearance = guard and clearance_for(session, draft, guard)
    with session.store.write():
        known = _repeated(session, draft)
        if known:
            record = _fold_in(session, known, draft, new_pins, corrects=corrected is not None)
        else:
            record = save(session, draft, "created")
        if corrected and corrected.key != record.key and record.state == "active":
            _supersede(session, corrected.id, record, tie, replaces_guards=guard is not None)
        if guard and clearance:
            try:
                guard = save_guard(session, record, guard, clearance)
            except Refused as error:
                guard, guard_error = None, str(error)
        [record] = session.store.memories.by_keys([record.key])  # a guard can stop its decay
    accept_captures(session, [] if known else [record])
    similar = [] if known else similar_to(session, record, vector)
    memory, *alike = present(session, [record, *similar])
    outcome: Literal["created", "duplicate"] = "duplicate" if known else "created"
    preview = search_checkout(session, guard) if guard else None
    where = destination(session, record)
    return Captured(outcome, memory, alike, redactions, preview, guard_error, where)


def _proved_guard(
    session: Session, lesson: Lesson, draft: Record
) -> tuple[Guard | None, str | None]:
    """Return the lesson's guard, or else why it is refused."""
    try:
        return (proved(session, read_guard(lesson.guard), draft) if lesson.guard else None), None
    except (InvalidInput, Refused) as error:
        return None, str(error)


def _draft(session: Session, lesson: Lesson, corrected: Record | None) -> tuple[Record, int]:
    kind, tier, tags, agent = lesson.kind, lesson.tier, lesson.tags, session.actor.agent
    pins, secrets_in_code = pin_all(session, lesson.targets)
    until = lesson.until
    if corrected:
        tier = tier or (corrected.tier if kind in (None, corrected.kind) else None)
        agent = agent or corrected.agent
    if corrected and _may_inherit(session, corrected, kind, tier):
        kind, tags = kind or corrected.kind, tags or corrected.tags
        pins = pins or _inherited_pins(session, corrected)
        until = decay.revived(corrected, time.time()).until if until is None else until
    actor, now = Actor(session.actor.origin, agent), time.time()
    draft = Record(
        id=new_id(),
        text=lesson.text,
        title=lesson.title,
        kind=kind or "fact",
        tier=choose_tier(
            kind or "fact", tier, actor, private_memory=session.settings.private_memory
        ),
        agent=agent,
        tags=tags,
        origin=actor.origin,
        author=session.author,
        source=lesson.source,
        locked=lesson.locked,
        until=until,
        created_at=now,
        clock_at=now,
        pins=pins,
    )
    # Correcting a private memory of this repository does not spread it to the others.
    repo_bound = (
        corrected is not None and corrected.tier == "private" and corrected.repo is not None
    )
    draft, secrets = clean(assign_owner(draft, session.repository, repo_bound=repo_bound))
    return draft, secrets + secrets_in_code


def _may_inherit(session: Session, corrected: Record, kind: Kind | None, tier: Tier | None) -> bool:
    """Return False if a successor that can be shared would take from a memory that cannot."""
    is_private = tier == "private" or (tier is None and kind == "preference")
    return is_private or not is_kept_here(session, corrected)


def _inherited_pins(session: Session, corrected: Record) -> tuple[Pin, ...]:
    """Return the corrected memory's pins for its successor: changed ones renewed, lost dropped."""
    placed = zip(corrected.pins, place(session, [corrected])[0], strict=True)
    return tuple(
        session.checkout.confirm(pin, session.buffers) if now.needs_a_look else pin
        for pin, now in placed
        if now.anchor.state != "lost" and points_here(session, corrected, pin)
    )


def _repeated(session: Session, draft: Record) -> Record | None:
    """Return the memory that the draft repeats, if any."""
    twin = twin_of(session.store, draft)
    if session.actor.is_person or (twin and twin.state == "active"):
        return twin
    # An assistant's echo of its own context would otherwise be copied into every tier.
    seen = session.store.memories.with_text(session.scope(states=STATES), draft.text)
    return next(iter(seen), twin) or echoed(session, draft.text)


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
    # A person's verdict stands until a person overrules it.
    revives = session.actor.is_person or (known.state == "superseded" and corrects)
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


def _supersede(
    session: Session,
    old_id: str,
    successor: Record,
    tie: Correction | None,
    *,
    replaces_guards: bool,
) -> None:
    """Supersede a memory everywhere, or with a `tie` where that branch's code is."""
    old = find(session, old_id)  # as it is now that the lock is ours
    require_change(session.actor, old)
    if old.superseded_by != successor.id:
        inherits = _may_inherit(session, old, successor.kind, successor.tier)
        if not (inherits and same_owner(old, successor)):
            require_guards_kept(session, old, "supersede it with one that applies elsewhere")
        if tie and old.state == "active":
            supersede_on_branch(session, successor, tie)
        else:
            superseded = replace(old, state="superseded", superseded_by=successor.id)
            save(session, superseded, "superseded", f"by {successor.id}")
            if successor.key in session.local_states().retired:
                settled(session, successor)
        if inherits:
            is_own = Exclusions(session.store).reason(old) is not None
            inherit_guards(session, old, successor, replaced=replaces_guards, stay_here=is_own)
