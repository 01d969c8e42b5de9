"""Finding a memory's terms: the words, names, phrases and decisions that may become entities.

A term is stored as a hash. Its spelling is read from a memory's text each time it is shown, so
the graph cannot show a word that only a hidden or forgotten memory had.
"""

import math
import re
import struct
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from py_rust_stemmers import SnowballStemmer

from superclawd_ls.graph import vocabulary
from superclawd_ls.model.record import Record

ENTRY = struct.Struct("<IffB")  # a stored term: id, strength, weight, kind

_TERMS_KEPT = 200
_LONGEST_TOKEN = 60
_LONGEST_IDEOGRAPH_WORD = 4
_TAG_MENTIONS = 2

_HAN = "\u3400-\u9fff\uf900-\ufaff"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_LETTER = f"[^\\W{_HAN}\u3040-\u30ff]"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e"  # `\w` leaves out vowel signs
_WORD = f"{_LETTER}+(?:(?:[-./]|::){_LETTER}+|[{_MARKS}]+{_LETTER}*)*"
# Punctuation is a token too: it ends a phrase.
_TOKEN = re.compile(f"{_WORD}(?:\\+\\+|#(?!\\w)|['’][a-z]+)?|[{_HAN}]+|[{_KATAKANA}]+|[^ \\t]")
_NOISE = re.compile(r"https?://\S+|\[REDACTED[^\]]*\]")
_LONG_IDEOGRAPH_RUN = re.compile(f"[{_HAN}]{{{_LONGEST_IDEOGRAPH_WORD + 1},}}")
_IDENTIFIER = re.compile(r"[a-z0-9][A-Z]|\w_|_\w|\w\w\.\w|\.\w\w|::|/.*/")
_NUMBER = re.compile(r"v?\d[\d._/x-]*[a-z]{0,2}")
_SENTENCE_ENDS = frozenset(".!?:\n-*#>")

_CHOICE = r"[`*]*(\w[\w.+#/-]*(?: \w[\w.+#/-]*){0,2}?)(?:\(\))?[`*]*"
_OTHER = r"[`*]*(\w[\w.+#/-]*(?: \w[\w.+#/-]*){0,2})"
_MAY_DECIDE = re.compile(r" over |instead|rather|, not |[Pp]refer| from .* to ")
_CHOSEN_FIRST = re.compile(
    rf"\b(?:(?:prefer\w*|cho+se|picked|favou?r\w*) {_CHOICE} (?:over|to|instead of|rather than)"
    rf"|us(?:e|es|ing) {_CHOICE}(?:,? instead of|,? rather than|, not)) {_OTHER}",
    re.IGNORECASE,
)
_CHOSEN_LAST = re.compile(rf"\b(?:switched|migrated|moved) from {_CHOICE} to {_OTHER}", re.I)

_stem = SnowballStemmer("english").stem_word
_VERB_STEMS = frozenset(map(_stem, vocabulary.VERBS))
_PATTERN_STEMS = frozenset(map(_stem, vocabulary.PATTERNS))


class Kind(IntEnum):
    """From IDENTIFIER on, a single mention is enough to make an entity."""

    CONCEPT = 0
    PHRASE = 1
    IDENTIFIER = 2
    PATTERN = 3
    TECHNOLOGY = 4
    DECISION = 5


_BOOSTS = (1.0, 0.8, 1.1, 1.2, 1.5, 1.5)  # by Kind


class Term(NamedTuple):
    text: str
    kind: Kind
    opens_sentence: bool = False  # so its capital says nothing about its usual spelling


_Word = tuple[int, Term]


def terms_of(record: Record) -> dict[int, tuple[Term, float]]:
    """By id, each term and how strongly the memory speaks of it."""
    symbols = [pin.symbol for pin in record.pins if pin.symbol]
    parts = (record.title or "", record.text, *symbols, *record.tags * _TAG_MENTIONS)
    text = _NOISE.sub("\n", unicodedata.normalize("NFKC", "\n".join(parts)))
    spellings: dict[int, Term] = {}
    counts: dict[int, int] = {}
    for term_id, term in (*_words_and_phrases(text), *_decisions(text)):
        count = counts[term_id] = counts.get(term_id, 0) + 1
        if count == 1 or spellings[term_id].opens_sentence:
            spellings[term_id] = term
    found = {
        term_id: (term, _BOOSTS[term.kind] * (1 + math.log(counts[term_id])))
        for term_id, term in spellings.items()
    }
    if len(found) > _TERMS_KEPT:
        return dict(sorted(found.items(), key=lambda item: -item[1][1])[:_TERMS_KEPT])
    return found


def unweighted(record: Record) -> bytes:
    """A memory's terms as they are stored, before their rarity is known."""
    return b"".join(
        [ENTRY.pack(key, power, 0, term.kind) for key, (term, power) in terms_of(record).items()]
    )


def ids_in(stored: bytes) -> list[int]:
    return [entry[0] for entry in ENTRY.iter_unpack(stored)]


def distinct(texts: Iterable[str], limit: int) -> list[str]:
    """The first few that do not repeat each other: not both "React hooks" and "hooks"."""
    kept: list[str] = []
    said: set[str] = set()
    for text in texts:
        if len(kept) == limit:
            break
        words = {_stem(word) for word in re.findall(r"[^\W_]+", text.lower())}
        if said.isdisjoint(words):
            kept.append(text)
            said |= words
    return kept


def _words_and_phrases(text: str) -> list[_Word]:
    if not text.isascii():
        text = _LONG_IDEOGRAPH_RUN.sub(_as_pairs, text)
    found: list[_Word] = []
    run: list[_Word] = []
    before = "\n"
    for token in _TOKEN.findall(text + "\n"):
        word = _word(token, before in _SENTENCE_ENDS, before.islower())
        before = token
        if word:
            found.append(word)
            if word[1].kind != Kind.IDENTIFIER:
                run.append(word)
                continue
        if len(run) > 1:
            found += map(_phrase, run, run[1:])
            if len(run) == 3:
                found.append(_phrase(found[-2], run[2]))
        run.clear()
    return found


def _as_pairs(run: re.Match[str]) -> str:
    """Chinese has no spaces, and most of its words are two characters long."""
    return ",".join(run[0][start : start + 2] for start in range(len(run[0]) - 1))


@lru_cache(maxsize=2**15)
def _word(token: str, opens_sentence: bool, follows_lower_case: bool) -> _Word | None:
    """None for filler, a number or punctuation."""
    if follows_lower_case and token in vocabulary.AMBIGUOUS_TECHNOLOGIES:
        return _hash(token), Term(token, Kind.TECHNOLOGY)
    token = re.split("['’]", token)[0]
    lower = token.lower()
    if not 1 < len(token) <= _LONGEST_TOKEN or not token.strip("_") or _NUMBER.fullmatch(lower):
        return None
    if lower in vocabulary.TECHNOLOGIES:
        return _hash(lower), Term(token, Kind.TECHNOLOGY)
    stem = _stem(lower)
    if lower in vocabulary.FILLER or stem in _VERB_STEMS:
        return None
    if _IDENTIFIER.search(token):
        return _hash(lower), Term(token, Kind.IDENTIFIER)
    if stem in _PATTERN_STEMS and stem != "pattern":
        kind = Kind.PATTERN
    elif token[0].isupper() and (follows_lower_case or token[1].isupper()):
        kind = Kind.TECHNOLOGY
    else:
        kind = Kind.CONCEPT
    return _hash(stem), Term(token, kind, opens_sentence and kind != Kind.TECHNOLOGY)


def _phrase(first: _Word, second: _Word) -> _Word:
    (first_id, head), (second_id, tail) = first, second
    kind = Kind.PATTERN if tail.text in vocabulary.PATTERNS else Kind.PHRASE
    term_id = (first_id * 1_000_003 + second_id) & 0xFFFFFFFF
    return term_id, Term(f"{head.text} {tail.text}", kind, head.opens_sentence)


def _decisions(text: str) -> Iterator[_Word]:
    if not _MAY_DECIDE.search(text):
        return
    pairs = [(match[1] or match[2], match[3]) for match in _CHOSEN_FIRST.finditer(text)]
    pairs += [(match[2], match[1]) for match in _CHOSEN_LAST.finditer(text)]
    for chosen, other in pairs:
        if (chosen := _subject(chosen)) and (other := _subject(other)):
            decision = f"prefer {chosen} over {other}"
            yield _hash(decision.lower()), Term(decision, Kind.DECISION)


def _subject(words: str) -> str:
    """The first run of words that are no filler."""
    kept: list[str] = []
    for word in words.split():
        if _word(word.rstrip("."), False, True):
            kept.append(word.rstrip("."))
        elif kept:
            break
        if word.endswith("."):
            break
    return " ".join(kept)


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
