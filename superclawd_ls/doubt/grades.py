"""Grading what became of one anchor's code, by how likely it is to make the lesson false."""

import functools
import re
from collections import Counter
from typing import NamedTuple

from superclawd_ls.code import distances, layout
from superclawd_ls.code.names import names_in
from superclawd_ls.doubt.behaviour import tokens_of
from superclawd_ls.model.doubt import DoubtLevel
from superclawd_ls.model.pins import PINNED_CODE_CHARS, Pin, Placement, redacted_code
from superclawd_ls.model.redaction import PLACEHOLDER
from superclawd_ls.model.words import STOP_WORDS

_MUCH = 0.1  # the share of tokens that differ
_MOST = 0.5
_FEW_TOKENS = 40  # in less code than this, the lesson is about all of it
_CONDITIONS = frozenset({"==", "!=", "===", "!==", "<", "<=", ">", ">=", "&&", "||", "and", "or"})
_NEGATIONS = frozenset({"not", "!"})
_WORD = re.compile(r"\w{3,}|\d\d")
_SPLIT_NUMBER = re.compile(r"(?<=\d) \. (?=\d)")
_LIKE_FOR_LIKE = re.compile(r"\w[\w.]{0,39} \w[\w.]{0,39}|[^\w.\[ ]{1,3} [^\w.\[ ]{1,3}")
_ALSO_ENGLISH = STOP_WORDS | {"not", "else", "return", "while", "try", "new", "let", "use"}
_BLOCKS = {"if": "an `if`", "with": "a `with`", "lock": "a lock"}


class Grade(NamedTuple):
    level: DoubtLevel
    reason: str
    word: str | None = None  # of the lesson, which the code has lost


class _Swap(NamedTuple):
    old: str
    new: str

    def __str__(self) -> str:
        return f"`{self.old}` became `{self.new}`"


@functools.lru_cache(maxsize=1024)
def grade(lesson: str, pin: Pin, placement: Placement, *, is_rule: bool) -> Grade:
    """Grade an anchor that `needs_a_look`.

    A rule is anchored to whatever it mentions, and is seldom about how that code works inside. So
    for `is_rule`, an edit counts only if it takes away something that the rule names.
    """
    anchor = placement.anchor
    if anchor.state == "lost":
        return Grade("high", _loss_reason(pin, placement))
    if placement.blocks:
        return Grade("high", _move_reason(*placement.blocks))
    if placement.then is None or placement.now is None:
        return Grade("high", "The code has changed")
    old, new = (tokens_of(code, anchor.path or "") for code in (placement.then, placement.now))
    before, after = Counter(old), Counter(new)
    word = (
        _lost_by_rule(lesson, pin, before, after) if is_rule else _rarer_word(lesson, before, after)
    )
    swap = _only_swap(placement)
    if word:
        is_swapped = swap and word in swap.old.split(".")
        return Grade("high", str(swap) if is_swapped else _removal_reason(word, after), word)
    if is_rule:
        return Grade("low", "Code that it names was edited")
    if old == new and len(placement.then) < PINNED_CODE_CHARS:
        return _grade_of_layout(anchor.path or "")
    distance = distances.Indel.normalized_distance(old, new)
    if 0 < len(old) < _FEW_TOKENS or distance > _MUCH:
        return Grade("high", str(swap or _edit_reason(before, after, distance)))
    if _CONDITIONS.intersection(before - after) and _CONDITIONS.intersection(after - before):
        return Grade("high", str(swap or "A condition in the code has changed"))
    negations_differ = any(before[each] != after[each] for each in _NEGATIONS)
    if negations_differ and _has_inverted_line(placement.then, placement.now, anchor.path or ""):
        return Grade("high", "A condition in the code was inverted")
    return Grade("low", str(swap or "A small part of the code has changed"))


def _has_inverted_line(then: str, now: str, path: str) -> bool:
    """Return whether some line has gained or lost a negation, and is otherwise the same."""

    def by_other_tokens(lines: set[str]) -> dict[tuple[str, ...], int]:
        return {
            tuple(token for token in tokens if token not in _NEGATIONS): len(tokens)
            for tokens in (tokens_of(line, path) for line in lines)
        }

    old, new = set(then.splitlines()), set(now.splitlines())
    gone, added = by_other_tokens(old - new), by_other_tokens(new - old)
    return any(abs(gone[line] - added[line]) == 1 for line in gone.keys() & added.keys())


def _grade_of_layout(path: str) -> Grade:
    if layout.is_significant(path):
        return Grade("high", "Its spaces, quotes or nesting have changed")
    return Grade("low", "Only annotations or punctuation in the code have changed")


def _lost_by_rule(rule: str, pin: Pin, before: Counter[str], after: Counter[str]) -> str | None:
    """Return a name or number of the rule that the code has lost."""
    words = (*(name.text for name in names_in(rule)), *re.findall(r"\b\d{2,}\b", rule))
    own = (pin.symbol or "").split(".")
    return next(
        (word for word in words if word not in own and before[word] and not after[word]), None
    )


def _rarer_word(lesson: str, before: Counter[str], after: Counter[str]) -> str | None:
    """Return a word of the lesson that is rarer in the code now; if possible, one that has left."""
    words = [name.text for name in names_in(lesson)]
    words += (word for word in _WORD.findall(lesson) if word.lower() not in _ALSO_ENGLISH)
    rarer = (word for word in words if after[word] < before[word])
    return min(rarer, key=lambda word: after[word] > 0, default=None)


def _removal_reason(word: str, after: Counter[str]) -> str:
    what = f"A use of `{word}`" if after[word] else f"`{word}`"
    return f"{what} was removed from its code"


def _only_swap(placement: Placement) -> _Swap | None:
    """Return the change, if all that it does is put one value, name or operator for another."""
    then, now, path = placement.then or "", placement.now or "", placement.anchor.path or ""
    old, new = (_SPLIT_NUMBER.sub(".", " ".join(tokens_of(c, path))).split() for c in (then, now))
    swaps = {_Swap(*pair) for pair in zip(old, new, strict=False) if pair[0] != pair[1]}
    if len(old) != len(new) or len(swaps) != 1:
        return None
    swap = swaps.pop()
    is_readable = _LIKE_FOR_LIKE.fullmatch(" ".join(swap))
    is_secret = PLACEHOLDER in redacted_code(then) + now
    return swap if is_readable and not is_secret else None


def _edit_reason(before: Counter[str], after: Counter[str], distance: float) -> str:
    if before == after:
        return "The code was reordered" if distance else "The code has changed"
    if before < after:
        return "Code was added"
    if after < before:
        return "Part of the code was removed"
    return f"{'Most' if distance > _MOST else 'Part'} of the code was rewritten"


def _loss_reason(pin: Pin, placement: Placement) -> str:
    symbol, path = placement.anchor.symbol, placement.anchor.path
    if pin.start_line is None and symbol is None:
        return f"`{path}` was removed"
    if symbol and not (pin.trace and pin.trace.span):
        return f"`{symbol}` was removed or rewritten"
    return f"Its lines in `{symbol or path}` were removed or rewritten"


def _move_reason(then: str, now: str) -> str:
    before, after = Counter(then.split()), Counter(now.split())
    verb, blocks = ("left", before - after) if before - after else ("entered", after - before)
    return f"Its lines {verb} {_BLOCKS.get(max(blocks, key=lambda b: b == 'lock'), 'a block')}"
