"""Putting one memory in another's place, and undoing that."""

from msgspec.structs import replace

from superclawd_ls.model.actor import may_change, require_change
from superclawd_ls.model.branches import Correction
from superclawd_ls.model.memory import Kind, Tier
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.ownership import active_twin_of, same_owner
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.additions import require_guards_kept
from superclawd_ls.service.guards.inheritance import inherit_guards
from superclawd_ls.service.memories.branch_corrections import settled, supersede_on_branch
from superclawd_ls.service.memories.revisions import save
from superclawd_ls.service.sharing.gate import Exclusions, is_kept_here


def supersede(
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
        inherits = may_inherit(session, old, successor.kind, successor.tier)
        if not (inherits and same_owner(old, successor)):
            require_guards_kept(session, old, "supersede it with one that applies elsewhere")
        if successor.until not in (None, old.until):
            require_guards_kept(session, old, "supersede it with one that has a last day")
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


def reinstate_predecessors(session: Session, successor: Record) -> list[Record]:
    """Undo a memory's supersessions, as far as the caller may, and return what is active again."""
    reinstated = []
    for old in session.store.memories.superseded_by(session.id_scope(), successor.id):
        twin = active_twin_of(session.store, old)
        if may_change(session.actor, old) and not (old.proposal or old.retired_reason or twin):
            active = replace(old, state="active", superseded_by=None)
            reinstated.append(save(session, active, "restored", f"in place of {successor.id}"))
    return reinstated


def may_inherit(session: Session, corrected: Record, kind: Kind | None, tier: Tier | None) -> bool:
    """Return False if a successor that can be shared would take from a memory that cannot."""
    is_private = tier == "private" or (tier is None and kind == "preference")
    return is_private or not is_kept_here(session, corrected)
