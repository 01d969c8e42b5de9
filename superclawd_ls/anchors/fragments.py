"""Finding a few lines again within their scope, by their tokens and those around them."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from superclawd_ls.anchors import frames
from superclawd_ls.code import distances, shapes
from superclawd_ls.code.shapes import Tokens, likeness
from superclawd_ls.model.pins import Trace

CONTEXT = 300  # tokens recorded on each side

_NEAR = 40  # the tokens right beside a fragment weigh as much as all the rest
_COPIES_COMPARED = 200
_SEED = 5  # the fewest equal tokens that count as evidence of a position
_SOLID_RUN = 3  # shorter runs of equal tokens are chance
_EDITED = 0.5  # the least likeness at which other code counts as an edit of the fragment
_EDITED_IN_PLACE = 0.25  # with both neighbours intact, less of the fragment itself has to remain
_DISTINCTIVE_WORDS = 6
_FEW_WORDS = 3  # with so few, one edited string leaves too little of the tokens to go by
_KEYWORDS = frozenset(
    map(shapes.letter, ("if", "else", "for", "while", "return", "try", "catch", "new", "end"))
)
_SEPARATORS = ",)]}>" + shapes.DELIMITERS
_BRACKETS = ("()", "[]", "{}", shapes.BEGIN + shapes.END)


class Fragment(NamedTuple):
    """Some pinned tokens, with the tokens on each side of them."""

    before: str
    body: str
    after: str

    @classmethod
    def cut(cls, shape: str, start: int, end: int) -> "Fragment":
        before = shape[max(0, start - CONTEXT) : start]
        return cls(before, shape[start:end], shape[end : end + CONTEXT])

    def fit(self, shape: str, start: int, end: int) -> float:
        """Score from 0 to 1 how much a span's surroundings resemble this fragment's."""
        there = Fragment.cut(shape, start, end)
        pairs = (
            (self.before, there.before),
            (self.after, there.after),
            (self.before[-_NEAR:], there.before[-_NEAR:]),
            (self.after[:_NEAR], there.after[:_NEAR]),
        )
        return sum(distances.Indel.normalized_similarity(*pair) for pair in pairs) / len(pairs)


class Span(NamedTuple):
    start: int
    end: int
    is_same: bool
    likeness: float = 1.0
    is_framed: bool = False  # it was edited, between neighbours that are intact


# Scores from 0 to 1 how much the text of some lines resembles that of the fragment.
TextLikeness = Callable[[int, int], float]


def copies(fragment: Fragment, tokens: Tokens) -> list[int]:
    """Return where the fragment's tokens occur, except as part of a longer expression."""
    found = shapes.occurrences(fragment.body, tokens.shape)
    return [start for start in found if _stands_alone(fragment, tokens, start)]


def rival_fit(fragment: Fragment, tokens: Tokens, starts: list[int], own: int) -> float | None:
    """Return the best `fit` among the fragment's other copies, or None if it has none."""
    others = sorted((start for start in starts if start != own), key=lambda at: abs(at - own))
    size = len(fragment.body)
    fits = (fragment.fit(tokens.shape, at, at + size) for at in others[:_COPIES_COMPARED])
    return max(fits, default=None)


def find(
    fragment: Fragment, trace: Trace, tokens: Tokens, as_text: TextLikeness | None = None
) -> Span | None:
    """Locate a fragment, trying the most reliable evidence first.

    That is: its only copy, a copy with the same surroundings, a copy between its old neighbours,
    edited code between them, and the block under its first line.
    """
    starts, size = copies(fragment, tokens), len(fragment.body)
    if len(starts) == 1 == trace.copies and _is_convincing(fragment, tokens.shape, starts[0]):
        return Span(starts[0], starts[0] + size, True)
    if (start := _by_exact_surroundings(fragment, trace, tokens.shape, starts)) is not None:
        return Span(start, start + size, True)
    if starts and trace.copies == 1 and (span := _among_new_copies(fragment, tokens, starts)):
        return span
    low, high, is_framed = _gap(fragment, tokens.shape)
    in_gap = [start for start in starts if low - size < start < high]
    if len(in_gap) == 1 and (is_framed or _beats_rivals(fragment, trace, tokens, in_gap[0])):
        return Span(in_gap[0], in_gap[0] + size, True)
    edited = None if in_gap else _edited(fragment, tokens, low, high, is_framed)
    if edited and is_framed:
        return edited
    if (start := _by_best_surroundings(fragment, trace, tokens, starts)) is not None:
        return Span(start, start + size, True)
    if edited or len(starts) >= trace.copies:
        return edited
    if is_framed and as_text and (span := _reworded(fragment, tokens, low, high, as_text)):
        return span
    return _edited_in_frame(fragment, tokens) or _under_first_line(fragment, tokens)


def _among_new_copies(fragment: Fragment, tokens: Tokens, starts: list[int]) -> Span | None:
    """Locate a fragment that was unique, though a copy may be new and the fragment edited."""
    before, body, after = fragment
    edited = _edited_in_frame(fragment, tokens)
    if edited and not any(edited.start - len(body) < start < edited.end for start in starts):
        return edited
    if len(starts) > 1:
        start = frames.best_attached(before, after, tokens.shape, starts, len(body))
    else:
        start = starts[0] if len(shapes.words(body)) >= _DISTINCTIVE_WORDS else None
    return None if start is None else Span(start, start + len(body), True)


def _edited_in_frame(fragment: Fragment, tokens: Tokens) -> Span | None:
    before, body, after = fragment
    frame = frames.between(before, after, tokens.shape, len(body) * 3 + _NEAR)
    if frame is None or body in tokens.shape[slice(*frame)]:
        return None
    return _edited(fragment, tokens, *frame, framed=True)


def _under_first_line(fragment: Fragment, tokens: Tokens) -> Span | None:
    if (block := frames.under_first_line(*fragment, tokens)) is None:
        return None
    start, end = tokens.trimmed(*block)
    return Span(start, end, False, likeness(fragment.body, tokens.shape[start:end]))


def _reworded(
    fragment: Fragment, tokens: Tokens, low: int, high: int, as_text: TextLikeness
) -> Span | None:
    """Return the line in the gap whose text is most like a short fragment's, such as a string."""
    if len(shapes.words(fragment.body)) > _FEW_WORDS:
        return None
    lines = sorted(set(tokens.lines[slice(*tokens.trimmed(low, high))]))[:_NEAR]
    score, line = max(((as_text(line, line), line) for line in lines), default=(0.0, 0))
    span = Span(*tokens.on_lines(line, line), False, min(score, _EDITED), True)
    is_new = span.start < span.end and not _is_a_neighbour(fragment, tokens.shape, span)
    return span if score > _EDITED and is_new else None


def _stands_alone(fragment: Fragment, tokens: Tokens, start: int) -> bool:
    """Return whether a copy is whole. `size` is not, once its line reads `size.bytes`."""
    shape, lines = tokens
    end, body = start + len(fragment.body), fragment.body
    grew_in_front = (
        start > 0
        and lines[start - 1] == lines[start]
        and body[0] != shapes.BEGIN
        and shape[start - 1] not in ",([{" + shapes.DELIMITERS + fragment.before[-1:]
    )
    grew_behind = (
        end < len(shape)
        and lines[end] == lines[end - 1]
        and body[-1] not in "([{:" + shapes.END
        and shape[end] not in _SEPARATORS + fragment.after[:1]
    )
    has_grown = grew_in_front or grew_behind or _is_new_operand(fragment, tokens, end)
    return not (has_grown or _has_new_item(fragment, tokens, start))


def _is_new_operand(fragment: Fragment, tokens: Tokens, end: int) -> bool:
    """Return whether an operator now follows a copy on its line, as in `run || true`."""
    shape, lines = tokens
    closers, ahead = shapes.END + shapes.CLOSE, shape[end : end + _NEAR]
    at = end + len(ahead) - len(ahead.lstrip(closers))
    if (at == end and fragment.body[-1] != shapes.END) or at == len(shape):
        return False
    allowed = _SEPARATORS + ";" + fragment.after.lstrip(shapes.DELIMITERS)[:1]
    return lines[at] == lines[end - 1] and shape[at] not in allowed


def _has_new_item(fragment: Fragment, tokens: Tokens, start: int) -> bool:
    """Return whether a copy's line has gained an item or a call, as in `return text, extra`."""
    shape, lines = tokens
    end = start + len(fragment.body)
    if shape[max(0, start - 1) : start] not in (",", "(") and shape[end : end + 1] != ",":
        return False
    low, high = tokens.on_lines(lines[start], lines[end - 1])
    ahead, behind = shapes.words(shape[low:start]), shapes.words(shape[end:high])
    if ahead and behind:  # the list was wrapped anew
        return False
    was_ahead, was_behind = shapes.words(fragment.before), shapes.words(fragment.after)
    return not (was_ahead.endswith(ahead[-1:]) and was_behind.startswith(behind[:1]))


def _is_convincing(fragment: Fragment, shape: str, start: int) -> bool:
    """Accept a sole copy if it is a whole statement, or still has its neighbours on one side."""
    if fragment.body[0] == shapes.BEGIN:
        return True
    before, after = fragment.before[-_NEAR:], fragment.after[:_NEAR]
    if len(before) >= _SEED and shape.endswith(before, 0, start):
        return True
    return len(after) >= _SEED and shape.startswith(after, start + len(fragment.body))


def _by_exact_surroundings(
    fragment: Fragment, trace: Trace, shape: str, starts: list[int]
) -> int | None:
    """Pick the copy with unchanged surroundings. Identical copies are told apart by order."""
    whole, lead = "".join(fragment), len(fragment.before)
    exact = [start for start in starts if start >= lead and shape.startswith(whole, start - lead)]
    index, count = trace.copy, trace.copies
    if count == len(starts) and 0 <= index < count and starts[index] in exact:
        return starts[index]
    return exact[0] if len(exact) == 1 and trace.copy_fit != 1 and count <= len(starts) else None


def _beats_rivals(fragment: Fragment, trace: Trace, tokens: Tokens, start: int) -> bool:
    return fragment.fit(tokens.shape, start, start + len(fragment.body)) > (trace.copy_fit or 0)


def _by_best_surroundings(
    fragment: Fragment, trace: Trace, tokens: Tokens, starts: list[int]
) -> int | None:
    """Pick the copy whose surroundings fit clearly best, unless a copy has been removed."""
    if len(starts) < trace.copies or not 0 < len(starts) <= _COPIES_COMPARED:
        return None
    size = len(fragment.body)
    fits = sorted(((fragment.fit(tokens.shape, at, at + size), at) for at in starts), reverse=True)
    return fits[0][1] if len(fits) == 1 or fits[0][0] > fits[1][0] + 0.1 else None


def _gap(fragment: Fragment, shape: str) -> tuple[int, int, bool]:
    """Return the span between the fragment's old neighbours, and whether both are intact."""
    old, start = "".join(fragment), len(fragment.before)
    end = start + len(fragment.body)
    low, high = _stretch(old, shape)
    new = shape[low:high]
    # The common ends are taken first, so that a single edit is never read as several.
    head = distances.Prefix.similarity(old, new)
    tail = distances.Postfix.similarity(old[head:], new[head:])
    middle = distances.Levenshtein.opcodes(old[head : len(old) - tail], new[head : len(new) - tail])
    runs = [(0, 0, head)]
    runs += [(head + b.a, head + b.b, b.size) for b in middle.as_matching_blocks()]
    runs.append((len(old) - tail, len(new) - tail, tail))
    runs = [run for run in runs if run[2] >= _SOLID_RUN]
    left = [(min(a + size, start), b - a) for a, b, size in runs if a < start]
    right = [(max(a, end), b - a) for a, b, size in runs if a + size > end]
    old_left, shift_left = left[-1] if left else (0, 0)
    old_right, shift_right = right[0] if right else (len(old), len(new) - len(old))
    is_framed = not shapes.words(old[old_left:start] + old[end:old_right]) and bool(left or right)
    return low + old_left + shift_left, low + old_right + shift_right, is_framed


def _stretch(old: str, shape: str) -> tuple[int, int]:
    """Return the part of a long scope that the recorded tokens most likely came from."""
    if len(shape) <= len(old) + CONTEXT:
        return 0, len(shape)
    votes: Counter[int] = Counter()
    for at in range(0, len(old) - _SEED * 2, max(_SEED, len(old) // 100)):
        seed = old[at : at + _SEED * 2]
        first = shape.find(seed)
        if first >= 0 and shape.find(seed, first + 1) < 0:
            votes[first - at] += 1
    if not votes:
        steps = range(0, len(shape), max(len(old) // 4, len(shape) // 200, 1))
        in_common = distances.LCSseq.similarity
        best = max(steps, key=lambda at: in_common(old, shape[at : at + len(old)]))
        votes[best] = 1
    centre = votes.most_common(1)[0][0]
    near = [shift for shift in votes if abs(shift - centre) <= len(old) + CONTEXT]
    return max(0, min(near) - _NEAR), min(len(shape), max(near) + len(old) + _NEAR)


def _edited(fragment: Fragment, tokens: Tokens, low: int, high: int, framed: bool) -> Span | None:
    """Return the lines in the gap that are most like the fragment, if they are alike enough."""
    low, high = tokens.trimmed(low, high)
    lines = sorted(set(tokens.lines[low:high]))
    spans = (tokens.on_lines(*run) for run in _runs(fragment, tokens, lines)) if lines else ()
    scored = (Span(a, b, False, likeness(fragment.body, tokens.shape[a:b])) for a, b in spans)
    floor = _EDITED_IN_PLACE if framed else _EDITED
    runs = [run for run in scored if run.start < run.end and run.likeness >= floor]
    best = max(runs, key=lambda run: run.likeness, default=None)
    if best is None or _is_a_neighbour(fragment, tokens.shape, best):
        return None
    found = tokens.shape[best.start : best.end]
    if best.likeness <= _EDITED and _is_a_replacement(fragment, found):
        return None
    may_widen = framed and len(fragment.body) <= CONTEXT
    whole = _widened(fragment, tokens.shape, best, runs) if may_widen else best
    start, end = _balanced(fragment.body, tokens.shape, whole, low, high)
    return best._replace(start=start, end=end, is_framed=framed)


def _is_a_replacement(fragment: Fragment, found: str) -> bool:
    """Return whether a block shares with the code only keywords and its neighbours' words."""
    if not (fragment.body.count(shapes.BEGIN) > 1 or "{" in fragment.body[:-1]):
        return False
    own = set(shapes.words(fragment.body)) - {*fragment.before, *fragment.after, *_KEYWORDS}
    return len(own) > 1 and own.isdisjoint(found)


def _is_a_neighbour(fragment: Fragment, shape: str, run: Span) -> bool:
    """Return whether the run is similar code that was already beside the fragment."""
    found = shape[run.start : run.end]
    then, now = "".join(fragment), "".join(Fragment.cut(shape, run.start, run.end))
    return found not in fragment.body and then.count(found) >= now.count(found)


def _widened(fragment: Fragment, shape: str, best: Span, runs: list[Span]) -> Span:
    """Widen the best run to the lines that keep most of the fragment's words."""

    def kept(run: Span) -> tuple[float, float]:
        return shapes.containment(fragment.body, shape[run.start : run.end]), run.likeness

    wider = (run for run in runs if run.start <= best.start and best.end <= run.end)
    return max((best, *wider), key=kept)


def _balanced(body: str, shape: str, run: Span, low: int, high: int) -> tuple[int, int]:
    """Extend a run to balance the brackets that were balanced in the pinned code."""
    start, end = run.start, run.end
    for pair in _BRACKETS:
        found = shape[start:end]
        end += _to_close(pair, body, found, shape[end:high])
        start -= _to_close(pair[::-1], body[::-1], found[::-1], shape[low:start][::-1])
    return start, end


def _to_close(pair: str, old: str, new: str, following: str) -> int:
    """Count the following tokens needed to close the brackets that only `new` leaves open."""
    surplus = _left_open(pair, new) - _left_open(pair, old)
    for count, token in enumerate(following if surplus > 0 else "", 1):
        surplus += (token == pair[0]) - (token == pair[1])
        if not surplus:
            return count
    return 0


def _left_open(pair: str, shape: str) -> int:
    depth = 0
    for token in filter(pair.__contains__, shape):
        depth = depth + 1 if token == pair[0] else max(0, depth - 1)
    return depth


def _likely_extents(body: str, tokens: Tokens, lines: list[int]) -> Iterator[tuple[int, int]]:
    """Yield the ranges that a long fragment may fill, if code was added beside it."""
    low, high = tokens.on_lines(lines[0], lines[-1])
    extent = frames.extent_of(body, tokens.shape[low:high])
    if extent and extent[0] < extent[1]:
        first, last = (lines.index(tokens.lines[low + at]) for at in (extent[0], extent[1] - 1))
        firsts = [*lines[first : first + 2], *lines[max(0, first - 1) : first]]
        yield from product(firsts, lines[max(0, last - 1) : last + 3])


def _runs(fragment: Fragment, tokens: Tokens, lines: list[int]) -> Iterator[tuple[int, int]]:
    """Yield the line ranges that are worth comparing. Of equally good ones, the first wins."""

    def has_words(line: int) -> bool:
        return bool(shapes.words(tokens.shape[slice(*tokens.on_lines(line, line))]))

    # Likeness ignores punctuation, so a neighbour's closing bracket could pass for the start.
    firsts = [line for line in lines[:_COPIES_COMPARED] if has_words(line)]
    if not (firsts and shapes.words(fragment.body)):
        firsts = lines[:_COPIES_COMPARED]
    if len(fragment.body) > CONTEXT:  # each comparison is costly
        yield firsts[0], lines[-1]
        yield from _likely_extents(fragment.body, tokens, lines)
        return
    reach = len(fragment.body) * 3 + _NEAR
    for first in firsts:
        position = lines.index(first)
        furthest = min(tokens.on_lines(first, lines[-1])[0] + reach, len(tokens.lines) - 1)
        for last in lines[position : position + _NEAR * 2]:
            if last > max(first, tokens.lines[furthest]):
                break
            yield first, last
