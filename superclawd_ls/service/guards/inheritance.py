"""What becomes of a memory's guards when another memory supersedes it."""

from msgspec.structs import replace

from superclawd_ls.model.actor import may_change_guard
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.guard import StoredGuard
from superclawd_ls.model.limits import GUARDS_PER_MEMORY
from superclawd_ls.model.record import Record, new_id
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.records import guards_of, write_guards


def inherit_guards(session: Session, old: Record, successor: Record, *, replaced: bool) -> None:
    """Copy the guards to the successor; if `replaced`, only those the caller may not change.

    So an assistant cannot shed a person's guard by correcting its memory. The old memory keeps its
    own, in case it is restored, and those of a rule file stay with their rule.
    """
    its_own = {each.guard.target: each for each in guards_of(session, successor.key)}
    stored = [each for each in guards_of(session, old.key) if not each.file]
    for each in sorted(stored, key=lambda each: each.guard.awaits_approval):
        rival = its_own.get(each.guard.target)
        is_full = rival is None and len(its_own) >= GUARDS_PER_MEMORY
        if may_change_guard(session.actor, each.guard):
            if replaced or rival or is_full:
                continue
        elif is_full:
            raise Refused(f"memory {successor.id} has no room for the guards of {old.id}")
        elif rival and not rival.awaits_verdict:
            continue
        guard = replace(each.guard, id=rival.guard.id if rival else new_id())
        its_own[guard.target] = StoredGuard(guard, successor.key, from_teammate=each.from_teammate)
        write_guards(session, put=[its_own[guard.target]])
