"""Checking and redacting what is about to be stored."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import Any, TypeVar

from msgspec.structs import replace

from superclawd_ls.model import limits
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.file_syntax import unix_newlines
from superclawd_ls.model.record import PortableFields, field_values
from superclawd_ls.model.redaction import PLACEHOLDER, redact
from superclawd_ls.model.storable import require_storable

T = TypeVar("T", bound=PortableFields)

# Every other string is cleaned as one line of free text, so a new field is redacted by default.
_NOT_LINES = ("text", "kind", "origin", "state", "superseded_by", "until")
_LINE_LIMITS = {  # what messages call the field, and its greatest length
    "title": ("title", limits.TITLE_CHARS),
    "agent": ("agent's name", limits.LABEL_CHARS),
    "author": ("author", limits.TITLE_CHARS),
    "retired_reason": ("reason", limits.SOURCE_CHARS),
}
# Where the usual one would take a field past its limit, which would make the memory invalid.
_SHORT_PLACEHOLDER = "*"
_YEARS = range(1971, 3000)
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


def is_valid_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def clean(memory: T) -> tuple[T, int]:
    """Return the memory checked and redacted, with its number of secrets. Every write uses this."""
    cleaner = _Cleaner()
    cleaned: dict[str, Any] = {"text": cleaner.text(memory.text), "until": _day(memory.until)}
    for name, value in field_values(memory).items():
        if isinstance(value, str) and name not in _NOT_LINES:
            label, limit = _LINE_LIMITS.get(name, (name, limits.SOURCE_CHARS))
            cleaned[name] = cleaner.line(label, value, limit)
    return replace(memory, **cleaned, tags=cleaner.tags(memory.tags)), cleaner.secrets


def _day(typed: str | None) -> str | None:
    """Return a date as YYYY-MM-DD, or None for an empty one or "never"."""
    if typed is None or typed.strip().lower() in ("", "never"):
        return None
    with suppress(ValueError):
        if (day := date.fromisoformat(typed.strip())).year in _YEARS:
            return day.isoformat()
    raise InvalidInput(f"`until` must be a day such as 2027-01-31, or never, not {typed[:40]!r}")


class _Cleaner:
    def __init__(self) -> None:
        self.secrets = 0

    def text(self, text: str) -> str:
        require_storable("text", text)
        text = unix_newlines(text).strip()
        if not text:
            raise InvalidInput("the text is empty")
        if len(text.encode()) <= limits.TEXT_BYTES:
            text = self._redacted(text)
        if len(text.encode()) > limits.TEXT_BYTES:
            text = text.replace(PLACEHOLDER, _SHORT_PLACEHOLDER)
        if len(text.encode()) > limits.TEXT_BYTES:
            raise InvalidInput(
                f"the text is longer than {limits.TEXT_BYTES // 1024} KB; split it into lessons"
            )
        return text

    def line(self, name: str, value: str, limit: int) -> str | None:
        require_storable(name, value)
        value = " ".join(value.split())
        if len(value) <= limit:
            value = self._redacted(value)
        if len(value) > limit:
            value = value.replace(PLACEHOLDER, _SHORT_PLACEHOLDER)
        if len(value) > limit:
            raise InvalidInput(f"the {name} is longer than {limit} characters")
        return value or None

    def tags(self, tags: Iterable[str]) -> tuple[str, ...]:
        lines = (self.line("tag", tag, limits.LABEL_CHARS) for tag in tags)
        unique = tuple(dict.fromkeys(tag for tag in lines if tag))
        if len(unique) > limits.TAGS:
            raise InvalidInput(f"a memory can have at most {limits.TAGS} tags")
        return unique

    def _redacted(self, text: str) -> str:
        text, secrets = redact(text)
        self.secrets += secrets
        return text
