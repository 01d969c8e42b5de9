"""The debug log's account of why each memory was or was not sent."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from superclawd_ls.model.conversation import Occasion
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.logs import is_debugging, log

if TYPE_CHECKING:
    from superclawd_ls.service.retrieval.selection import Rejected


def log_sent(occasion: Occasion, reasons: Mapping[str, str]) -> None:
    for memory_id, reason in reasons.items():
        log.debug("%s: sent %s: %s", occasion, memory_id, reason)
    if not reasons:
        log.debug("%s: nothing to send", occasion)


def log_rejected(session: Session, occasion: Occasion, rejected: Sequence["Rejected"]) -> None:
    if not is_debugging():
        return
    by_key = {each.key: each for each in rejected}
    for record in session.store.memories.by_keys(by_key):
        _, score, why_not = by_key[record.key]
        log.debug("%s: did not send %s, score %.2f: %s", occasion, record.id, score, why_not)
