"""The blocks that some lines of a function run in: an `if`, a `with` or a lock.

They are read from indentation, so that placing unchanged code still needs no parser.
"""

from superclawd_ls.code.source import SourceFile, indentation
from superclawd_ls.model.lazy_pattern import lazy_pattern

_REACH = 300  # lines
_NO_HEADING = lazy_pattern(r"\s*(?:$|[#{)\]]|//|/?\*|\}\s*$)")
_KINDS = {
    **dict.fromkeys(("if", "elif", "elsif", "elseif", "then", "else", "unless"), "if"),
    **dict.fromkeys(("with", "using"), "with"),
    **dict.fromkeys(("lock", "synchronized"), "lock"),
}
_KEYWORD = lazy_pattern(r"[\s}]*(?:async\s+)?(\w+)")
_NAMES_A_LOCK = lazy_pattern(r"(?<![A-Za-z])r?(?:lock|mutex)\b|Lock\b|Mutex\b|LOCK\b")
_SYNCHRONIZE = lazy_pattern(r"\.synchronize\b")
_LOCK_CALL = lazy_pattern(r"\s*[\w.>-]+[.>](?:(R?Lock|lock|acquire)|R?Unlock|unlock|release)\(\)")


def around(source: SourceFile, first: int) -> str:
    """Return the kinds of the blocks around a line, sorted and joined by spaces."""
    if source.language is None or not 1 <= first <= len(source.lines):
        return ""
    kinds, depth = [], indentation(source.lines[first - 1])
    is_released = False
    for line in reversed(source.lines[max(0, first - 1 - _REACH) : first - 1]):
        if _NO_HEADING.match(line) or indentation(line) > depth:
            continue
        if indentation(line) < depth:
            depth = indentation(line)
            kinds.append(_kind(line))
        elif call := _LOCK_CALL.match(line):
            kinds.append("lock" if call[1] and not is_released else "")
            is_released = not call[1]
        if not depth:
            break
    return " ".join(sorted(filter(None, kinds)))


def _kind(heading: str) -> str:
    keyword = _KEYWORD.match(heading)
    kind = _KINDS.get(keyword[1], "") if keyword else ""
    is_lock = _SYNCHRONIZE.search(heading) or (kind == "with" and _NAMES_A_LOCK.search(heading))
    return "lock" if is_lock else kind
