"""The keys above some lines of YAML. Under other keys, the same lines mean something else."""

from collections.abc import Sequence

from superclawd_ls.anchors import verbatim
from superclawd_ls.code import shapes
from superclawd_ls.code.layout import QUOTED, content_column
from superclawd_ls.code.source import SourceFile
from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.model.pins import Pin

_KEY = lazy_pattern(rf"({QUOTED}|[^\s#](?:[^:#]|:(?=\S))*+) *+:(?: |$)")
_SMALLEST_INDENT = 2


def digest(source: SourceFile, first: int, last: int) -> str | None:
    """Hash the keys above the lines. Return None for a comment, and in other languages."""
    keys = _keys_in(source, first, last)
    return None if keys is None else _digest_of(keys)


def differ(pin: Pin, source: SourceFile, first: int, last: int) -> bool:
    """Return whether the pin's code, found on these lines, is under other keys than it was."""
    keys = _keys_in(source, first, last)
    if keys is None or pin.trace is None:
        return False
    if pin.trace.parents:
        return pin.trace.parents != _digest_of(keys)
    # Release 0.1.0 recorded no keys, so the recorded text has to tell.
    code = pin.code or ""
    if not _fits_under(code, keys):
        return True
    if code == source.excerpt(first, last):
        return False
    old = SourceFile(
        source.path, "\n".join([*source.lines[: first - 1], code, *source.lines[last:]])
    )
    was_so = old.digest == pin.trace.file_digest or verbatim.start_of(pin, old) == first
    return was_so and _keys_above(old.lines, first, first + code.count("\n")) != keys


def _digest_of(keys: list[str]) -> str:
    return shapes.digest("\n".join(keys))


def _keys_in(source: SourceFile, first: int, last: int) -> list[str] | None:
    has_keys = source.language is not None and source.language.is_data
    return _keys_above(source.lines, first, last) if has_keys else None


def _keys_above(lines: Sequence[str], first: int, last: int) -> list[str] | None:
    """Return the keys above some lines of YAML, innermost first, or None for only comments."""
    code = (at for at in range(first - 1, min(last, len(lines))) if _is_code(lines[at]))
    start = next(code, None)
    if start is None:
        return None
    keys, column = [], content_column(lines[start])
    for at in range(start - 1, -1, -1):
        if not column:
            break
        line = lines[at]
        is_outer = line[:column].strip(" -") and _is_code(line)
        if is_outer and (key := _KEY.match(line, content_column(line))):
            keys.append(key[1].strip("\"' "))
            column = content_column(line)
    return keys


def _fits_under(code: str, parents: Sequence[str]) -> bool:
    """Return whether some YAML is indented far enough to be under these keys."""
    column = next((content_column(line) for line in code.split("\n") if _is_code(line)), None)
    return column is None or column >= _SMALLEST_INDENT * len(parents)


def _is_code(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")
