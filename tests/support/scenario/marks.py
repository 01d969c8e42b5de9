"""Places in a source file: inline marks, and the other ways in which a step names one."""

import re
from pathlib import Path
from typing import NamedTuple

from support.scenario.archive import ScenarioError

_MARK = re.compile(r"\\(?P<escaped>\$)|\$(?P<cursor>0)|\$<(?P<closes>/?)(?P<name>\w+)>")
_CHARACTER = re.compile(r"<U\+([0-9A-F]{4,6})>")
_PLACE = re.compile(r"(?P<path>.+?)(?::(?P<line>\d+)(?::(?P<column>\d+)|-(?P<last>\d+))?)?")


class Place(NamedTuple):
    """Each end is a zero-based line, and a column in code points."""

    file: Path
    start: tuple[int, int]
    end: tuple[int, int]

    @property
    def lines(self):
        return f"{self.start[0] + 1}-{self.end[0] + 1}"


def unescape(text):
    return _CHARACTER.sub(lambda found: chr(int(found[1], 16)), text)


def strip_marks(file, marked):
    """Return the plain text, and the place of each mark by name. `$0` is named 0."""
    marked, text, places, read = unescape(marked), "", {}, 0
    for mark in _MARK.finditer(marked):
        text += marked[read : mark.start()] + (mark["escaped"] or "")
        read, here = mark.end(), _position(text, len(text))
        if name := mark["cursor"] or mark["name"]:
            places[name] = Place(file, places[name].start if mark["closes"] else here, here)
    return text + marked[read:], places


def split_place(word):
    """Return the path in `path`, `path:line`, `path:line:column` or `path:first-last`."""
    return _PLACE.fullmatch(word)["path"]


def find_place(word, file, text, quote=None):
    """Return the place of the quoted text, or else the one that the numbers in `word` give."""
    if quote is not None:
        start = offset_of(text, quote)
        return Place(file, _position(text, start), _position(text, start + len(quote)))
    numbers = _PLACE.fullmatch(word)
    start = int(numbers["line"] or 1) - 1, int(numbers["column"] or 1) - 1
    if not numbers["last"]:
        return Place(file, start, start)
    last = int(numbers["last"]) - 1
    return Place(file, start, (last, len(text.split("\n")[last].removesuffix("\r"))))


def offset_of(text, quote):
    if quote not in text:
        raise ScenarioError(f"the file does not hold {quote!r}")
    return text.index(quote)


def _position(text, offset):
    return text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset) - 1
