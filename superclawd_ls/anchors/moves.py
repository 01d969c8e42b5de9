"""Choosing where code has gone, among its own file and others, in a checkout or in a commit."""

from collections.abc import Callable, Iterable

from superclawd_ls.anchors import matcher
from superclawd_ls.anchors.queries import CodeMatch, PinQuery
from superclawd_ls.code.source import SourceFile


def destination(
    in_place: CodeMatch | None,
    at_home: list[CodeMatch],
    in_other_files: Callable[[], Iterable[CodeMatch]],
) -> CodeMatch | None:
    """Return the best match. A poor match in place loses only to identical code elsewhere."""
    nearby = matcher.clear_winner(at_home)
    is_nearby = nearby and nearby.is_same
    winner = nearby if is_nearby else matcher.clear_winner([*at_home, *in_other_files()])
    if winner is None or in_place is None:
        return winner or in_place
    # Lines that have their old neighbours in both places were copied, and then edited at home.
    is_a_copy = in_place.has_neighbours and winner.has_neighbours
    return winner if winner.is_same and not is_a_copy else in_place


def arrivals(
    query: PinQuery, found: list[CodeMatch], source: SourceFile, old: SourceFile | None
) -> list[CodeMatch]:
    """Return the matches in another file, less the code that its `old` version already had."""
    if old is None or not found:
        return found
    twins = matcher.displaced(query, old, is_home=False, has_baseline=True)
    names = {twin.symbol for twin in twins}
    if any(name and not source.named(name) for name in names):  # a twin has a new name
        found = [match for match in found if match.symbol == query.name]
    return [
        match
        for match in found
        if match.symbol not in names and (query.trace.span or not old.named(match.symbol))
    ]
