"""Splits Markdown into lessons that each make sense alone.

A paragraph, a list item or a table row is one lesson. It keeps its subject, its lead-in, and the
code and remarks that follow it. lists.py says which lists stay whole.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from superclawd_ls.importers import cues, lists
from superclawd_ls.importers.headings import heading_name, subject_of
from superclawd_ls.importers.markdown_blocks import Block, read_blocks
from superclawd_ls.importers.passages import Passage, within_limit
from superclawd_ls.presentation.wording import shorten

_ITEM_CHARS = 4000  # an item that is longer is split at its sub-points, like one that is a topic
_AFTERWORD_CHARS = 600  # a paragraph this short joins even a long lesson, if it refers to it
_REPEATED_CHARS = 120  # of a longer lead-in, only the last sentence is repeated
_LEAD_CHARS = 300
_HEADING_CHARS = 200
_SECOND_ITEM = re.compile(r"\n[-*+] ")
_NUMBERED = re.compile(r"(?i)\W*(?:step )?\d")


def split_lessons(text: str, subject: str = "") -> Iterator[Passage]:
    """Yield the lessons in `text`. `subject` is the heading for text that has none."""
    opener = None
    for lesson in _passages(text, subject):
        is_opener = len(lesson.rule) <= _AFTERWORD_CHARS and cues.only_announces(lesson.rule)
        if opener:
            yield from within_limit(lesson._replace(opener=opener.rule))
            opener = None
        elif is_opener and not lesson.lead:
            opener = lesson
        else:
            yield from within_limit(lesson)
    if opener:
        yield opener


def _passages(text: str, subject: str) -> Iterator[Passage]:
    blocks = read_blocks(text)
    all_headings = [block for block in blocks if block.kind == "heading"]
    counts = Counter(heading_name(heading.text) for heading in all_headings)
    repeated = {name for name, count in counts.items() if count > 1}
    title_line = all_headings[0].line if all_headings and all_headings[0].level == 1 else None
    for headings, body in _sections(blocks):
        names = [heading.name for heading in headings] or [heading_name(subject)]
        titled = bool(headings) and headings[0].line == title_line
        context = "\n".join(heading.lead for heading in headings if heading.lead)
        for lesson in _Section(subject_of(names, repeated, titled=titled), context).split(body):
            if any(character.isalnum() for character in lesson.rule):
                yield lesson


class _Heading(NamedTuple):
    level: int
    line: int
    name: str
    lead: str  # the words above it that say when it and its siblings apply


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
        carried = []
        if headings and headings[-1].level < block.level and body and _is_lead_in(body[-1]):
            are_steps = _NUMBERED.match(block.text) and cues.is_instruction(body[-1].text)
            if are_steps or cues.limits_what_follows(body[-1].text):
                lead = body.pop().text if following else ""
            else:  # it may have nothing to do with later headings
                carried = [body.pop()._replace(kind="preface")]
        yield headings, body
        outer = (heading for heading in headings if heading.level < block.level)
        headings = [*outer, _Heading(block.level, block.line, heading_name(block.text), lead)]
        body = carried
    yield headings, body


def _is_lead_in(block: Block) -> bool:
    short = block.kind in ("prose", "preface") and len(block.text) <= _LEAD_CHARS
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
        if blocks and blocks[0].kind == "preface":
            return self._split_after(blocks[0], blocks[1:])
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if block.kind == "break":
                self._flush()
                self._last = None
            elif block.kind == "prose":
                self._take_prose(block, following.kind if following else None)
            elif block.kind == "code" or self._is_one_lesson(block):
                self._add(block)
            else:
                self._add_parts(block)
        self._flush()
        return self._lessons

    def _split_after(self, preface: Block, blocks: Sequence[Block]) -> list[Passage]:
        """Split the blocks, and put a lead-in from above their heading before the first lesson."""
        if not (lessons := self.split(blocks)):
            return [Passage(preface.line, self._headings, self._context, preface.text)]
        lead = f"{preface.text}\n{lessons[0].lead}".strip()
        return [lessons[0]._replace(lead=lead), *lessons[1:]]

    def _is_one_lesson(self, block: Block) -> bool:
        lead = self._waiting[-1].text if self._waiting else ""
        # Repeated before each item, a lead-in such as "That means:" would refer to nothing.
        if self._last and cues.continues(lead) and len(block.text) <= lists.GROUP_CHARS:
            return True
        return lists.belongs_together(block, lead, " ".join(self._headings))

    def _take_prose(self, block: Block, following: str | None) -> None:
        opens_with_link = following == "prose" and not self._lessons and cues.is_pointer(block.text)
        if rules := lists.one_rule_a_line(block):
            self._add_parts(rules)
        elif following == "code" or cues.introduces(block.text) or opens_with_link:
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
        is_example = block.kind == "code" and len(blocks) == 2 and cues.is_bold(blocks[0].text)
        first = block if is_example and cues.continues(blocks[0].text) else blocks[0]
        if self._joins_previous(first, len(text), remark):
            previous = self._lessons[-1]
            self._lessons[-1] = previous._replace(rule=f"{previous.rule}\n\n{text}")
        else:
            self._append(blocks[0].line, "", text)
        self._waiting, self._last = [], block

    def _joins_previous(self, first: Block, length: int, remark: bool) -> bool:
        if self._last is None:
            return False
        is_afterword = first.kind == "prose" and length <= _AFTERWORD_CHARS
        length += len(self._lessons[-1].rule)
        if first.kind == "code" or (is_afterword and cues.continues(first.text)):
            return length <= _ITEM_CHARS
        if first.kind != "prose" or length > lists.GROUP_CHARS:
            return False
        if cues.continues(first.text) or lists.goes_on_with_a_story(first.text):
            return True
        if cues.is_one_sentence(self._last.text, first.text) and self._last.kind == "prose":
            return True
        if self._waiting or not remark:
            return False
        needs_explaining = self._last.kind == "code" or cues.is_bold(self._last.text)
        explains = needs_explaining and not cues.is_rule(first.text)
        return explains or cues.is_label(first.text) or cues.is_pointer(first.text)

    def _add_parts(self, block: Block) -> None:
        lead = self._take_lead()
        if block.kind == "table":
            header = "\n".join(block.text.split("\n")[:2])
            lead = f"{lead}\n\n{header}".lstrip()
        for part in block.parts if block.kind == "table" else lists.independent_items(block):
            if block.kind == "table" or not self._add_sub_points(part, lead):
                is_single = not _SECOND_ITEM.search(part.text)
                alone = not (lead or self._context) and block.kind == "bullets" and is_single
                self._append(
                    part.line, lead, cues.without_marker(part.text) if alone else part.text
                )
        # An example after a list is about its last item; a remark is about all of it.
        self._last = block.parts[-1] if block.kind != "table" and block.parts else None

    def _take_lead(self) -> str:
        """Return what to repeat before each item. The rest of a long lead-in is said only once."""
        lead = "\n\n".join(block.text for block in self._waiting)
        if len(lead) > _REPEATED_CHARS:
            *before, last = self._waiting
            lead = cues.last_sentence(last.text)
            opening = last.text.removesuffix(lead).rstrip()
            if len(lead) > _LEAD_CHARS or opening.count("**") % 2:
                lead, opening = shorten(lead, _LEAD_CHARS), last.text
            self._waiting = [*before, last._replace(text=opening)] if opening else before
            if all(cues.is_label(block.text) for block in self._waiting) and opening != last.text:
                lead = "\n\n".join(block.text for block in (*before, last))
            else:
                self._flush()
        self._waiting = []
        return lead

    def _add_sub_points(self, item: Block, lead: str) -> bool:
        """Add the sub-points of a topic or a long item, and return whether it had any."""
        text = cues.without_marker(item.text)
        is_topic = "\n" in text and cues.is_label(text.partition("\n")[0])
        if not (is_topic or len(text) > _ITEM_CHARS) or _SECOND_ITEM.search(item.text):
            return False
        has_room = text != item.text and len(self._context) <= _LEAD_CHARS
        blocks = read_blocks(text, item.line) if has_room else []
        if len(blocks) < 2 or blocks[0].kind != "prose" or len(blocks[0].text) > _LEAD_CHARS:
            return False
        is_whole = blocks[1].kind != "bullets" or lists.belongs_together(blocks[1], blocks[0].text)
        if is_whole and len(text) <= _ITEM_CHARS:
            return False
        context = "\n".join(filter(None, [self._context, lead, blocks[0].text]))
        self._lessons += _Section(self._headings, context).split(blocks[1:])
        return True

    def _append(self, line: int, lead: str, rule: str) -> None:
        lead = "\n".join(filter(None, [self._context, lead]))
        self._lessons.append(Passage(line, self._headings, lead, rule))
