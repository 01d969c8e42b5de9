"""Normalising string and number literals, so that equal values give equal tokens."""

import functools
import re
import unicodedata
from collections.abc import Callable

from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.model.redaction import PLACEHOLDER, redact, redact_by_first_rules

_ESCAPE = lazy_pattern(
    r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|u\{([0-9a-fA-F]{1,6})\}"
    r"|([0-7]{1,3})|N\{([^}]{1,100})\}|(.))",
    re.DOTALL,
)
_SIMPLE_ESCAPES = dict(zip("abfnrtv\\'\"`", "\a\b\f\n\r\t\v\\'\"`", strict=True)) | {"\n": ""}
_SHORTEST_SECRET = 4

Redactor = Callable[[str], str]


def unescaped(text: str) -> str:
    return _ESCAPE.sub(_character, text) if "\\" in text else text


def unescaped_in_place(text: str) -> str:
    """Like `unescaped`, but an escaped line break adds no line."""
    return "\n".join(unescaped(line).replace("\n", "\r") for line in text.split("\n"))


def unquoted(text: str, quote: str) -> str:
    """Remove the backslashes that only keep a character from ending or expanding a string."""
    escape = r"\\([\\'])" if quote == "'" else r'\\(?:\n|([\\"$`]))'
    return re.sub(escape, lambda found: found[1] or "", text) if "\\" in text else text


def number(text: str) -> str:
    plain = text.replace("_", "").lower()
    try:
        return str(int(plain, 0))
    except ValueError:
        pass
    try:
        return plain if plain.isdigit() else repr(float(plain))
    except ValueError:
        return plain


def without_secret(value: str, line: str, redacted: Redactor) -> str:
    """Redact a string literal before it is hashed. Its line may show that it is a secret."""
    if len(value) < _SHORTEST_SECRET:
        return value
    if value not in line:
        return redacted(value)
    cleaned = redacted(line)
    if value in cleaned:
        return value
    alone = redacted(value)
    return PLACEHOLDER if alone == value else alone


@functools.lru_cache(maxsize=256)
def redacted_line(line: str) -> str:
    return redact(line).text


redacted_by_first_rules = functools.lru_cache(maxsize=256)(redact_by_first_rules)


def _character(escape: re.Match[str]) -> str:
    *hexadecimal, octal, name, simple = escape.groups()
    try:
        if digits := next(filter(None, hexadecimal), None):
            return chr(int(digits, 16))
        if octal:
            return chr(int(octal, 8))
        return unicodedata.lookup(name) if name else _SIMPLE_ESCAPES[simple]
    except (KeyError, ValueError, OverflowError):
        return escape[0]
