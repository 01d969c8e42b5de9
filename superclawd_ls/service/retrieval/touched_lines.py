"""Which lines of a file a read, a search or an edit touched."""

import operator
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from superclawd_ls.model.tool_call import Touch

_PLACES = 20  # for one search or one replacement
_SOUGHT_WORD = re.compile(r"\w{3,}")


def touched_lines(touches: Iterable[Touch], text: str) -> list[range] | None:
    """Return the 1-based lines that were touched in `text`, or None for the whole file."""
    everything = range(1, text.removesuffix("\n").count("\n") + 2)
    touched: list[range] = []
    for touch in touches:
        found = _lines_of(touch, text, everything)
        if found is None or everything in found:
            return None
        touched += found
    return touched


def _lines_of(touch: Touch, text: str, everything: range) -> list[range] | None:
    if touch.lines:
        first, last = touch.lines
        first += everything.stop if first < 0 else 0
        return [range(max(first, 1), min(last + 1, everything.stop))]
    if touch.sought:
        words = _SOUGHT_WORD.findall(touch.sought)
        longest = max(words, key=len, default="")
        # Of `def refresh`, only the name tells the lines. Of `a|b`, each does.
        wanted = words[:_PLACES] if re.search("[|\n]", touch.sought) else [longest]
        return [lines for word in wanted for lines in _places(word, text)]
    old, new = (each.replace("\r\n", "\n").strip("\n") for each in (touch.old, touch.new))
    if new and text.count(new) > _PLACES:  # too common to tell where
        return None
    if places := list(_places(new, text)):
        return [_without_context(lines, old.split("\n"), new.split("\n")) for lines in places]
    # A deletion leaves nothing to find. Any other edit that is not found could be anywhere.
    return list(_places(old, text)) or ([] if old and not new else None)


def _places(piece: str, text: str) -> Iterator[range]:
    at = 0
    for _ in range(_PLACES):
        if not piece or (at := text.find(piece, at)) < 0:
            return
        first = text.count("\n", 0, at) + 1
        yield range(first, first + piece.count("\n") + 1)
        at += len(piece)


def _without_context(lines: range, old: list[str], new: list[str]) -> range:
    """Leave out the unchanged lines around an edit. Of a deletion, the two beside it stay."""
    if old == new:
        return lines
    above = _shared_start(old, new)
    below = _shared_start(old[above:][::-1], new[above:][::-1])
    return lines[above : len(lines) - below] or lines[max(0, above - 1) : above + 1]


def _shared_start(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(operator.eq, one, other)))
