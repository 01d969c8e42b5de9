"""The record of what each conversation was sent. If it fails, a memory is merely sent twice.

A *receipt* is a key that says that a conversation has had a memory or a guard's message.
"""

import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from superclawd_ls.model.conversation import Conversation, Injection, Occasion
from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation import wording
from superclawd_ls.presentation.briefing import size_of
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.logs import best_effort

_CLAIM_SECONDS = 10.0  # longer than a hook may run, as a client may run two in turn
_DELEGATE = "subagent-"  # prefixes a pseudo-receipt, which says that a subagent is running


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

    def __init__(self, session: Session, conversation: Conversation, known: set[str]) -> None:
        self._conversation = conversation
        self._agent = session.actor.agent
        self.known = known
        self.added: set[str] = set()
        self.injection: Injection | None = None
        self.is_recorded = False

    def send(
        self, occasion: Occasion, text: str, reasons: Mapping[str, str], path: str | None = None
    ) -> None:
        self.injection = Injection(
            at=time.time(),
            conversation=self._conversation.id,
            client=self._conversation.client,
            agent=self._agent,
            occasion=occasion,
            path=path and wording.printable(path),
            size=size_of(text),
            reasons=dict(reasons),
        )


@contextmanager
def delivery(session: Session, conversation: Conversation) -> Iterator[Delivery]:
    """Yield a Delivery, and record it afterwards.

    The write lock is held throughout, as the hooks of parallel tool calls run at the same moment.
    """
    pending: Delivery | None = None
    with best_effort("record what was sent", StoreError):
        state = session.profile.conversations
        with state.write():
            pending = Delivery(session, conversation, state.receipts(conversation.id or ""))
            yield pending
            if conversation.id and pending.added:
                state.add_receipts(conversation.id, pending.added)
            if pending.injection:
                state.log(session.repository.id, pending.injection)
        pending.is_recorded = True
    if pending is None:
        yield Delivery(session, conversation, receipts_so_far(session, conversation))


def receipts_so_far(session: Session, conversation: Conversation) -> set[str]:
    """Return a conversation's receipts, without taking the lock."""
    with best_effort("read what was sent", StoreError):
        return session.profile.conversations.receipts(conversation.id or "")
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
            state.remove_receipts(conversation.id, _DELEGATE)
            if is_running:
                state.add_receipts(conversation.id, [f"{_DELEGATE}{time.time_ns()}"])


def delegate_of(session: Session, conversation: Conversation) -> Conversation | None:
    """Return the conversation of the subagent that `note_delegation` says is running, if any."""
    for receipt in receipts_so_far(session, conversation):
        if receipt.startswith(_DELEGATE):
            return conversation._replace(id=f"{conversation.id}/{receipt}")
    return None
