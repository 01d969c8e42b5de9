"""Whether a match is good enough to interrupt with. Nobody asked, so the usual answer is no.

benchmarks/surfacing.py measures these constants, in large stores and in small ones.
"""

import math
from collections.abc import Collection, Mapping

from superclawd_ls.model.words import STOP_WORDS

# The best chance likeness grows with the number of memories, so the bar does too.
_BAR = 0.44
_BAR_PER_TENFOLD = 0.04
_KEYWORD_WEIGHT = 0.3
_SHORTEST_PROMPT = 1.5  # in rare terms: one word in common is never all of a prompt

# By keyword alone: more than one term, and half of what the prompt says.
_STRONG_RARITY = 1.2
_STRONG_COVERAGE = 0.5


class Gate:
    """`holders` says how many of the `indexed` memories hold each of the prompt's terms."""

    def __init__(self, in_scope: int, indexed: int, holders: Mapping[str, int]) -> None:
        size = indexed + 10  # in a tiny store no term would seem rare
        # About 1 for a term that only one memory holds, whatever the size of the store.
        self.rarity = {
            term: 0.0 if term in STOP_WORDS else math.log(size / (count + 0.5), size)
            for term, count in holders.items()
        }
        self._whole = max(sum(self.rarity.values()), _SHORTEST_PROMPT)
        self._bar = _BAR + _BAR_PER_TENFOLD * math.log10(max(in_scope, 1))

    def lets_through(self, cosine: float | None, shared: Collection[str]) -> bool:
        """`shared` are the prompt's terms that the memory holds. Without a vector, no cosine."""
        rarity = sum(self.rarity[term] for term in shared)
        coverage = rarity / self._whole
        if cosine is None:
            return len(shared) > 1 and rarity >= _STRONG_RARITY and coverage >= _STRONG_COVERAGE
        return cosine + _KEYWORD_WEIGHT * coverage >= self._bar
