"""Whether a match is good enough to interrupt with. Nobody asked, so the usual answer is no."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

_BAR = 0.58


class Evidence(NamedTuple):
    cosine: float | None  # None without a vector
    shared: int  # how many of the prompt's terms the memory holds
    coverage: float  # their share of the prompt's terms, by rarity


def rarity(memories: int, holders: Mapping[str, int]) -> dict[str, float]:
    return {term: math.log((memories + 10) / (count + 0.5)) for term, count in holders.items()}


def evidence(
    cosine: float | None, shared: Collection[str], rarities: Mapping[str, float]
) -> Evidence:
    total = sum(rarities.values()) or 1.0
    return Evidence(cosine, len(shared), sum(rarities[term] for term in shared) / total)


def margin(found: Evidence, memories: int) -> float:
    """By how much it clears the bar; negative if it does not."""
    if found.cosine is None:
        return found.coverage - 0.8
    return found.cosine + 0.2 * found.coverage - _BAR
