"""Removing a secret from a memory's earlier texts, once an edit has shown that it is one.

A password that is typed in two goes looks harmless at first, and is only recognised in the second.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from superclawd_ls.model.pins import redact_pin
from superclawd_ls.model.record import Record
from superclawd_ls.model.redaction import PLACEHOLDER, redact
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.model.scope import EVERY_MEMORY
from superclawd_ls.model.sharing import HeldChange
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import put
from superclawd_ls.service.graph.update import erase_from_graph
from superclawd_ls.service.sharing.mirrors import erase_unsent

_SHORTEST_SECRET = 4
_CONTEXT_CHARS = 4


def redact_history(session: Session, record: Record, typed: str, previous: str) -> bool:
    """Redact the memory's earlier texts, and return whether any changed.

    They also lose what was redacted in the `typed` text, and what its writer has replaced with the
    placeholder in the `previous` one. The caller holds the write transaction.
    """
    hidden = set(_hidden_parts(typed.strip(), record.text))
    if typed.count(PLACEHOLDER) > previous.count(PLACEHOLDER):
        hidden.update(_hidden_parts(previous, record.text))
    longest_first = sorted(hidden, key=lambda each: -len(each[1]))

    def redacted(text: str) -> str:
        for before, secret in longest_first:
            # An ordinary word, as in postgres://app:postgres@db, goes only where it is a secret.
            lead = before if len(secret) < _SHORTEST_SECRET or secret in record.text else ""
            text = _redact_half_typed(
                text.replace(lead + secret, lead + PLACEHOLDER), before, secret
            )
        return redact(text).text

    return session.store.history.rewrite(
        record.key, lambda event: replace(event, text=event.text and redacted(event.text))
    )


def with_missed_secrets(session: Session) -> list[Record]:
    """Return the memories that hold a secret which the release that stored them did not know."""
    policy = session.store.policy

    def has_one(record: Record) -> bool:
        earlier = (event.text for event in session.store.history.of(record.key))
        titles = policy.approved_title(record.key), policy.as_received(record).title
        others = filter(None, [*earlier, *titles])
        return _redacted(record) != record or any(redact(text).secrets for text in others)

    return list(filter(has_one, session.store.memories.stream(EVERY_MEMORY)))


def redact_stored(session: Session, record: Record) -> None:
    """Redact a memory's fields, anchored code and history by today's rules. That is no edit."""
    policy = session.store.policy
    with session.store.write():
        for latest in session.store.memories.by_keys([record.key]):
            received, title = policy.as_received(latest), policy.approved_title(latest.key)
            record = put(session.store, _redacted(latest), [])
            if received != latest:
                policy.set_held_change(record.key, HeldChange.of(_redacted(received)))
            policy.set_approved_title(record.key, title and redact(title).text)
            redact_history(session, record, record.text, record.text)
    erase_earlier_bytes(session, record)


def _redacted(record: Record) -> Record:
    cleaned, secrets = clean(record)
    return replace(cleaned if secrets else record, pins=tuple(map(redact_pin, record.pins)))


def erase_earlier_bytes(session: Session, record: Record) -> None:
    """Erase the texts that have left a memory's history from the files that still hold them."""
    with session.store.write():
        session.store.doubts.drop_inquiries(record.key)  # they quote the earlier text
    erased = [
        session.store.renew_backups_of(record),
        session.store.scrub(keep_set_aside=True),
        erase_from_graph(session),
        erase_unsent(session, record.id),
    ]
    if not all(erased):
        session.runtime.warn(
            "The secret may linger in the store's files, as another program is using them or the "
            "disk is full. Run `superclawd doctor` later to erase it."
        )


def _redact_half_typed(text: str, before: str, secret: str) -> str:
    """Redact a secret that was saved half typed, where it follows the same characters."""
    begun = re.escape(before) + f"({re.escape(secret[:_SHORTEST_SECRET])}\\S*)"
    return re.sub(begun, lambda m: before + PLACEHOLDER if secret.startswith(m[1]) else m[0], text)


def _hidden_parts(text: str, redacted: str) -> Iterator[tuple[str, str]]:
    """Yield each part of `text` that is a placeholder in `redacted`, after the words before it."""
    *heads, last = redacted.split(PLACEHOLDER)
    position = 0
    for head, following in zip(heads, [*heads[1:], last], strict=False):
        if not text.startswith(head, position):
            return  # they differ in more than secrets
        start = position + len(head)
        position = text.find(following, start + 1) if following else len(text)
        if position < 0:
            return
        if (part := text[start:position]) and PLACEHOLDER not in part:
            yield head[-_CONTEXT_CHARS:], part
