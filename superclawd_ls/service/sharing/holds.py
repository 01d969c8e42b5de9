"""With `share_review` on, what an assistant writes waits for a person."""

from superclawd_ls.model.record import Action, Record
from superclawd_ls.model.sharing import Verdict
from superclawd_ls.service.session import Session
from superclawd_ls.service.sharing.routes import channels_here, is_on
from superclawd_ls.store.verdicts import Verdicts

_REVIEWED: tuple[Action, ...] = ("created", "edited", "anchored", "moved")


def note_step(session: Session, record: Record, action: Action) -> None:
    """Decided as it is saved, since the process that syncs may have other settings."""
    if record.tier == "private" and action == "moved" and _was_shared(session, record):
        session.runtime.warn(
            f"Memory {record.id} was shared. The next sync removes it for the others, "
            "but git's history keeps the text."
        )
    if record.tier == "private" or action not in _REVIEWED:
        return
    verdicts = Verdicts(session.store)
    if not session.actor.is_person:
        if session.settings.share_review and verdicts.of(record.key) != "declined":
            verdicts.put(record.key, "waiting")
    elif action == "moved" or (action == "edited" and record.origin == "human"):
        verdicts.put(record.key, "approved")


def verdict_on(session: Session, record: Record, *, is_shared: bool) -> Verdict:
    if record.tier == "private":
        return "approved"
    unreviewed = session.settings.share_review and record.origin == "assistant" and not is_shared
    return Verdicts(session.store).of(record.key) or ("waiting" if unreviewed else "approved")


def _was_shared(session: Session, record: Record) -> bool:
    sending = (each for each in channels_here(session) if not each.receive_only)
    return any(each.tier != "private" and is_on(session, each, record.id) for each in sending)
