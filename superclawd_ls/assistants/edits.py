"""Working out a file's text after an edit, without touching the file."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system import deadline
from superclawd_ls.system.logs import best_effort
from superclawd_ls.system.text_files import read_text

_FILE_BYTES = 32 * 1024 * 1024
_PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\xa0", "''\"\"-- ")
# Clients forgive a model that misquotes a line. They try the strictest reading first.
_READINGS: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: "".join(line.translate(_PLAIN_PUNCTUATION).split()),
)


class Replacement(NamedTuple):
    old: str  # empty to fill a new file
    new: str
    everywhere: bool = False


def current_text(path: Path) -> str:
    """Return a file's text with `\\n` line ends, or "" if it is missing or not text."""
    with best_effort("read a file that is about to change", InvalidInput):
        return read_text(path, _FILE_BYTES)
    return ""


def replaced(text: str, replacements: Iterable[Replacement]) -> str | None:
    """Return the text after each replacement in turn, or None if one of them does not apply."""
    for each in replacements:
        old, new = each.old.replace("\r\n", "\n"), each.new.replace("\r\n", "\n")
        if not old and not text.strip():
            text = new
        elif old and old in text:
            count = text.count(old) if each.everywhere else 1
            if len(text) + count * (len(new) - len(old)) > _FILE_BYTES:
                return None
            text = text.replace(old, new, count)
        elif (loosely := _replaced_loosely(text, old, new)) is not None:
            text = loosely
        else:
            return None
    return text


def find_lines(lines: Sequence[str], wanted: Sequence[str], start: int = 0) -> int | None:
    """Return the index of the first run of lines, from `start` on, that reads as `wanted`."""
    for reading in _READINGS:
        deadline.check()
        haystack, needle = ("\n".join(map(reading, each)) for each in (lines[start:], wanted))
        if (offset := f"\n{haystack}\n".find(f"\n{needle}\n")) >= 0:
            return start + haystack.count("\n", 0, offset)
    return None


def _replaced_loosely(text: str, old: str, new: str) -> str | None:
    """Replace whole lines that differ from `old` only in spacing, and keep their indentation."""
    lines, wanted = text.split("\n"), old.strip("\n").split("\n")
    at = find_lines(lines, wanted) if old.strip() else None
    if at is None:
        return None
    given, actual = (line[: len(line) - len(line.lstrip())] for line in (wanted[0], lines[at]))
    indented = [actual + line.removeprefix(given) for line in new.strip("\n").split("\n")]
    return "\n".join([*lines[:at], *indented, *lines[at + len(wanted) :]])
