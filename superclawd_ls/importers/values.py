"""Dates, tags and switches in the spellings that people and other tools use."""

import json
import re
from datetime import UTC, datetime, tzinfo

from superclawd_ls.model.errors import InvalidInput

_EPOCH_NUMBER = re.compile(r"\d{9,19}(?:\.\d+)?")
_LATEST = datetime(3000, 1, 1, tzinfo=UTC).timestamp()
_YEAR_FIRST = re.compile(r"\d{4}")
_DOTTED = re.compile(r"\d\d?\.\d\d?\.\d{4}")  # only ever written with the day first
# JavaScript writes `GMT+0100 (CET)`, whose sign dateutil would turn round as POSIX does.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-][\d:]+)(?: \(.*\))?$")
_SWITCHES = {"true": True, "yes": True, "on": True, "1": True}
_SWITCHES |= {"false": False, "no": False, "off": False, "0": False}


def to_time(value: object, zone: tzinfo | None = UTC) -> float:
    """Seconds since the epoch. A time with no zone is in `zone`; None means this machine's."""
    text = str(value).strip()
    try:
        if _EPOCH_NUMBER.fullmatch(text):
            return _in_seconds(float(text))
        moment = _parse_date(text)
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
    except (ValueError, ArithmeticError, OSError):
        raise InvalidInput(f"{shown(value)} is not a date; write it like 2026-01-31") from None
    if not 0 <= seconds < _LATEST:
        raise InvalidInput(f"{shown(value)} is not between the years 1970 and 3000")
    return seconds


def to_tags(value: object) -> tuple[str, ...]:
    """From a list, or from one string that holds a list or has separators."""
    if isinstance(value, str):
        value = _split_tags(value.strip())
    if not isinstance(value, list) or any(isinstance(tag, list | dict) for tag in value):
        raise InvalidInput(f"expected a list of words, not {shown(value)}")
    tags = (str(tag).strip() for tag in value if tag is not None)
    return tuple(dict.fromkeys(tag for tag in tags if tag))


def to_switch(value: object) -> bool:
    switch = _SWITCHES.get(str(value).strip().lower())
    if switch is None:
        raise InvalidInput(f"expected true or false, not {shown(value)}")
    return switch


def shown(value: object) -> str:
    """A value as a message quotes it: short, and with control characters escaped."""
    text = json.dumps(value, default=str)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _in_seconds(number: float) -> float:
    while number >= _LATEST:  # milliseconds, microseconds or nanoseconds
        number /= 1000
    return number


def _parse_date(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _parse_loose_date(text)


def _parse_loose_date(text: str) -> datetime:
    from dateutil import parser

    def parse(*, day_first: bool, filler: datetime) -> datetime:
        plain = _NAMED_OFFSET.sub(r"\1", text)
        return parser.parse(plain, default=filler, dayfirst=day_first, tzinfos=_offset)

    day_first = bool(_DOTTED.match(text))
    filler = datetime(2000, 1, 1)
    moment = parse(day_first=day_first, filler=filler)
    if moment != parse(day_first=day_first, filler=datetime(2004, 3, 2)):
        raise ValueError("the year, month or day is missing")
    if not _YEAR_FIRST.match(text) and moment != (other := parse(day_first=True, filler=filler)):
        raise InvalidInput(
            f"{shown(text)} could be {moment:%Y-%m-%d} or {other:%Y-%m-%d}; write the one you mean"
        )
    return moment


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
