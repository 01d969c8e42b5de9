"""Keeping an anchor steady while its file does not parse."""

from typing import NamedTuple

from superclawd_ls.anchors import fragments, verbatim
from superclawd_ls.anchors.fragments import Fragment
from superclawd_ls.anchors.matcher import with_layout_checked
from superclawd_ls.anchors.queries import CodeMatch, PinQuery
from superclawd_ls.code import distances, layout
from superclawd_ls.code.source import SourceFile
from superclawd_ls.model.pins import Trace

_MOSTLY_THERE = 0.7


class LastMatch(NamedTuple):
    """A pin's last reliable match, and the file's lines at that time."""

    match: CodeMatch
    lines: list[str]


def may_be_a_twin(query: PinQuery, source: SourceFile) -> bool:
    """Return whether only the syntax tree told the pinned lines from their copies in the file."""
    if not query.trace.repeated or query.trace.file_digest == source.digest:
        return False
    return verbatim.start_of(query.pin, source) is None


def carried_over(last_match: LastMatch, source: SourceFile) -> CodeMatch | None:
    """Follow the last match's lines through a line diff. Return None if most are gone."""
    match, old = last_match
    wanted = range(match.first - 1, match.last)
    kept = [
        block.b + line - block.a + 1
        for block in distances.Levenshtein.opcodes(old, source.lines).as_matching_blocks()
        for line in range(max(block.a, wanted.start), min(block.a + block.size, wanted.stop))
        if old[line].strip()
    ]
    written = [line for line in wanted if old[line].strip()]
    if len(kept) * 2 < len(written) or not kept:
        return None
    if source.lines[kept[0] - 1 : kept[-1]] == old[written[0] : written[-1] + 1]:
        shift = kept[0] - written[0] - 1
        first, last = max(1, match.first + shift), min(len(source.lines), match.last + shift)
        return match._replace(first=first, last=last)
    return match._replace(first=kept[0], last=kept[-1], is_same=False)


def by_text(query: PinQuery, source: SourceFile) -> CodeMatch | None:
    """Find a pin by its recorded text when there is no last match, unless the text repeats."""
    pin, trace = query.pin, query.trace
    if not pin.code or trace.repeated:
        return None
    body, tokens = SourceFile("", pin.code).plain_tokens.shape, source.plain_tokens
    span = fragments.find(Fragment("", body, ""), Trace(), tokens) if body else None
    if span is None or span.likeness < _MOSTLY_THERE:
        return None
    first, last = tokens.lines[span.start], tokens.lines[span.end - 1]
    name = (pin.symbol or "").rpartition(".")[2]
    if name in pin.code and name not in source.excerpt(first, last):
        return None  # similar code with another name
    is_same = span.is_same and not layout.differs(pin.code, source, first, last)
    match = CodeMatch(source.path, min(first + max(trace.lead, 0), last), last, pin.symbol, is_same)
    return with_layout_checked(query, source, match)
