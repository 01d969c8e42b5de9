"""With `share_review` on, what an assistant changes waits for a person."""

from superclawd_ls.model.record import Action, Record
from superclawd_ls.model.sharing import Verdict
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.routes import channel_left_by, last_synced
from superclawd_ls.store.reviews import Verdicts


def update_approval(session: Session, record: Record, action: Action) -> None:
    """Decided as it is saved, since the process that syncs may have other settings."""
    if record.tier == "private":
        if channel_left_by(session, record) is None:
            return
        if session.actor.is_person and action in ("moved", "edited"):
            session.runtime.warn(
                f"Memory {record.id} was shared. The next sync removes it for the others, "
                "but git's history keeps the text."
            )
    if not session.actor.is_person:
        hold_for_approval(session, record, action)
    elif action == "moved" or (action == "edited" and record.origin == "human"):
        Verdicts(session.store).put(record.key, "approved")


def hold_for_approval(session: Session, record: Record, action: Action) -> None:
    """Have a step that an assistant took wait, if the setting asks for that."""
    verdicts = Verdicts(session.store)
    is_open = session.settings.share_review and verdicts.of(record.key) != "declined"
    if is_open and _needs_its_own_approval(session, record, action):
        verdicts.put(record.key, "waiting")


def is_waiting(session: Session, record: Record) -> bool:
    return Verdicts(session.store).of(record.key) == "waiting"


def verdict_on(session: Session, record: Record, *, is_shared: bool) -> Verdict:
    if record.tier == "private":
        return "approved"
    unreviewed = session.settings.share_review and record.origin == "assistant" and not is_shared
    return Verdicts(session.store).of(record.key) or ("waiting" if unreviewed else "approved")


def _needs_its_own_approval(session: Session, record: Record, action: Action) -> bool:
    if action == "restored":  # decay never travelled, so undoing it tells the others nothing
        agreed = last_synced(session, record)
        return agreed is None or agreed.state != "active"
    if action == "superseded":  # it goes out with its successor, unless that needs no approval
        successor = session.store.memories.by_id(record.superseded_by or "")
        if successor is None or successor.tier == "private":
            return False
        return not is_waiting(session, successor)
    return True
