"""Guards in a rule file: `<!-- guard: {...} -->` after the rule that each belongs to."""

import json
import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from superclawd_ls.importers import cues
from superclawd_ls.importers.markdown_blocks import code_lines
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.file_syntax import GUARD_COMMENT, GUARD_COMMENT_LINES
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.guard_json import definition_of, read_guard
from superclawd_ls.model.words import WORD

_CLOSING = "-->"
_HEADING = re.compile(r"\s{0,3}#{1,6}\s")


class GuardComment(NamedTuple):
    line: int  # its first, from 1
    last_line: int
    content: str | None  # None if it is never closed
    above: str  # the nearest line of prose or code above it

    def guard(self) -> Guard:
        if self.content is None:
            raise InvalidInput(f"the comment does not end with {_CLOSING}")
        return read_guard(self.content)


class WithoutGuards(NamedTuple):
    text: str
    line_numbers: list[int]  # in the file, of each line of `text`
    comments: list[GuardComment]


def take_out_guards(text: str) -> WithoutGuards:
    """Remove the guards' lines. Blanking them would split the list or paragraph around them."""
    lines = text.split("\n")
    if not GUARD_COMMENT.search(text):
        return WithoutGuards(text, list(range(1, len(lines) + 1)), [])
    code, above = code_lines(text), ""
    kept: dict[int, str] = {}
    comments: list[GuardComment] = []
    for at, line in enumerate(lines):
        if comments and at < comments[-1].last_line:
            continue
        opening = None if at in code else GUARD_COMMENT.search(line)
        if opening and line.count("`", 0, opening.start()) % 2:  # quoted in a code span
            opening = None
        before = line[: opening.start()].rstrip() if opening else line
        if _words(before) and (at in code or not before.lstrip().startswith("<")):
            above = before
        if opening:
            last, content, after = _rest_of_comment(lines, at, opening.end())
            comments.append(GuardComment(at + 1, last + 1, content, above))
            before = f"{before} {after}".rstrip() if before else after
        if not opening or before.strip("> "):
            kept[at + 1] = before
    return WithoutGuards("\n".join(kept.values()), list(kept) or [1], comments)


def rule_of(comment: GuardComment, starts: Sequence[int], texts: Sequence[str]) -> int | None:
    """Return the index of the lesson that holds the line above the comment, if one does.

    After a heading or a lead-in, that is the lesson which follows.
    """
    following = bisect_right(starts, comment.line)
    nearest = [following] if _HEADING.match(comment.above) else [following - 1, following]
    nearest = [at for at in nearest if 0 <= at < len(texts)]
    # A long lead-in's first sentences are a lesson of their own.
    wordings = filter(None, map(_words, [comment.above, *cues.sentences(comment.above)[:1]]))
    return next((at for above in wordings for at in nearest if above in _words(texts[at])), None)


def comment_for(guard: Guard) -> str:
    """Return the comment in ASCII, which suits a file in any encoding but UTF-16."""
    content = json.dumps(definition_of(guard))
    return f"<!-- guard: {re.sub(r'(--!?)>', _escaped_end, content)} {_CLOSING}"


def place_after(text: str, first_line: int, rule: str) -> tuple[int, str]:
    """Return the last line of a rule and its guards, and the indent for another guard there."""
    lines, without, last = text.split("\n"), take_out_guards(text), first_line
    for number, line in zip(without.line_numbers, without.text.split("\n"), strict=True):
        if number > first_line and line.strip():
            if line.strip() not in rule:
                break
            last = number
    for comment in without.comments:
        is_alone = comment.line not in without.line_numbers
        if comment.line == last or (is_alone and comment.line == last + 1):
            last = comment.last_line
    if all(line.lstrip().startswith("|") for line in [*lines, ""][last - 1 : last + 1]):
        raise InvalidInput("its rule is a row of a table, which a comment would cut in two")
    marker = cues.LIST_MARKER.match(lines[first_line - 1])
    return last, " " * (marker.end() if marker else 0)


def _rest_of_comment(lines: Sequence[str], at: int, column: int) -> tuple[int, str | None, str]:
    """Return the index of the comment's last line, its content, and the text after it."""
    ahead = [lines[at][column:], *lines[at + 1 : at + GUARD_COMMENT_LINES]]
    for step, line in enumerate(ahead):
        if step and (not line.strip() or line.lstrip().startswith("<!--")):
            break
        content, closing, after = line.rpartition(_CLOSING)
        if closing:
            return at + step, "\n".join([*ahead[:step], content]).strip(), after.strip()
    return at, None, ""


def _escaped_end(found: re.Match[str]) -> str:
    return rf"{found[1]}\u003e"


def _words(text: str) -> str:
    marker = cues.LIST_MARKER.match(text)
    return " ".join(WORD.findall(text[marker.end() if marker else 0 :].casefold()))
