"""Deciding whether two texts are on the same point, and whether they say the same about it.

Nothing stored is ever merged. In doubt two texts are different: a repeat wastes a line, but a
hidden contradiction misleads.
"""

from collections.abc import Sequence, Set
from operator import mul
from typing import NamedTuple

from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.model.words import STOP_WORDS, WORD, content_words, jaccard, stem

SIMILAR_COSINE = 0.75
SIMILAR_OVERLAP = 0.6

# For `on_the_same_point`, chosen with benchmarks/holds.py.
_POINT_WITH_MEANING, _POINT_BY_WORDS = 0.9, 0.55
_WORDS_BESIDE_MEANING = 0.5  # the weight of shared stems, where the cosine has 1
_DENIAL = 0.1  # is added if one text denies a word that the other asserts, or has its opposite
_OTHER_CODE = 0.2  # is taken off if each names code that the other does not, which a model blurs
_FEWEST_STEMS = 3  # a shorter text is contained in too many others
_LENGTH_RATIO = 4  # and a text that is this much longer contains too many
_CROWD, _LEAD = 3, 0.35  # the rank of the text that a close one must lead, and by how much

_STEM_CHARS = 5  # so that "config" and "configuration" can contradict each other
_COMPARED_CHARS = 2000

_HEADING_TRAIL = lazy_pattern(r"\A(?=[^\n]* > )[^\n]*:\n")  # of an imported rule
_CLAUSE_END = lazy_pattern(r"[,;:.!?](?:\s|$)|\n|\s[-–—]+\s|\b(?:but|because|since|so)\b")
_DOUBLE_NEGATIVE = lazy_pattern(r"\b(?:do not|don['’]?t|never) (?:forget|fail)\b")
_NEGATION = lazy_pattern(
    r"\b(?:no|not|never|cannot|dont|avoid|stop|without|forbidden|instead of|rather than)\b"
    r"|n['’]t\b|[不没勿禁]|ない|않"
)
_VALUE = lazy_pattern(r"(?<!\w)(?:\w*(?:\d|\w[_./]\w)[\w./]*\w|\w*\d)")
_LINK = lazy_pattern(r"https?://\S+")
_NAME = lazy_pattern(r"[\w./]+")
_CODE_STYLE = lazy_pattern(r"[^\W_][_./]++[^\W\d_]|[^\W\d_][_./]++\d|[a-z][A-Z]")
_OPPOSITES = (  # as `_stems` spells them
    ("befor", "after"),
    ("enabl", "disab"),
    ("inclu", "exclu"),
    ("allow", "forbi"),
    ("true", "fals"),
    ("safe", "unsaf"),
    ("sync", "async"),
    ("min", "max"),
    ("requi", "optio"),
    ("tab", "space"),
)


class Gist(NamedTuple):
    """The features by which a text is compared."""

    words: frozenset[str]
    stems: frozenset[str]  # without links, or the headings that it was imported under
    vector: bytes | None
    asserted: frozenset[str]
    denied: frozenset[str]
    is_negated: bool
    values: frozenset[str]  # numbers, paths and identifiers
    names: frozenset[str]  # its own words that are spelled as code, such as `SetErr` or `hooks.go`


def gist_of(text: str, vector: bytes | None = None) -> Gist:
    text = text[:_COMPARED_CHARS]
    own = _LINK.sub("", _HEADING_TRAIL.sub("", text))
    as_code = filter(_CODE_STYLE.search, _NAME.findall(own))
    names = frozenset(name.strip("./").lower() for name in as_code)
    text = _DOUBLE_NEGATIVE.sub("", text.lower())
    asserted: set[str] = set()
    denied: set[str] = set()
    for clause in _CLAUSE_END.split(text):
        before, *after = _NEGATION.split(clause, maxsplit=1)
        rest = _stems(" ".join(after))
        asserted |= _stems(before) if rest or not after else set()
        denied |= rest or (_stems(before) if after else set())
    is_negated, values = bool(_NEGATION.search(text)), frozenset(_VALUE.findall(text))
    words = frozenset(content_words(text))
    stems = frozenset(map(_short_stem, content_words(_DOUBLE_NEGATIVE.sub("", own.lower()))))
    only_denied = frozenset(denied - asserted)
    return Gist(words, stems, vector, frozenset(asserted), only_denied, is_negated, values, names)


def are_alike(words: Set[str], other_words: Set[str], cosine: float | None = None) -> bool:
    """Return whether two texts are about the same thing, whether or not they agree."""
    return jaccard(words, other_words) >= SIMILAR_OVERLAP or (cosine or 0) >= SIMILAR_COSINE


def say_the_same(one: Gist, other: Gist) -> bool:
    """Return whether two texts are alike and do not contradict each other."""
    if not _can_agree(one, other):
        return False
    return are_alike(one.words, other.words, _cosine(one, other))


def on_the_same_point(gist: Gist, others: Sequence[Gist]) -> list[int]:
    """Return the positions of the others that it rewords or contradicts, the closest first.

    A text that is about as close to many of them shares only their subject.
    """
    margins = [_margin(gist, other) for other in others]
    ranked = sorted(range(len(others)), key=lambda at: -margins[at])
    needed = margins[ranked[_CROWD - 1]] + _LEAD if len(ranked) >= _CROWD else 0
    close = [at for at in ranked if margins[at] >= 0]
    return [at for at in close if margins[at] >= needed or are_alike(gist.stems, others[at].stems)]


def by_lesson(gists: Sequence[Gist]) -> list[list[int]]:
    """Group the gists' positions by single linkage, never joining two that contradict."""
    groups: list[list[int]] = []
    for position, gist in enumerate(gists):
        joined = [position]
        for group in list(groups):
            is_linked = any(say_the_same(gist, gists[member]) for member in group)
            if is_linked and all(_can_agree(gists[a], gists[b]) for a in group for b in joined):
                groups.remove(group)
                joined += group
        groups.append(sorted(joined))
    return sorted(groups)


def _can_agree(one: Gist, other: Gist) -> bool:
    return not _disagree(one, other) and not _disagree(other, one)


def _margin(one: Gist, other: Gist) -> float:
    """Return how much closer two texts are than being on one point requires. It may be negative."""
    # Any two lessons about some code share its name, so that is one word, and denies nothing.
    names = one.names & other.names
    in_names = _stems(" ".join(names)) & one.stems & other.stems
    surplus = len(in_names) - len(names)
    shorter, longer = sorted((len(one.stems), len(other.stems)))
    possible = max(_FEWEST_STEMS, shorter - surplus, longer / _LENGTH_RATIO)
    shared = (len(one.stems & other.stems) - surplus) / possible
    denied = (one.denied & other.asserted | other.denied & one.asserted) - in_names
    denial = _DENIAL if denied or _has_opposite(one, other) or _has_opposite(other, one) else 0
    if (cosine := _cosine(one, other)) is None:
        return shared + denial - _POINT_BY_WORDS
    apart = _OTHER_CODE if one.names - other.names and other.names - one.names else 0
    return cosine + _WORDS_BESIDE_MEANING * shared + denial - apart - _POINT_WITH_MEANING


def _cosine(one: Gist, other: Gist) -> float | None:
    if one.vector is None or other.vector is None:
        return None
    # By hand, as a hook cannot afford to import numpy.
    products = map(mul, memoryview(one.vector).cast("f"), memoryview(other.vector).cast("f"))
    return float(sum(products))


def _disagree(one: Gist, other: Gist) -> bool:
    return bool(
        one.denied & other.asserted
        or (one.is_negated and not other.is_negated and not one.asserted & other.asserted)
        or (one.values - other.values and other.values - one.values)
        or _has_opposite(one, other)
    )


def _has_opposite(one: Gist, other: Gist) -> bool:
    only_here, only_there = one.asserted - other.asserted, other.asserted - one.asserted
    return any(word in only_here and opposite in only_there for word, opposite in _OPPOSITES)


def _stems(text: str) -> set[str]:
    return {_short_stem(word) for word in WORD.findall(text) if word not in STOP_WORDS}


def _short_stem(word: str) -> str:
    return stem(word)[:_STEM_CHARS]
