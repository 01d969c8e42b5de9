"""Merging the anchors that a rule's file gives with those that its memory has."""

from collections.abc import Sequence

from superclawd_ls.model.pins import Pin, Target
from superclawd_ls.model.rules import Rule


def scope_of(rule: Rule) -> list[Target]:
    """Return the globs that the rule's file limits it to."""
    return [each for each in rule.targets if each.glob and each.glob not in rule.named_globs]


def merged(pins: Sequence[Pin], dropped: Sequence[Target], added: Sequence[Pin]) -> tuple[Pin, ...]:
    kept = [pin for pin in pins if target_of(pin) not in dropped]
    taken = set(map(target_of, kept))
    return (*kept, *(pin for pin in added if target_of(pin) not in taken))


def target_of(pin: Pin) -> Target:
    return Target(path=pin.path, glob=pin.glob, symbol=pin.symbol)
