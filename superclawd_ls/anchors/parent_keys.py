"""The keys above some lines of YAML. Under other keys, the same lines mean something else."""

from superclawd_ls.anchors import verbatim
from superclawd_ls.code import layout, shapes
from superclawd_ls.code.source import SourceFile
from superclawd_ls.model.pins import Pin


def digest(source: SourceFile, first: int, last: int) -> str | None:
    """Hash the keys above the lines. Return None for a comment, and in other languages."""
    keys = layout.parent_keys(source.lines, first, last) if _has_keys(source) else None
    return None if keys is None else shapes.digest("\n".join(keys))


def differ(pin: Pin, source: SourceFile, first: int, last: int) -> bool:
    """Return whether the pin's code, found on these lines, is under other keys than it was."""
    keys = layout.parent_keys(source.lines, first, last) if _has_keys(source) else None
    if keys is None or pin.trace is None:
        return False
    if pin.trace.parents:
        return pin.trace.parents != digest(source, first, last)
    # Release 0.1.0 recorded no keys, so the recorded text has to tell.
    code = pin.code or ""
    if not layout.fits_under(code, keys):
        return True
    if code == source.excerpt(first, last):
        return False
    old = SourceFile(
        source.path, "\n".join([*source.lines[: first - 1], code, *source.lines[last:]])
    )
    was_so = old.digest == pin.trace.file_digest or verbatim.start_of(pin, old) == first
    return was_so and layout.parent_keys(old.lines, first, first + code.count("\n")) != keys


def _has_keys(source: SourceFile) -> bool:
    return source.language is not None and source.language.is_data
