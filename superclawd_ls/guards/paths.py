"""The globs of a guard. Paths are relative to the checkout's top, with forward slashes."""

import math
import re
from collections.abc import Sequence

from superclawd_ls.code import globs
from superclawd_ls.model.errors import InvalidInput

_WILDCARD = re.compile(r"\*+")
_WILDCARDS_IN_A_NAME = 4
_WILDCARDS = 8
_MOST_EXPANSIONS = 256


def glob_matches(glob: str, path: str) -> bool:
    """Match a glob. One that names a folder, such as `src/gen`, takes in all that it holds."""
    if globs.matches(glob, path):
        return True
    if "*" in glob:
        return False
    folder = glob.rstrip("/")
    return globs.matches(f"{folder}/**" if "/" in folder else f"**/{folder}/**", path)


def is_selected(path: str, selection: Sequence[str]) -> bool:
    """Return whether a glob takes the path in and no `!` glob excludes it, in any order."""
    included = [glob for glob in selection if not glob.startswith("!")]
    if included and not any(glob_matches(glob, path) for glob in included):
        return False
    return not any(glob_matches(glob[1:], path) for glob in selection if glob.startswith("!"))


def expanded_size(glob: str) -> int:
    """Return an upper bound on the length of all the globs that this one's braces stand for."""
    choices = [
        _MOST_EXPANSIONS if ".." in part else part.count(",") + 1 for part in glob.split("{")[1:]
    ]
    return len(glob) * min(math.prod(choices), _MOST_EXPANSIONS)


def require_quick(glob: str) -> None:
    """Refuse a glob that could backtrack for long: the time is exponential in its wildcards."""
    counts = [len(_WILDCARD.findall(name)) for name in glob.split("/")]
    if max(counts) > _WILDCARDS_IN_A_NAME or sum(counts) > _WILDCARDS:
        raise InvalidInput(
            f"a glob can have at most {_WILDCARDS} wildcards, and {_WILDCARDS_IN_A_NAME} "
            "between two slashes"
        )
