"""What is indexed for a text, and what is looked up for a query.

SQLite's tokenizer finds plain words. Everything that it would lose is added as *pieces*: the
parts of `parseConfig`, the punctuation of `C++`, and character pairs for scripts without spaces.
"""

import re
import unicodedata
from collections.abc import Iterator

from superclawd_ls.model.record import Record

_QUERY_HEAD_CHARS = 1500
_QUERY_TAIL_CHARS = 500
_QUERY_TERMS = 64
_FEW_TERMS = 4  # with fewer, too many texts tie
_LITERAL_CHARS = 80

_UNSPACED = (
    "\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3130-\u318f\u3400-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002fa1f"
)
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(r"[^\W_]+")
_IDENTIFIER = re.compile(r"\w+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CHUNK = re.compile(r"[^\s\"'`,;()\[\]{}。、，‘’“”]+")
# SQLite's stemmer keeps `expiry`, `delivery` and `recovery` apart from their verbs.
_VERB_IN_NOUN = re.compile(r"\b([a-z]{3,}[ei]r)(?:y|ies)\b", re.IGNORECASE)
_PUNCTUATION = re.compile(r"[\W_]")

STOP_WORDS = frozenset(
    """a about an and are as at be been but by can could did do does for from had has have how i
    if in into is it its me my of on or our s should so t than that the their them then there
    these they this those to was we were what when where which who why will with would you your
    """.split()  # noqa: SIM905
)


def meaning_text(record: Record) -> str:
    """What a memory's vector is made from."""
    if record.title and record.title not in record.text:
        return f"{record.title}\n{record.text}"
    return record.text


def index_columns(record: Record) -> tuple[str, str]:
    """A memory's words and pieces."""
    places = (part for pin in record.pins for part in (pin.path, pin.symbol) if part)
    text = _normalised("\n".join((meaning_text(record), *record.tags, *places)))
    spaced = _UNSPACED_RUN.sub(" ", text)
    singles = (character for run in _UNSPACED_RUN.findall(text) for character in run)
    pieces = [
        *_identifier_pieces(spaced),
        *_VERB_IN_NOUN.findall(spaced),
        *(_spelled_out(end) for literal in _literals(spaced) for end in _path_endings(literal)),
        *_pairs(text),
        *singles,
    ]
    return spaced, " ".join(pieces)


def bounded(query: str) -> str:
    """The part of a query that is searched. People ask before or after what they paste."""
    if len(query) > _QUERY_HEAD_CHARS + _QUERY_TAIL_CHARS:
        query = f"{query[:_QUERY_HEAD_CHARS]} {query[-_QUERY_TAIL_CHARS:]}"
    return query.encode(errors="replace").decode().replace("\0", " ")


def query_terms(query: str) -> dict[str, str]:
    """The terms to look up, each with the spelling to show when it matches."""
    text = _normalised(bounded(query))
    spaced = _UNSPACED_RUN.sub(" ", text)
    words = [word.lower() for word in (*_WORD.findall(spaced), *_identifier_pieces(spaced))]
    terms = {_spelled_out(literal): literal for literal in _literals(spaced)}
    terms |= {noun[1].lower(): noun[0].lower() for noun in _VERB_IN_NOUN.finditer(spaced)}
    terms |= {pair: pair for pair in _pairs(text)}
    terms |= {run: run for run in _UNSPACED_RUN.findall(text) if len(run) == 1}
    terms = {word: word for word in words if word not in STOP_WORDS} | terms
    return dict(list((terms or {word: word for word in words}).items())[:_QUERY_TERMS])


def file_name_phrase(name: str) -> str:
    """A phrase that every text which mentions this file name contains."""
    name = _normalised(name)
    return next(_pairs(name), None) or _UNSPACED_RUN.sub(" ", name)


def word_overlap(first: str, second: str) -> float:
    return overlap(content_words(first), content_words(second))


def overlap(one: set[str], other: set[str]) -> float:
    """From 0 for no word in common to 1 for the same words."""
    return len(one & other) / len(one | other) if one or other else 0.0


def telltales(words: set[str], least_overlap: float) -> list[str]:
    """The terms to look up for texts that overlap so much with these words.

    Such a text lacks only so many of them, so one word more is enough to find it. The longest are
    taken, as they tend to be rare, and rare words are quick to look up.
    """
    enough = max(_FEW_TERMS, int(len(words) * (1 - least_overlap)) + 1)
    longest = sorted(words, key=lambda word: (-len(word), word))
    return [_normalised(word) for word in longest[: min(enough, _QUERY_TERMS)]]


def content_words(text: str) -> set[str]:
    words = _WORD.findall(_UNSPACED_RUN.sub(" ", text).lower())
    return {*words, *_pairs(text)} - STOP_WORDS


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _identifier_pieces(text: str) -> Iterator[str]:
    """Give `parseConfig` and `parse_config` the same three terms."""
    for identifier in _IDENTIFIER.findall(text):
        words = _WORD.findall(identifier)
        if len(words) > 1:
            yield "".join(words)
        for word in words:
            if not word.islower() and len(parts := _HUMP.split(word)) > 1:
                yield from parts


def _literals(text: str) -> Iterator[str]:
    """Chunks in which punctuation carries meaning: `C++`, `-rf`, `src/a.py`, `1.0.21`, `=>`."""
    for chunk in _CHUNK.findall(text):
        if _WORD.search(chunk):
            chunk = chunk.rstrip(".:!?*").lstrip("*").removeprefix("./")
        elif chunk.isascii() and len(chunk) < 2:
            continue
        if len(chunk) <= _LITERAL_CHARS and not _IDENTIFIER.fullmatch(chunk):
            yield chunk


def _path_endings(literal: str) -> Iterator[str]:
    yield literal
    parts = literal.split("/")
    for start in range(1, len(parts)):
        if not _IDENTIFIER.fullmatch(ending := "/".join(parts[start:])) and ending:
            yield ending


def _spelled_out(literal: str) -> str:
    # The closing digit keeps the stemmer's hands off it.
    return _PUNCTUATION.sub(lambda mark: f"0x{ord(mark[0]):x}", literal.lower()) + "0"


def _pairs(text: str) -> Iterator[str]:
    for run in _UNSPACED_RUN.findall(text):
        yield from (run[start : start + 2] for start in range(len(run) - 1))
