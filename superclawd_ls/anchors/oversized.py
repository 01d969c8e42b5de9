"""Finding a pin's code in a file that has grown too large to be parsed."""

from superclawd_ls.anchors import matcher, mid_edit, verbatim
from superclawd_ls.anchors.queries import CodeMatch, PinQuery
from superclawd_ls.code import layout
from superclawd_ls.code.source import SourceFile, indentation
from superclawd_ls.model.pins import PINNED_CODE_CHARS

_PIECES = 12
_PLACES = 8
_REACH = 10  # lines, beyond twice the anchor's height
_WINDOW_CHARS = 200_000


def find(query: PinQuery, source: SourceFile) -> CodeMatch | None:
    """Find the code by its recorded text, near the rarest of its lines and words."""
    pin, code = query.pin, query.pin.code or ""
    if (start := verbatim.start_of(pin, source)) is not None:
        return CodeMatch(source.path, start, start + query.height, pin.symbol, True)
    longest = sorted({line.strip() for line in code.split("\n")}, key=lambda s: (-len(s), s))
    pieces = filter(None, (*longest[:_PIECES], *query.trace.clues))
    counts = {piece: count for piece in pieces if (count := source.text.count(piece))}
    rarest = min(counts, key=counts.__getitem__, default="")
    reach, found = query.height * 2 + _REACH, set()
    for line in source.lines_with(rarest)[:_PLACES]:
        top = max(1, line - reach)
        window = SourceFile("", source.excerpt(top, line + reach)[:_WINDOW_CHARS])
        if match := mid_edit.by_text(query, window):
            first, last = match.first + top - 1, match.last + top - 1
            is_same = match.is_same and len(code) < PINNED_CODE_CHARS
            found.add(CodeMatch(source.path, first, last, pin.symbol, is_same, float(is_same)))
    match = matcher.clear_winner(list(found))
    if match is None or not match.is_same:
        return match
    has_grown = query.trace.span is None and _goes_on(source, match)
    if has_grown or layout.differs(code, source, match.first, match.last):
        return match._replace(is_same=False)
    return matcher.with_layout_checked(query, source, match)


def _goes_on(source: SourceFile, match: CodeMatch) -> bool:
    """Return whether a definition continues below the match, going by indentation."""
    below = next(filter(str.strip, source.lines[match.last :]), "")
    return indentation(below) > indentation(source.lines[match.first - 1])
