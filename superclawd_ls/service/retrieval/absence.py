"""Noticing that a project's learned memories have retired while nobody worked on it."""

import time

from superclawd_ls.model import decay
from superclawd_ls.service.core.session import Session
from superclawd_ls.store import unused


def retired_in_absence(session: Session) -> int:
    """Return how many memories have decayed, if all but the newly learned ones have, or else 0."""
    store, scope, now = session.store, session.scope(), time.time()
    lately = now - decay.REVIEW_DAYS * decay.DAY
    if not unused.has_any_expired(store, now) or unused.has_survivor(store, scope, lately):
        return 0
    return len(unused.decayed_keys(store, scope))
