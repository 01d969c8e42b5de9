"""Recording enough about some lines to recognise them later."""

from functools import lru_cache

from msgspec.structs import replace

from superclawd_ls.anchors import blocks, fragments, parent_keys, verbatim
from superclawd_ls.anchors.fragments import Fragment
from superclawd_ls.anchors.queries import PinQuery
from superclawd_ls.anchors.successors import RIVAL, neighbours_of
from superclawd_ls.code import shapes, word_filters
from superclawd_ls.code.source import SourceFile, indentation
from superclawd_ls.code.symbols import Symbol
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.pins import FIRST_READING, PINNED_CODE_CHARS, Alternate, Pin, Pinned, Trace
from superclawd_ls.model.redaction import Redacted, redact

_WORDS_BESIDE = 3  # such as `export default`, which are no part of the symbol
_CLUE_REACH = 30  # lines
_COMPARED = 300  # symbols or lines, in a long file
_CONTEXT_REACH = 300  # lines, which hold a fragment's surroundings
_NAME_REACH = 1  # lines; a secret's name may be on the line above its value
_SECRET_REACH = 120  # lines; a private key's first line may be this far above the anchor


def record(source: SourceFile, first: int, last: int) -> Pinned:
    """Return a pin on some lines, which a release that lacks their grammar can follow too."""
    pin, secrets, _ = _record(source, first, last)
    if pin.trace and pin.trace.reading > FIRST_READING and not pin.trace.as_text:
        plain = _record(source.unparsed, first, last).pin
        pin = replace(pin, alternate=plain.trace and Alternate(trace=plain.trace))
    return Pinned(pin, secrets)


def _record(source: SourceFile, first: int, last: int) -> Pinned:
    count = len(source.lines) - source.text.endswith("\n")
    if last < first:
        raise InvalidInput(f"lines {first}-{last} are in the wrong order")
    if not 1 <= first <= count or last > len(source.lines):
        lines = f"line {first}" if first == last else f"lines {first}-{last}"
        raise InvalidInput(f"{source.path} has no {lines}: it ends at line {count}")
    first, last = _with_content(source, first, min(last, count))
    scope, trace = _trace(source, first, last)
    if source.language:
        parents = parent_keys.digest(source, first, last)
        trace = replace(trace, reading=source.language.reading, parents=parents)
    code, secrets = _with_secret_count(source, first - max(trace.lead, 0), last)
    named = source.around(first, last) if trace.as_text else scope
    pin = Pin(
        path=source.path,
        start_line=first,
        end_line=last,
        symbol=named and named.name,
        code=code,
        trace=trace,
    )
    trace = _with_clues(trace, source, scope, first, last)
    if trace.span and not trace.as_text and source.language:
        trace = replace(trace, blocks=blocks.around(source, first))
    if scope:
        trace = _with_look_alikes(replace(pin, trace=trace), source, scope)
    if not source.has_secrets:  # a digest would let a weak password be guessed
        top, bottom = (scope.first, scope.last) if scope else (first, last)
        is_unique = scope or not trace.repeated
        trace = replace(
            trace,
            file_digest=source.digest,
            scope_digest=verbatim.scope_digest(source, top, bottom) if is_unique else None,
            offset=first - top,
            height=bottom - top + 1,
        )
    return Pinned(replace(pin, trace=trace), secrets)


def of_whole_file(text: str) -> Trace:
    return Trace(shape=shapes.pack(word_filters.minhash(redact(text).text)))


def redacted_lines(source: SourceFile, first: int, last: int) -> str:
    """Return the lines with secrets redacted, also those that only the lines around give away."""
    above = source.excerpt(first - _SECRET_REACH, first)
    reach = _SECRET_REACH if "PRIVATE KEY" in above or "kind: Secret" in above else _NAME_REACH
    top = max(1, first - reach)
    around = _redacted(source.excerpt(top, last + reach)).text
    return "\n".join(around.split("\n")[first - top : last - top + 1])


def _with_secret_count(source: SourceFile, first: int, last: int) -> tuple[str, int]:
    code, alone = redacted_lines(source, first, last), _redacted(source.excerpt(first, last))
    return code[:PINNED_CODE_CHARS], max(alone.secrets, code != alone.text)


@lru_cache(maxsize=256)
def _redacted(code: str) -> Redacted:
    """Cached, as each keystroke places every changed anchor in the file again."""
    return redact(code, keep_lines=True)


def _with_content(source: SourceFile, first: int, last: int) -> tuple[int, int]:
    """Move a range of only blank lines to the nearest line that has text."""
    if source.excerpt(first, last).strip():
        return first, last
    nearest = (*range(last + 1, len(source.lines) + 1), *range(first - 1, 0, -1))
    line = next((line for line in nearest if source.lines[line - 1].strip()), None)
    if line is None:
        raise InvalidInput(f"{source.path} is empty; anchor to the whole file instead")
    return line, line


def _trace(source: SourceFile, first: int, last: int) -> tuple[Symbol | None, Trace]:
    """Return the enclosing symbol, if any, and the trace of a symbol, a fragment or plain text."""
    everything = source.tokens_near(range(first, last + 1))
    start, end = everything.on_lines(first, last)
    if (
        start == end
        or _is_in_syntax_error(source, first, last)
        or source.has_markup_on(first, last)
        or _starts_in_string(source, first)
    ):
        return None, replace(_fragment(source, source.plain_tokens, first, last), as_text=True)
    top, bottom = everything.lines[start], everything.lines[end - 1]
    selected = len(shapes.words(everything.shape[start:end]))

    def has_all(symbol: Symbol) -> bool:
        """Return whether the symbol has the selected tokens. It may share lines with others."""
        tokens = source.tokens(symbol)
        span = tokens.on_lines(first, last)
        inside = len(shapes.words(tokens.shape[slice(*span)]))
        return span[0] < span[1] and selected - inside <= _WORDS_BESIDE

    around = [symbol for symbol in source.holders(top) if bottom <= symbol.last]
    if source.language and source.language.is_data:  # each document of a file may have the key
        around = [symbol for symbol in around if len(source.named(symbol.name)) == 1]
    for symbol in reversed(around):
        if top <= symbol.head and symbol.last <= last and has_all(symbol):
            shape = shapes.pack(source.tokens(symbol).shape)
            return symbol, Trace(shape=shape, lead=first - symbol.first)
    scope = next(filter(has_all, around), None)
    tokens = source.tokens(scope) if scope else _outside_symbols(source, first, last)
    trace = _fragment(source, tokens, first, last)
    fragment = Fragment.cut(everything.shape, start, end)
    outer = (symbol for symbol in reversed(around) if symbol is not scope)
    if source.is_long and not trace.repeated:
        return scope, replace(trace, unique_in=next((symbol.name for symbol in outer), None))
    unique = (s.name for s in outer if len(fragments.copies(fragment, source.tokens(s))) == 1)
    return scope, replace(trace, unique_in=next(unique, None))


def _outside_symbols(source: SourceFile, first: int, last: int) -> shapes.Tokens:
    """Return the tokens near top-level lines, or the whole file's if the lines are repeated."""
    near = source.tokens_near(range(first - _CONTEXT_REACH, last + _CONTEXT_REACH))
    fragment = Fragment.cut(near.shape, *near.on_lines(first, last))
    return source.tokens() if _is_repeated(source, fragment, first, last) else near


def _is_repeated(source: SourceFile, fragment: Fragment, first: int, last: int) -> bool:
    """Return whether the fragment occurs twice in its file, or True if that is slow to tell."""
    if not source.is_long:
        return len(fragments.copies(fragment, source.tokens())) > 1
    words = sorted(word_filters.tokens_in(source.excerpt(first, last), fragment.body))[:_COMPARED]
    rarest = min(map(bytes.decode, words), key=source.text.count, default="")
    lines, height = source.lines_with(rarest), last - first
    if not 0 < len(lines) <= _COMPARED:
        return True
    near = source.tokens_near({line + by for line in lines for by in range(-height, height + 1)})
    return len(fragments.copies(fragment, near)) > 1


def _is_in_syntax_error(source: SourceFile, first: int, last: int) -> bool:
    """Return whether the lines are inside a syntax error, where the tree is unreliable."""
    return source.has_error_on(first, last) and source.around(first, last) is None


def _starts_in_string(source: SourceFile, first: int) -> bool:
    """Return whether the first line has text of a string whose token is on an earlier line."""
    line = source.lines[first - 1]
    with_text = (
        each.start[0] < first and (first, indentation(line)) < each.end
        for each in source.long_strings_on(first, first)
    )
    return first > 1 and source.ends_in_string(first - 1) and any(with_text)


def _fragment(source: SourceFile, tokens: shapes.Tokens, first: int, last: int) -> Trace:
    start, end = tokens.on_lines(first, last)
    fragment = Fragment.cut(tokens.shape, start, end)
    starts = sorted({start, *fragments.copies(fragment, tokens)})
    return Trace(
        shape=shapes.pack("".join(fragment)),
        span=(len(fragment.before), len(fragment.before) + len(fragment.body)),
        lead=min(0, first - tokens.lines[start]),
        copies=len(starts),
        copy=starts.index(start),
        copy_fit=fragments.rival_fit(fragment, tokens, starts, start),
        repeated=len(starts) > 1 or _is_repeated(source, fragment, first, last),
    )


def _with_clues(
    trace: Trace, source: SourceFile, scope: Symbol | None, first: int, last: int
) -> Trace:
    if scope:
        first, last = max(scope.first, first - _CLUE_REACH), min(scope.last, last + _CLUE_REACH)
    code = redacted_lines(source, first, last)[:PINNED_CODE_CHARS]
    rest = f"{source.excerpt(1, first - 1)}\n{source.excerpt(last + 1, len(source.lines))}"
    shape, name = shapes.unpack(trace.shape), scope.name if scope else ""
    clues, repeat = word_filters.rare_words(code, shape, name, rest)
    return replace(trace, clues=clues, clues_repeat=repeat)


def _with_look_alikes(pin: Pin, source: SourceFile, scope: Symbol) -> Trace:
    """Record the file's similar and same-named symbols, so that they are not mistaken for it."""
    query, namesakes = PinQuery(pin), source.named(scope.name)
    if source.is_long and query.is_commonplace(source, _COMPARED):
        query = PinQuery(replace(pin, trace=replace(query.trace, crowded=True)))
    others = query.candidates(source) if source.is_long else source.symbols
    in_doubt = source.is_long and len(others) > _COMPARED
    rivals = {
        shapes.letter(symbol.name)
        for symbol in others
        if symbol.name != scope.name and (in_doubt or query.likeness(symbol, source) >= RIVAL)
    }
    trace = replace(query.trace, rivals=shapes.pack("".join(sorted(rivals))))
    if not source.is_long:
        trace = replace(trace, neighbours=neighbours_of(scope, source))
    if len(namesakes) == 1:
        return trace
    digests = tuple(shapes.digest(source.tokens(symbol).shape) for symbol in namesakes)
    return replace(trace, namesakes=digests, rank=namesakes.index(scope))
