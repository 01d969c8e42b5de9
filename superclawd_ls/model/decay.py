"""When an unused memory retires.

Retirement is computed from the clock on every read, so no background job has to run.
"""

import math

from superclawd_ls.model.actor import is_protected
from superclawd_ls.model.memory import State
from superclawd_ls.model.record import Record

DAY = 86_400
LIFETIME_DAYS = 90
REVIEW_DAYS = 14
UNUSED = "unused"


def expires_at(record: Record) -> float | None:
    if is_protected(record) or record.has_persons_guard:
        return None
    return record.clock_at + LIFETIME_DAYS * DAY


def has_decayed(record: Record, now: float) -> bool:
    expiry = expires_at(record)
    return record.state == "active" and expiry is not None and expiry <= now


def state_at(record: Record, now: float) -> State:
    return "retired" if has_decayed(record, now) else record.state


def days_left(record: Record, now: float) -> int | None:
    expiry = expires_at(record)
    if expiry is None:
        return None
    if state_at(record, now) != "active":
        return 0
    return min(LIFETIME_DAYS, math.ceil((expiry - now) / DAY))
