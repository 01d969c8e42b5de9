"""The record of what each conversation was sent. If it fails, a memory is merely sent twice."""

import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime

from msgspec import Struct

from superclawd_ls.model.conversation import Conversation, Injection, Occasion
from superclawd_ls.model.decay import DAY
from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation import wording
from superclawd_ls.presentation.briefing import size_of
from superclawd_ls.service.core.presenter import as_datetime
from superclawd_ls.service.core.session import Session
from superclawd_ls.store.conversations import FILE_NAME
from superclawd_ls.system.logs import best_effort

_CLAIM_SECONDS = 10.0  # longer than a hook may run, as a client may run two in turn
_DELEGATE = "subagent-"  # starts a mark that is kept among the receipts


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


def receipt_of(memory: Memory) -> str:
    """Return the key that records a memory as sent. It changes with the text and staleness."""
    said = _text_receipt(memory)
    return f"{said} stale {memory.revision}" if memory.is_doubted else said


def receipts_of(memories: Iterable[Memory]) -> set[str]:
    """Return the receipts to record. A stale memory's also cover it once it is confirmed."""
    return {receipt for each in memories for receipt in (receipt_of(each), _text_receipt(each))}


def _text_receipt(memory: Memory) -> str:
    return f"{memory.id} {zlib.crc32(f'{memory.title} {memory.text}'.encode())}"


class Delivery:
    """The receipts that a conversation has, and what is about to be sent and recorded."""

    def __init__(self, known: set[str]) -> None:
        self.known = known
        self.added: set[str] = set()
        self.sent: tuple[Occasion, str | None, int, dict[str, str]] | None = None
        self.is_recorded = False

    def send(
        self, occasion: Occasion, text: str, reasons: Mapping[str, str], path: str | None = None
    ) -> None:
        self.sent = (occasion, path, size_of(text), dict(reasons))


@contextmanager
def delivery(session: Session, conversation: Conversation) -> Iterator[Delivery]:
    """Yield a Delivery, and record it afterwards.

    The write lock is held throughout, as the hooks of parallel tool calls run at the same moment.
    """
    pending: Delivery | None = None
    with best_effort("record what was sent", StoreError):
        state = session.profile.conversations
        with state.write():
            pending = Delivery(state.delivered(conversation.id) if conversation.id else set())
            yield pending
            if conversation.id and pending.added:
                state.add_delivered(conversation.id, pending.added)
            if pending.sent:
                state.log(session.repository.id, _injection(session, conversation, *pending.sent))
        pending.is_recorded = True
    if pending is None:
        yield Delivery(receipts_so_far(session, conversation))


def receipts_so_far(session: Session, conversation: Conversation) -> set[str]:
    """Return a conversation's receipts, without taking the lock."""
    with best_effort("read what was sent", StoreError):
        return session.profile.conversations.delivered(conversation.id or "")
    return set()


def claim(session: Session, conversation: Conversation, event: str, claimant: str) -> bool:
    """Return whether this hook should answer, where several of ours hear of an event."""
    if conversation.id:
        with (
            best_effort("claim an event", StoreError),
            (state := session.profile.conversations).write(),
        ):
            return state.claim(conversation.id, event, claimant, _CLAIM_SECONDS)
    return True


def briefed_after(session: Session, conversation: Conversation) -> int | None:
    """Return the compaction after which the starting context was last sent; None if never."""
    with best_effort("read a conversation's state", StoreError):
        return session.profile.conversations.progress(conversation.id or "").briefed_after
    return None


def note_compaction(session: Session, conversation: Conversation) -> None:
    """Note that the context is due again, for a client that takes none at the compaction."""
    start_afresh(session, conversation, briefed_after=-1)


def note_fork(session: Session, conversation: Conversation) -> None:
    """Note that a conversation has its context from the one that it was forked from."""
    start_afresh(session, conversation, briefed_after=0)


def start_afresh(session: Session, conversation: Conversation, briefed_after: int) -> None:
    """Forget what a conversation was sent, and set what `briefed_after` returns."""
    if conversation.id:
        with best_effort("reset a conversation", StoreError), session.profile.conversations.write():
            session.profile.conversations.start_afresh(conversation.id, briefed_after)


def note_delegation(session: Session, conversation: Conversation, *, is_running: bool) -> None:
    """Note that a subagent has started or ended, for a client that does not mark its events."""
    if conversation.id:
        with (
            best_effort("note a subagent", StoreError),
            (state := session.profile.conversations).write(),
        ):
            state.remove_delivered(conversation.id, _DELEGATE)
            if is_running:
                state.add_delivered(conversation.id, [f"{_DELEGATE}{time.time_ns()}"])


def delegate_of(session: Session, conversation: Conversation) -> Conversation | None:
    """Return the conversation of the subagent that `note_delegation` says is running, if any."""
    with best_effort("read a conversation's state", StoreError):
        for mark in session.profile.conversations.delivered(conversation.id or ""):
            if mark.startswith(_DELEGATE):
                return conversation._replace(id=f"{conversation.id}/{mark}")
    return None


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
            logged = session.profile.conversations.injections_since(session.repository.id, since)
    return Week(
        conversations=len({(each.conversation or "").partition("/")[0] for each in logged}),
        sent=sum(len(each.reasons) for each in logged),
        triggered=sum(len(each.reasons) for each in logged if each.occasion != "start"),
        stopped=sum(each.occasion == "refusal" for each in logged),
    )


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
