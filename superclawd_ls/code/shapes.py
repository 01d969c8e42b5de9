"""Code as a *shape*: a string with one character for each token, and no layout or comments.

Finding code is then a substring search, and comparing it an edit distance.
"""

import base64
import functools
import hashlib
import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from superclawd_ls.code import distances

# Delimiters for structure that source code expresses by layout or by optional punctuation.
BEGIN, END = "\x01", "\x02"  # around a statement
OPEN, CLOSE = "\x03", "\x04"  # around an operator and its operands, with or without parentheses
DELIMITERS = BEGIN + END + OPEN + CLOSE

# A single punctuation character stands for itself. Operators and words are hashed.
_OPERATORS = range(0x80, 0x800)
_WORDS = range(0x800, 0xD800)
_WORD = re.compile(r"\w")
_ONLY_WORDS = dict.fromkeys(range(_WORDS.start))


class Tokens(NamedTuple):
    shape: str
    lines: list[int]  # of each token, 1-based

    def on_lines(self, first: int, last: int) -> tuple[int, int]:
        """Return the span of the tokens on these lines, without enclosing code's delimiters."""
        return self.trimmed(bisect_left(self.lines, first), bisect_right(self.lines, last))

    def trimmed(self, start: int, end: int) -> tuple[int, int]:
        shape = self.shape
        while start < end and (
            shape[start] in (END, OPEN, CLOSE, ",") or shape.startswith(BEGIN * 2, start)
        ):
            start += 1
        while start < end and (
            shape[end - 1] in (BEGIN, OPEN, CLOSE, ",") or shape.endswith(END * 2, 0, end)
        ):
            end -= 1
        return (start, end) if shape[start:end].strip(DELIMITERS) else (start, start)


@functools.lru_cache(maxsize=16384)
def letter(token: str) -> str:
    """Return the character that stands for a token in a shape."""
    is_word = _WORD.search(token) or token.startswith('"')
    if len(token) == 1 and token.isascii() and token.isprintable() and not is_word:
        return token
    codes = _WORDS if is_word else _OPERATORS
    return chr(codes[zlib.crc32(token.encode(errors="replace")) % len(codes)])


def hashed_word(word: bytes) -> str:
    return chr(_WORDS[zlib.crc32(word) % len(_WORDS)])


def words(shape: str) -> str:
    """Drop a shape's punctuation and operators, which make any two pieces of code look alike."""
    return shape.translate(_ONLY_WORDS)


def likeness(one: str, other: str) -> float:
    return distances.Indel.normalized_similarity(words(one) or one, words(other) or other)


def containment(part: str, whole: str) -> float:
    """Return the share of `part`'s words that occur in `whole` in the same order."""
    wanted = words(part)
    return distances.LCSseq.similarity(wanted, words(whole)) / len(wanted) if wanted else 0.0


def renamed(shape: str, old: str | None, new: str | None) -> str:
    """Replace each part of the qualified name `old` in a shape with that part of `new`."""
    if old and new and old != new:
        for was, now in zip(old.split(".")[::-1], new.split(".")[::-1], strict=False):
            shape = shape.replace(letter(was), letter(now))
    return shape


def occurrences(needle: str, shape: str) -> Iterator[int]:
    at = shape.find(needle) if needle else -1
    while at >= 0:
        yield at
        at = shape.find(needle, at + 1)


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


def pack(shape: str) -> str:
    return base64.b64encode(shape.encode("utf-16-be")).decode()


@functools.lru_cache(maxsize=1024)
def unpack(packed: str) -> str:
    try:
        return base64.b64decode(packed).decode("utf-16-be")
    except ValueError:  # a damaged pin matches nothing
        return ""
