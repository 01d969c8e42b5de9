"""Rewriting a guard's examples so that sharing them reveals none of the checkout's code."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from msgspec.structs import replace

from superclawd_ls.guards.prefilter import CODE_VARIABLE, literals_of
from superclawd_ls.guards.proof import prove
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard

_WORD = re.compile(r"\w+")


def revealing_lines(guard: Guard) -> list[str]:
    """Return the lines of a code or text guard's examples with words that its pattern lacks."""
    if guard.on not in ("code", "text"):
        return []
    known, lines = _pattern_words(guard), f"{guard.bad}\n{guard.good or ''}".split("\n")
    revealing = (line.strip() for line in lines if not known.issuperset(_WORD.findall(line)))
    return list(dict.fromkeys(revealing))


def without_lines(guard: Guard, lines: Collection[str]) -> Guard | None:
    """Return the guard with examples that lack these lines, or None if none proves it."""
    if any(line in (guard.good or "") for line in lines):
        guard = replace(guard, good=None)
    if not any(line in guard.bad for line in lines):
        return guard
    for example in _stand_ins(guard):
        if not any(line in example for line in lines):
            with suppress(InvalidInput):
                return replace(guard, bad=prove(replace(guard, bad=example)).bad)
    return None


def _stand_ins(guard: Guard) -> Iterator[str]:
    """Yield made-up examples that the pattern may match, the most readable first."""
    if guard.on == "code":
        yield CODE_VARIABLE.sub(lambda name: name[0].strip("$").lower() or "x", guard.pattern)
        yield guard.pattern
    else:
        yield from map(" ".join, literals_of(guard.on, guard.pattern).choices)
    known = _pattern_words(guard)
    yield _WORD.sub(lambda word: word[0] if word[0] in known else _masked(word[0]), guard.bad)


def _pattern_words(guard: Guard) -> set[str]:
    literals = (run for runs in literals_of(guard.on, guard.pattern).choices for run in runs)
    return set(_WORD.findall(" ".join([guard.pattern, guard.fix or "", *literals])))


def _masked(word: str) -> str:
    return "".join("0" if c.isdigit() else "X" if c.isupper() else "x" for c in word)
