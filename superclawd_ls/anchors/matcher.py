"""Recognising a pin's code in one file."""

from collections.abc import Iterator, Sequence

from superclawd_ls.anchors import fragments, own_names, parent_keys, verbatim
from superclawd_ls.anchors.queries import SOME_CLUES, CodeMatch, PinQuery
from superclawd_ls.anchors.successors import (
    DISTINCTIVE_WORDS,
    FEW_WORDS,
    FLOOR_NEW_NAME,
    MARGIN,
    REWRITTEN,
    among_namesakes,
    floor_for,
)
from superclawd_ls.code import distances, layout, shapes
from superclawd_ls.code.shapes import letter, likeness, renamed
from superclawd_ls.code.source import SourceFile
from superclawd_ls.code.symbols import Symbol
from superclawd_ls.code.word_filters import words_in
from superclawd_ls.model.pins import FIRST_READING, Pin
from superclawd_ls.model.redaction import PLACEHOLDER

# Added to a symbol's likeness, for choosing between several.
_BONUS_SAME_NAME = 0.3
_BONUS_SAME_SHORT_NAME = 0.15
_REFLOWED_LINES = 6
_SHORT_LINE = 200  # characters
_CLOSELY_EDITED = 0.75
_BARELY_EDITED = 0.85


def in_place(query: PinQuery, source: SourceFile) -> CodeMatch | None:
    """Find the code under its pinned name, in the file where it is expected."""
    if source.language is None and query.pin.alternate:  # as when a script loses its shebang
        query = PinQuery(query.pin.for_reading(FIRST_READING))
    match = _in_place(query, source)
    if not (match and match.is_same) and query.may_hold_secret:
        older = _in_place(query, source.by_first_rules)
        return older if older and (older.is_same or match is None) else match
    return match


def _in_place(query: PinQuery, source: SourceFile) -> CodeMatch | None:
    pin, trace = query.pin, query.trace
    if not query.shape:
        return None
    if trace.file_digest == source.digest and pin.start_line:
        return CodeMatch(
            source.path, pin.start_line, pin.start_line + query.height, pin.symbol, True
        )
    if (first := verbatim.start_of(pin, source)) is not None:
        match = CodeMatch(source.path, first, first + query.height, pin.symbol, True)
        return with_layout_checked(query, source, match)
    if query.name is None:
        return _within(query, source, None)
    namesakes = source.named(query.name)
    if len(namesakes) == 1 and not trace.namesakes:
        return _within(query, source, namesakes[0])
    chosen = among_namesakes(query, source, namesakes)
    return chosen and _within(query, source, chosen)


def with_layout_checked(query: PinQuery, source: SourceFile, match: CodeMatch) -> CodeMatch:
    """Return the match as an edit if its tokens are the same, but spaces change what they mean."""
    pin, lines = query.pin, (match.first, match.last)
    is_parsed = not (query.trace.as_text or query.is_unparsed)
    is_edited = match.is_same and (
        parent_keys.differ(pin, source, *lines)
        or layout.differs(pin.code or "", source, *lines, is_parsed=is_parsed)
    )
    return match._replace(is_same=False) if is_edited else match


def is_settled(query: PinQuery, match: CodeMatch | None) -> bool:
    """Return whether a match in place is good enough to end the search."""
    enough = _CLOSELY_EDITED if query.trace.span else REWRITTEN
    return match is not None and (match.is_same or match.score >= enough)


def is_close(match: CodeMatch) -> bool:
    """Return whether a match in place is so like the pin that a newer pin would add nothing."""
    return match.is_same or match.score >= _BARELY_EDITED


def compared_with_pin(pin: Pin, source: SourceFile, match: CodeMatch) -> CodeMatch:
    """Compare a pin with the code that was found from a later version of it."""
    query = PinQuery(pin)
    for read in (source, source.by_first_rules) if query.may_hold_secret else (source,):
        scopes = [s for s in read.named(match.symbol) if s.first <= match.last <= s.last]
        scope = scopes[0] if scopes and query.name else None
        found = [_within(query, read, scope)] if scope or query.trace.span else []
        found += _extracted(query, read, scope) if query.trace.span else ()
        for each in filter(None, found):
            if each.is_same and each.first <= match.last and match.first <= each.last:
                return each
    return match._replace(is_same=False)


def displaced(
    query: PinQuery, source: SourceFile, *, is_home: bool, has_baseline: bool = False
) -> Iterator[CodeMatch]:
    """Yield every place in a file where the code may be after a move or a rename.

    `is_home` says that this is the pin's own file. `has_baseline` says that the caller will drop
    what the file already had when the pin was made; without it, a match must be closer.
    """
    yield from _displaced(query, source, is_home, has_baseline)
    if query.may_hold_secret:
        older = _displaced(query, source.by_first_rules, is_home, has_baseline)
        yield from (match for match in older if match.is_same)


def _displaced(
    query: PinQuery, source: SourceFile, is_home: bool, has_baseline: bool
) -> Iterator[CodeMatch]:
    if query.name is not None:
        yield from _in_other_symbols(query, source, is_home, has_baseline)
    elif not is_home and query.clues.share_of(source.words) >= SOME_CLUES:
        moved = _within(query, source, None)
        if moved and _surroundings_came_along(query, source, moved):
            yield moved._replace(score=moved.score + MARGIN * 2, has_neighbours=True)
        elif moved and has_baseline and not moved.is_same and _is_much_alike(query, moved):
            yield moved._replace(score=moved.score * FLOOR_NEW_NAME)  # below an exact copy
    if query.trace.span is None:
        yield from _destructured(query, source) if is_home else ()
        return
    size = len(shapes.words(query.fragment().body))
    if not query.trace.repeated and size >= (FEW_WORDS if is_home else DISTINCTIVE_WORDS):
        for scope in _scopes_with_its_words(query, source):
            yield from _extracted(query, source, scope)
    elif is_home:
        for outer in source.named(query.trace.unique_in):
            yield from _extracted(query, source, outer)


def clear_winner(matches: list[CodeMatch]) -> CodeMatch | None:
    """Return the best match, or None if another place scores nearly as well."""
    places: dict[tuple[str, int], CodeMatch] = {}
    for match in sorted(matches, key=lambda match: -match.score):
        places.setdefault((match.path, match.first), match)
    ranked = list(places.values())
    if len(ranked) > 1 and ranked[0].score - ranked[1].score < MARGIN:
        return None
    return ranked[0] if ranked else None


def _in_other_symbols(
    query: PinQuery, source: SourceFile, is_home: bool, has_baseline: bool
) -> Iterator[CodeMatch]:
    """Yield matches for the pin's symbol under another name, class or file."""
    name, rivals = query.name or "", shapes.unpack(query.trace.rivals)
    for symbol in query.candidates(source):
        if symbol.name == name and is_home:
            continue
        if symbol.name != name and letter(symbol.name) in rivals:
            continue
        keeps_name = symbol.name == name
        keeps_short_name = symbol.short_name == name.rpartition(".")[2]
        alike = query.likeness(symbol, source)
        floor = floor_for(query, source, symbol, alike, is_home, has_baseline)
        if alike >= floor and (match := _within(query, source, symbol)):
            is_sibling = is_home and symbol.name.rpartition(".")[0] == name.rpartition(".")[0]
            bonus = _BONUS_SAME_NAME if keeps_name else _BONUS_SAME_SHORT_NAME * keeps_short_name
            exactness = MARGIN * 1.5 * (alike == 1)
            score = alike + bonus + exactness + MARGIN * 1.1 * is_sibling
            yield match._replace(score=score, has_neighbours=True)


def _destructured(query: PinQuery, source: SourceFile) -> Iterator[CodeMatch]:
    """Yield the statement that gives a variable its old value, now as one name in a pattern."""
    name = (query.name or "").rpartition(".")[2]
    _, equals, value = query.shape.rstrip(shapes.END).partition("=")
    if not (equals and words_in(name) <= source.words) or source.is_long or source.called(name):
        return
    shape, lines = source.tokens()
    for at in shapes.occurrences(equals + value + shapes.END, shape):
        start = shape.rfind(shapes.BEGIN, 0, at) + 1
        if shape[at - 1] in "}])" and letter(name) in shape[start:at]:
            match = _on_lines(query, source, lines[start], lines[at + len(value)], False)
            yield match._replace(score=FLOOR_NEW_NAME)


def _is_much_alike(query: PinQuery, match: CodeMatch) -> bool:
    size = len(shapes.words(query.fragment().body))
    return match.score >= FLOOR_NEW_NAME and size >= DISTINCTIVE_WORDS * 2


def _scopes_with_its_words(query: PinQuery, source: SourceFile) -> Sequence[Symbol | None]:
    """Return the symbols that have the fragment's words. None stands for the whole file."""
    clues = query.clues
    if not source.words.issuperset(clues.literal):
        return []
    if query.trace.as_text or query.is_unparsed or not clues.literal:
        return [None]
    reach = query.height * 2 + _REFLOWED_LINES
    scopes = {
        source.around(line, line)
        for line in source.lines_with(clues.literal[0].decode())
        if words_in(source.excerpt(line - reach, line + reach)).issuperset(clues.literal)
    }
    return [None] if None in scopes else list(scopes)


def _extracted(query: PinQuery, source: SourceFile, within: Symbol | None) -> Iterator[CodeMatch]:
    """Yield exact copies of the pinned lines, such as after an extract-function refactoring."""
    fragment = query.fragment()
    tokens = query.tokens(source, within)
    for start in fragments.copies(fragment, tokens)[:2]:
        first, last = tokens.lines[start], tokens.lines[start + len(fragment.body) - 1]
        yield _on_lines(query, source, first, last, True)._replace(score=0.7)


def _surroundings_came_along(query: PinQuery, source: SourceFile, match: CodeMatch) -> bool:
    tokens = query.tokens(source)
    fit = query.fragment().fit(tokens.shape, *tokens.on_lines(match.first, match.last))
    return fit >= FLOOR_NEW_NAME and len(shapes.words(query.shape)) >= DISTINCTIVE_WORDS


def _within(query: PinQuery, source: SourceFile, scope: Symbol | None) -> CodeMatch | None:
    """Find the pin's code in a symbol that is or contains it, or with None in the whole file."""
    if scope and query.trace.span is None:
        alike = query.likeness(scope, source)
        first = scope.head if query.trace.lead > 0 else scope.first
        is_same = alike == 1 and _is_same_after_rename(query, source, scope, 0)
        match = _on_lines(query, source, scope.first, scope.last, is_same)
        if (match.first, match.last) == (scope.first, scope.last):
            match = match._replace(first=first)
        return match._replace(symbol=scope.name, score=alike)
    tokens = query.tokens(source, scope)
    if scope and scope.name != query.name:
        tokens = tokens._replace(shape=renamed(tokens.shape, query.name, scope.name))

    def as_text(first: int, last: int) -> float:
        texts = query.pin.code or "", source.excerpt(first, last)
        by_letter = distances.Indel.normalized_similarity(*(t.strip()[:_SHORT_LINE] for t in texts))
        by_word = likeness(*(SourceFile("", text).plain_tokens.shape for text in texts))
        return max(by_word, by_letter) if by_letter >= _CLOSELY_EDITED else by_word

    span = fragments.find(query.fragment(scope and scope.name), query.trace, tokens, as_text)
    if span is None:
        return None
    first, last = tokens.lines[span.start], tokens.lines[span.end - 1]
    is_same = span.is_same and _is_same_after_rename(query, source, scope, span.start)
    is_same = is_same or _is_only_wrapped(query, source, first, last)
    match = _on_lines(query, source, first, last, is_same)
    symbol = scope.name if scope else match.symbol
    return match._replace(symbol=symbol, score=span.likeness, has_neighbours=span.is_framed)


def _is_same_after_rename(
    query: PinQuery, source: SourceFile, scope: Symbol | None, start: int
) -> bool:
    """Check tokens that are equal if the scope's old name is read as its new one everywhere."""
    if scope is None or scope.name == query.name:
        return True
    if source.language and source.language.is_data:  # a key's name is its meaning
        return False
    old, new = query.fragment().body, query.tokens(source, scope).shape
    return own_names.is_only_renamed(old, new, start, scope.name)


def _is_only_wrapped(query: PinQuery, source: SourceFile, first: int, last: int) -> bool:
    """Return whether the lines have their old text, though an `#if` changes how they parse."""
    has_directives = source.language and source.language.has_directives
    if not has_directives or PLACEHOLDER in (code := query.pin.code or ""):
        return False
    texts = (text.split("\n") for text in (code, source.excerpt(first, last)))
    old, new = ([line.strip() for line in lines] for lines in texts)
    return old == new


def _on_lines(
    query: PinQuery, source: SourceFile, first: int, last: int, is_same: bool
) -> CodeMatch:
    """Build a match from its tokens' lines, adding the comments that the pin included."""
    lead = query.trace.lead
    top = first + min(lead, 0)
    recorded = [line.strip() for line in (query.pin.code or "").split("\n")]
    there = [line.strip() for line in source.lines[max(top, 1) - 1 : top - 1 + len(recorded)]]
    bottom = top + len(recorded) - 1
    if not is_same and query.trace.span and source.excerpt(top, bottom) == query.pin.code:
        is_same = source.ends_in_string(bottom)  # its token covers lines that were not pinned
        last = bottom if is_same else last
    if is_same and there == recorded and bottom >= last:
        first, last = first + lead, bottom
    elif lead < 0 and top >= 1 and there[:-lead] == recorded[:-lead]:
        first = top
    read = source.unparsed if query.is_unparsed else source
    around = read.around(first - min(lead, 0), last) or read.around(first, last)
    match = CodeMatch(source.path, first, max(first, last), around and around.name, is_same)
    return with_layout_checked(query, source, match)
