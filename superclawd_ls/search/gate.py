"""Deciding whether a match is good enough to send to an assistant that did not ask for it.

benchmarks/surfacing.py measures these constants, in large stores and in small ones.
"""

import math
from collections.abc import Collection, Mapping

from superclawd_ls.model.words import STOP_WORDS

# The best cosine that occurs by chance grows with the store, so the threshold does too.
_THRESHOLD = 0.44
_THRESHOLD_PER_TENFOLD = 0.04
_KEYWORD_WEIGHT = 0.3
_SHORTEST_PROMPT = 1.5  # in rare terms, so that one shared word never covers a whole prompt

# By keyword alone: more than one term, and half of what the prompt says.
_STRONG_RARITY = 1.2
_STRONG_COVERAGE = 0.5


class Gate:
    """A relevance threshold for one prompt.

    `holders` gives each of the prompt's terms its document frequency among `indexed` memories.
    """

    def __init__(self, in_scope: int, indexed: int, holders: Mapping[str, int]) -> None:
        size = indexed + 10  # in a tiny store no term would seem rare
        # About 1 for a term that only one memory holds, whatever the size of the store.
        self.rarity = {
            term: 0.0 if term in STOP_WORDS else math.log(size / (count + 0.5), size)
            for term, count in holders.items()
        }
        self._whole = max(sum(self.rarity.values()), _SHORTEST_PROMPT)
        self._threshold = _THRESHOLD + _THRESHOLD_PER_TENFOLD * math.log10(max(in_scope, 1))

    def lets_through(self, cosine: float | None, shared: Collection[str]) -> bool:
        """Return whether a memory passes. `shared` are the prompt's terms that it contains."""
        rarity = sum(self.rarity[term] for term in shared)
        coverage = rarity / self._whole
        if cosine is None:
            return len(shared) > 1 and rarity >= _STRONG_RARITY and coverage >= _STRONG_COVERAGE
        return cosine + _KEYWORD_WEIGHT * coverage >= self._threshold
