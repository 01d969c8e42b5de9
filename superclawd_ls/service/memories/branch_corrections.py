"""Corrections that apply only where their branch's code is, until the branch is merged.

Until then both memories are stored as active, and `Session.local_states` hides one of the two.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from superclawd_ls.model.actor import PERSON, Actor
from superclawd_ls.model.branches import Correction
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.ownership import same_owner
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.memories.revisions import save
from superclawd_ls.store.branches import BranchFinding
from superclawd_ls.system import git
from superclawd_ls.system.file_stamps import stamp_of_files
from superclawd_ls.system.locations import own_git_dir
from superclawd_ls.system.logs import best_effort

if TYPE_CHECKING:
    from superclawd_ls.anchors.branch_code import BranchCode

_SHARED_REFS = ("packed-refs", "reftable/tables.list", "refs/remotes/origin")


def tie_to_branch(
    session: Session, old: Record, new: Record, twin: Record | None
) -> Correction | None:
    """Return what ties a correction to this branch, or None if it applies everywhere at once.

    `twin` is the stored memory that already has the correction's text, if there is one.
    """
    if twin and twin.state == "active" and not twin.awaits_merge:
        return None
    in_git = session.location.git_dir and git.is_installed()
    if in_git and new.repo == session.repository.id and _may_correct(new, old):
        with best_effort("compare a correction with its branch", git.GitError):
            return _with_earlier_ties(branch_code(session).correction(old, new), old, new)
    return None


def _with_earlier_ties(tie: Correction | None, old: Record, new: Record) -> Correction | None:
    """Let the correction of an unmerged correction stand in for it, as a squash may skip it."""
    earlier = old.correction if old.awaits_merge and same_owner(old, new) else None
    if earlier and (tie or earlier.signs or earlier.old_code):
        return replace(tie or earlier, of=(old.id, *earlier.of))
    return tie


def supersede_on_branch(session: Session, new: Record, tie: Correction) -> Record:
    """Make `new` supersede in this checkout, and in any other that gets the branch's code."""
    earlier = new.correction.of if new.correction and new.awaits_merge else ()
    tie = replace(tie, of=tuple(dict.fromkeys((*earlier, *tie.of))))
    if tie != new.correction:
        new = session.store.memories.put(replace(new, correction=tie))
    note_code_is_here(session, new)
    return new


def note_code_is_here(session: Session, tied: Record) -> None:
    # No file has this stamp, so the next `follow_edits` looks for itself.
    session.store.branches.put_finding(tied.key, session.checkout_key, BranchFinding(True, [], "?"))


def untie(session: Session, record: Record) -> Record:
    """Make a memory that is hidden in this checkout active in it. Call it in a transaction.

    A correction and what it corrects are then both active, on every branch.
    """
    memories = session.store.memories
    session.store.branches.clear_absent(session.checkout_key, record.key)
    for each in memories.by_keys(session.store.branches.unsettled(record.id)):
        if tie := each.correction:
            others = tuple(old for old in tie.of if old != record.id)
            left = replace(tie, of=others) if others else replace(tie, settled=True)
            memories.put(replace(each, correction=left))
    is_kept = record.retires_on_merge and record.state == "active"
    return settled(session, replace(record, retired_reason=None) if is_kept else record)


def settled(session: Session, record: Record) -> Record:
    """Store a correction as one that no longer waits for a merge, and return it."""
    if record.correction is None or record.correction.settled:
        return record
    tie = replace(record.correction, settled=True)
    return session.store.memories.put(replace(record, correction=tie))


def look_for_code(session: Session, keys: Iterable[int]) -> None:
    """Record whether this checkout has each correction's code. Carry out those that are merged."""
    from superclawd_ls.code.history import MAIN_REFS

    store, root, code = session.store, session.location.root, branch_code(session)
    shared = session.location.git_dir or root
    head = [str(own_git_dir(root) / name) for name in ("HEAD", "reftable/tables.list")]
    reflog = str(own_git_dir(root) / "logs/HEAD")
    refs = [str(shared / name) for name in (*_SHARED_REFS, *MAIN_REFS)]
    for new in store.memories.by_keys(keys):
        if (tie := new.correction) is None:
            continue
        olds = [new] if new.retires_on_merge else _corrected_by(session, new)
        pins = (pin for each in (new, *olds) for pin in each.pins)
        paths = {*(pin.path for pin in pins if pin.path), *(each.path for each in tie.signs)}
        is_own_branch = code.is_own_branch(tie, paths)
        own = [*head, *([reflog] if is_own_branch else sorted(paths))]
        # Stamped first, so that a change meanwhile is noticed. Only code that is here can merge.
        absent = BranchFinding(False, own, stamp_of_files(root, own))
        here = BranchFinding(True, own + refs, stamp_of_files(root, own + refs))
        has_code = is_own_branch or code.is_here(tie, new, olds)
        is_merged = has_code and code.is_merged(tie, new, olds)
        with store.write():
            if store.memories.by_key(new.key) != new:
                continue
            if is_merged:
                _carry_out(session, new)
            else:
                finding = here if has_code else absent
                store.branches.put_finding(new.key, session.checkout_key, finding)


def _carry_out(session: Session, new: Record) -> None:
    if new.retires_on_merge:
        if new.state == "active":
            as_person = replace(session, actor=PERSON)  # only a person can have retired it
            new = save(as_person, replace(new, state="retired"), "retired", "its branch was merged")
        settled(session, new)
        return
    as_its_writer = replace(session, actor=Actor(new.origin, new.agent))
    for old in _corrected_by(session, new):
        if old.state == "active":
            superseded = replace(old, state="superseded", superseded_by=new.id)
            detail = f"by {new.id}, whose branch was merged"
            settled(session, save(as_its_writer, superseded, "superseded", detail))
    settled(session, new)


def _corrected_by(session: Session, new: Record) -> list[Record]:
    found = map(session.store.memories.by_id, new.correction.of if new.correction else ())
    return [old for old in found if old and old.key != new.key and _may_correct(new, old)]


def _may_correct(new: Record, old: Record) -> bool:
    """A shared memory must not name, or take away, one that its readers do not share."""
    return new.tier == "private" or same_owner(old, new)


def branch_code(session: Session) -> "BranchCode":
    from superclawd_ls.anchors.branch_code import BranchCode  # it loads the parsers

    return BranchCode(session.checkout, session.buffers)
