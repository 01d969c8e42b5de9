"""Decides which items of a list or a table make sense alone, and which only together."""

import re
import statistics
from collections.abc import Callable, Sequence

from superclawd_ls.importers import cues
from superclawd_ls.importers.markdown_blocks import Block

GROUP_CHARS = 1500  # a list or table that is longer is split, however terse its parts
_PROCEDURE_CHARS = 4000
_EXPLANATION_CHARS = 700  # a list that explains one thing stays whole up to this length
_EXPLANATION_POINTS = 4  # and up to this many sentences
_PHRASE_WORDS = 6
_NAME_WORDS = 2
_TERSE_ROW_WORDS = 8

# The labels of the parts of one story, such as a problem, its cause and its solution.
_OPENS_STORY = re.compile(r"(?i)(?:problem|issue|symptoms?|error|question|q|bad|wrong) ?[:：]")
_CAUSE = re.compile(r"(?i)(?:root )?causes? ?[:：]")
_GOES_ON = re.compile(
    r"(?i)(?:solutions?|fix|workaround|resolution|remedy|action|actionable steps|detection"
    r"|diagnosis|result|effect|impact|prevention|benefits?|answer|a|good"
    r"|right|correct|原因|解决|対策) ?[:：]"
)
_PROCEDURE = re.compile(
    r"(?i)\b(?:adding|after|before|checklist|creating|flow|for|how|install\w*|order|process"
    r"|procedure|releas\w+|set ?up|start\w*|steps?|to|when|workflows?)\b|手順|步骤|流程"
)
_SEQUENCE = re.compile(r"(?i)\A\W*\d+\W+(?:first|then|next|finally|if not)\b|```")
_STEP_COLUMN = re.compile(r"(?i)\W{0,8}step\W{0,20}\|")
_ONLY_CODE = re.compile(r"[-*+] +`[^`]+`")
_DEFINITION = re.compile(r"(?:`[^`]+`|[\w./-]+)[^`:]{0,40}?(?::| [-–—]) ")


def belongs_together(block: Block, lead: str, subject: str = "") -> bool:
    """Whether a block is one lesson. `lead` is the paragraph that introduces it, if any."""
    parts, size = block.parts, len(block.text)
    if block.kind == "steps" and len(parts) > 1:
        return size <= _PROCEDURE_CHARS and not _are_separate_rules(parts, f"{subject} {lead}")
    if block.kind == "table" and _STEP_COLUMN.match(block.text) and size <= _PROCEDURE_CHARS:
        return True
    if size > GROUP_CHARS and parts:
        return False
    if len(parts) < 2:
        return bool(lead) or block.kind != "bullets"
    if block.kind == "table":
        return _median_words([row.text.replace("|", " ") for row in parts]) <= _TERSE_ROW_WORDS
    texts = [part.text for part in parts]
    if lead and all(map(_ONLY_CODE.fullmatch, texts)):  # examples of what the lead-in says
        return True
    words = _median_words(texts)
    if not _most(texts, cues.is_statement) and words <= (_PHRASE_WORDS if lead else _NAME_WORDS):
        return True
    if any(map(_is_in_a_story, texts)):
        is_short_story = size <= _EXPLANATION_CHARS and _is_one_story(texts)
        return is_short_story or len(independent_items(block)) == 1
    return size <= _EXPLANATION_CHARS and _is_one_explanation(texts, lead)


def independent_items(block: Block) -> list[Block]:
    """Return a list's items, each joined by those after it that depend on it."""
    items: list[Block] = []
    for part in block.parts:
        words = cues.plain(part.text)
        if items and len(items[-1].text) + len(part.text) <= GROUP_CHARS:
            is_cause = _CAUSE.match(words) and _OPENS_STORY.match(cues.plain(items[-1].text))
            if is_cause or _GOES_ON.match(words) or cues.continues(words):
                items[-1] = items[-1]._replace(text=f"{items[-1].text}\n{part.text}")
                continue
        items.append(part)
    return items


def one_rule_a_line(block: Block) -> Block | None:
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


def goes_on_with_a_story(text: str) -> bool:
    """Whether a paragraph is labelled as the cause or the solution of what stands before it."""
    words = cues.plain(text)
    return bool(_CAUSE.match(words) or _GOES_ON.match(words))


def _is_in_a_story(text: str) -> bool:
    return bool(_OPENS_STORY.match(cues.plain(text))) or goes_on_with_a_story(text)


def _is_one_story(texts: Sequence[str]) -> bool:
    labels = [cues.plain(text).partition(":")[0] for text in texts if _is_in_a_story(text)]
    return len(set(labels)) == len(labels) > 1 and not _most(texts, cues.is_standing_rule)


def _is_one_explanation(texts: Sequence[str], lead: str) -> bool:
    """Whether the items say how one thing works, or list its features."""
    if _most(texts, _is_rule_or_check) or cues.limits_what_follows(lead):
        return False
    words = _median_words(texts)
    if _most(texts, _is_definition):  # a glossary's entries stand alone
        return bool(lead) and words <= _TERSE_ROW_WORDS
    if len(texts) > _EXPLANATION_POINTS and words > _PHRASE_WORDS:
        return False
    return bool(lead) or (words <= _TERSE_ROW_WORDS and not any(map(cues.is_statement, texts)))


def _is_rule_or_check(text: str) -> bool:
    return cues.is_rule(text) or text.endswith("?")


def _is_definition(text: str) -> bool:
    return bool(_DEFINITION.match(cues.plain(text)))


def _are_separate_rules(items: Sequence[Block], context: str) -> bool:
    """Whether numbered items are separate topics or rules, rather than steps of a procedure."""

    def stands_alone(text: str) -> bool:
        first, *others = text.split("\n")
        has_points = any(cues.LIST_MARKER.match(line) for line in others if line)
        is_topic = cues.is_label(first.lstrip("0123456789.) ")) or cues.is_rule(first)
        return (has_points and is_topic) or cues.is_standing_rule(text)

    texts = [item.text for item in items]
    if _most(texts, stands_alone):
        return True
    if _PROCEDURE.search(context) or any(map(_SEQUENCE.search, texts)):
        return False
    if sum(map(len, texts)) <= _EXPLANATION_CHARS and not _most(texts, cues.is_rule):
        return False
    return _most(texts, cues.is_statement) and _median_words(texts) > _TERSE_ROW_WORDS


def _most(texts: Sequence[str], test: Callable[[str], bool]) -> bool:
    return sum(map(test, texts)) * 2 >= len(texts)


def _median_words(texts: Sequence[str]) -> float:
    return statistics.median(map(cues.count_words, texts))
