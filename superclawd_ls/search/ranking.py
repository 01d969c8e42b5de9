"""Fusing keyword and embedding scores into one ranking.

Scores are added, unlike in rank fusion, so that a clear winner by either measure stays one.
"""

from collections.abc import Mapping
from operator import attrgetter

from msgspec import Struct

KEYWORD_WEIGHT = 0.3
# Below this cosine, a memory that shares no word with the query has nothing to do with it.
RELATED_COSINE = 0.15
# From this cosine on, meaning is given as a reason for a hit.
CLOSE_COSINE = 0.3
STALE_WEIGHT = 0.7
# Indirect hits that score under this share of the best hit are dropped.
_SHARE_OF_THE_BEST = 0.2

BY_SCORE = attrgetter("score")


class Closeness(Struct, frozen=True):
    cosine: float
    # The cosine after taking away what all memories have in common. It ranks better, but
    # cannot tell whether a query is on their subject at all.
    centred: float


class Candidate(Struct, frozen=True):
    key: int
    score: float  # about 0 to 1
    bm25: float  # 0 when no term matched
    closeness: Closeness | None  # None without a vector

    @property
    def cosine(self) -> float:
        return self.closeness.cosine if self.closeness else 0.0

    @property
    def is_direct(self) -> bool:
        """Whether it shares a word with the query, or is close to it in meaning."""
        return bool(self.bm25) or self.cosine >= CLOSE_COSINE


def fuse(
    bm25: Mapping[int, float], closeness: Mapping[int, Closeness], pool: int
) -> list[Candidate]:
    """Return candidates by score, then newest first. `bm25` holds at most the top `pool`."""
    best_bm25 = max(bm25.values(), default=0.0) or 1.0
    # A memory outside a full pool may have missed it narrowly, so it gets the pool's lowest score.
    cut_off = min(bm25.values()) if len(bm25) >= pool else 0.0
    best_meaning = max((close.centred for close in closeness.values()), default=1.0)
    candidates = []
    for key in sorted(bm25.keys() | closeness.keys(), reverse=True):
        keyword = bm25.get(key, cut_off) / best_bm25
        close = closeness.get(key)
        if close is None:
            # It has no vector yet, so estimate its meaning score from its keywords.
            meaning = keyword * max(best_meaning, 0.0)
        elif key in bm25 or close.cosine >= RELATED_COSINE:
            meaning = close.centred
        else:
            continue
        score = (meaning + KEYWORD_WEIGHT * keyword) / (1 + KEYWORD_WEIGHT)
        candidates.append(Candidate(key, score, bm25.get(key, 0.0), close))
    candidates.sort(key=BY_SCORE, reverse=True)
    best = candidates[0].score if candidates else 0.0
    floor = min(best, _SHARE_OF_THE_BEST * best)  # a score can be negative
    return [each for each in candidates if each.score >= floor or each.is_direct]
