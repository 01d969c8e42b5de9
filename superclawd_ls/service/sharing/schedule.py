"""When a server syncs by itself: after a change, at intervals, and less often after failures."""

import time

from superclawd_ls.model.sharing import Channel
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.gate import SharingGate
from superclawd_ls.service.sharing.outbox import outbox
from superclawd_ls.service.sharing.routes import channels_here

_INTERVAL_SECONDS = 30
_TYPING_SECONDS = 60
_FIRST_RETRY_SECONDS = 15
_LONGEST_RETRY_SECONDS = 600


def sync_when_due(session: Session) -> None:
    started_at = session.profile.opened_at
    due = [each for each in channels_here(session) if _is_due(session, each, started_at)]
    # A page that saves itself may hold half a secret, which cannot be recognised yet.
    if due and not session.store.sittings.any_saved_within(_TYPING_SECONDS, time.time()):
        from superclawd_ls.service.sharing.exchange import sync_unless_busy

        sync_unless_busy(session, due)


def _is_due(session: Session, channel: Channel, started_at: float) -> bool:
    gate = SharingGate(session, channel)
    if not session.settings.auto_sync or gate.why_closed:
        return False
    tried_at = channel.tried_at or 0
    waited = abs(time.time() - tried_at)  # the clock may have been set back
    if channel.failures:
        pause: int = _FIRST_RETRY_SECONDS * 2 ** min(channel.failures - 1, 16)
        return waited >= min(pause, _LONGEST_RETRY_SECONDS)
    is_time = tried_at < started_at or waited >= _INTERVAL_SECONDS
    return is_time or (gate.may_push and _has_news(session, channel))


def _has_news(session: Session, channel: Channel) -> bool:
    """Return whether a change is ready. Many may be held, so the answer is cached."""
    question = ("ready to send", channel, session.location)
    return session.profile.until_changed(question, lambda: outbox(session, channel).has_news)
