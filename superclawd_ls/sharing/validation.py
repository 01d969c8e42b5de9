"""Checking a received memory by the same rules as one that is saved here."""

from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.pins import Pin, redact_pin
from superclawd_ls.model.record import PortableFields
from superclawd_ls.model.sanitizer import clean, is_valid_id
from superclawd_ls.model.sharing import LosingText
from superclawd_ls.model.storable import require_storable
from superclawd_ls.model.tool_call import LAST_LINE
from superclawd_ls.sharing.shared_memory import SharedMemory

_YEARS = range(1971, 9999)


def validate(shared: SharedMemory) -> SharedMemory:
    """Return the memory normalised and redacted. Raise InvalidInput if it cannot be stored."""
    if shared.superseded_by is not None and not is_valid_id(shared.superseded_by):
        raise InvalidInput("its superseded_by is not an id")
    shared, _ = clean(shared)
    if shared.tier == "agent" and not shared.agent:
        raise InvalidInput("it needs an `agent`, as it is in the agent tier")
    return replace(
        shared,
        agent=shared.agent if shared.tier == "agent" else None,
        created=shared.created and _checked_date(shared.created),
        superseded_by=shared.superseded_by if shared.state == "superseded" else None,
        repository=None if shared.tier == "repo" else shared.repository,
        anchors=tuple(dict.fromkeys(map(_checked_pin, shared.anchors))),
        conflicts=tuple(map(_clean_losing_text, shared.conflicts)),
    )


def _checked_date(moment: datetime) -> datetime:
    if moment.year not in _YEARS:
        raise InvalidInput("`created` must be a date from 1971 on")
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _clean_losing_text(loser: LosingText) -> LosingText:
    cleaned, _ = clean(PortableFields(text=loser.text, author=loser.author))
    return replace(loser, text=cleaned.text, author=cleaned.author)


def _checked_pin(pin: Pin) -> Pin:
    if (pin.path is None) == (pin.glob is None) or not (pin.path or pin.glob):
        raise InvalidInput("each anchor needs either a path or a glob")
    require_storable("anchor", f"{pin.path}{pin.glob}{pin.symbol}")
    _require_inside(msgspec.to_builtins(pin))
    if pin.start_line is not None and pin.end_line is None:
        pin = replace(pin, end_line=pin.start_line)
    if pin.end_line is not None and not 1 <= (pin.start_line or 0) <= pin.end_line < LAST_LINE:
        raise InvalidInput("an anchor's start_line must be from 1 to its end_line")
    return redact_pin(pin.shareable())


def _require_inside(part: object) -> None:
    """Raise if any path in a pin or its earlier versions leaves the working tree."""
    if isinstance(part, dict):
        steps = str(part.get("path") or ".").replace("\\", "/").split("/")
        if not steps[0] or steps[0].endswith(":") or {"..", ".git"} & set(map(str.lower, steps)):
            raise InvalidInput("an anchor points outside the repository's files")
        part = list(part.values())
    if isinstance(part, list | tuple):
        for inner in part:
            _require_inside(inner)
