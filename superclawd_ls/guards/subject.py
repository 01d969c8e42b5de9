"""What the five matchers share: the text that they search, and the spans that they return."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple, Protocol

from superclawd_ls.guards.prefilter import Literals
from superclawd_ls.model.file_syntax import GUARD_COMMENT, GUARD_COMMENT_LINES
from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.system.shell import ShellCommand, commands_in

if TYPE_CHECKING:
    from superclawd_ls.guards.syntax_tree import SyntaxTree

_RULE_START = lazy_pattern(r"\s*(?:[-*+]|\d+[.)]|#+)\s")  # a list item or a heading
_SURROGATE = lazy_pattern("[\ud800-\udfff]")


class TextSpan(NamedTuple):
    start: int  # offsets in the subject's text, in characters
    end: int
    fix: str | None = None


class Subject:
    """A file's text, a shell line, a path or some output. It is parsed at most once, on demand."""

    def __init__(self, text: str, language: str | None = None) -> None:
        """Line ends become `\\n` and a byte order mark goes, which moves no line or column."""
        text = text.removeprefix("\ufeff")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.text = text if text.isascii() else _SURROGATE.sub("\ufffd", text)
        self.language = language
        self.window = (0, len(self.text))  # matchers may leave out what does not touch these lines

    @cached_property
    def syntax(self) -> "SyntaxTree":
        from superclawd_ls.guards.syntax_tree import SyntaxTree

        assert self.language
        return SyntaxTree(self.text, self.language)

    @property
    def is_parsed(self) -> bool:
        return "syntax" in vars(self)

    @cached_property
    def commands(self) -> list[ShellCommand]:
        return commands_in(self.text)

    def holds(self, literals: Literals) -> bool:
        return literals.occur_in(self._folded if literals.ignores_case else self.text)

    def position(self, offset: int) -> tuple[int, int]:
        """Return the 1-based line and the 0-based column."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1]

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def rule_lines(self) -> set[int]:
        """The lines of a rule file's guards and of their rules, which quote the mistake."""
        found: set[int] = set()
        for comment in GUARD_COMMENT.finditer(self.text):
            first = self.position(comment.start())[0]
            if first not in found:
                found.update(self._rule_above(first, found))
                found.update(self._comment_from(first))
        return found

    def _rule_above(self, comment_line: int, known: set[int]) -> list[int]:
        """Return a comment's line and those above it, up to the start of its rule."""
        numbers, has_prose = [], False
        for number in range(comment_line, 0, -1):
            line = self.line(number)
            if number in known or (has_prose and not line.strip()):
                break
            numbers.append(number)
            if _RULE_START.match(line):
                break
            has_prose = has_prose or bool(GUARD_COMMENT.split(line)[0].strip())
        return numbers

    def _comment_from(self, first: int) -> range:
        """Return the lines of the comment that opens on this one; none if it is never closed."""
        numbers = range(first, first + GUARD_COMMENT_LINES)
        last = next((number for number in numbers if "-->" in self.line(number)), 0)
        return range(first, last + 1)

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines[:-1]), initial=0))

    @cached_property
    def _folded(self) -> str:
        return self.text.casefold()


class Matcher(Protocol):
    """One guard, compiled. Making or using it raises `InvalidInput` if the guard is malformed."""

    def find(self, subject: Subject) -> list[TextSpan]:
        """Return the matches that the guard's `unless` does not excuse."""
