"""Splits Markdown into lessons that each make sense alone.

A paragraph, a list item or a table row is one lesson. It keeps its headings, its lead-in, and the
code and remarks that follow it. A list of mere names, or of steps, stays whole.
"""

import re
import statistics
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from superclawd_ls.importers import cues
from superclawd_ls.importers.markdown_blocks import Block, read_blocks
from superclawd_ls.model.limits import TEXT_BYTES
from superclawd_ls.presentation.wording import shorten

_GROUP_CHARS = 1500  # a list or table that is longer is split, however terse its parts
_ITEM_CHARS = 4000  # an item that is longer is split at its own sub-points
_LEAD_CHARS = 300  # of a longer lead-in, only the last sentence is repeated
_HEADING_CHARS = 200
_PHRASE_WORDS = 6
_NAME_WORDS = 2
_TERSE_ROW_WORDS = 8
_PIECE_CHARS = TEXT_BYTES // 8  # fits with its context, even at four bytes a character
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_STARTS_BLOCK = re.compile(r"[|>]|```|~~~|\d+[.)]\s")


class Passage(NamedTuple):
    line: int
    headings: tuple[str, ...]
    lead: str  # shared with its neighbours: the lead-in, and a table's header
    rule: str  # its own words
    gist: str  # what its title is made from

    @property
    def text(self) -> str:
        trail = f"{' > '.join(self.headings)}:" if self.headings else ""
        body = f"{self.lead}\n{self.rule}" if self.lead else self.rule
        return (trail + ("\n\n" if _STARTS_BLOCK.match(body) else "\n") + body).strip()


def split_lessons(text: str, subject: str = "") -> Iterator[Passage]:
    """Yield the lessons in `text`. `subject` is the heading for text that has none."""
    for headings, blocks in _sections(read_blocks(text)):
        trail = cues.heading_trail([heading.text for heading in headings] or [subject])
        context = "\n".join(heading.lead for heading in headings if heading.lead)
        for lesson in _Section(trail, context).split(blocks):
            if any(character.isalnum() for character in lesson.rule):
                yield from _within_limit(lesson)


class _Heading(NamedTuple):
    level: int
    text: str
    lead: str  # the words above it that introduce it and its siblings


def _sections(blocks: Sequence[Block]) -> Iterator[tuple[list[_Heading], list[Block]]]:
    headings: list[_Heading] = []
    body: list[Block] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind != "heading":
            body.append(block)
            continue
        if _is_prose(block, following):
            yield headings, body
            headings = [heading for heading in headings if heading.level < block.level]
            body = [block._replace(kind="prose")]
            continue
        lead = next((heading.lead for heading in headings if heading.level == block.level), "")
        if headings and headings[-1].level < block.level and body and _is_lead_in(body[-1]):
            lead = body.pop().text
        yield headings, body
        outer = (heading for heading in headings if heading.level < block.level)
        headings, body = [*outer, _Heading(block.level, block.text, lead)], []
    yield headings, body


def _is_lead_in(block: Block) -> bool:
    short = block.kind == "prose" and len(block.text) <= _LEAD_CHARS
    return short and block.text.endswith((":", "："))


def _is_prose(heading: Block, following: Block | None) -> bool:
    """Whether a heading is really a sentence, as when people use `#` to start a comment."""
    empty = not following or (following.kind == "heading" and following.level <= heading.level)
    return len(heading.text) > _HEADING_CHARS or (empty and cues.is_statement(heading.text))


class _Section:
    """Splits the blocks under one heading."""

    def __init__(self, headings: tuple[str, ...], context: str = "") -> None:
        self._headings = headings
        self._context = context
        self._lessons: list[Passage] = []
        self._waiting: list[Block] = []  # paragraphs that introduce what comes next
        self._last: Block | None = None  # the last block of a lesson that can still grow

    def split(self, blocks: Sequence[Block]) -> list[Passage]:
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if block.kind == "break":
                self._flush()
                self._last = None
            elif block.kind == "prose":
                self._take_prose(block, following.kind if following else None)
            elif block.kind == "code" or _belongs_together(block, introduced=bool(self._waiting)):
                self._add(block)
            else:
                self._add_parts(block)
        self._flush()
        return self._lessons

    def _take_prose(self, block: Block, following: str | None) -> None:
        if rules := _one_rule_a_line(block):
            self._add_parts(rules)
        elif following == "code" or cues.introduces(block.text):
            self._waiting.append(block)
        else:
            self._add(block, remark=following not in ("bullets", "steps", "table"))

    def _flush(self) -> None:
        """Add the waiting paragraphs as a lesson, since nothing followed for them to introduce."""
        untagged = [block for block in self._waiting if not cues.is_tag(block.text)]
        if untagged:
            self._waiting = untagged[:-1]
            self._add(untagged[-1], remark=True)
        self._waiting = []

    def _add(self, block: Block, *, remark: bool = False) -> None:
        blocks = [*self._waiting, block]
        text = "\n\n".join(each.text for each in blocks)
        if self._joins_previous(blocks[0], len(text), remark):
            previous = self._lessons[-1]
            self._lessons[-1] = previous._replace(rule=f"{previous.rule}\n\n{text}")
        else:
            self._append(blocks[0].line, "", text, _gist(blocks))
        self._waiting, self._last = [], block

    def _joins_previous(self, first: Block, length: int, remark: bool) -> bool:
        if self._last is None:
            return False
        length += len(self._lessons[-1].rule)
        if first.kind == "code":
            return length <= _ITEM_CHARS
        explains_code = remark and not self._waiting and self._last.kind == "code"
        depends_on_previous = first.kind == "prose" and (
            cues.continues(first.text)
            or (explains_code and not cues.is_rule(first.text))
            or (remark and not self._waiting and cues.is_label(first.text))
        )
        return depends_on_previous and length <= _GROUP_CHARS

    def _add_parts(self, block: Block) -> None:
        lead = self._take_lead()
        if block.kind == "table":
            header = "\n".join(block.text.split("\n")[:2])
            lead = f"{lead}\n\n{header}".lstrip()
        for part in block.parts:
            if len(part.text) > _ITEM_CHARS and block.kind != "table":
                self._add_long_item(part, lead)
            else:
                alone = not (lead or self._context) and block.kind == "bullets"
                rule = _without_marker(part.text) if alone else part.text
                self._append(part.line, lead, rule, _part_gist(part, block, lead))
        # An example after a list is about its last item; a remark is about all of it.
        self._last = block.parts[-1] if block.kind != "table" and block.parts else None

    def _take_lead(self) -> str:
        lead = "\n\n".join(block.text for block in self._waiting)
        if len(lead) > _LEAD_CHARS:
            self._flush()
            lead = shorten(cues.last_sentence(lead), _LEAD_CHARS)
        self._waiting = []
        return lead

    def _add_long_item(self, item: Block, lead: str) -> None:
        text = _without_marker(item.text)
        has_room = text != item.text and len(self._context) <= _LEAD_CHARS
        blocks = read_blocks(text, item.line) if has_room else []
        if len(blocks) < 2 or blocks[0].kind != "prose" or len(blocks[0].text) > _LEAD_CHARS:
            self._append(item.line, lead, item.text, item.text)
            return
        context = "\n".join(filter(None, [self._context, lead, blocks[0].text]))
        self._lessons += _Section(self._headings, context).split(blocks[1:])

    def _append(self, line: int, lead: str, rule: str, gist: str) -> None:
        lead = "\n".join(filter(None, [self._context, lead]))
        self._lessons.append(Passage(line, self._headings, lead, rule, gist))


def _belongs_together(block: Block, *, introduced: bool) -> bool:
    if len(block.text) > _GROUP_CHARS and block.parts:
        return False
    if len(block.parts) < 2:
        return introduced or block.kind != "bullets"
    if block.kind == "steps":
        return not _are_separate_rules(block.parts)
    words = statistics.median(
        cues.count_words(part.text.replace("|", " ") if block.kind == "table" else part.text)
        for part in block.parts
    )
    if block.kind == "table":
        return words <= _TERSE_ROW_WORDS
    statements = sum(cues.is_statement(part.text) for part in block.parts)
    terse = words <= (_PHRASE_WORDS if introduced else _NAME_WORDS)
    return terse and statements * 2 < len(block.parts)


def _are_separate_rules(items: Sequence[Block]) -> bool:
    """Whether numbered items are separate topics or rules, rather than steps of a procedure."""
    standing = sum(
        cues.is_standing_rule(item.text)
        or any(cues.LIST_MARKER.match(line) for line in item.text.split("\n")[1:] if line)
        for item in items
    )
    return standing * 2 >= len(items)


def _one_rule_a_line(block: Block) -> Block | None:
    """Return the paragraph as a list if it has one rule on each line, else None."""
    lines = block.text.split("\n")
    if len(lines) < 3 or not all(line[:1].isupper() for line in lines):
        return None
    if any(line.endswith(":") for line in lines):
        return None
    if sum(map(cues.is_rule, lines)) * 2 <= len(lines) or any(map(cues.continues, lines)):
        return None
    parts = (Block("prose", block.line + index, line) for index, line in enumerate(lines))
    return block._replace(kind="bullets", parts=tuple(parts))


def _without_marker(item: str) -> str:
    marker = cues.LIST_MARKER.match(item)
    if not marker:
        return item
    first, _, rest = item[marker.end() :].partition("\n")
    return f"{first}\n{textwrap.dedent(rest)}".strip()


def _gist(blocks: Sequence[Block]) -> str:
    untagged = [block for block in blocks if not cues.is_tag(block.text)]
    if not untagged or untagged[0].kind != "prose":
        return ""
    if len(untagged) > 1 and untagged[1].kind == "prose" and cues.is_label(untagged[0].text):
        return f"{untagged[0].text} {untagged[1].text}"
    return untagged[0].text


def _part_gist(part: Block, whole: Block, lead: str) -> str:
    if whole.kind == "table":
        cells = (cell.strip() for cell in re.split(r"(?<!\\)\|", part.text))
        return " — ".join(filter(None, cells))
    # "Never:" above "Push to main" must not become the title "Push to main".
    label = cues.plain(cues.last_sentence(lead)).rstrip(":：") if lead else ""
    if label and (cues.is_negative(label) or _is_brief_subject(label)):
        return f"{label}: {cues.plain(part.text)}"
    return part.text


def _is_brief_subject(label: str) -> bool:
    return cues.count_words(label) <= 4 and cues.names_a_subject(label)


def _within_limit(lesson: Passage) -> Iterator[Passage]:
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
        if marker := _FENCE.match(whole_line):
            fence = "" if fence and marker[1].startswith(fence) else fence or marker[1]
    yield lesson._replace(line=lesson.line + start, rule=piece.rstrip())
