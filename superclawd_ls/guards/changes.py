"""Comparing two versions of a file: which lines changed, and which matches are new."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from superclawd_ls.guards.subject import Subject, TextSpan

# Adding or removing one of these can turn distant code into a string or a comment, or back.
_LONG_DELIMITERS = ('"""', "'''", "`", "/*", "*/", "<!--", "-->", "<<", "--[[", "=begin", "=end")


class ChangedLines(NamedTuple):
    """Offsets of whole lines. The two texts are equal before `start` and after their ends."""

    start: int
    old_end: int
    new_end: int

    @property
    def size(self) -> int:
        return max(self.old_end, self.new_end) - self.start


def changed_lines(old: str, new: str) -> ChangedLines:
    """Return the lines outside of which the two texts read the same."""
    shorter = min(len(old), len(new))
    prefix = _longest(shorter, lambda size: old.startswith(new[:size]))
    start = old.rfind("\n", 0, prefix) + 1
    suffix = _longest(shorter - prefix, lambda size: old.endswith(new[len(new) - size :]))
    old_end = old.find("\n", len(old) - suffix) + 1 or len(old)
    new_end = old_end + len(new) - len(old)
    for each in _LONG_DELIMITERS:
        if old.count(each, start, old_end) != new.count(each, start, new_end):
            return ChangedLines(0, len(old), len(new))
    return ChangedLines(start, old_end, new_end)


def _longest(limit: int, is_shared: Callable[[int], bool]) -> int:
    """Return the largest shared size, by a binary search that leaves the comparing to `str`."""
    low, high = 0, limit
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if is_shared(middle) else (low, middle - 1)
    return low


def added_spans(
    old: Subject, before: Sequence[TextSpan], new: Subject, after: Sequence[TextSpan]
) -> list[TextSpan]:
    """Return the spans of `after` that `before` lacks, wherever they stand and however spaced."""
    # Pair old with new by ever less context, so that of equal matches the right one is left over.
    for key_of in (_with_neighbours, _with_line, _alone, _opening_line):
        unpaired = Counter(key_of(old, span) for span in before)
        after = [span for span in after if not _take(unpaired, key_of(new, span))]
        before = [span for span in before if _take(unpaired, key_of(old, span))]
    return list(after)


def _take(counts: Counter[int], key: int) -> bool:
    if counts[key] <= 0:
        return False
    counts[key] -= 1
    return True


def _with_neighbours(subject: Subject, span: TextSpan) -> int:
    number, _ = subject.position(span.start)
    above, below = subject.line(number - 1), subject.line(number + 1)
    return hash((_with_line(subject, span), _unspaced(above[-200:]), _unspaced(below[:200])))


def _with_line(subject: Subject, span: TextSpan) -> int:
    number, _ = subject.position(span.start)
    return hash((_alone(subject, span), _unspaced(subject.line(number)[:400])))


def _alone(subject: Subject, span: TextSpan) -> int:
    return hash(_unspaced(subject.text[span.start : span.end]))


def _opening_line(subject: Subject, span: TextSpan) -> int:
    """Key by the first line, so that editing the body of a matched function adds no match."""
    return hash(_unspaced(subject.text[span.start : span.end].partition("\n")[0]))


def _unspaced(text: str) -> str:
    """Return the text without what a formatter changes: spaces, quotes and trailing commas."""
    return "".join(text.split()).replace("'", '"').replace(",)", ")").replace(",]", "]")
