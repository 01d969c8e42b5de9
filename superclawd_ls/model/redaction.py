"""Removing secrets from text before it is stored.

A secret is known by its prefix or by the name beside it. Entropy alone would flag commit hashes,
UUIDs and ordinary notes.
"""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from superclawd_ls.model.first_secret_rules import FIRST_RULES
from superclawd_ls.model.secret_rules import NAMED_KEY, NAMED_KEY_HINT, RULES, SecretRule

PLACEHOLDER = "[REDACTED]"

_EVERY_RULE = (*RULES, *FIRST_RULES)
_HINTS = {hint for each in _EVERY_RULE for hint in each.hints}
_NAMED_KEY = f"(?i)(?=[acemlpsw]){NAMED_KEY}"  # the lookahead only saves time
_PASSES = 4
_SEARCHED_INSIDE = 100  # characters; a rule skips the inside of a longer value that it let pass
_compiled = functools.cache(re.compile)


class Redacted(NamedTuple):
    text: str
    secrets: int


def redact(text: str, *, keep_lines: bool = False) -> Redacted:
    """Replace each secret with a placeholder. With `keep_lines`, line numbers do not change."""
    found = 0
    for _ in range(_PASSES):  # taking one secret out can lay the next one bare
        text, more = _apply(_EVERY_RULE, text, keep_lines)
        found += more
        if not more:
            break
    return Redacted(text, found)


def redact_by_first_rules(text: str) -> str:
    """Return the text as release 0.1.0 redacted it."""
    return _apply(FIRST_RULES, text, keep_lines=False).text


def _hints_in(text: str) -> set[str]:
    folded = text.casefold()
    hints = set(filter(folded.__contains__, _HINTS))
    if "key" in folded and _compiled(_NAMED_KEY).search(text):
        hints.add(NAMED_KEY_HINT)
    return hints


def _apply(rules: Sequence[SecretRule], text: str, keep_lines: bool) -> Redacted:
    found, present = 0, _hints_in(text)
    for hints, pattern, accepts in rules:
        if present.isdisjoint(hints):
            continue
        pieces, position, judged = [], 0, 0
        for match in _compiled(pattern).finditer(text):
            if match.start("secret") < max(position, judged):
                continue
            if not accepts(secret := match["secret"]):
                if len(secret) > _SEARCHED_INSIDE:
                    judged = match.end("secret")
                continue
            breaks = "\n" * secret.count("\n") if keep_lines else ""
            pieces += [text[position : match.start("secret")], PLACEHOLDER, breaks]
            position = match.end("secret")
            found += 1
        text = "".join(pieces) + text[position:]
    return Redacted(text, found)
