"""Telling from its words alone which files are worth parsing, and which file is which."""

import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from superclawd_ls.anchors import shapes
from superclawd_ls.model.pins import Pin

_BITS = 8192
_CLUES = 12
_SAMPLE = 96
_WORD = re.compile(r"[A-Za-z0-9_\x80-\U0010ffff]+")
_SPACES = bytes(byte if _WORD.match(chr(byte)) else 32 for byte in range(256))
_MOST_CLUES = 0.6
_SOME_CLUES = 0.25


def words_in(text: str) -> set[bytes]:
    return set(text.encode(errors="replace").translate(_SPACES).split())


def signature(words: Iterable[bytes]) -> int:
    """A bit for each word: a set that takes a kilobyte, and is sometimes wrong about having one."""
    bits = bytearray(b"0" * _BITS)
    for code in map(zlib.crc32, words):
        bits[code % _BITS] = ord("1")
    return int(bits, 2)


class Clues(NamedTuple):
    """The words that a file must have for a pin's code to be in it, as signatures."""

    code: int
    name: int

    def promise(self, file_signature: int) -> float:
        """0 for a file that is not worth a look."""
        share = (self.code & file_signature).bit_count() / (self.code.bit_count() or 1)
        has_name = bool(self.name) and self.name & file_signature == self.name
        is_enough = share >= _MOST_CLUES or (has_name and (share >= _SOME_CLUES or not self.code))
        return share + has_name if is_enough else 0.0


def clues_of(pin: Pin) -> Clues:
    shape = shapes.unpack(pin.trace.shape) if pin.trace else ""
    name = words_in(pin.symbol or "")
    in_code = words_in(pin.code or "") - name
    # Comments may have been reworded, so only words that were tokens count, if there are any.
    tokens = {word for word in in_code if shapes.letter(word.decode()) in shape} or in_code
    longest = sorted(tokens, key=lambda word: (-len(word), word))[:_CLUES]
    return Clues(signature(longest), signature(name))


def sample(text: str) -> str:
    """The words with the lowest hashes, so that two samples have the same ones to compare."""
    return "".join(sorted({shapes.hashed_word(word) for word in words_in(text)})[:_SAMPLE])


def overlap(one: str, other: str) -> float:
    """From two samples, the share of all their texts' words that both have."""
    lowest = sorted({*one, *other})[:_SAMPLE]
    return sum(each in one and each in other for each in lowest) / (len(lowest) or 1)
