"""Deciding whether a match is good enough to send to an assistant that did not ask for it.

benchmarks/surfacing.py and benchmarks/project_prompts.py measure these constants.
"""

import math
from collections.abc import Collection, Mapping

from superclawd_ls.model.words import STOP_WORDS
from superclawd_ls.search.ranking import Closeness

# By keyword alone: more than one term, and half of what the prompt says.
_STRONG_RARITY = 1.2
_STRONG_COVERAGE = 0.5
_VETO_COSINE = 0.25  # below this, the model shows that the words are shared by chance
_SHORTEST_PROMPT = 1.5  # in rare terms, so that one shared word never covers a whole prompt

# By meaning, the first test keeps out other subjects. The best cosine that occurs by chance grows
# with the store, so the threshold does too.
_THRESHOLD = 0.42
_THRESHOLD_PER_TENFOLD = 0.06
_KEYWORD_WEIGHT = 0.3
# The second keeps out what is merely about the same project, as all its prompts and memories are.
_CENTRED_THRESHOLD = 0.47
_CENTRED_KEYWORD_WEIGHT = 0.15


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

    def why_not(self, closeness: Closeness | None, shared: Collection[str]) -> str | None:
        """Return why a memory is kept out, or None if it passes by keywords or by meaning.

        `shared` are the prompt's terms that it contains.
        """
        rarity = sum(self.rarity[term] for term in shared)
        coverage = rarity / self._whole
        is_strong = len(shared) > 1 and rarity >= _STRONG_RARITY and coverage >= _STRONG_COVERAGE
        if is_strong and (closeness is None or closeness.cosine >= _VETO_COSINE):
            return None
        if closeness is None:
            words = f"{len(shared)} of the prompt's {len(self.rarity)} terms"
            return f"too weak a match by keywords alone ({words})"
        match = closeness.cosine + _KEYWORD_WEIGHT * coverage
        if match < self._threshold:
            return f"too weak a match ({match:.2f}, needs {self._threshold:.2f})"
        match = closeness.centred + _CENTRED_KEYWORD_WEIGHT * coverage
        if match < _CENTRED_THRESHOLD:
            return f"too general a match for this project ({match:.2f}, needs {_CENTRED_THRESHOLD})"
        return None
