"""Glob anchors. A pattern without a slash matches at any depth, as in .gitignore.

A glob may end in exceptions: `src/** !*.test.ts`.
"""

import functools
import re
from collections.abc import Callable, Iterable

from superclawd_ls.model.errors import InvalidInput

CATCH_ALL = {"*", "**", "**/*", "**/**", "*.*", "**/*.*"}
WINDOWS_SEPARATOR = re.compile(r"\\(?![\[\]{}()])")  # before a bracket, it is a glob's escape
EXCEPT = " !"
_BRACKETED = re.compile(r"(?<![^/!{,])\[{1,2}[^/\[\]]{1,80}\]{1,2}")
_EXPANSIONS = 256


def matches(pattern: str, path: str) -> bool:
    try:
        return _compiled(pattern)(path)
    except InvalidInput:
        return False


def is_catch_all(pattern: str) -> bool:
    """Return whether a glob matches every file. Such a glob does not count as an anchor."""
    return pattern.removeprefix("./").removeprefix("/") in CATCH_ALL


def with_literal_names(pattern: str, paths: Iterable[str]) -> str:
    """Escape the brackets of names such as `[id]` that one of `paths` has as they are written."""
    names = {name for path in paths if "[" in path for name in path.split("/")}
    names |= {name.rpartition(".")[0] for name in names}
    return _BRACKETED.sub(
        lambda found: re.sub(r"[\[\]]", r"\\\g<0>", found[0]) if found[0] in names else found[0],
        pattern,
    )


def require_valid(pattern: str) -> None:
    _compiled(pattern)


@functools.lru_cache(maxsize=4096)
def _compiled(pattern: str) -> Callable[[str], bool]:
    if EXCEPT in pattern:
        wanted, *left_out = map(_compiled, pattern.split(EXCEPT))
        return lambda path: wanted(path) and not any(each(path) for each in left_out)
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
