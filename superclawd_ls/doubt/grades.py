"""Grading what became of one anchor's code, by how likely it is to make the lesson false."""

import functools
import re
from collections import Counter
from typing import NamedTuple

from superclawd_ls.code import distances
from superclawd_ls.doubt.behaviour import tokens_of
from superclawd_ls.doubt.names import names_in
from superclawd_ls.model.doubt import DoubtLevel
from superclawd_ls.model.pins import PINNED_CODE_CHARS, Pin, Placement
from superclawd_ls.model.words import STOP_WORDS

_MUCH = 0.1  # the share of tokens that differ
_FEW_TOKENS = 40  # in less code than this, the lesson is about all of it
_CONDITIONS = frozenset({"==", "!=", "===", "!==", "<", "<=", ">", ">=", "&&", "||", "and", "or"})
_WORD = re.compile(r"\w{3,}|\d\d")
_ALSO_ENGLISH = STOP_WORDS | {"not", "else", "return", "while", "try", "new", "let", "use"}
_BLOCKS = {"if": "an `if`", "with": "a `with`", "lock": "a lock"}


class Grade(NamedTuple):
    level: DoubtLevel
    reason: str
    word: str | None = None  # of the lesson, which the code has lost


@functools.lru_cache(maxsize=1024)
def grade(lesson: str, pin: Pin, placement: Placement, *, is_rule: bool) -> Grade:
    """Grade an anchor that `needs_a_look`.

    A rule is anchored to whatever it mentions, and is seldom about how that code works inside. So
    for `is_rule`, an edit counts only if it takes away something that the rule names.
    """
    anchor = placement.anchor
    if anchor.state == "lost":
        return Grade("high", _loss(pin, placement))
    if placement.blocks:
        return Grade("high", _move(*placement.blocks))
    if placement.then is None or placement.now is None:
        return Grade("high", "The code has changed")
    old, new = (tokens_of(code, anchor.path or "") for code in (placement.then, placement.now))
    before, after = Counter(old), Counter(new)
    names = [name.text for name in names_in(lesson)]
    if is_rule:
        own = (pin.symbol or "").split(".")
        words = [w for w in (*names, *re.findall(r"\b\d{2,}\b", lesson)) if w not in own]
        word = next((word for word in words if before[word] and not after[word]), None)
        return _without(word, after) if word else Grade("low", "Code that it names was edited")
    words = [word for word in _WORD.findall(lesson) if word.lower() not in _ALSO_ENGLISH]
    if rarer := [word for word in (*names, *words) if after[word] < before[word]]:
        return _without(min(rarer, key=lambda word: after[word] > 0), after)
    if old == new and len(placement.then) < PINNED_CODE_CHARS:
        return Grade("low", "Only annotations or punctuation in the code have changed")
    if 0 < len(old) < _FEW_TOKENS:
        return Grade("high", "The code has changed")
    if distances.Indel.normalized_distance(old, new) > _MUCH:
        return Grade("high", "Much of the code has changed")
    if _CONDITIONS.intersection(before - after) and _CONDITIONS.intersection(after - before):
        return Grade("high", "A condition in the code has changed")
    return Grade("low", "A small part of the code has changed")


def _without(word: str, after: Counter[str]) -> Grade:
    what = f"A use of `{word}`" if after[word] else f"`{word}`"
    return Grade("high", f"{what} was removed from its code", word)


def _loss(pin: Pin, placement: Placement) -> str:
    symbol, path = placement.anchor.symbol, placement.anchor.path
    if pin.start_line is None and symbol is None:
        return f"`{path}` was removed"
    if symbol and not (pin.trace and pin.trace.span):
        return f"`{symbol}` was removed or rewritten"
    return f"Its lines in `{symbol or path}` were removed or rewritten"


def _move(then: str, now: str) -> str:
    before, after = Counter(then.split()), Counter(now.split())
    verb, blocks = ("left", before - after) if before - after else ("entered", after - before)
    return f"Its lines {verb} {_BLOCKS.get(max(blocks, key=lambda b: b == 'lock'), 'a block')}"
