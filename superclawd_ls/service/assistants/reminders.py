"""The rare reminder, at the end of a turn, to save what was learned."""

import time

from superclawd_ls.model.conversation import Conversation
from superclawd_ls.model.errors import StoreError
from superclawd_ls.service.assistants.conversations import delivery
from superclawd_ls.service.core.session import Session
from superclawd_ls.store import ranking_queries
from superclawd_ls.store.conversations import ConversationProgress
from superclawd_ls.system.logs import best_effort, log

REMINDER = (
    "superclawd: nothing has been saved from this stretch of work. If it taught something that "
    "will still matter in later conversations and that the code does not say (a gotcha, a command, "
    "a decision and its reason, a correction from the user), the tool capture saves it. Often "
    "there is nothing, and then the turn can simply end, with no need to repeat the answer."
)

_EDIT = 5  # an edit counts as this many other tool calls
_REAL_WORK = 15
_QUIET_SECONDS = 45 * 60


def note_work(session: Session, conversation: Conversation, *, is_edit: bool) -> None:
    """Count one tool call."""
    if not (conversation.id and session.settings.capture_reminder):
        return
    with (
        best_effort("count a tool call", StoreError),
        (state := session.profile.conversations).write(),
    ):
        before = state.progress(conversation.id)
        work, since = before.work + (_EDIT if is_edit else 1), before.work_since or time.time()
        state.put_progress(conversation.id, before._replace(work=work, work_since=since))


def reminder(session: Session, conversation: Conversation) -> str:
    """Return the reminder if it is due, else nothing. It is recorded first, so it cannot loop."""
    if not (conversation.id and session.settings.capture_reminder):
        return ""
    now = time.time()
    try:
        with (state := session.profile.conversations).write():
            before = state.progress(conversation.id)
            if before.work < _REAL_WORK or now - (before.reminded_at or 0) < _QUIET_SECONDS:
                return ""
            since = before.work_since or now
            repos = (each.repository.id for each in (session, *session.inner))
            is_due = not any(ranking_queries.captured_since(session.store, r, since) for r in repos)
            after = ConversationProgress(before.briefed_after, reminded_at=now if is_due else None)
            state.put_progress(conversation.id, after)
    except StoreError as error:
        log.info("could not record a reminder (%s)", error)
        return ""
    if is_due:
        with delivery(session, conversation) as pending:
            pending.send("reminder", REMINDER, {})
    return REMINDER if is_due else ""
