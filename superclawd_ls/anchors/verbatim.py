"""Recognising, without parsing, code whose text has only been pushed up or down its file."""

import re
from bisect import bisect_left

from superclawd_ls.code import shapes
from superclawd_ls.code.source import SourceFile, indentation
from superclawd_ls.model.pins import Pin

_COPIES_TRIED = 50
_LONG_QUOTES = ('"""', "'''", "`")
_NO_HEADING = re.compile(r"\s*(?:$|[#{)]|//|/?\*|(?:public|protected|private):)")


def scope_digest(source: SourceFile, first: int, last: int) -> str:
    """Hash a symbol's lines with the context that decides how they parse.

    That is the line on each side, the enclosing definitions, and any open comment or string.
    """
    lines = source.lines
    above = next((lines[at] for at in range(first - 2, -1, -1) if lines[at].strip()), "")
    below = next((lines[at] for at in range(last, len(lines)) if lines[at].strip()), "")
    end = source.offset_of(first)
    left_open = [bisect_left(source.offsets_of(quote), end) % 2 for quote in _LONG_QUOTES]
    left_open.append(_latest(source, "/*", end) > _latest(source, "*/", end))
    parts = [*_headings(lines, first), above, source.excerpt(first, last), below, str(left_open)]
    return shapes.digest("\n".join(parts))


def start_of(pin: Pin, source: SourceFile) -> int | None:
    """Return the anchor's first line, if its symbol's unchanged text occurs exactly once."""
    trace = pin.trace
    if not (trace and trace.scope_digest and pin.code) or trace.namesakes:
        return None
    starts = []
    for line in source.lines_with(pin.code)[:_COPIES_TRIED]:
        start = line + max(trace.lead, 0)
        first = start - trace.offset
        last = first + trace.height - 1
        fits = 1 <= first <= last <= len(source.lines)
        if fits and scope_digest(source, first, last) == trace.scope_digest:
            starts.append(start)
    return starts[0] if len(starts) == 1 else None


def _latest(source: SourceFile, piece: str, end: int) -> int:
    offsets = source.offsets_of(piece)
    before = bisect_left(offsets, end)
    return offsets[before - 1] if before else -1


def _headings(lines: list[str], first: int) -> list[str]:
    """Return the ever less indented lines above, such as the `class` line of a method."""
    headings, depth = [], indentation(lines[first - 1])
    for at in range(first - 2, -1, -1):
        if not depth:
            break
        line = lines[at]
        if line[:depth].strip() and not _NO_HEADING.match(line):
            headings.append(line)
            depth = indentation(line)
    return headings
