"""Noticing that a teammate has retired, rewritten or forgotten a lesson that matters here."""

from collections.abc import Sequence

from msgspec.structs import replace

from superclawd_ls.model.record import HistoryEvent, Record, digest
from superclawd_ls.model.sharing import Overrule
from superclawd_ls.service.core.session import Session


def overrule_by(
    session: Session, old: Record, new: Record | None, steps: Sequence[HistoryEvent]
) -> Overrule | None:
    """Return the overrule that these steps amount to, if any. `new` is None for a forget.

    Call it before saving `new`, as that deletes an earlier overrule, which this one extends.
    """
    earlier = session.store.overrules.of(old.id)
    former_digest = earlier.former_digest if earlier else digest(old.text)
    if new and new.state == "active" and digest(new.text) == former_digest:
        return None
    ending = "forgotten" if new is None else new.state
    step = next((s for s in reversed(steps) if s.action == ending or s.text), None)
    is_news = step and (earlier or (old.state == "active" and _matters(session, old, step)))
    if step is None or not is_news:
        return earlier if new else None
    return Overrule(
        id=old.id,
        memory=new.key if new else None,
        event=replace(step, text=None),
        former_digest=former_digest if new else None,
        was_locked=earlier.was_locked if earlier else old.locked,
    )


def _matters(session: Session, old: Record, step: HistoryEvent) -> bool:
    """Return whether someone else changed a locked lesson, or one of this person's.

    Assistants correct each other's captures all day, so that is no news.
    """
    is_yours = old.author == session.author and "human" in (old.origin, step.origin)
    return step.author != session.author and (old.locked or is_yours)
