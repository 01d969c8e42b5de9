"""Guessing where in its file lost code used to be, so that a person can be taken there."""

from superclawd_ls.anchors.queries import PinQuery
from superclawd_ls.code import shapes
from superclawd_ls.code.source import SourceFile
from superclawd_ls.model.pins import Pin

_CONTEXT_SIZES = (24, 12, 6)  # in tokens


def line_of(pin: Pin, source: SourceFile) -> int:
    """Return a line beside what was around the code, or else the line that it was pinned on."""
    query = PinQuery(pin)
    line = _by_context(query, source) or _by_symbols(query, source) or pin.start_line or 1
    return max(1, min(line, len(source.lines) - source.text.endswith("\n")))


def _by_context(query: PinQuery, source: SourceFile) -> int | None:
    scopes = source.named(query.name)
    if query.trace.span is None or (query.name and not scopes) or source.is_long:
        return None
    fragment, tokens = query.fragment(), query.tokens(source, scopes[0] if scopes else None)
    for size in _CONTEXT_SIZES:
        before, after = fragment.before[-size:], fragment.after[:size]
        if shapes.words(after) and tokens.shape.count(after) == 1:
            start = tokens.shape.find(after)
            return tokens.lines[tokens.trimmed(start, start + len(after))[0]]
        if shapes.words(before) and tokens.shape.count(before) == 1:
            return tokens.lines[tokens.shape.find(before) + len(before) - 1]
    return None


def _by_symbols(query: PinQuery, source: SourceFile) -> int | None:
    """Go by the code's own symbol, else by those that were on either side, else by its owner."""
    if own := source.named(query.pin.symbol):
        return min(own[0].first + query.trace.offset, own[0].last)
    owner = (query.pin.symbol or "").rpartition(".")[0]
    if len(neighbours := shapes.unpack(query.trace.neighbours or "")) == 2:
        siblings = (each for each in source.symbols if each.name.rpartition(".")[0] == owner)
        by_letter = {shapes.letter(each.short_name): each for each in siblings}
        above, below = map(by_letter.get, neighbours)
        if line := below.first if below else above and above.last:
            return line
    return next((each.head for each in source.named(owner)), None)
