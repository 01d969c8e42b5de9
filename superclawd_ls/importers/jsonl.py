"""Reads our JSON Lines format: one memory per line, in which only the text is required."""

import re
import reprlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from superclawd_ls.importers.json_stream import problem_at, read_values
from superclawd_ls.importers.values import shown, to_boolean, to_tags, to_time
from superclawd_ls.model import decay, limits
from superclawd_ls.model.branches import Correction
from superclawd_ls.model.doubt import Absences
from superclawd_ls.model.entry import ExportExtras, ImportEntry
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.guard_json import read_guard
from superclawd_ls.model.memory import KINDS, ORIGINS, STATES, TIERS
from superclawd_ls.model.pins import Target
from superclawd_ls.model.proposal import Proposal

_SURROGATE = re.compile("[\ud800-\udfff]")
_LARGEST_NUMBER = 2**31


def read_entries(path: Path) -> Iterator[tuple[int, ImportEntry]]:
    """Yield each entry with its line number. Raise InvalidInput at the first bad one."""
    for line, value in read_values(path):
        try:
            yield line, _entry(value)
        except InvalidInput as error:
            raise problem_at(path, line, error) from None


def _entry(value: object) -> ImportEntry:
    if not isinstance(value, dict):
        raise InvalidInput(f'expected an object such as {{"text": "..."}}, not {shown(value)}')
    fields = _read_fields(value, _ENTRY_FIELDS)
    if "text" not in fields:
        keys = f" (its keys are {reprlib.repr(list(value))})" if "text" not in value else ""
        raise InvalidInput(f'"text" is missing or empty{keys}')
    if fields.get("state") == "proposed" and "proposal" not in fields:
        raise InvalidInput('"state" is "proposed", but "proposal" is missing')
    if "proposal" in fields and fields.get("state") != "superseded":
        fields["state"] = "retired"  # as every proposal is stored
    return ImportEntry(**fields)


def _read_fields(
    given: dict[str, object], readers: dict[str, Callable[[object], object]]
) -> dict[str, Any]:
    """Convert each known key's value. Unknown keys, nulls and blank values are ignored."""
    fields = {}
    for key, value in given.items():
        name = key if key in readers else _snake_case(key)
        blank = value is None or (isinstance(value, str) and not value.strip())
        if name in readers and not blank and (name == key or name not in fields):
            try:
                fields[name] = readers[name](value)
            except InvalidInput as error:
                raise InvalidInput(f'"{name}": {error}') from None
    return fields


def _snake_case(key: str) -> str:
    """Turn `createdAt` or `Created At` into `created_at`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", key.strip()).lower()


def _string(value: object) -> str:
    if not isinstance(value, str):
        raise InvalidInput(f"expected a string, not {shown(value)}")
    if _SURROGATE.search(value):
        raise InvalidInput("it holds half of a Unicode character (an unpaired surrogate)")
    return value


def _text(value: object) -> str:
    text = _string(value)
    if len(text.encode()) > limits.TEXT_BYTES:
        raise InvalidInput(f"longer than the limit of {limits.TEXT_BYTES // 1024} KB")
    return text


def _label(value: object, limit: int = limits.LABEL_CHARS) -> str:
    label = _string(str(value) if type(value) is int else value).strip()
    if len(label) > limit:
        raise InvalidInput(f"longer than the limit of {limit} characters")
    return label


def _choice(value: object, choices: tuple[str, ...]) -> str:
    choice = _string(value).strip().lower()
    if choice not in choices:
        raise InvalidInput(f"{shown(value)} is not one of {', '.join(choices)}")
    return choice


def _number(value: object, least: int = 1) -> int:
    try:
        number = msgspec.convert(value, int, strict=False)
    except (msgspec.ValidationError, UnicodeError):
        raise InvalidInput(f"expected a whole number, not {shown(value)}") from None
    if not least <= number < _LARGEST_NUMBER:
        raise InvalidInput(f"{shown(value)} is not between {least} and {_LARGEST_NUMBER - 1}")
    return number


def _day(value: object) -> str:
    return decay.day_at(to_time(value, zone=None))


def _tags(value: object) -> tuple[str, ...]:
    tags = tuple(_label(tag) for tag in to_tags(value))
    if len(tags) > limits.TAGS:
        raise InvalidInput(f"more than the limit of {limits.TAGS}")
    return tags


def _anchors(value: object) -> tuple[Target, ...]:
    return tuple(_anchor(item) for item in (value if isinstance(value, list) else [value]))


def _anchor(value: object) -> Target:
    given = value if isinstance(value, dict) else {"path": value}
    target = Target(**_read_fields(given, _ANCHOR_FIELDS))
    if not (target.path or target.glob):
        raise InvalidInput('each one needs a "path" or a "glob"')
    if target.end_line and target.end_line < (target.start_line or 1):
        raise InvalidInput(f"line {target.end_line} comes before line {target.start_line}")
    return target


def _guards(value: object) -> tuple[Guard, ...]:
    return tuple(map(read_guard, value if isinstance(value, list) else [value]))


def _as_exported(value: object, shape: object) -> object:
    try:
        return msgspec.json.decode(msgspec.json.encode(value), type=shape)
    except (msgspec.MsgspecError, UnicodeError, OverflowError, RecursionError) as error:
        raise InvalidInput(f"not as `superclawd export` writes it ({error})") from None


_long_label = partial(_label, limit=limits.SOURCE_CHARS)
_ANCHOR_FIELDS: dict[str, Callable[[object], object]] = {
    "path": _long_label,
    "glob": _long_label,
    "start_line": _number,
    "end_line": _number,
    "symbol": _long_label,
}
_ENTRY_FIELDS: dict[str, Callable[[object], object]] = {
    "text": _text,
    "id": _label,
    "title": partial(_label, limit=limits.TITLE_CHARS),
    "kind": partial(_choice, choices=KINDS),
    "tier": partial(_choice, choices=TIERS),
    "agent": _label,
    "tags": _tags,
    "origin": partial(_choice, choices=ORIGINS),
    "author": _long_label,
    "source": _long_label,
    "locked": to_boolean,
    "until": _day,
    "approved_digest": _label,
    "state": partial(_choice, choices=STATES),
    "retired_reason": _long_label,
    "superseded_by": _label,
    "revision": _number,
    "created_at": to_time,
    "last_used_at": to_time,
    "decays_in_days": partial(_number, least=0),
    "anchors": _anchors,
    "guards": _guards,
    "correction": partial(_as_exported, shape=Correction),
    "absent": partial(_as_exported, shape=Absences),
    "proposal": partial(_as_exported, shape=Proposal),
    "stored": partial(_as_exported, shape=ExportExtras),
}
