"""Parses dates, tags and booleans as people and other tools write them."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.file_syntax import BOOLEANS

_EPOCH_NUMBER = re.compile(r"\d{9,19}(?:\.\d+)?")
_LATEST = datetime(3000, 1, 1, tzinfo=UTC).timestamp()
_YEAR_FIRST = re.compile(r"\d{4}")
_DOTTED = re.compile(r"\d\d?\.\d\d?\.\d{4}")  # only ever written with the day first
# JavaScript writes `GMT+0100 (CET)`, whose sign dateutil would invert, as POSIX does.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-][\d:]+)(?: \(.{0,100}\))?$")


def to_time(value: object, zone: tzinfo | None = UTC) -> float:
    """Return seconds since the epoch.

    A time with no zone is in `zone`, or local if that is None.
    """
    text = str(value).strip()
    try:
        if _EPOCH_NUMBER.fullmatch(text):
            return _in_seconds(float(text))
        date = _parse_date(text)
        seconds = (date if date.tzinfo else date.replace(tzinfo=zone)).timestamp()
    except (ValueError, ArithmeticError, OSError):
        raise InvalidInput(f"{shown(value)} is not a date; write it like 2026-01-31") from None
    if not 0 <= seconds < _LATEST:
        raise InvalidInput(f"{shown(value)} is not between the years 1970 and 3000")
    return seconds


def to_tags(value: object) -> tuple[str, ...]:
    """Return the tags in a list, or in a string that holds a list or has separators."""
    if isinstance(value, str):
        value = _split_tags(value.strip())
    if not isinstance(value, list) or any(isinstance(tag, list | dict) for tag in value):
        raise InvalidInput(f"expected a list of words, not {shown(value)}")
    tags = (str(tag).strip() for tag in value if tag is not None)
    return tuple(dict.fromkeys(tag for tag in tags if tag))


def to_boolean(value: object) -> bool:
    boolean = BOOLEANS.get(str(value).strip().lower())
    if boolean is None:
        raise InvalidInput(f"expected true or false, not {shown(value)}")
    return boolean


def shown(value: object) -> str:
    """Quote a value for an error message: shortened, with control characters escaped."""
    text = json.dumps(value, default=str)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _in_seconds(number: float) -> float:
    while number >= _LATEST:  # milliseconds, microseconds or nanoseconds
        number /= 1000
    return number


def _parse_date(text: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)  # what exports hold, and far quicker than dateutil
    from dateutil.parser import parse

    # dateutil guesses silently. A date is certain only if opposite guesses give the same result.
    plain, dotted = _NAMED_OFFSET.sub(r"\1", text), bool(_DOTTED.match(text))
    may_be_day_first = not _YEAR_FIRST.match(text)
    one = parse(plain, default=datetime(2000, 1, 1), dayfirst=dotted, tzinfos=_offset)
    other = parse(plain, default=datetime(2004, 3, 2), dayfirst=may_be_day_first, tzinfos=_offset)
    if one == other:
        return one
    if (one.year, one.month, one.day) != (other.year, other.day, other.month):
        raise ValueError("the year, month or day is missing")
    raise InvalidInput(
        f"{shown(text)} could be {one:%Y-%m-%d} or {other:%Y-%m-%d}; write the one you mean"
    )


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise InvalidInput(f"the time zone {name} is ambiguous; write an offset such as +01:00")
    return seconds


def _split_tags(text: str) -> list[str]:
    if text.startswith("[") and text.endswith("]"):
        try:
            return list(json.loads(text))
        except (ValueError, RecursionError):
            return [tag.strip().strip("'\"") for tag in text[1:-1].split(",")]
    return re.split(r"[,;|\n]", text)
