"""Splitting text into words, stemming them, and measuring how much two texts share.

The keyword index and the graph store what these functions return, so a change needs a rebuild.
"""

import functools
from collections.abc import Callable, Iterator, Set

from superclawd_ls.model.lazy_pattern import lazy_pattern

_UNSPACED = (
    "\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3130-\u318f\u3400-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002fa1f"
)
UNSPACED_RUN = lazy_pattern(f"[{_UNSPACED}]+")
# Combining marks, such as vowel signs, which `\w` leaves out. For the scripts of South and
# South-East Asia these are whole blocks, without their usual punctuation.
MARKS = (
    "\u0300-\u036f\u0483-\u0487\u0591-\u05bd\u05bf-\u05c7\u0610-\u061a\u064b-\u065f\u0670"
    "\u06d6-\u06ed\u0711-\u07f3\u07fd\u0816-\u085b\u0897-\u0963\u0981-\u0df3\u0e31-\u0ece"
    "\u0f18-\u0fc6\u102b-\u103e\u1056-\u109d\u135d-\u135f\u1712-\u17d3\u17dd\u1885-\u1cf9"
    "\u1dc0-\u1dff\u2cef-\u2cf1\u2d7f\u2de0-\u2dff\ua66f-\ua6f1\ua802-\uabed\ufb1e"
    "\U00010a01-\U00011fff\U00016af0-\U00016ff1\U0001e000-\U0001e94a"
)
WORD = lazy_pattern(rf"[^\W_]++(?:[{MARKS}]++[^\W_]*+)*+")
_LETTERS = lazy_pattern(rf"[^\W\d_]++(?:[{MARKS}]++[^\W\d_]*+)*+")
_HUMP = lazy_pattern(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")

STOP_WORDS = frozenset(
    """a about an and are as at be been but by can could did do does for from had has have how i
    if in into is it its me my of on or our s should so t than that the their them then there
    these they this those to was we were what when where which who why will with would you your
    """.split()  # noqa: SIM905
)


def camel_case_parts(word: str) -> list[str]:
    """Split `parseHTTPHeader` into `parse`, `HTTP` and `Header`."""
    return [word] if word.islower() else _HUMP.split(word)


def identifier_words(text: str) -> list[str]:
    """Return the lower-case words in identifiers of any case style, without their digits."""
    parts = (part for word in WORD.findall(text) for part in camel_case_parts(word))
    return _LETTERS.findall(" ".join(parts).lower())


def bigrams(text: str) -> Iterator[str]:
    """Yield character pairs, which stand in for words in scripts that have no spaces."""
    for run in UNSPACED_RUN.findall(text):
        yield from (run[start : start + 2] for start in range(len(run) - 1))


def content_words(text: str) -> set[str]:
    """Return a text's lower-case words and bigrams, without stop words."""
    return {*WORD.findall(UNSPACED_RUN.sub(" ", text).lower()), *bigrams(text)} - STOP_WORDS


def jaccard(one: Set[str], other: Set[str]) -> float:
    """Return 0 for no word in common, up to 1 for the same words."""
    return len(one & other) / len(one | other) if one or other else 0.0


def stem(word: str) -> str:
    """Return the Snowball stem of a lower-case English word.

    Only the keyword index stems otherwise: SQLite applies its own Porter stemmer.
    """
    return _stemmer()(word)


@functools.cache
def _stemmer() -> Callable[[str], str]:
    try:
        from py_rust_stemmers import SnowballStemmer  # late, as most hooks stem nothing
    except ModuleNotFoundError:  # Windows on Arm has the slower one in pure Python
        from snowballstemmer import stemmer

        return lambda word: str(stemmer("english").stemWord(word))  # one is not thread-safe
    stem_word: Callable[[str], str] = SnowballStemmer("english").stem_word
    return stem_word
