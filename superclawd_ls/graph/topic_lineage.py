"""Passing a topic's id and name on to the topic that takes its place in a rebuild."""

from collections import Counter
from collections.abc import Sequence
from itertools import count, product

from superclawd_ls.graph.table import Ints
from superclawd_ls.model.graph import NO_TOPIC

_LEAST_OVERLAP = 0.3  # the Jaccard index of two topics' members


def predecessors(before: Sequence[Ints], after: Sequence[Ints]) -> dict[int, int]:
    """Map new topics to the old ones that they overlap most, one to one.

    Each argument has an array for each level, with every memory's topic on it.
    """
    shared: Counter[tuple[int, int]] = Counter()
    old_sizes: Counter[int] = Counter()
    new_sizes: Counter[int] = Counter()
    for (olds, news), members in Counter(zip(_paths(before), _paths(after), strict=True)).items():
        if olds:  # a memory that had no topic is no evidence
            shared.update(dict.fromkeys(product(olds, news), members))
            old_sizes.update(dict.fromkeys(olds, members))
            new_sizes.update(dict.fromkeys(news, members))
    overlaps = [
        (both / (old_sizes[old] + new_sizes[new] - both), old, new)
        for (old, new), both in shared.items()
    ]
    found: dict[int, int] = {}
    taken: set[int] = set()
    for overlap, old, new in sorted(overlaps, reverse=True):
        if overlap >= _LEAST_OVERLAP and new not in found and old not in taken:
            found[new] = old
            taken.add(old)
    return found


def lasting_ids(highest: int, inherited: dict[int, int]) -> list[int]:
    """Return the id for each topic from 0 to `highest`: its predecessor's, or a free one."""
    taken = {*inherited.values()}
    free = (number for number in count(NO_TOPIC) if number not in taken)
    return [inherited.get(topic) or next(free) for topic in range(highest + 1)]


def _paths(levels: Sequence[Ints]) -> list[tuple[int, ...]]:
    rows = zip(*(level.tolist() for level in levels), strict=True)
    return [tuple(filter(None, row)) for row in rows]
