"""The matcher for each kind of guard. Those that need a heavy library are imported on demand."""

import functools
import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager

from superclawd_ls.guards.paths import glob_matches
from superclawd_ls.guards.subject import Matcher, Subject, TextSpan
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.limits import MATCHED_END_CHARS


def require_ast_grep() -> None:
    if importlib.util.find_spec("ast_grep_py") is None:
        raise InvalidInput(
            "code guards need ast-grep-py, which has no build for Windows on Arm; use a text guard"
        )


@contextmanager
def parser_errors_explained() -> Iterator[None]:
    """Turn a parser's failure on one pattern into `InvalidInput`, so that it stops nothing else."""
    try:
        yield
    except (RuntimeError, ValueError) as error:
        raise InvalidInput(f"the pattern cannot be run ({type(error).__name__})") from None


@functools.lru_cache(maxsize=2048)
def matcher_for(guard: Guard) -> Matcher:
    if guard.on == "code":
        require_ast_grep()
        from superclawd_ls.guards.code_matcher import CodeMatcher

        return CodeMatcher(guard)
    if guard.on == "text":
        from superclawd_ls.guards.text_matcher import TextMatcher

        return TextMatcher(guard)
    if guard.on == "command":
        from superclawd_ls.guards.command_matcher import CommandMatcher

        return CommandMatcher(guard.pattern, guard.unless, guard.fix)
    return PathMatcher(guard) if guard.on == "path" else OutputMatcher(guard)


class PathMatcher:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def find(self, subject: Subject) -> list[TextSpan]:
        guard, path = self._guard, subject.text
        if guard.unless and glob_matches(guard.unless, path):
            return []
        return [TextSpan(0, len(path), guard.fix)] if glob_matches(guard.pattern, path) else []


class OutputMatcher:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def find(self, subject: Subject) -> list[TextSpan]:
        """Return the first occurrence only. `unless` excuses it from anywhere in the output."""
        guard = self._guard
        start = _find_near_an_end(subject.text, guard.pattern)
        if start < 0 or (guard.unless and _find_near_an_end(subject.text, guard.unless) >= 0):
            return []
        return [TextSpan(start, start + len(guard.pattern), guard.fix)]


def _find_near_an_end(output: str, text: str) -> int:
    if len(output) <= 2 * MATCHED_END_CHARS:
        return output.find(text)
    start = output.find(text, 0, MATCHED_END_CHARS)
    return start if start >= 0 else output.find(text, len(output) - MATCHED_END_CHARS)
