"""Deciding which symbol is a pin's, among namesakes or after its name has changed."""

from superclawd_ls.anchors.queries import PinQuery
from superclawd_ls.code import shapes
from superclawd_ls.code.shapes import letter, renamed
from superclawd_ls.code.source import SourceFile
from superclawd_ls.code.symbols import Symbol

RIVAL = 0.45  # symbols this alike are recorded as look-alikes; below every floor that follows

MARGIN = 0.08
REWRITTEN = 0.5  # below this, the name may now belong to different code
# The least likeness that is accepted. The more the name has changed, the higher it is.
_FLOOR_SAME_NAME = 0.3
_FLOOR_SAME_SHORT_NAME = 0.6
FLOOR_NEW_NAME = 0.72
_NEVER = 2.0  # a floor that nothing reaches
DISTINCTIVE_WORDS = 8  # with fewer, a piece of code could have been written twice by chance
FEW_WORDS = 4
_NEARLY_ALL = 0.85  # of a scope's words, for one that has grown
_CUSTOMARY = frozenset(("default", "handler", "init", "main", "setup", "teardown", "usage"))


def among_namesakes(query: PinQuery, source: SourceFile, symbols: list[Symbol]) -> Symbol | None:
    """Choose among symbols that share a name, such as overloads or a getter and its setter."""
    then, rank = query.trace.namesakes, query.trace.rank
    now = [shapes.digest(source.tokens(symbol).shape) for symbol in symbols]
    own = then[rank] if 0 <= rank < len(then) else None
    if own and len(now) == len(then) and now[rank] == own:
        return symbols[rank]
    others = [*then[:rank], *then[rank + 1 :]]
    if own in others and now.count(own) != then.count(own):
        # One of several identical ones was edited or removed; only its position can say which.
        return symbols[rank] if len(now) == len(then) and own else None
    free = [symbol for symbol, digest in zip(symbols, now, strict=True) if digest not in others]
    signature = _signature(query.shape, query.name)
    alike = [each for each in free if _signature(source.tokens(each).shape, each.name) == signature]
    if signature and len(alike) == 1 and query.likeness(alike[0], source) >= _FLOOR_SAME_NAME:
        return alike[0]
    scores = sorted(
        ((query.likeness(each, source), each.first, each) for each in free),
        key=lambda scored: -scored[0],
    )
    if not scores:
        return None
    best, _, symbol = scores[0]
    if len(scores) > 1 and (best == scores[1][0] or (best < 1 and best - scores[1][0] < MARGIN)):
        return symbols[rank] if own and len(now) == len(then) else None
    return symbol if len(now) >= len(then) or best >= FLOOR_NEW_NAME else None


def floor_for(
    query: PinQuery,
    source: SourceFile,
    symbol: Symbol,
    alike: float,
    is_home: bool,
    has_baseline: bool,
) -> float:
    """Return the least likeness at which a symbol with another name or file is the pin's."""
    name, size = query.name or "", len(shapes.words(query.shape))
    keeps_short_name = symbol.short_name == name.rpartition(".")[2]
    if is_home and query.trace.crowded:
        return 1.0
    if symbol.name == name and _is_customary(name):
        return FLOOR_NEW_NAME
    if symbol.name == name:
        is_plain = not has_baseline and "." not in name  # it may always have had a namesake
        return _FLOOR_SAME_SHORT_NAME if is_plain else _FLOOR_SAME_NAME
    if size < DISTINCTIVE_WORDS:
        has_evidence = (keeps_short_name or has_baseline) and size >= FEW_WORDS
        floor = 1.0 if is_home or has_evidence else _NEVER
    elif not (has_baseline or is_home):  # it may always have been there
        floor = FLOOR_NEW_NAME if keeps_short_name else 1.0
    else:
        floor = _FLOOR_SAME_SHORT_NAME if keeps_short_name else FLOOR_NEW_NAME
    if is_home and _FLOOR_SAME_NAME <= alike < floor and not source.named(name):
        return min(floor, _floor_of_successor(query, source, symbol, alike))
    return floor


def neighbours_of(symbol: Symbol, source: SourceFile) -> str | None:
    """Return the packed hashes of the names before and after a symbol, if it has any beside it."""
    owner = symbol.name.rpartition(".")[0]
    siblings = [each for each in source.symbols if each.name.rpartition(".")[0] == owner]
    if len(siblings) < 2 or symbol not in siblings:
        return None
    names = ["-", *(letter(each.short_name) for each in siblings), "-"]
    at = siblings.index(symbol)
    return shapes.pack(names[at] + names[at + 2])


def _is_customary(name: str) -> bool:
    """Return whether any file may have its own symbol of this name, so that it is no evidence."""
    return name.lower() in _CUSTOMARY or (name.startswith("__") and name.endswith("__"))


def _floor_of_successor(query: PinQuery, source: SourceFile, symbol: Symbol, alike: float) -> float:
    """Return the least likeness for a symbol that stands where the pin's name has gone from."""
    name = query.name or ""
    shorter, longer = sorted((name, symbol.name), key=len)
    owner, _, short_name = name.rpartition(".")
    if owner and symbol.short_name == short_name and not source.named(owner):
        is_nested = "." in shorter and longer.endswith(f".{shorter}")
        return _FLOOR_SAME_NAME if is_nested else REWRITTEN  # its class was nested or renamed
    if query.trace.span and len(shapes.words(query.shape)) >= DISTINCTIVE_WORDS:
        old, new = renamed(query.shape, name, symbol.name), source.tokens(symbol).shape
        has_lines = not query.trace.repeated and query.fragment(symbol.name).body in new
        if has_lines and shapes.containment(old, new) >= _NEARLY_ALL:
            return _FLOOR_SAME_NAME  # it has only grown
    if alike >= _FLOOR_SAME_SHORT_NAME and query.trace.neighbours and not source.is_long:
        is_between = query.trace.neighbours == neighbours_of(symbol, source)
        return _FLOOR_SAME_SHORT_NAME if is_between else _NEVER
    return _NEVER


def _signature(shape: str, name: str | None) -> str:
    """Return a definition's tokens from its name to its body, or "" if it has no body."""
    start = shape.find(letter((name or "").rpartition(".")[2]))
    ends = [at for opener in ("{", shapes.BEGIN) if (at := shape.find(opener, start)) > start]
    return shape[start : min(ends)] if ends and start >= 0 else ""
