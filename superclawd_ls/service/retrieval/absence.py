"""Noticing that a project's learned memories have retired while nobody worked on it."""

import time

from superclawd_ls.model import decay
from superclawd_ls.service.core.session import Session
from superclawd_ls.store import unused


def retired_in_absence(session: Session) -> int:
    """Return how many memories have decayed, if all but the newly learned ones have, or else 0."""
    store, now = session.store, time.time()
    if not unused.has_any_expired(store, now):
        return 0
    scope, lately = session.scope(), now - decay.REVIEW_DAYS * decay.DAY
    if unused.has_survivor(store, scope, lately):
        return 0
    return len(unused.decayed_keys(store, scope))
