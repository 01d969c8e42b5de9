"""Keeping track of what an assistant has been told. If that fails, it is only told again."""

import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime

from msgspec import Struct

from superclawd_ls.model.conversation import Conversation, Injection, Occasion
from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation import wording
from superclawd_ls.presentation.briefing import size_of
from superclawd_ls.service.core.presenter import as_datetime
from superclawd_ls.service.core.session import Session

_CLAIM_SECONDS = 10.0  # longer than a hook may run, as a client may run two in turn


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


def mark_of(memory: Memory) -> str:
    """Differs once the memory says something else, and each time that it goes stale."""
    said = f"{memory.id} {zlib.crc32(f'{memory.title} {memory.text}'.encode())}"
    return f"{said} stale {memory.revision}" if memory.is_stale else said


def marks_of(memories: Iterable[Memory]) -> set[str]:
    """Who has been told of a stale memory has no need of it again once it is confirmed."""
    marks = set(map(mark_of, memories))
    return marks | {mark.partition(" stale ")[0] for mark in marks}


class Delivery:
    """One look at a conversation, and what is added to it."""

    def __init__(self, known: set[str]) -> None:
        self.known = known
        self.added: set[str] = set()
        self.sent: tuple[Occasion, str | None, int, dict[str, str]] | None = None

    def send(
        self, occasion: Occasion, text: str, reasons: Mapping[str, str], path: str | None = None
    ) -> None:
        self.sent = (occasion, path, size_of(text), dict(reasons))


@contextmanager
def delivery(session: Session, conversation: Conversation) -> Iterator[Delivery]:
    """Holds the lock throughout, as the hooks of parallel tool calls run at the same moment."""
    look: Delivery | None = None
    with suppress(StoreError):
        state = session.profile.conversations
        with state.write():
            look = Delivery(state.told(conversation.id) if conversation.id else set())
            yield look
            if conversation.id and look.added:
                state.tell(conversation.id, look.added)
            if look.sent:
                state.log(session.repository.id, _injection(session, conversation, *look.sent))
    if look is None:
        known: set[str] = set()
        with suppress(StoreError):  # what cannot be written may still be read
            known = session.profile.conversations.told(conversation.id or "")
        yield Delivery(known)


def claim(session: Session, conversation: Conversation, event: str, claimant: str) -> bool:
    """Whether this caller is the one to answer, of several that may be told of each event."""
    if conversation.id:
        with suppress(StoreError), (state := session.profile.conversations).write():
            return state.claim(conversation.id, event, claimant, _CLAIM_SECONDS)
    return True


def briefed_after(session: Session, conversation: Conversation) -> int | None:
    """The compaction after which it last got its context; None if it never did."""
    with suppress(StoreError):
        return session.profile.conversations.standing(conversation.id or "").briefed_after
    return None


def note_compaction(session: Session, conversation: Conversation) -> None:
    """For a client that announces a compaction, and takes no context until later."""
    if conversation.id:
        with suppress(StoreError), session.profile.conversations.write():
            session.profile.conversations.start_afresh(conversation.id, briefed_after=-1)


def injections(session: Session, limit: int) -> Injections:
    """Newest first."""
    repo = None if session.whole_profile else session.repository.id
    logged = session.profile.conversations.injections(repo, limit)
    return Injections([_sent(session, injection) for injection in logged])


def _injection(
    session: Session,
    conversation: Conversation,
    occasion: Occasion,
    path: str | None,
    size: int,
    reasons: dict[str, str],
) -> Injection:
    return Injection(
        at=time.time(),
        conversation=conversation.id,
        client=conversation.client,
        agent=session.actor.agent,
        occasion=occasion,
        path=path and wording.printable(path),
        size=size,
        reasons=reasons,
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
