"""Finding a fragment's place by runs of tokens that are exactly as they were.

An alignment of two whole scopes is misled by look-alike code. An unbroken run is not.
"""

from itertools import islice
from typing import NamedTuple

from superclawd_ls.code import distances, shapes
from superclawd_ls.code.shapes import Tokens

_SURE_RUN = 8  # tokens in a run that is no accident
_FEWEST = 3  # tokens, where the scope ends that soon
_PLACES = 200
_HEADING_WORDS = 3
_OPENERS, _CLOSERS = "([{" + shapes.BEGIN, ")]}" + shapes.END


class Run(NamedTuple):
    start: int
    size: int


def between(before: str, after: str, shape: str, reach: int) -> tuple[int, int] | None:
    """Return the span between a fragment's old neighbours, if both are there and near enough."""
    left = _longest_run(before[::-1], shape[::-1])
    if left is None:
        return None
    low = len(shape) - left.start
    high = _resumption(after, shape, low, reach)
    return None if high is None else (low, high)


def best_attached(before: str, after: str, shape: str, starts: list[int], size: int) -> int | None:
    """Return the copy that has clearly the most of its old neighbours right beside it."""

    def attached(start: int) -> int:
        left = distances.Postfix.similarity(before, shape[max(0, start - len(before)) : start])
        end = start + size
        return left + distances.Prefix.similarity(after, shape[end : end + len(after)])

    (best, start), (second, _), *_ = sorted(
        ((attached(each), each) for each in starts[:_PLACES]), reverse=True
    )
    return start if best >= second + _SURE_RUN else None


def under_first_line(before: str, body: str, after: str, tokens: Tokens) -> tuple[int, int] | None:
    """Return the block that starts with the body's first line, if no other line is like that."""
    shape = tokens.shape
    run = _longest_run(body, shape, fewest=_HEADING_WORDS + 1)
    if run is None:
        return None
    line = tokens.lines[run.start]
    start, end = tokens.on_lines(line, line)
    heading = shape[start:end]
    is_distinctive = len(shapes.words(heading)) >= _HEADING_WORDS and len(heading) < len(body)
    if not (is_distinctive and body.startswith(heading)):
        return None
    if shape.count(heading) > 1 or (before + body + after).count(heading) > 1:
        return None
    reach = len(body) * 3 + _PLACES
    if closed := _closing(shape[start : start + reach], len(heading)):
        return start, start + closed
    high = _resumption(after, shape, end, reach)
    return None if high is None else (start, high)


def extent_of(body: str, shape: str) -> tuple[int, int] | None:
    """Estimate where a long, edited body starts and ends, from its first and last unique runs."""
    size = _SURE_RUN * 2
    seeds = [(at, body[at : at + size]) for at in range(0, len(body) - size, _SURE_RUN)]

    def shift(ordered: list[tuple[int, str]]) -> int | None:
        unique = (each for each in ordered[:_PLACES] if shape.count(each[1]) == 1)
        return next((shape.find(seed) - at for at, seed in unique if body.count(seed) == 1), None)

    first, last = shift(seeds), shift(seeds[::-1])
    if first is None or last is None:
        return None
    return max(0, first), min(len(shape), last + len(body))


def _longest_run(wanted: str, shape: str, fewest: int = _SURE_RUN) -> Run | None:
    """Return where the shape has the longest start of `wanted`, unless several places do."""
    seed = wanted[:fewest]
    if len(seed) < _FEWEST:
        return None
    runs = [
        Run(at, distances.Prefix.similarity(wanted, shape[at : at + len(wanted)]))
        for at in islice(shapes.occurrences(seed, shape), _PLACES)
    ]
    runs.sort(key=lambda run: -run.size)
    is_clear = len(runs) == 1 or (1 < len(runs) < _PLACES and runs[0].size > runs[1].size)
    return runs[0] if is_clear else None


def _resumption(after: str, shape: str, start: int, reach: int) -> int | None:
    """Return the nearest place at which the code after a fragment resumes."""
    seed = after[:_SURE_RUN]
    at = shape.find(seed, start, start + reach + len(seed)) if len(seed) >= _FEWEST else -1
    return at if at >= 0 else None


def _closing(shape: str, opened_within: int) -> int | None:
    """Return where the brackets that a first line leaves open are closed."""
    depth = 0
    for count, token in enumerate(shape, 1):
        depth += (token in _OPENERS) - (token in _CLOSERS)
        if count >= opened_within and depth <= 0:
            return count if count > opened_within else None
    return None
