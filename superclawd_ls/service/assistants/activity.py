"""Reports on what assistants were sent: the latest injections, and the week's counts."""

import time
from datetime import datetime

from msgspec import Struct

from superclawd_ls.model.conversation import Injection, Occasion
from superclawd_ls.model.decay import DAY
from superclawd_ls.model.errors import StoreError
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.presenter import as_datetime
from superclawd_ls.service.core.session import Session
from superclawd_ls.store.conversations import FILE_NAME
from superclawd_ls.system.logs import best_effort


class SentMemory(Struct, frozen=True):
    id: str
    title: str | None  # None once it is forgotten
    why: str


class Sent(Struct, frozen=True, kw_only=True):
    at: datetime
    conversation: str | None
    client: str | None
    agent: str | None
    occasion: Occasion
    path: str | None
    bytes: int
    memories: list[SentMemory]


class Injections(Struct, frozen=True):
    injections: list[Sent]


class Week(Struct, frozen=True):
    """What assistants were sent in the last seven days."""

    conversations: int = 0
    sent: int = 0  # memories, at the start of a conversation or later
    triggered: int = 0  # those of them that a prompt, a file, an action or a guard brought
    stopped: int = 0  # tool calls that a guard refused


def injections(session: Session, limit: int) -> Injections:
    """Return what was sent to assistants, newest first."""
    repo = None if session.whole_profile else session.repository.id
    logged = session.profile.conversations.injections(repo, limit)
    return Injections([_sent(session, injection) for injection in logged])


def this_week(session: Session) -> Week:
    """Return the counts for this repository, from the injections that are kept."""
    logged: list[Injection] = []
    if (session.profile.folder / FILE_NAME).exists():  # asking must not create it
        with best_effort("read what was sent", StoreError):
            since = time.time() - 7 * DAY
            logged = session.profile.conversations.injections(session.repository.id, since=since)
    return Week(
        conversations=len({(each.conversation or "").partition("/")[0] for each in logged}),
        sent=sum(len(each.reasons) for each in logged),
        triggered=sum(len(each.reasons) for each in logged if each.occasion != "start"),
        stopped=sum(each.occasion == "refusal" for each in logged),
    )


def _sent(session: Session, injection: Injection) -> Sent:
    def title(memory_id: str) -> str | None:
        record = session.store.memories.by_id(memory_id)
        return wording.title_of(record) if record else None

    return Sent(
        at=as_datetime(injection.at),
        conversation=injection.conversation,
        client=injection.client,
        agent=injection.agent,
        occasion=injection.occasion,
        path=injection.path,
        bytes=injection.size,
        memories=[SentMemory(key, title(key), why) for key, why in injection.reasons.items()],
    )
