"""Telling a lesson that was reworded from one that was removed while another was added."""

from collections.abc import Sequence

from rapidfuzz import fuzz
from rapidfuzz.distance import Prefix

# Edit distance, not the word overlap of search/paraphrases.py: of 131 one-line rules with two words
# replaced, this pairs 126 with their originals, and word overlap 91.
_ALIKE = 60
_COMPARISONS = 250_000
_COMPARED_CHARS = 2000


def pair_up(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Map the position of each new text that is an edit of an old one to that one's position."""
    if len(old) * len(new) > _COMPARISONS:
        return {}
    scores = ((_likeness(a, b), i, j) for i, a in enumerate(old) for j, b in enumerate(new))
    alike = (each for each in scores if each[0] >= _ALIKE)
    pairs: dict[int, int] = {}
    taken = set()
    for _, was, now in sorted(alike, key=lambda each: -each[0]):
        if now not in pairs and was not in taken:
            pairs[now] = was
            taken.add(was)
    return pairs


def _likeness(one: str, other: str) -> float:
    """Score two texts from 0 to 100, apart from the headings and lead-in that they share."""
    shared = one.rfind("\n", 0, Prefix.similarity(one, other)) + 1
    one, other = (text[shared : shared + _COMPARED_CHARS] for text in (one, other))
    if shared and (one.startswith(other.rstrip(".")) or other.startswith(one.rstrip("."))):
        return max(_ALIKE, fuzz.ratio(one, other))
    return fuzz.ratio(one, other)
