"""Telling from its words alone which files are worth parsing, and which file is which."""

import functools
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from superclawd_ls.code import shapes
from superclawd_ls.model.pins import Pin, Trace

_BITS = 8192
_CLUES = 12
_SAMPLE = 96
_WORD = re.compile(r"[A-Za-z0-9_\x80-\U0010ffff]+")
_SPACES = bytes(byte if _WORD.match(chr(byte)) else 32 for byte in range(256))
_FEWEST_CLUES = 3
_MOST_CLUES = 0.6


def words_in(text: str) -> set[bytes]:
    return set(text.encode(errors="replace").translate(_SPACES).split())


def signature(words: Iterable[bytes]) -> int:
    """A bit for each word: a set that takes a kilobyte, and is sometimes wrong about having one."""
    bits = bytearray(b"0" * _BITS)
    for code in map(zlib.crc32, words):
        bits[code % _BITS] = ord("1")
    return int(bits, 2)


class Clues(NamedTuple):
    """The words that a text must have for a pin's code to be in it."""

    rare: tuple[bytes, ...]  # of the scope; some are left after an edit
    literal: tuple[bytes, ...]  # of a part of a scope, longest first; it is moved with all of them
    name: tuple[bytes, ...]
    signatures: tuple[int, ...]  # of those three
    words: frozenset[bytes]  # all of them

    def promise(self, bits: int) -> float:
        """From a file's signature. 0 for one that is not worth a look."""
        rare, literal, name = self.signatures
        share = (rare & bits).bit_count() / (len(self.rare) or 1)
        return self._promise(share, literal & bits == literal, name & bits == name)

    def are_among(self, words: set[bytes], share: float) -> bool:
        """As `promise`, without the false alarms of a signature. `share` is their `share_of`."""
        has_part, has_name = words.issuperset(self.literal), words.issuperset(self.name)
        return self._promise(share if self.rare else 0.0, has_part, has_name) > 0

    def _promise(self, share: float, has_part: bool, has_name: bool) -> float:
        has_part, has_name = has_part and bool(self.literal), has_name and bool(self.name)
        is_enough = has_part or share >= _MOST_CLUES or (has_name and (share or not self.rare))
        return share + has_name + has_part if is_enough else 0.0

    def share_of(self, words: set[bytes]) -> float:
        return len(words.intersection(self.rare)) / len(self.rare) if self.rare else 1.0


@functools.lru_cache(maxsize=20_000)
def clues_of(pin: Pin) -> Clues:
    trace = pin.trace or Trace()
    literal = []
    if trace.span:
        body = shapes.unpack(trace.shape)[slice(*trace.span)]
        literal = sorted(tokens_in(pin.code or "", body), key=lambda word: (-len(word), word))
    rare = tuple(word.encode(errors="replace") for word in trace.clues)
    groups = rare, tuple(literal[:_CLUES]), tuple(words_in(pin.symbol or ""))
    return Clues(*groups, tuple(map(signature, groups)), frozenset().union(*groups))


def rare_words(code: str, shape: str, name: str, rest: str) -> tuple[tuple[str, ...], bool]:
    """Those of the code that the rest of its file has least, and whether it has any of them."""
    elsewhere = Counter(rest.encode(errors="replace").translate(_SPACES).split())
    words = tokens_in(code, shape) - words_in(name)
    ranked = sorted(words, key=lambda word: (elsewhere[word], -len(word), word))[:_CLUES]
    exclusive = [word for word in ranked if not elsewhere[word]]
    chosen = exclusive if len(exclusive) >= _FEWEST_CLUES else ranked[: _FEWEST_CLUES + 1]
    return tuple(word.decode() for word in chosen), chosen is not exclusive


def tokens_in(code: str, shape: str) -> set[bytes]:
    """Comments may be reworded and strings split, so their words do not count."""
    return {word for word in words_in(code) if len(word) > 1 and shapes.hashed_word(word) in shape}


def sample(text: str) -> str:
    """The words with the lowest hashes, so that two samples have the same ones to compare."""
    return "".join(sorted({shapes.hashed_word(word) for word in words_in(text)})[:_SAMPLE])


def overlap(one: str, other: str) -> float:
    """From two samples, the share of all their texts' words that both have."""
    lowest = sorted({*one, *other})[:_SAMPLE]
    return sum(each in one and each in other for each in lowest) / (len(lowest) or 1)
