"""What an assistant can do in place of editing or retiring a memory: propose, or withdraw."""

import time
from collections.abc import Sequence
from typing import NoReturn

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.actor import is_protected
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.proposal import WITHDRAWN
from superclawd_ls.model.record import Record, new_id
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.presentation import proposal_notice
from superclawd_ls.service.core.lookup import find, find_all
from superclawd_ls.service.core.ownership import assign_owner
from superclawd_ls.service.core.presenter import present, present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.additions import require_guards_kept
from superclawd_ls.service.memories.captures import Lesson, capture
from superclawd_ls.service.memories.leaked_markup import refuse_leaked_markup
from superclawd_ls.service.memories.proposals import propose
from superclawd_ls.service.memories.revisions import save
from superclawd_ls.service.memories.supersessions import reinstate_predecessors


class Withdrawn(Struct, frozen=True):
    memory: Memory
    restored: list[Memory]  # what it had superseded


def withdraw(session: Session, memory_id: str) -> Withdrawn:
    """Retire a capture or proposal by this user's assistant, and undo its supersessions."""
    with session.store.write():
        record, restored = find(session, memory_id), []
        if not _is_own_capture(session, record):
            advice = "retire it" if session.actor.is_person else "propose a correction of it"
            raise Refused(
                f"memory {record.id} is locked, a person's or a teammate's, so it cannot be "
                f"withdrawn; you can {advice}"
            )
        if record.state == "active" or record.is_proposed:
            if not record.proposal:
                require_guards_kept(session, record, "withdraw it")
            withdrawn = replace(record, state="retired", retired_reason=WITHDRAWN)
            record = save(session, withdrawn, "retired", WITHDRAWN)
            restored = reinstate_predecessors(session, record)
    return Withdrawn(present_one(session, record), present(session, restored))


def refuse_edit(session: Session, correction: Lesson) -> NoReturn:
    """Keep an assistant's new text as a proposal, and raise, as the memory is not changed."""
    captured = capture(session, correction)
    refusal = f"memory {correction.supersedes} was not changed, as a person's word comes first."
    raise Refused(" ".join([refusal, *proposal_notice.sentences(captured.memory, captured.beside)]))


def refuse_retirement(session: Session, ids: Sequence[str], reason: str | None) -> NoReturn:
    """Keep an assistant's reason to retire memories as proposals, and raise."""
    said = ["only a person can retire a memory; an assistant can supersede it."]
    for old in find_all(session, ids):
        if _is_own_capture(session, old):
            said.append(f"`withdraw` takes back {old.id}.")
        elif old.state == "active" and reason and reason.strip():
            proposal = _propose_retirement(session, old, reason)
            said += proposal_notice.sentences(*present(session, [proposal, old]))
        elif old.state == "active":
            said.append(f"With a reason, retiring {old.id} is kept as a proposal.")
    raise Refused(" ".join(said))


def _propose_retirement(session: Session, old: Record, reason: str) -> Record:
    refuse_leaked_markup(reason)
    now, holder = time.time(), session.holding(old)
    draft = Record(
        id=new_id(),
        text=reason,
        kind=old.kind,
        tier="repo" if old.tier == "team" else old.tier,
        agent=old.agent,
        origin="assistant",
        author=session.author,
        created_at=now,
        clock_at=now,
    )
    clean(replace(draft, retired_reason=reason))  # raises if it is too long to become one
    draft, _ = clean(assign_owner(draft, holder.repository, repo_bound=old.repo is not None))
    with session.store.write():
        return propose(holder, draft, "retire", old)


def _is_own_capture(session: Session, record: Record) -> bool:
    return not is_protected(record) and record.author in (None, session.author)
