"""Working out a file's text after an edit, without touching the file."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system import deadline
from superclawd_ls.system.logs import best_effort
from superclawd_ls.system.text_files import read_text

_FILE_BYTES = 32 * 1024 * 1024
_TOKEN = re.compile(r"\w+|\S")
_PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\xa0", "''\"\"-- ")
# Clients forgive a model that misquotes a line. They try the strictest comparison first.
_NORMALISERS: tuple[Callable[[str], str], ...] = (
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


def replaced(text: str, replacements: Iterable[Replacement], *, guess: bool = False) -> str | None:
    """Return the text after each replacement in turn, or None if one of them does not apply.

    With `guess`, one whose old text is not there replaces the part that is most like it.
    """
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
        elif guess and (nearest := _nearest_part(text, old)):
            text = text[: nearest.start] + new.strip() + text[nearest.stop :]
        else:
            return None
    return text


def find_lines(lines: Sequence[str], wanted: Sequence[str], start: int = 0) -> int | None:
    """Return the index of the first run of lines, from `start` on, that matches `wanted`."""
    for normalise in _NORMALISERS:
        deadline.check()
        haystack, needle = ("\n".join(map(normalise, each)) for each in (lines[start:], wanted))
        if (offset := f"\n{haystack}\n".find(f"\n{needle}\n")) >= 0:
            return start + haystack.count("\n", 0, offset)
    return None


def _nearest_part(text: str, old: str) -> range | None:
    """Return the offsets of the part that has at least half of `old`'s tokens in order, if any."""
    from difflib import SequenceMatcher  # few edits get this far

    tokens, wanted = list(_TOKEN.finditer(text)), _TOKEN.findall(old)
    matcher = SequenceMatcher(None, [each[0] for each in tokens], wanted, autojunk=False)
    longest = deadline.wait_for(matcher.find_longest_match)
    start, slack = longest.a - longest.b, len(wanted) // 4
    near = tokens[max(0, start - slack) : start + len(wanted) + slack]
    matcher.set_seq1([each[0] for each in near])
    *blocks, _ = deadline.wait_for(matcher.get_matching_blocks)
    if not blocks or 2 * sum(each.size for each in blocks) < len(wanted):
        return None
    part = near[max(0, blocks[0].a - blocks[0].b) : blocks[-1].a + len(wanted) - blocks[-1].b]
    return range(part[0].start(), part[-1].end())


def _replaced_loosely(text: str, old: str, new: str) -> str | None:
    """Replace whole lines that differ from `old` only in spacing, and keep their indentation."""
    lines, wanted = text.split("\n"), old.strip("\n").split("\n")
    at = find_lines(lines, wanted) if old.strip() else None
    if at is None:
        return None
    given, actual = (line[: len(line) - len(line.lstrip())] for line in (wanted[0], lines[at]))
    indented = [actual + line.removeprefix(given) for line in new.strip("\n").split("\n")]
    return "\n".join([*lines[:at], *indented, *lines[at + len(wanted) :]])
