"""Checking and redacting what is about to be stored."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from superclawd_ls.model import limits
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.record import Record
from superclawd_ls.model.redaction import redact

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def is_valid_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def require_storable(name: str, value: str) -> None:
    if _UNSTORABLE.search(value):
        raise InvalidInput(f"the {name} holds a NUL or bytes that are not valid UTF-8")


def clean(record: Record) -> tuple[Record, int]:
    """The record fit for storing, and how many secrets were taken out. Every write uses this."""
    cleaner = _Cleaner()
    cleaned = replace(
        record,
        text=cleaner.text(record.text),
        title=cleaner.line("title", record.title, limits.TITLE_CHARS),
        agent=cleaner.line("agent's name", record.agent, limits.LABEL_CHARS),
        author=cleaner.line("author", record.author, limits.TITLE_CHARS),
        source=cleaner.line("source", record.source, limits.SOURCE_CHARS),
        retired_reason=cleaner.line("reason", record.retired_reason, limits.SOURCE_CHARS),
        tags=cleaner.tags(record.tags),
    )
    return cleaned, cleaner.secrets


class _Cleaner:
    def __init__(self) -> None:
        self.secrets = 0

    def text(self, text: str) -> str:
        require_storable("text", text)
        text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
        if not text:
            raise InvalidInput("the text is empty")
        # A mark can be longer than its secret, and what is stored must pass here again.
        if len(text.encode()) <= limits.TEXT_BYTES:
            text = self._redacted(text)
        if len(text.encode()) > limits.TEXT_BYTES:
            raise InvalidInput(
                f"the text is longer than {limits.TEXT_BYTES // 1024} KB; split it into lessons"
            )
        return text

    def line(self, name: str, value: str | None, limit: int) -> str | None:
        if value is None:
            return None
        require_storable(name, value)
        value = " ".join(value.split())
        if len(value) <= limit:
            value = self._redacted(value)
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
