"""Noticing that a teammate has retired, rewritten, cut short, unlocked or forgotten a lesson."""

from collections.abc import Sequence

from msgspec.structs import replace

from superclawd_ls.model.decay import ends_sooner
from superclawd_ls.model.record import HistoryEvent, Record, digest
from superclawd_ls.model.sharing import Overrule
from superclawd_ls.service.core.session import Session


def overrule_by(
    session: Session, old: Record, new: Record | None, steps: Sequence[HistoryEvent]
) -> Overrule | None:
    """Return the overrule that these steps amount to, if any. `new` is None for a forget.

    Call it before saving `new`. The result extends and replaces any earlier overrule.
    """
    earlier = session.store.overrules.of(old.id)
    former_digest = earlier.former_digest if earlier else digest(old.text)
    former_until = earlier.former_until if earlier else old.until
    was_locked = old.locked or bool(earlier and earlier.was_locked)
    is_cut_short = new is not None and ends_sooner(new.until, former_until)
    is_intact = new and new.state == "active" and digest(new.text) == former_digest
    if new and is_intact and not is_cut_short and (new.locked or not was_locked):
        return None
    actions: list[str] = ["forgotten" if new is None else new.state]
    if new and ends_sooner(new.until, old.until):
        actions.append("edited")
    step = next((s for s in reversed(steps) if s.action in actions or s.text), None)
    if step is None and earlier is None:  # any other change says more
        step = next((s for s in reversed(steps) if s.action == "unlocked" and old.locked), None)
    is_news = step and (earlier or (old.state == "active" and _matters(session, old, step)))
    if step is None or not is_news:
        return earlier if new else None
    return Overrule(
        id=old.id,
        memory=new.key if new else None,
        event=replace(step, text=None),
        former_digest=former_digest if new else None,
        was_locked=was_locked,
        former_until=former_until,
    )


def _matters(session: Session, old: Record, step: HistoryEvent) -> bool:
    """Return whether someone else changed a locked lesson, or one of this person's.

    Assistants correct each other's captures all day, so that is no news.
    """
    is_yours = old.author == session.author and "human" in (old.origin, step.origin)
    return step.author != session.author and (old.locked or is_yours)
