"""Glob anchors. A pattern without a slash matches at any depth, as in .gitignore."""

import functools
import re
from collections.abc import Callable

from superclawd_ls.model.errors import InvalidInput

CATCH_ALL = {"*", "**", "**/*", "**/**", "*.*", "**/*.*"}
WINDOWS_SEPARATOR = re.compile(r"\\(?![\[\]{}()])")  # before a bracket, it is a glob's escape
_EXPANSIONS = 256


def matches(pattern: str, path: str) -> bool:
    try:
        return _compiled(pattern)(path)
    except InvalidInput:
        return False


def is_catch_all(pattern: str) -> bool:
    """Return whether a glob matches every file. Such a glob does not count as an anchor."""
    return pattern.removeprefix("./").removeprefix("/") in CATCH_ALL


def require_valid(pattern: str) -> None:
    _compiled(pattern)


@functools.lru_cache(maxsize=4096)
def _compiled(pattern: str) -> Callable[[str], bool]:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    relative = pattern.removeprefix("./").removeprefix("/")
    if relative == pattern:
        flags |= glob.MATCHBASE
    if relative.endswith("/"):
        relative += "**"
    try:
        return glob.compile(relative, flags=flags, limit=_EXPANSIONS).match
    except Exception as error:  # wcmatch does not export its error classes
        raise InvalidInput(f"the glob {pattern!r} cannot be used: {error}") from error
