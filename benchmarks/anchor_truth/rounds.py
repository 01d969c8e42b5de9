"""The anchors of each round, and what should become of them. Doubtful cases are left out."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Indel

from benchmarks.anchor_truth import Function

_SHORTEST = 4  # lines
_HALF = 0.5


class Case(NamedTuple):
    name: str
    path: str
    first: int
    last: int
    expected: tuple[str, int, int] | None  # the path and the lines it may start on; None if gone
    is_same: bool  # the syntax tree is equal
    is_different: bool  # the logic differs, or is gone


def releases(old: list[Function], new: list[Function]) -> Iterator[Case]:
    survivors = dict(_survivors(old, new))
    short_names = {_short(each.name) for each in new}
    for position, function in enumerate(old):
        if not _is_long(function):
            continue
        if position in survivors:
            yield _surviving(function, survivors[position])
        elif _short(function.name) not in short_names and not any(
            _half_alike(function, other) for other in new
        ):
            yield Case(
                function.name, function.path, function.first, function.last, None, False, True
            )


def statements(old: list[Function], new: list[Function]) -> Iterator[Case]:
    """In each edited function, the middle one of the statements that are unique and unchanged."""
    for position, now in _survivors(old, new):
        then = old[position]
        counts = Counter(each.tree for each in then.statements)
        later = Counter(each.tree for each in now.statements)
        kept = [each for each in then.statements if counts[each.tree] == 1 == later[each.tree]]
        if kept and then.tree != now.tree and _is_long(then):
            chosen = kept[len(kept) // 2]
            line = next(each.first for each in now.statements if each.tree == chosen.tree)
            expected = now.path, line, line
            yield Case(then.name, then.path, chosen.first, chosen.last, expected, True, False)


def refactors(
    old: list[Function], new: list[Function], fates: dict[tuple[str, str], tuple[str, str]]
) -> Iterator[Case]:
    counts = Counter((each.path, each.name) for each in old)
    now = {(each.path, each.name): each for each in new}
    for function in filter(_is_long, old):
        key = function.path, function.name
        if key in fates and counts[key] == 1:
            yield _surviving(function, now[fates[key]])


def _survivors(old: list[Function], new: list[Function]) -> Iterator[tuple[int, Function]]:
    """By a name that is unique in the package on both sides, or else in a file that both have."""
    keys = (lambda each: each.name), (lambda each: (each.path, each.name))
    tables = [
        (key, Counter(map(key, old)), Counter(map(key, new)), {key(each): each for each in new})
        for key in keys
    ]
    for position, function in enumerate(old):
        for key, before, after, found in tables:
            if before[key(function)] == 1 == after[key(function)]:
                if _half_alike(function, found[key(function)]):
                    yield position, found[key(function)]
                break


def _surviving(then: Function, now: Function) -> Case:
    expected = now.path, now.first, now.last
    is_same, is_different = then.tree == now.tree, then.logic != now.logic
    return Case(then.name, then.path, then.first, then.last, expected, is_same, is_different)


def _half_alike(one: Function, other: Function) -> bool:
    return Indel.normalized_similarity(one.body, other.body) >= _HALF


def _is_long(function: Function) -> bool:
    return function.last - function.first + 1 >= _SHORTEST


def _short(name: str) -> str:
    return name.rpartition(".")[2]
