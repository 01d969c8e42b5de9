"""Edits, retirements and confirmations that hold only where a branch's code is."""

import time
from collections.abc import Sequence

from msgspec.structs import replace

from superclawd_ls.doubt import absences
from superclawd_ls.model.branches import Correction
from superclawd_ls.model.doubt import Inquiry
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.record import Record, new_id
from superclawd_ls.model.redaction import PLACEHOLDER
from superclawd_ls.service.core.doubts import NO_INQUIRY, still_gone
from superclawd_ls.service.core.ownership import same_owner
from superclawd_ls.service.core.presenter import ask_git, own_records, place, present_afresh
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.inheritance import inherit_guards
from superclawd_ls.service.memories.branch_corrections import (
    branch_code,
    note_code_is_here,
    supersede_on_branch,
    tie_to_branch,
)
from superclawd_ls.service.memories.revisions import save
from superclawd_ls.service.sharing.gate import Exclusions, is_kept_here
from superclawd_ls.store import reviews
from superclawd_ls.store.clearances import outside_imports
from superclawd_ls.system.git import GitError
from superclawd_ls.system.logs import best_effort


def confirmed_absences(session: Session, records: Sequence[Record]) -> dict[int, list[str]]:
    """Return, by key, the absences that confirming each memory here accepts.

    On a branch they cover only what it did to a name, as its commits or their squash show it.
    """
    from superclawd_ls.service.core.inquiries import inquire

    accepted: dict[int, list[str]] = {record.key: [] for record in records}
    by_commit = ask_git(session, records, {})
    for holder, own in own_records(session, records):
        base, squashed = None, dict[int, Inquiry]()
        if any(by_commit.get(record.key, NO_INQUIRY).gone for record in own):
            with best_effort("compare a lesson with its branch", GitError):
                base = branch_code(holder).base()
                squashed = inquire(holder, own, {}, base) if base else {}
        for record in own:
            accepted[record.key] = [
                absences.of_change(gone) if base else absences.of_name(gone.name)
                for inquiries in (by_commit, squashed)
                for gone in still_gone(holder, record, inquiries.get(record.key, NO_INQUIRY))
            ]
    return accepted


def tie_of_edit(session: Session, old: Record, new: Record) -> Correction | None:
    """Return what ties a rewording to this branch, or None if it applies everywhere."""
    takes_secret_out = new.text.count(PLACEHOLDER) > old.text.count(PLACEHOLDER)
    if new.text == old.text or takes_secret_out or not same_owner(old, new):
        return None
    tie = _tie(session, old, new)
    is_confirmed = new.pins != old.pins and any(at.needs_a_look for at in place(session, [old])[0])
    if tie and (tie.words or is_confirmed or _is_doubted(session, old)):
        return replace(tie, by="edit")
    return None


def tie_of_retirement(session: Session, record: Record) -> Correction | None:
    """Return what ties a retirement to this branch, or None if it applies everywhere."""
    tie = _tie(session, record, replace(record, text="", pins=()))
    return replace(tie, by="retire") if tie and _is_doubted(session, record) else None


def reworded_here(session: Session, record: Record) -> Record:
    """Return the memory that an edit on this branch made of this one, or else this one."""
    local = session.local_states().by_key.get(record.key)
    new = session.store.memories.by_id(local.superseded_by or "") if local else None
    return new if new and new.correction and new.correction.by == "edit" else record


def lost_mentions(session: Session, record: Record) -> list[Pin]:
    """Return a rule's lost anchors, which its new words do without. Other memories keep theirs."""
    if not any(rule.owned for _, rule in session.store.rules.of_memory(record.key)):
        return []
    placed = zip(record.pins, place(session, [record])[0], strict=True)
    return [pin for pin, at in placed if at.anchor.state == "lost"]


def reword_on_branch(session: Session, old: Record, edited: Record, tie: Correction) -> Record:
    """Save an edit as a correction of the memory, and return that. Call it in a transaction.

    It keeps the memory's date and basis, so any name that it still needs is followed as before.
    """
    store = session.store
    is_held = bool(Exclusions(store).reason(old)) or old.key in outside_imports(store)
    new = replace(edited, key=0, id=new_id(), revision=1, clock_at=time.time(), correction=None)
    new = replace(new, has_persons_guard=False, retired_reason=None)
    new = supersede_on_branch(session, save(session, new, "created", f"an edit of {old.id}"), tie)
    if old.tier != "private" and (is_held or is_kept_here(session, old)):
        store.verdicts.put(new.key, "declined")  # its words stay here, as the memory's do
    if basis := store.doubts.bases([old.key]).get(old.key):
        store.doubts.put_basis(new.key, basis)
    if session.actor.is_person:
        reviews.mark_seen(store, [new.key])
    inherit_guards(session, old, new, replaced=False, stay_here=is_held)
    return store.memories.by_key(new.key) or new


def retire_on_branch(session: Session, record: Record, tie: Correction) -> Record:
    """Retire a memory where the branch's code is. Call it in a transaction."""
    record = save(session, replace(record, correction=tie), "retired", "on a branch")
    note_code_is_here(session, record)
    return record


def _tie(session: Session, old: Record, new: Record) -> Correction | None:
    # A correction that waits for its merge is already its branch's alone.
    is_open = old.state == "active" and not old.awaits_merge
    is_here = old.key not in session.local_states().by_key or old.retires_on_merge
    return tie_to_branch(session, old, new, None) if is_open and is_here else None


def _is_doubted(session: Session, record: Record) -> bool:
    return present_afresh(session, [record])[0].is_doubted
