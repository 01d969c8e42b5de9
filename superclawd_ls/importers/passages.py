"""The text of one lesson, and where its file has it."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from superclawd_ls.importers.cues import FENCE
from superclawd_ls.model.limits import TEXT_BYTES
from superclawd_ls.presentation.wording import HEADING_STEP

_PIECE_CHARS = TEXT_BYTES // 8  # fits with its context, even at four bytes a character
_STARTS_BLOCK = re.compile(r"[|>]|```|~~~|\d+[.)]\s")


class Passage(NamedTuple):
    line: int
    headings: tuple[str, ...]  # the one or two that its text starts with
    lead: str  # shared with its neighbours: the lead-in, and a table's header
    rule: str  # its own words
    opener: str = ""  # a paragraph that announces this lesson and those after it

    @property
    def text(self) -> str:
        subject = f"{HEADING_STEP.join(self.headings)}:" if self.headings else ""
        body = f"{self.lead}\n{self.rule}" if self.lead else self.rule
        body = f"{self.opener}\n\n{body}" if self.opener else body
        return (subject + ("\n\n" if _STARTS_BLOCK.match(body) else "\n") + body).strip()


def within_limit(lesson: Passage) -> Iterator[Passage]:
    """Cut a lesson that is too large for one memory between lines, keeping code fenced."""
    if len(lesson.text.encode()) <= TEXT_BYTES:
        yield lesson
        return
    if len(lesson.lead) > _PIECE_CHARS // 2:
        lesson = lesson._replace(lead="", rule=f"{lesson.lead}\n{lesson.rule}")
    piece, fence, start = "", "", 0
    for number, whole_line in enumerate(lesson.rule.split("\n")):
        long = len(whole_line) > _PIECE_CHARS
        for line in textwrap.wrap(whole_line, _PIECE_CHARS) if long else [whole_line]:
            if piece and len(piece) + len(line) > _PIECE_CHARS:
                yield lesson._replace(line=lesson.line + start, rule=(piece + fence).rstrip())
                piece, start = f"{fence}\n" if fence else "", number
            piece += f"{line}\n"
        if marker := FENCE.match(whole_line):
            fence = "" if fence and marker[1].startswith(fence) else fence or marker[1]
    yield lesson._replace(line=lesson.line + start, rule=piece.rstrip())
