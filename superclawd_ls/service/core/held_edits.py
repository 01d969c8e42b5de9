"""Finding the lessons that stay as they were approved, and the edits that wait beside them."""

from superclawd_ls.model.record import Record
from superclawd_ls.service.core.session import Session


def held_lessons(session: Session) -> dict[int, Record]:
    """Return, by key, the lessons from which a change is held back, as they are in force."""
    keys = session.store.policy.with_held_changes()
    held = session.store.memories.newest(session.id_scope(among=keys)) if keys else []
    return {each.key: each for each in held}


def held_edits(session: Session) -> dict[int, Record]:
    """Return, by key, the active lessons whose new words wait for approval, with those words.

    An assistant gets none.
    """
    held = held_lessons(session) if session.actor.is_person else {}
    received = map(session.store.policy.as_received, held.values())
    return {
        each.key: each
        for each in received
        if each.state == "active" and each.words_digest != held[each.key].words_digest
    }
