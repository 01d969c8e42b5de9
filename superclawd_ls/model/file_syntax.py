"""Syntax that hand-written files have in common: front matter, line endings and booleans."""

import re
from typing import NamedTuple

BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}

GUARD_COMMENT = re.compile(r"<!--\s*guard\s*:", re.IGNORECASE)  # opens a guard in a rule file
GUARD_COMMENT_LINES = 60  # at most


class SplitText(NamedTuple):
    has_opening: bool  # the text starts with a `---` line
    header: str | None  # None if there is no closing line
    body: str


def split_front_matter(text: str, closing: str = "---") -> SplitText:
    """Split `text` at the first line that matches `closing`, apart from an opening `---`."""
    opening = re.match(r"\s*---[ \t]*(?:\n|\Z)", text)
    start = opening.end() if opening else 0
    end = re.compile(rf"^(?:{closing})[ \t]*$", re.MULTILINE).search(text, start)
    if end is None:
        return SplitText(bool(opening), None, text)
    return SplitText(bool(opening), text[start : end.start()], text[end.end() :])


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
