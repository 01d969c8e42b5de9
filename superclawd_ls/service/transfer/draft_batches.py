"""Writes drafts in batches. This is idempotent, so an interrupted import can be run again."""

from collections.abc import Iterable
from contextlib import nullcontext
from functools import partial

from msgspec.structs import replace

from superclawd_ls.model import decay
from superclawd_ls.model.branches import Correction
from superclawd_ls.model.progress import Advance
from superclawd_ls.model.record import Record, derived_id
from superclawd_ls.service.core.ownership import same_owner, twin_of
from superclawd_ls.service.core.pins import unseen_pins
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import put_own
from superclawd_ls.service.memories.revisions import save
from superclawd_ls.service.sharing.agreements import note_write
from superclawd_ls.service.sharing.approval import policy_would_hold
from superclawd_ls.service.sharing.held_changes import hold_corrections
from superclawd_ls.service.transfer.drafts import Draft
from superclawd_ls.service.transfer.guard_imports import add_imported
from superclawd_ls.service.transfer.report import KNOWN, SourceReport, Tally
from superclawd_ls.service.transfer.rule_origins import restore_origins
from superclawd_ls.system.batches import batches

BATCH = 500  # keeps the write lock short


def write_drafts(
    session: Session, drafts: Iterable[Draft], source: SourceReport, tally: Tally, advance: Advance
) -> None:
    for batch in batches(drafts, BATCH):
        with nullcontext() if tally.dry_run else session.store.write():
            known = [(_write_one(session, draft, source, tally), draft) for draft in batch]
        for record, draft in known:
            if record and not tally.dry_run:
                _add_anchors(session, record, draft.record)
        advance(len(batch))
    if not tally.dry_run:
        hold_corrections(session)


def preview_drafts(drafts: Iterable[Draft], source: SourceReport, tally: Tally) -> None:
    """Count what a dry run would add to a profile that does not exist yet."""
    for record, _, secrets, *_ in drafts:
        if tally.repeats(source.profile, record):
            source.skip(KNOWN)
        else:
            source.add(record, secrets)


def _write_one(session: Session, draft: Draft, source: SourceReport, tally: Tally) -> Record | None:
    """Store a draft unless it is known. Return the duplicate, if one has a different id."""
    record = draft.record
    for problem in draft.guard_problems:
        session.runtime.warn(problem)
        source.guard_problems.append(problem)
    free_id = record.id if draft.is_known_in_any_tier else _free_id(session, record, record.id)
    known = session.store.memories.by_id(free_id)
    if not record.proposal:  # which may well have the text of a lesson
        known = known or twin_of(session.store, record)
    if known or (not record.proposal and tally.repeats(source.profile, record)):
        source.skip(KNOWN)
        if known and not tally.dry_run and decay.state_at(known, tally.now) == "active":
            add_imported(session, known, draft.guards, is_new=False)
        return known if known and known.id != free_id else None
    if not tally.dry_run:
        record = replace(_with_links_renamed(session, record), id=free_id)
        record = put_own(session, record, draft.history)
        note_write(session, record)
        add_imported(session, record, draft.guards, is_new=True)
        restore_origins(session, record, draft.extras.rule_files)
        if draft.extras.held:
            session.store.verdicts.put(record.key, draft.extras.held)
        if draft.extras.unapproved:
            session.store.policy.set_unapproved(record.key, policy_would_hold(record))
            session.store.policy.set_approved_title(record.key, draft.extras.approved_title)
    source.add(record, draft.secrets)
    return None


def _with_links_renamed(session: Session, record: Record) -> Record:
    """Return the record, naming other memories by the ids that they get in this import."""
    renamed = partial(_free_id, session, record)

    def retied(tie: Correction | None) -> Correction | None:
        return tie and replace(tie, of=tuple(map(renamed, tie.of)))

    if proposal := record.proposal:
        is_here = session.store.memories.by_id_prefix(session.id_scope(), proposal.of, 1)
        proposal = replace(
            proposal,
            of=proposal.of if is_here else renamed(proposal.of),  # it may be in another tier
            replaces=tuple(map(renamed, proposal.replaces)),
            correction=retied(proposal.correction),
        )
    return replace(
        record,
        superseded_by=record.superseded_by and renamed(record.superseded_by),
        correction=retied(record.correction),
        proposal=proposal,
    )


def _add_anchors(session: Session, known: Record, repeat: Record) -> None:
    # Placing pins reads files, so it is done outside the lock.
    if pins := unseen_pins(session, known, repeat.pins):
        with session.store.write():
            for latest in session.store.memories.by_keys([known.key]):
                if added := [pin for pin in pins if pin not in latest.pins]:
                    save(session, replace(latest, pins=(*latest.pins, *added)), "anchored")


def _free_id(session: Session, record: Record, wanted: str) -> str:
    """Return `wanted`, or a stable id derived from it if a memory in another scope has it."""
    holder = session.store.memories.by_id(wanted)
    if holder is None or same_owner(holder, record):
        return wanted
    seed = f"{wanted} {record.tier} {record.workspace or record.repo} {record.agent}"
    return derived_id(seed)
