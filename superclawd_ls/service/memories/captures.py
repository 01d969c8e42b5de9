"""Saving a lesson: drafting its record, and superseding what it corrects."""

import time
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model import decay
from superclawd_ls.model.actor import Actor, choose_tier, require_person
from superclawd_ls.model.errors import InvalidInput, Refused
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.guard_json import read_guard
from superclawd_ls.model.memory import Kind, Memory, Tier
from superclawd_ls.model.pins import Pin, Target
from superclawd_ls.model.record import Record, digest, new_id
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.presentation import proposal_notice
from superclawd_ls.service.core.bases import already_absent, capture_basis
from superclawd_ls.service.core.clones import clone_here
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.ownership import assign_owner
from superclawd_ls.service.core.pins import pin_all, unseen_pins
from superclawd_ls.service.core.presenter import place, points_here, present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vectors import embed_ahead
from superclawd_ls.service.guards.additions import save_guard
from superclawd_ls.service.guards.clearance import clearance_for
from superclawd_ls.service.guards.previews import GuardPreview, search_checkout
from superclawd_ls.service.guards.proofs import proved
from superclawd_ls.service.memories import proposals
from superclawd_ls.service.memories.branch_corrections import tie_to_branch
from superclawd_ls.service.memories.leaked_markup import refuse_leaked_markup
from superclawd_ls.service.memories.repeats import repeat_notice, repeated_by, save_or_fold
from superclawd_ls.service.memories.supersessions import may_inherit, supersede
from superclawd_ls.service.retrieval.for_capture import similar_to
from superclawd_ls.service.sharing.summary import destination

CaptureOutcome = Literal["created", "duplicate", "proposed"]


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
    outcome: CaptureOutcome
    memory: Memory
    similar: list[Memory]
    redactions: int
    guard: GuardPreview | None = None  # the guard that was saved, with its matches
    guard_error: str | None = None  # why the guard was refused
    destination: str | None = None  # a sentence on whether, and with whom, it is shared
    beside: Memory | None = None  # what a proposal corrects or resembles
    notice: str | None = None  # what a repeat did to the memory that has its text


def capture(session: Session, lesson: Lesson) -> Captured:
    """Save a lesson, or merge it into the memory that already has its text.

    An assistant's is kept as a proposal if it corrects or resembles a person's word.
    """
    _require_acceptable(session, lesson)
    named = find(session, lesson.supersedes) if lesson.supersedes else None
    if named and not lesson.targets and (holder := session.holding(named)) is not session:
        captured = capture(holder, lesson)  # a correction stays in the repository of the original
        shown = present(session, [find(holder, captured.memory.id)])[0]
        return replace(captured, memory=shown)
    disputed = proposals.disputed_by_correcting(session, named) if named else None
    corrected = disputed or named
    draft, redactions = _draft(session, lesson, corrected)
    if disputed and digest(disputed.text) == digest(draft.text):
        corrected = disputed = None  # a repeat
    known = repeated_by(session, draft)
    vector = None if known else embed_ahead(session, draft)
    # What reads files or runs git is done before the lock is taken.
    new_pins = unseen_pins(session, known, draft.pins) if known else draft.pins
    draft = replace(draft, absent=() if known else tuple(already_absent(session, draft.text)))
    if disputed:
        tie = tie_to_branch(session, disputed, proposals.as_successor(draft, disputed), None)
    else:
        tie = tie_to_branch(session, corrected, draft, known) if corrected else None
    clone_here(session)  # the write needs its cached answer
    basis = None if known else capture_basis(session, draft)
    guard, guard_error = _proved_guard(session, lesson, draft)
    clearance = guard and clearance_for(session, draft, guard)
    with session.store.write():
        if disputed:
            record = proposals.propose(session, draft, "supersede", disputed, tie, instead_of=named)
        else:
            record = save_or_fold(session, draft, new_pins, corrects=corrected is not None)
        if basis and record.id == draft.id:
            session.store.doubts.put_basis(record.key, basis)
        if corrected and corrected.key != record.key and record.state == "active":
            supersede(session, corrected.id, record, tie, replaces_guards=guard is not None)
        if guard and clearance:
            try:
                guard = save_guard(session, record, guard, clearance)
            except Refused as error:
                guard, guard_error = None, str(error)
        [record] = session.store.memories.by_keys([record.key])  # a guard can stop its decay
    is_new, similar = record.id == draft.id, []
    if is_new:
        similar = similar_to(session, record, vector)
        record = proposals.propose_if_contested(session, record)
    memory, *alike = present(session, [record, *similar])
    outcome: CaptureOutcome = (
        "proposed" if record.is_proposed else "created" if is_new else "duplicate"
    )
    preview = search_checkout(session, guard) if guard else None
    where = proposal_notice.NEEDS_A_PERSON if record.proposal else destination(session, record)
    beside = proposals.shown_beside(session, record.proposal) if record.proposal else None
    notice = repeat_notice(known, record) if known else None
    return Captured(outcome, memory, alike, redactions, preview, guard_error, where, beside, notice)


def _require_acceptable(session: Session, lesson: Lesson) -> None:
    if not session.actor.is_person:
        for text in (lesson.text, lesson.title or ""):
            refuse_leaked_markup(text)
    if lesson.locked:
        require_person(session.actor, "lock a memory")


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
        if tier == corrected.tier == "team" and not session.actor.is_person:
            tier = "repo"  # until a person approves it
        agent = agent or corrected.agent
    if corrected and may_inherit(session, corrected, kind, tier):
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


def _inherited_pins(session: Session, corrected: Record) -> tuple[Pin, ...]:
    """Return the corrected memory's pins for its successor: changed ones renewed, lost dropped."""
    placed = zip(corrected.pins, place(session, [corrected])[0], strict=True)
    return tuple(
        session.checkout.confirm(pin, session.buffers) if now.needs_a_look else pin
        for pin, now in placed
        if now.anchor.state != "lost" and points_here(session, corrected, pin)
    )
