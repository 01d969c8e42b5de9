"""Streams the records of a JSON Lines file or a JSON array, in bounded memory.

The `json` module parses each record. ijson gives no line numbers, refuses trailing commas and
silently replaces a lone surrogate.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system.text_files import read_chunks

# Room for a memory of the largest size with a long history of edits.
_VALUE_CHARS = 16 * 1024 * 1024
_LOOKAHEAD_CHARS = 1024
_GAP = re.compile(r"[\s,\x1a]*")  # DOS tools end a file with Ctrl-Z
# `list --json` wraps its array in an object.
_ARRAY_START = re.compile(r'\[|(?P<wrapper>\{\s*"memories"\s*:\s*\[)')
_DECODER = json.JSONDecoder()


def read_values(path: Path) -> Iterator[tuple[int, object]]:
    """Yield each value with the number of the line on which it starts."""
    buffer = _Buffer(path)
    while buffer.skip_gap():
        if start := _ARRAY_START.match(buffer.text, buffer.position):
            buffer.advance(start.end())
            while not buffer.take("]"):
                yield buffer.line, buffer.value()
            if start["wrapper"] and not buffer.take("}"):
                raise buffer.problem('expected "}" after the list of memories')
        else:
            yield buffer.line, buffer.value()


def problem_at(path: Path, line: int, cause: object) -> InvalidInput:
    return InvalidInput(f"{path}, line {line}: {cause}")


class _Buffer:
    """A buffer over the part of a file that is loaded but not yet parsed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._chunks = read_chunks(path)
        self.text = ""
        self.position = 0
        self.line = 1

    def advance(self, position: int) -> None:
        self.line += self.text.count("\n", self.position, position)
        self.position = position

    def skip_gap(self) -> bool:
        """Move to the next value or bracket. Return False at the end of the file."""
        while True:
            gap = _GAP.match(self.text, self.position)
            assert gap
            self.advance(gap.end())
            if self._unread() >= _LOOKAHEAD_CHARS or not self._load():
                return self._unread() > 0

    def take(self, bracket: str) -> bool:
        if not self.skip_gap():
            raise self.problem(f'the file ends before its closing "{bracket}"')
        found = self.text.startswith(bracket, self.position)
        self.position += found
        return found

    def value(self) -> object:
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.position)
            except json.JSONDecodeError as error:
                # No token spans lines, so only an error on the last line can mean "read more".
                if self.text.find("\n", error.pos) < 0 and self._load():
                    continue
                raise self.problem(f"not valid JSON ({self._describe(error)})") from None
            except (RecursionError, ValueError):
                raise self.problem("a value is nested too deeply or a number is too long") from None
            self.advance(end)
            return value

    def problem(self, cause: str) -> InvalidInput:
        return problem_at(self._path, self.line, cause)

    def _describe(self, error: json.JSONDecodeError) -> str:
        cause = error.msg.removesuffix(" at")
        line = self.line + self.text.count("\n", self.position, error.pos)
        return f"{cause[0].lower()}{cause[1:]}" + (f" on line {line}" if line > self.line else "")

    def _unread(self) -> int:
        return len(self.text) - self.position

    def _load(self) -> bool:
        """Read more of the file, and return False at its end.

        The buffer at least doubles, so a long value is parsed only a few times.
        """
        unread = self._unread()
        if unread > _VALUE_CHARS:
            raise self.problem(f"one record is larger than {_VALUE_CHARS // 2**20} MB")
        pieces, added = [self.text[self.position :]], 0
        for chunk in self._chunks:
            pieces.append(chunk)
            added += len(chunk)
            if added > unread:
                break
        self.text, self.position = "".join(pieces), 0
        return added > 0
