"""Cheap tests on a file's words, which spare parsing it.

A Bloom filter rules out files that cannot hold a pin's code. A MinHash recognises a moved file.
"""

import functools
import re
import zlib
from collections import Counter
from collections.abc import Iterable

from superclawd_ls.code import shapes
from superclawd_ls.model.pins import Pin, Trace

_BLOOM_BITS = 8192
_CLUES = 12
_MINHASH_SIZE = 96
_WORD_BYTE = re.compile(r"[A-Za-z0-9_\x80-\xff]")
_SPACES = bytes(byte if _WORD_BYTE.match(chr(byte)) else 32 for byte in range(256))
_FEWEST_CLUES = 3
_ENOUGH_SHARE = 0.6  # of the rare words

Words = tuple[bytes, ...]


def words_in(text: str) -> set[bytes]:
    return set(text.encode(errors="replace").translate(_SPACES).split())


def bloom_filter(words: Iterable[bytes]) -> int:
    """Return a 1 kB Bloom filter of the words, with one hash function."""
    bits = bytearray(b"0" * _BLOOM_BITS)
    for code in map(zlib.crc32, words):
        bits[code % _BLOOM_BITS] = ord("1")
    return int(bits, 2)


def bloom_filter_of(text: str) -> int:
    return bloom_filter(words_in(text))


class Clues:
    """The words that a file must have to be worth searching for a pin's code."""

    def __init__(self, rare: Words, literal: Words, name: Words) -> None:
        self.rare = rare  # from the enclosing symbol; some survive an edit
        self.literal = literal  # from a fragment, longest first; all survive a move
        self.name = name
        self.words = frozenset((*rare, *literal, *name))

    @functools.cached_property
    def _bloom_filters(self) -> list[int]:
        """Made late, as only a search of the whole checkout needs them."""
        return [bloom_filter(words) for words in (self.rare, self.literal, self.name)]

    def score(self, bits: int) -> float:
        """Score a file by its Bloom filter. 0 means that it is not worth parsing."""
        rare, literal, name = self._bloom_filters
        share = (rare & bits).bit_count() / (len(self.rare) or 1)
        return self._score(share, literal & bits == literal, name & bits == name)

    def are_among(self, words: set[bytes], share: float) -> bool:
        """Test a file's exact words, with no false positives. `share` is their `share_of`."""
        has_literal, has_name = words.issuperset(self.literal), words.issuperset(self.name)
        return self._score(share if self.rare else 0.0, has_literal, has_name) > 0

    def _score(self, share: float, has_literal: bool, has_name: bool) -> float:
        has_literal, has_name = has_literal and bool(self.literal), has_name and bool(self.name)
        is_enough = has_literal or share >= _ENOUGH_SHARE or (has_name and (share or not self.rare))
        return share + has_name + has_literal if is_enough else 0.0

    def share_of(self, words: set[bytes]) -> float:
        """Return the share of the rare words that are among these words."""
        return len(words.intersection(self.rare)) / len(self.rare) if self.rare else 1.0


@functools.lru_cache(maxsize=20_000)
def clues_of(pin: Pin) -> Clues:
    trace = pin.trace or Trace()
    literal = []
    if trace.span:
        body = shapes.unpack(trace.shape)[slice(*trace.span)]
        literal = sorted(tokens_in(pin.code or "", body), key=lambda word: (-len(word), word))
    rare = tuple(word.encode(errors="replace") for word in trace.clues)
    return Clues(rare, tuple(literal[:_CLUES]), tuple(words_in(pin.symbol or "")))


def rare_words(code: str, shape: str, name: str, rest: str) -> tuple[tuple[str, ...], bool]:
    """Return the code's words that are rarest in `rest`, and whether they may occur there too."""
    elsewhere = Counter(rest.encode(errors="replace").translate(_SPACES).split())
    words = tokens_in(code, shape) - words_in(name)
    ranked = sorted(words, key=lambda word: (elsewhere[word], -len(word), word))[:_CLUES]
    exclusive = [word for word in ranked if not elsewhere[word]]
    chosen = exclusive if len(exclusive) >= _FEWEST_CLUES else ranked[: _FEWEST_CLUES + 1]
    return tuple(word.decode() for word in chosen), chosen is not exclusive


def tokens_in(code: str, shape: str) -> set[bytes]:
    """Return the code's words that are whole tokens, and so not inside a comment or a string."""
    return {word for word in words_in(code) if len(word) > 1 and shapes.hashed_word(word) in shape}


def minhash(text: str) -> str:
    """Return a bottom-k MinHash of the text's words, with one character for each hash."""
    return "".join(sorted({shapes.hashed_word(word) for word in words_in(text)})[:_MINHASH_SIZE])


def minhash_similarity(one: str, other: str) -> float:
    """Estimate the Jaccard similarity of two texts' words from their MinHashes."""
    lowest = sorted({*one, *other})[:_MINHASH_SIZE]
    return sum(each in one and each in other for each in lowest) / (len(lowest) or 1)
