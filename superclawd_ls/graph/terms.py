"""Finding a memory's terms: the words, names, phrases and decisions that may become entities.

A term is stored as a hash. Its spelling is read from a memory's text each time it is shown, so
the graph cannot show a word that only a hidden or forgotten memory had.
"""

import math
import re
import struct
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple

from superclawd_ls.graph import word_lists
from superclawd_ls.model.record import Record
from superclawd_ls.model.words import stem

ENTRY = struct.Struct("<IffB")  # a stored term: id, strength, weight, kind

_TERMS_KEPT = 200
_LONGEST_TOKEN = 60
_LONGEST_IDEOGRAPH_WORD = 4
_LONGEST_ACRONYM = 4
_LONGEST_WHOLE_PHRASE = 4
_TAG_MENTIONS = 2
_STRADDLING = "\x1f"  # precedes a bigram that probably spans two words

_HAN = "\u3400-\u9fff\uf900-\ufaff"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_LETTER = f"[^\\W{_HAN}\u3040-\u30ff]"
_COMBINING = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e"  # `\w` leaves out vowel signs
_WORD = f"{_LETTER}+(?:(?:[-./]|::){_LETTER}+|[{_COMBINING}]+{_LETTER}*)*"
# Punctuation is a token too: it ends a phrase.
_TOKEN = re.compile(
    f"{_WORD}(?:\\+\\+|#(?!\\w)|['’][a-z]+)?|[{_HAN}]+|[{_KATAKANA}]+|\\.NET\\b|[^ \\t]"
)
_FENCE = re.compile(r"(?<!\S)(?:`{3,}+|~{3,}+)[^`\n]{0,200}+$", re.MULTILINE)
_NOISE = re.compile(r"https?://\S+|\[REDACTED[^\]]{0,40}\]")
_LONG_IDEOGRAPH_RUN = re.compile(f"[{_HAN}]{{{_LONGEST_IDEOGRAPH_WORD + 1},}}")
_IDENTIFIER = re.compile(r"[a-z0-9][A-Z]|\w_|_\w|\w\w\.\w|\.\w\w|::|/.*/")
_NUMBER = re.compile(r"v?\d[\d._/x-]*[a-z]{0,2}")
_SENTENCE_ENDS = frozenset(".!?:\n-*#>")

_CHOICE = r"[`*]*(\w[\w.+#/-]*(?: \w[\w.+#/-]*){0,2}?)(?:\(\))?[`*]*"
_OTHER = r"[`*]*(\w[\w.+#/-]*(?: \w[\w.+#/-]*){0,2})"
_MAY_DECIDE = re.compile(r" over |instead|rather|, not |[Pp]refer| from .{0,200} to ")
_CHOSEN_FIRST = re.compile(
    r"(?<!not )(?<!n['’]t )(?<!never )\b(?:"
    rf"(?:prefer\w*|cho+se|picked|favou?r\w*) {_CHOICE} (?:over|instead of|rather than)"
    rf"|us(?:e|es|ing) {_CHOICE}(?:,? instead of|,? rather than|, not)"
    # With more than one word after it, "to" is likely to give a purpose: "to speed up builds".
    rf"|prefer\w* {_CHOICE} to(?! \S*\w \w)) {_OTHER}",
    re.IGNORECASE,
)
_CHOSEN_LAST = re.compile(rf"\b(?:switched|migrated|moved) from {_CHOICE} to {_OTHER}", re.I)

_VERB_STEMS = frozenset(map(stem, word_lists.VERBS))
_PATTERN_ENDS = word_lists.PATTERNS | word_lists.PATTERN_ENDS


class TermKind(IntEnum):
    """A term's category. From IDENTIFIER on, a single mention is enough to make an entity."""

    PLAIN = 0  # a generic word or a fragment: it links memories, but is never shown
    CONCEPT = 1
    PHRASE = 2
    IDENTIFIER = 3
    PATTERN = 4
    TECHNOLOGY = 5
    DECISION = 6


# Aliases for the hot loops, where looking up an enum member is slow.
_PLAIN, _PHRASE, _CODE = TermKind.PLAIN, TermKind.PHRASE, TermKind.IDENTIFIER
_BOOSTS = (0.8, 1.0, 0.8, 1.1, 1.2, 1.5, 1.5)  # by TermKind


class Term(NamedTuple):
    text: str
    kind: TermKind
    opens_sentence: bool = False  # so its capital says nothing about its usual spelling
    whole: str = ""  # the longer phrase that it was cut from


_Word = tuple[int, Term]


def terms_of(record: Record) -> dict[int, tuple[Term, float]]:
    """Return a memory's terms by id, each with its strength: a boosted log term frequency."""
    symbols = [pin.symbol for pin in record.pins if pin.symbol]
    parts = (record.title or "", record.text, *symbols, *record.tags * _TAG_MENTIONS)
    text = _NOISE.sub("\n", unicodedata.normalize("NFKC", "\n".join(parts)))
    if "```" in text or "~~~" in text:
        text = _FENCE.sub("", text)
    spellings: dict[int, Term] = {}
    counts: dict[int, int] = {}
    for term_id, term in (*_words_and_phrases(text), *_decisions(text)):
        if (earlier := spellings.get(term_id)) is None:
            counts[term_id] = 1
            spellings[term_id] = term
            continue
        counts[term_id] += 1
        if term.kind != _PLAIN and (earlier.opens_sentence or earlier.kind == _PLAIN):
            spellings[term_id] = term
    found = {
        term_id: (term, _BOOSTS[term.kind] * (1 + math.log(counts[term_id])))
        for term_id, term in spellings.items()
    }
    if len(found) > _TERMS_KEPT:
        return dict(sorted(found.items(), key=lambda item: -item[1][1])[:_TERMS_KEPT])
    return found


def unweighted(record: Record) -> bytes:
    """Return a memory's terms in stored form, without their TF-IDF weights."""
    found = terms_of(record).items()
    return b"".join([ENTRY.pack(key, strength, 0, term.kind) for key, (term, strength) in found])


def ids_in(stored: bytes) -> list[int]:
    return [entry[0] for entry in ENTRY.iter_unpack(stored)]


def distinct(texts: Iterable[str], limit: int) -> list[str]:
    """Return the first texts that share no word: not both "React hooks" and "hooks"."""
    kept: list[str] = []
    said: set[str] = set()
    for text in texts:
        if len(kept) == limit:
            break
        words = stems_in(text)
        if said.isdisjoint(words):
            kept.append(text)
            said |= words
    return kept


def pieces(texts: Sequence[str]) -> set[str]:
    """Return the texts that are part of another, such as "hooks" beside "React hooks"."""
    padded = {text: f" {text.casefold()} " for text in texts}
    joined = "\n".join(padded.values())
    return {text for text, words in padded.items() if joined.count(words) > 1}


@lru_cache(maxsize=64)
def stems_in(text: str) -> frozenset[str]:
    return frozenset(map(stem, re.findall(f"[{_HAN}]|[^\\W_{_HAN}]+", text.lower())))


def _words_and_phrases(text: str) -> list[_Word]:
    if not text.isascii():
        text = _LONG_IDEOGRAPH_RUN.sub(_as_pairs, text)
    found: list[_Word] = []
    run: list[_Word] = []
    before = "\n"
    for token in _TOKEN.findall(text + "\n"):
        word = _word(token, before in _SENTENCE_ENDS, before.islower())
        if word and before == _STRADDLING:
            word = word[0], Term(token, _PLAIN)
        before = token
        if word:
            found.append(word)
            if word[1].kind != _CODE:
                run.append(word)
                continue
        if len(run) > 1:
            found += _phrases(run)
        run.clear()
    return found


def _as_pairs(run: re.Match[str]) -> str:
    """Split a run of ideographs into bigrams, as most Chinese words have two characters."""
    text = run[0]
    separators = (",", "," if len(text) % 2 else _STRADDLING)
    return "".join(
        separators[start % 2] + text[start : start + 2] for start in range(len(text) - 1)
    )


@lru_cache(maxsize=2**15)
def _word(token: str, opens_sentence: bool, follows_lower_case: bool) -> _Word | None:
    """Return a token's id and term, or None for filler, a number or punctuation."""
    if follows_lower_case and token in word_lists.AMBIGUOUS_TECHNOLOGIES:
        return _hash(token), Term(token, TermKind.TECHNOLOGY)
    token = re.split("['’]", token)[0]
    lower = token.lower()
    if not 1 < len(token) <= _LONGEST_TOKEN or not token.strip("_") or _NUMBER.fullmatch(lower):
        return None
    if lower in word_lists.TECHNOLOGIES:
        return _hash(lower), Term(token, TermKind.TECHNOLOGY)
    root = stem(lower)
    # "container" has the stem of "contain", but is no verb.
    if lower in word_lists.FILLER or (root in _VERB_STEMS and not lower.startswith(f"{root}er")):
        return None
    if _IDENTIFIER.search(token):
        return _hash(lower), Term(token, TermKind.IDENTIFIER)
    kind = _kind(token, follows_lower_case)
    is_case_incidental = (opens_sentence or token.isupper()) and kind != TermKind.TECHNOLOGY
    return _hash(root), Term(token, kind, is_case_incidental)


def _kind(token: str, follows_lower_case: bool) -> TermKind:
    lower = token.lower()
    singular = lower[:-3] + "y" if lower.endswith("ies") else lower.removesuffix("s")
    is_generic = lower in word_lists.GENERIC or singular in word_lists.GENERIC
    if is_generic or _is_modifier(lower):
        return TermKind.PLAIN
    if lower in word_lists.PATTERNS or singular in word_lists.PATTERNS:
        return TermKind.PATTERN
    if token == lower:
        return TermKind.CONCEPT
    if (letters := token.removesuffix("s")).isupper():
        # A longer word in capitals is emphasis, unless it has no vowel.
        is_name = len(letters) <= _LONGEST_ACRONYM or set(letters).isdisjoint("AEIOUY")
    else:
        is_common = len(lower) > 6 and singular.endswith(word_lists.COMMON_ENDINGS)
        is_proper = follows_lower_case and not is_common
        is_name = token[0].isupper() and (is_proper or token[1].isupper())
    return TermKind.TECHNOLOGY if is_name else TermKind.CONCEPT


def _is_modifier(word: str) -> bool:
    """Guess from its ending whether a word is an adjective, an adverb or a participle."""
    if word.endswith("ed"):
        return len(word) > 5 and not stem(word).endswith(("ed", "ee"))  # not "speed" or "embed"
    return word.endswith(word_lists.MODIFIER_ENDINGS)


def _phrases(run: list[_Word]) -> list[_Word]:
    """Return each pair of neighbours, and the whole run if it has three words or is a name."""
    if len(run) == 2:
        return [_phrase(run[0], run[1])]
    texts = [term.text for _, term in run]
    is_whole = len(run) <= _LONGEST_WHOLE_PHRASE and run[-1][1].kind != _PLAIN
    whole = " ".join(texts) if is_whole else ""
    found = [_phrase(first, second, whole) for first, second in pairwise(run)]
    # Three capitals in a row are one name, and "Model Context" is only a piece of it.
    capitals = "".join(["A" if text[0].isupper() else "a" for text in texts])
    if len(run) == 3 or capitals == "AAAA":
        found.append(reduce(_phrase, run))
    if "AAA" in capitals:
        for start, (term_id, term) in enumerate(found[: len(run) - 1]):
            if "AAA" in capitals[max(0, start - 1) : start + 3]:
                found[start] = term_id, term._replace(kind=TermKind.PLAIN)
    return found


def _phrase(first: _Word, second: _Word, whole: str = "") -> _Word:
    (first_id, head), (second_id, tail) = first, second
    if tail.kind == _PLAIN and (
        head.kind == TermKind.PLAIN  # "general rules"
        or tail.text[0].isupper()  # a heading, such as "Scripts Overview"
        or _is_modifier(tail.text)  # cut off before its noun
    ):
        kind = TermKind.PLAIN
    else:
        kind = TermKind.PATTERN if tail.text in _PATTERN_ENDS else _PHRASE
    if head.kind == _PLAIN and head.text.partition(" ")[0].endswith(word_lists.ADVERB_ENDINGS):
        kind = _PLAIN  # a verb follows: "explicitly confirm"
    term_id = (first_id * 1_000_003 + second_id) & 0xFFFFFFFF
    return term_id, Term(f"{head.text} {tail.text}", kind, head.opens_sentence, whole)


def _decisions(text: str) -> Iterator[_Word]:
    if not _MAY_DECIDE.search(text):
        return
    pairs = [(m[1] or m[2] or m[3], m[4]) for m in _CHOSEN_FIRST.finditer(text)]
    pairs += [(m[2], m[1]) for m in _CHOSEN_LAST.finditer(text)]
    for chosen, other in pairs:
        if (chosen := _subject(chosen)) and (other := _subject(other)):
            decision = f"prefer {chosen} over {other}"
            yield _hash(decision.lower()), Term(decision, TermKind.DECISION)


def _subject(words: str) -> str:
    """Return the first run of words that are not filler."""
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
