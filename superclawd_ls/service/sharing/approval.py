"""Holding an assistant's changes back from sharing until a person approves (`share_review`)."""

from msgspec.structs import replace

from superclawd_ls.model.record import Action, Record
from superclawd_ls.model.sharing import Verdict
from superclawd_ls.service.core.held_edits import held_edits
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import own_step
from superclawd_ls.service.sharing.agreements import note_write
from superclawd_ls.service.sharing.routes import channel_left_by, last_synced


def with_approval_kept(session: Session, old: Record | None, record: Record) -> Record:
    """Return the record, approved if a person moves a capture or retitles an approved one."""
    if not (session.actor.is_person and old and record.lacks_approval):
        return record
    is_moved = old.tier != record.tier and record.tier != "private"
    return _approved(record) if is_moved or old.is_approved else record


def record_approval(session: Session, record: Record) -> None:
    """Store a person's approval of an assistant's words, which teammates are sent too."""
    store = session.store
    if record.origin == "assistant" and not record.is_approved:
        record = _approved(record)
        store.history.add(record.key, own_step(session, "approved"))
    store.policy.set_unapproved(record.key, False)
    store.memories.put(record)  # counts as a change, which the next sync looks at


def _approved(record: Record) -> Record:
    return replace(record, approved_digest=record.words_digest)


def policy_would_hold(record: Record) -> bool:
    """Return whether a team's policy would hold this memory back, on sending or on receipt."""
    return record.lacks_approval and record.tier != "private"


def unapproved_arrivals(session: Session) -> list[int]:
    """Return the keys of the teammates' captures that the team's policy holds back here."""
    keys = session.store.policy.unapproved() if session.asks_for_review else ()
    scope = session.id_scope(states=("active",), among=keys)
    return [*(session.store.memories.keys(scope) if keys else ()), *held_edits(session)]


def update_approval(session: Session, old: Record | None, record: Record, action: Action) -> None:
    """Record where a change was made and whether it needs approval. `old` is what it changed.

    This is decided when saving, because the process that syncs may have other settings.
    """
    is_person, is_moved = session.actor.is_person, old is not None and old.tier != record.tier
    if not policy_would_hold(record):
        session.store.policy.set_unapproved(record.key, False)
    if action != "superseded":  # that adds no words, and the successor has its own record
        note_write(session, record, is_chosen=is_person and is_moved)
    if record.tier == "private":
        if channel_left_by(session, record) is None:
            return
        if is_person and action in ("moved", "edited"):
            session.runtime.warn(
                f"Memory {record.id} was shared. The next sync removes it for the others, "
                "but git's history keeps the text."
            )
    if not is_person:
        hold_for_approval(session, record, action)
    elif is_moved or action == "moved" or (old and old.text != record.text):
        session.store.verdicts.put(record.key, "approved")


def hold_for_approval(session: Session, record: Record, action: Action) -> None:
    """Make an assistant's change wait for approval, if `share_review` is on."""
    verdicts = session.store.verdicts
    is_open = session.settings.share_review and verdicts.of(record.key) != "declined"
    if is_open and _needs_its_own_approval(session, record, action):
        verdicts.put(record.key, "waiting")


def is_waiting(session: Session, record: Record) -> bool:
    return session.store.verdicts.of(record.key) == "waiting"


def verdict_on(session: Session, record: Record, *, is_shared: bool) -> Verdict:
    """Return the stored verdict, or else the default for this memory."""
    if record.tier == "private":
        return "approved"
    unreviewed = session.settings.share_review and record.origin == "assistant" and not is_shared
    return session.store.verdicts.of(record.key) or ("waiting" if unreviewed else "approved")


def _needs_its_own_approval(session: Session, record: Record, action: Action) -> bool:
    if action == "restored":  # decay is local, so undoing it leaves nothing to send
        synced = last_synced(session, record)
        return synced is None or synced.state != "active"
    if action == "superseded":  # if its successor is waiting, approving that covers both
        successor = session.store.memories.by_id(record.superseded_by or "")
        if successor is None or successor.tier == "private":
            return False
        return not is_waiting(session, successor)
    return True
