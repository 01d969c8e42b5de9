"""What is indexed for a text, and what is looked up for a query.

SQLite's tokenizer finds plain words. Everything that it would lose is added as *pieces*: the
parts of `parseConfig`, the punctuation of `C++`, and character pairs for scripts without spaces.
"""

import re
import unicodedata
from collections.abc import Iterator

from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.model.record import Record
from superclawd_ls.model.words import (
    MARKS,
    STOP_WORDS,
    UNSPACED_RUN,
    WORD,
    bigrams,
    camel_case_parts,
)

_QUERY_HEAD_CHARS = 1500
_QUERY_TAIL_CHARS = 500
_QUERY_TERMS = 64
_FEW_TERMS = 4  # with fewer, too many texts tie
_LITERAL_CHARS = 80

_IDENTIFIER = lazy_pattern(rf"\w[\w{MARKS}]*")
_CHUNK = lazy_pattern(r"[^\s\"'`,;()\[\]{}。、，‘’“”]+")
# SQLite's stemmer keeps `expiry`, `delivery` and `recovery` apart from their verbs.
_VERB_IN_NOUN = lazy_pattern(r"\b([a-z]{3,}[ei]r)(?:y|ies)\b", re.IGNORECASE)
_PUNCTUATION = lazy_pattern(r"[\W_]")


def meaning_text(record: Record) -> str:
    """Return the text that is embedded for a memory."""
    if record.title and record.title not in record.text:
        return f"{record.title}\n{record.text}"
    return record.text


def index_columns(record: Record) -> tuple[str, str]:
    """Return a memory's two columns in the keyword index: its words and its pieces."""
    places = (part for pin in record.pins for part in (pin.path, pin.symbol) if part)
    text = _normalised("\n".join((meaning_text(record), *record.tags, *places)))
    spaced = UNSPACED_RUN.sub(" ", text)
    singles = (character for run in UNSPACED_RUN.findall(text) for character in run)
    pieces = [
        *_identifier_pieces(spaced),
        *_VERB_IN_NOUN.findall(spaced),
        *(_escaped(end) for literal in _literals(spaced) for end in _path_endings(literal)),
        *bigrams(text),
        *singles,
    ]
    return spaced, " ".join(pieces)


def bounded(query: str) -> str:
    """Cut a long query to its start and end, as people ask before or after what they paste."""
    if len(query) > _QUERY_HEAD_CHARS + _QUERY_TAIL_CHARS:
        query = f"{query[:_QUERY_HEAD_CHARS]} {query[-_QUERY_TAIL_CHARS:]}"
    return query.encode(errors="replace").decode().replace("\0", " ")


def query_terms(query: str) -> dict[str, str]:
    """Return the terms to look up, each with the spelling to show when it matches."""
    text = _normalised(bounded(query))
    spaced = UNSPACED_RUN.sub(" ", text)
    words = [word.lower() for word in (*WORD.findall(spaced), *_identifier_pieces(spaced))]
    terms = {_escaped(literal): literal for literal in _literals(spaced)}
    terms |= {noun[1].lower(): noun[0].lower() for noun in _VERB_IN_NOUN.finditer(spaced)}
    terms |= {pair: pair for pair in bigrams(text)}
    terms |= {run: run for run in UNSPACED_RUN.findall(text) if len(run) == 1}
    terms = {word: word for word in words if word not in STOP_WORDS} | terms
    return dict(list((terms or {word: word for word in words}).items())[:_QUERY_TERMS])


def file_name_phrase(name: str) -> str:
    """Return a phrase that finds every memory that mentions this file name."""
    name = _normalised(name)
    return next(bigrams(name), None) or UNSPACED_RUN.sub(" ", name)


def prefix_filter_terms(words: set[str], least_overlap: float) -> list[str]:
    """Return terms of which any text with this much Jaccard overlap has at least one.

    Such a text can lack only so many of the words, so one more than that is enough. The longest are
    taken, as they tend to be rare, and rare words are quick to look up.
    """
    enough = max(_FEW_TERMS, int(len(words) * (1 - least_overlap)) + 1)
    return longest_terms(words, min(enough, _QUERY_TERMS))


def longest_terms(words: set[str], count: int) -> list[str]:
    longest = sorted(words, key=lambda word: (-len(word), word))
    return [_normalised(word) for word in longest[:count]]


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _identifier_pieces(text: str) -> Iterator[str]:
    """Give `parseConfig` and `parse_config` the same three terms."""
    for identifier in _IDENTIFIER.findall(text):
        words = WORD.findall(identifier)
        if len(words) > 1:
            yield "".join(words)
        for word in words:
            if len(parts := camel_case_parts(word)) > 1:
                yield from parts


def _literals(text: str) -> Iterator[str]:
    """Yield chunks whose punctuation has meaning: `C++`, `-rf`, `src/a.py`, `1.0.21`, `=>`."""
    for chunk in _CHUNK.findall(text):
        if WORD.search(chunk):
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


def _escaped(literal: str) -> str:
    # The final digit stops SQLite from stemming the term.
    return _PUNCTUATION.sub(lambda sign: f"0x{ord(sign[0]):x}", literal.lower()) + "0"
