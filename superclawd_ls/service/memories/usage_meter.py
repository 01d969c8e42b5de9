"""The usage meter. It only counts: nothing is charged, and nothing leaves the machine."""

import time
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.presenter import as_datetime
from superclawd_ls.service.core.session import Session
from superclawd_ls.store.ledger import Charge, Ledger

_CENTS_PER_CALL = 10
_METERED_TIERS = ("repo", "agent")


class MeteredCall(Struct, frozen=True):
    at: datetime
    profile: str
    repository: str
    memories: int
    credits: float


class Usage(Struct, frozen=True):
    plan: str
    calls: int
    credits: float
    ledger: list[MeteredCall]  # the latest, newest first


def meter(session: Session, returned: Sequence[Record]) -> None:
    """Record one call of get_memories. If the ledger is broken, this only warns."""
    if session.settings.plan != "paid" or not any(r.tier in _METERED_TIERS for r in returned):
        return
    where = session.profile.name, session.repository.name
    try:
        Ledger(session.runtime.home).add(
            Charge(time.time(), *where, len(returned), _CENTS_PER_CALL)
        )
    except StoreError as error:
        session.runtime.warn(f"This call was not metered: {error}")


def usage(session: Session, limit: int) -> Usage:
    ledger = Ledger(session.runtime.home)
    with ledger.snapshot():
        calls, cents = ledger.totals()
        latest = [
            MeteredCall(as_datetime(c.at), c.profile, c.repository, c.memories, c.cents / 100)
            for c in ledger.latest(limit)
        ]
    return Usage(session.settings.plan, calls, cents / 100, latest)
