"""A pin unpacked for a search, and what a search finds."""

from functools import cached_property
from typing import NamedTuple

from superclawd_ls.anchors import fragments
from superclawd_ls.anchors.fragments import Fragment
from superclawd_ls.code import shapes
from superclawd_ls.code.languages import first_reading_parses
from superclawd_ls.code.shapes import likeness, renamed
from superclawd_ls.code.source import SourceFile
from superclawd_ls.code.symbols import Symbol
from superclawd_ls.code.word_filters import Clues, clues_of
from superclawd_ls.model.pins import FIRST_READING, PINNED_CODE_CHARS, Pin, Trace, redacted_code
from superclawd_ls.model.redaction import PLACEHOLDER

SOME_CLUES = 0.4


class CodeMatch(NamedTuple):
    path: str
    first: int
    last: int
    symbol: str | None
    is_same: bool
    score: float = 1.0  # only for choosing between matches
    has_neighbours: bool = False  # some lines were found with the code that was around them


class PinQuery:
    """A pin on lines, unpacked for comparing with code."""

    def __init__(self, pin: Pin) -> None:
        self.pin = pin
        self.trace = pin.trace or Trace()
        self.shape = shapes.unpack(self.trace.shape)
        self.name = None if self.trace.as_text else pin.symbol
        self.height = (pin.end_line or 0) - (pin.start_line or 0)

    @cached_property
    def clues(self) -> Clues:
        return clues_of(self.pin)

    @cached_property
    def is_unparsed(self) -> bool:
        """Whether the pin's file had no grammar when the pin was made."""
        return self.trace.reading == FIRST_READING and not first_reading_parses(self.pin.path or "")

    def tokens(self, source: SourceFile, scope: Symbol | None = None) -> shapes.Tokens:
        """Return the tokens of a symbol or a file, read in the way that the pin was."""
        if self.trace.as_text:
            return source.plain_tokens
        return source.unparsed.tokens() if self.is_unparsed else source.tokens(scope)

    @cached_property
    def may_hold_secret(self) -> bool:
        """Whether release 0.1.0, if it made the pin, may have read other tokens than we do."""
        if (self.trace.neighbours, self.trace.blocks) != (None, None):  # it recorded neither
            return False
        code = self.pin.code or ""
        return len(code) >= PINNED_CODE_CHARS or PLACEHOLDER in redacted_code(code)

    def candidates(self, source: SourceFile) -> list[Symbol]:
        """Return the symbols that have the pin's name or enough of its rare words."""
        rare = self.clues.rare
        name = (self.name or "").rpartition(".")[2]
        if not rare:
            return source.symbols
        if self.clues.share_of(source.words) < SOME_CLUES:
            return source.called(name)
        present = [word.decode() for word in source.words.intersection(rare)]
        if self.trace.crowded and source.is_long:  # an exact copy is needed
            found = source.having([min(present, key=source.text.count)])
        else:
            found = source.having(present, SOME_CLUES * len(rare))
        return sorted({*found, *source.called(name)}, key=lambda symbol: symbol.first)

    def is_commonplace(self, source: SourceFile, times: int) -> bool:
        """Return whether many of the pin's rare words each occur more than `times` times."""
        common = sum(source.text.count(word) > times for word in self.trace.clues)
        return common >= SOME_CLUES * len(self.trace.clues)

    def fragment(self, scope_name: str | None = None) -> Fragment:
        """Return the pinned tokens, with their symbol's name changed to `scope_name`."""
        start, end = self.trace.span or (0, len(self.shape))
        return Fragment.cut(renamed(self.shape, self.name, scope_name), start, end)

    def likeness(self, symbol: Symbol, source: SourceFile) -> float:
        """Score a symbol from 0 to 1, ignoring a rename. Only identical code scores 1."""
        old = renamed(self.shape, self.name, symbol.name)
        new = renamed(source.tokens(symbol).shape, self.name, symbol.name)
        if old == new:
            return 1.0
        span = self.trace.span
        if span and fragments.CONTEXT in (span[0], len(old) - span[1]) and len(new) > len(old):
            return min(0.99, shapes.containment(old, new))  # only a part of the scope was recorded
        return min(0.99, likeness(old, new))
