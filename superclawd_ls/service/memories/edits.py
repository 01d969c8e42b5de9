"""Changing a memory's text, details and tier."""

import time

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.doubt.absences import with_absences
from superclawd_ls.model.actor import Actor, choose_tier, is_protected, require_change
from superclawd_ls.model.errors import Conflict, Refused
from superclawd_ls.model.memory import Kind, Memory, Tier
from superclawd_ls.model.pins import Pin, Target
from superclawd_ls.model.record import DETAIL_FIELDS, Action, Record, digest, field_values, new_id
from superclawd_ls.model.redaction import PLACEHOLDER
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.bases import already_absent
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.ownership import (
    active_twin_of,
    assign_owner,
    is_repo_bound,
    same_owner,
    twin_of,
)
from superclawd_ls.service.core.pins import pin_all
from superclawd_ls.service.core.presenter import present_one
from superclawd_ls.service.core.rule_sources import old_rule_notice, with_title_following
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vectors import embed_one
from superclawd_ls.service.guards.additions import require_guards_kept
from superclawd_ls.service.memories.anchor_edits import (
    renewed_pins,
    require_own_repository,
    with_pins_renewed,
    with_stale_as_earlier,
)
from superclawd_ls.service.memories.branch_edits import (
    confirmed_absences,
    lost_mentions,
    reword_on_branch,
    reworded_here,
    tie_of_edit,
)
from superclawd_ls.service.memories.captures import Lesson
from superclawd_ls.service.memories.leaked_secrets import erase_earlier_bytes, redact_history
from superclawd_ls.service.memories.objections import refuse_edit
from superclawd_ls.service.memories.revisions import Edited, save, save_in_sitting
from superclawd_ls.service.retrieval.persons_word import ruling_on
from superclawd_ls.service.sharing.routes import is_shared_by_others, sending_channel
from superclawd_ls.store import reviews


class Changes(Struct, frozen=True, kw_only=True):
    """None leaves a field as it is. An empty title is derived again; an empty `until` is none."""

    text: str | None = None
    title: str | None = None
    kind: Kind | None = None
    tier: Tier | None = None
    tags: tuple[str, ...] | None = None
    until: str | None = None
    targets: tuple[Target, ...] | None = None  # these replace every anchor
    revision: int | None = None  # the one that the caller read; a newer one is not overwritten


def edit(
    session: Session,
    memory_id: str,
    changes: Changes,
    *,
    confirms: bool = False,
    sitting: str | None = None,
    everywhere: bool = False,
) -> Edited:
    """Apply changes to a memory. A stale one stays stale, unless the edit also `confirms` it.

    Successive edits that name the same `sitting` are one step in its history. A rewording that
    this branch's code led to becomes a correction for the branch, unless it is for `everywhere`.
    """
    pins, secrets_in_code = pin_all(session, changes.targets or ())
    read = find(session, memory_id)
    if changes.text is not None and changes.revision is None and not everywhere:
        read = reworded_here(session, read)
    _require_right(session, read, changes)
    pins = with_stale_as_earlier(session, read, pins)
    renewed = renewed_pins(session, read) if confirms and changes.targets is None else {}
    absent = confirmed_absences(session, [read])[read.key] if confirms else []
    is_confirmed, has_leaked = bool(renewed or absent), False
    draft, _ = clean(with_pins_renewed(_changed(session, read, changes, pins), renewed))
    absent += already_absent(session.holding(read), draft.text, read.text)
    tie = None if everywhere else tie_of_edit(session, read, draft)
    lost = lost_mentions(session, read) if tie else []
    with session.store.write():
        old = find(session, read.id)
        require_change(session.actor, old)
        if changes.revision not in (None, old.revision):
            raise Conflict(f"memory {old.id} was changed elsewhere since you opened it")
        typed = _changed(session, old, changes, pins)
        record, secrets = clean(with_pins_renewed(typed, renewed))
        record = with_absences(record, absent) if absent or record.text != old.text else record
        if not same_owner(old, record):
            require_guards_kept(session, old, "move it")
        if _needs_a_copy(session, old, record):
            record = _save_copy(session, record)
        elif tie:
            _require_no_twin(session, old, record)
            kept = tuple(pin for pin in record.pins if pin not in lost)
            record = reword_on_branch(session, old, replace(record, pins=kept), tie)
        elif record != old:
            _require_no_twin(session, old, record)
            record = _save_change(session, old, record, sitting, is_confirmed=is_confirmed)
        if record.text != old.text and record.key == old.key:
            has_leaked = redact_history(session, record, typed.text, old.text) or (
                sitting is not None and record.text.count(PLACEHOLDER) > old.text.count(PLACEHOLDER)
            )
    if has_leaked:
        erase_earlier_bytes(session, record)
    if (record.key, record.text, record.title) != (old.key, old.text, old.title):
        embed_one(session, record)
    memory = present_one(session, record)
    notice = _branch_notice(session, old, memory) if tie else _notice(session, old, record)
    return Edited(memory, secrets + secrets_in_code, notice)


def _require_right(session: Session, old: Record, changes: Changes) -> None:
    """Raise if the caller may not make the change. A refused text is kept as a proposal."""
    if changes.text and _needs_a_person(session, old, changes.text, changes.title):
        given = field_values(changes, ("text", "title", "kind", "tags", "until", "targets"))
        fields = {name: value for name, value in given.items() if value}
        refuse_edit(session, Lesson(**fields, supersedes=old.id))
    require_change(session.actor, old)


def _needs_a_person(session: Session, old: Record, text: str, title: str | None) -> bool:
    """Return whether an assistant's new text would change a person's word, or come to rival it."""
    if session.actor.is_person or digest(text) == digest(old.text):
        return False
    if is_protected(old):
        return True
    reworded, _ = clean(replace(old, key=0, text=text, title=title))
    if old.state != "active" or twin_of(session.store, reworded):
        return False
    return ruling_on(session, reworded) is not None


def _save_change(
    session: Session, old: Record, record: Record, sitting: str | None, *, is_confirmed: bool
) -> Record:
    record = replace(record, clock_at=time.time())
    action, detail = _step(old, record)
    if is_confirmed and action == "anchored":
        return save(session, record, "confirmed")
    if is_confirmed:
        detail = ", ".join(filter(None, [detail, "confirmed"]))
    if action == "edited" and sitting is not None:
        return save_in_sitting(session, record, sitting, detail)
    return save(session, record, action, detail)


def _needs_a_copy(session: Session, old: Record, record: Record) -> bool:
    """Return whether moving it to this tier would take a teammate's memory away from them."""
    if record.tier == old.tier or not is_shared_by_others(session, old):
        return False
    return record.tier == "private" or sending_channel(session, record) is None


def _save_copy(session: Session, record: Record) -> Record:
    """Save the record as a new memory, unless an earlier move has made that copy."""
    if twin := active_twin_of(session.store, record):
        return twin
    now = time.time()
    copy = replace(record, key=0, id=new_id(), revision=1, created_at=now, clock_at=now)
    copy = replace(copy, has_persons_guard=False, is_note_in_a_file=False)  # those stay behind
    copy = save(session, copy, "created", f"a copy of {record.id}")
    if session.actor.is_person:
        reviews.mark_seen(session.store, [copy.key])
    return copy


def _branch_notice(session: Session, old: Record, correction: Memory) -> str:
    about_file = old_rule_notice(session, replace(old, text=correction.text))
    return " ".join(filter(None, [wording.branch_only(correction), about_file]))


def _notice(session: Session, old: Record, record: Record) -> str | None:
    if record.key == old.key and old.repo and record.repo is None:
        return "It now shows in all your projects, as it is private and not anchored to code."
    if record.key == old.key:
        is_reworded = record.text != old.text and record.state == "active"
        return old_rule_notice(session, record) if is_reworded else wording.out_of_recall(record)
    return (
        f"{record.id} is your copy in the {record.tier} tier. {old.id} stays in the {old.tier} "
        "tier, as someone else wrote it and would lose it."
    )


def _changed(session: Session, old: Record, changes: Changes, pins: tuple[Pin, ...]) -> Record:
    given = field_values(changes, set(Changes.__struct_fields__) - {"targets", "revision"})
    record = replace(old, **{name: value for name, value in given.items() if value is not None})
    if changes.title is None and _outlives_its_words(session, old, record):
        record = replace(record, title=None)
    if changes.targets is not None:
        require_own_repository(session, old, pins)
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
    if record.text.strip() != old.text:
        record = with_title_following(session, old, record)
    if session.actor.is_person and record.text.strip() != old.text:
        record = replace(record, origin="human", author=session.author)
    return record


def _outlives_its_words(session: Session, old: Record, record: Record) -> bool:
    """Return whether a rule's title was taken from words that its new text lacks."""
    title = (old.title or "").rstrip("…")
    if title not in old.text or title in record.text:
        return False
    return any(
        rule.title == digest(old.title or "") for _, rule in session.store.rules.of_memory(old.key)
    )


def _require_no_twin(session: Session, old: Record, record: Record) -> None:
    twin = active_twin_of(session.store, record)
    if twin and twin != twin_of(session.store, old):
        raise Refused(f"memory {twin.id} already says exactly this")


def _step(old: Record, record: Record) -> tuple[Action, str | None]:
    fields = [f for f in DETAIL_FIELDS if getattr(old, f) != getattr(record, f)]
    if old.text != record.text or fields:
        return "edited", ", ".join(fields) or None
    if (old.tier, old.agent) != (record.tier, record.agent):
        return "moved", f"from {old.tier} to {record.tier}"
    return "anchored", None
