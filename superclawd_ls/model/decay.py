"""When a memory retires by itself: unused, or after its last day.

Retirement is computed from the clock on every read, so no background job has to run.
"""

import math
from datetime import date, datetime, timedelta

from msgspec.structs import replace

from superclawd_ls.model.actor import is_protected
from superclawd_ls.model.memory import State
from superclawd_ls.model.record import Record

DAY = 86_400
LIFETIME_DAYS = 90
REVIEW_DAYS = 14
UNUSED = "unused"


def expires_at(record: Record) -> float | None:
    if is_protected(record) or record.has_persons_guard or record.is_note_in_a_file:
        return None
    return record.clock_at + LIFETIME_DAYS * DAY


def has_decayed(record: Record, now: float) -> bool:
    expiry = expires_at(record)
    return (record.state == "active" or record.is_proposed) and expiry is not None and expiry <= now


def day_at(now: float) -> str:
    """Return the local date, in the form of `until`."""
    return date.fromtimestamp(now).isoformat()


def end_of(day: str) -> float:
    """Return the local midnight that ends a day."""
    return (datetime.fromisoformat(day) + timedelta(days=1)).timestamp()


def is_past(until: str | None, now: float) -> bool:
    return until is not None and until < day_at(now)


def ends_sooner(until: str | None, than: str | None) -> bool:
    return until is not None and (than is None or until < than)


def lapse(record: Record, now: float) -> str | None:
    """Return why a memory that is stored as active has retired, or None if it has not."""
    if record.state == "active" and is_past(record.until, now):
        return f"ended on {record.until}"
    return UNUSED if has_decayed(record, now) else None


def state_at(record: Record, now: float) -> State:
    if lapse(record, now):
        return "retired"
    return "proposed" if record.is_proposed else record.state


def revived(record: Record, now: float) -> Record:
    """Return the record as active, with a new decay clock, and without a day that has passed."""
    until = None if is_past(record.until, now) else record.until
    return replace(
        record, state="active", retired_reason=None, superseded_by=None, until=until, clock_at=now
    )


def days_left(record: Record, now: float) -> int | None:
    expiry = expires_at(record)
    if expiry is None:
        return None
    if state_at(record, now) not in ("active", "proposed"):
        return 0
    return min(LIFETIME_DAYS, math.ceil((expiry - now) / DAY))
