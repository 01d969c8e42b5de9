"""The globs in a rule file's front matter, as anchors relative to the repository."""

import re
from collections.abc import Sequence

from superclawd_ls.importers.front_matter import FrontMatter

_KEYS = ("paths", "globs", "applyto")
_EVERYTHING = {"*", "**", "**/*", "**/**", "*.*", "**/*.*", "."}
_GLUED_GLOBSTAR = re.compile(r"(?<![^/])\*\*(?=[^/*])")  # `**.cs`
_SPECIAL = re.compile(r"[\\*?\[\]{}]")
_WINDOWS_SEPARATOR = re.compile(r"\\(?![\[\]{}()])")


def read_globs(front: FrontMatter, folder: str, *, rooted: bool) -> tuple[str, ...]:
    """Empty for a rule about every file. With `rooted`, `*.md` does not reach into folders."""
    if front.text("alwaysapply").lower().startswith("true"):
        return ()
    listed: Sequence[str] = next(filter(None, map(front.items, _KEYS)), [])
    patterns = [_tidy(pattern) for pattern in listed if not pattern.startswith("!")]
    if _EVERYTHING.intersection(patterns):
        return ()
    return tuple(dict.fromkeys(_under(folder, pattern, rooted) for pattern in patterns))


def folder_globs(folder: str) -> tuple[str, ...]:
    return (f"{_escaped(folder)}/**",) if folder else ()


def _tidy(pattern: str) -> str:
    pattern = _WINDOWS_SEPARATOR.sub("/", pattern).removeprefix("./") or "."
    return _GLUED_GLOBSTAR.sub("**/*", re.sub(r",\s+", ",", pattern))


def _under(folder: str, pattern: str, rooted: bool) -> str:
    any_depth = "/" not in pattern
    if not folder:
        return f"/{pattern}" if rooted and any_depth and "*" in pattern else pattern
    if pattern.startswith(f"{folder}/"):
        return pattern
    between = "**/" if any_depth and not rooted else ""
    return f"{_escaped(folder)}/{between}{pattern.lstrip('/')}"


def _escaped(folder: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", folder)
