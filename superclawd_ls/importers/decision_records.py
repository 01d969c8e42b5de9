"""Reads an architecture decision record as one lesson, since its parts only make sense together."""

import re
from collections.abc import Iterator

from superclawd_ls.importers.front_matter import FrontMatter
from superclawd_ls.importers.headings import heading_name
from superclawd_ls.importers.markdown_blocks import Block, read_blocks
from superclawd_ls.importers.passages import Passage, within_limit
from superclawd_ls.importers.titles import title

_FOLDER = r"(?i)(?:^|/)(?:adrs?|(?:architecture[_-])?(?:decisions|decision[_-]records))/"
_PLACE = re.compile(_FOLDER + r"(?![^/]{0,40}template)(?:adr[_-]?)?\d[^/]*\.md$")
_INDEX_OR_TEMPLATE = re.compile(_FOLDER + r"(?:readme|index|[^/]{0,40}template[^/]{0,40})\.md$")
_NUMBER = re.compile(r"(?i)^(?:adr[ _-]?)?\d+[.:]?(?: [-–—])? ")
_STATUS = re.compile(r"(?im)^[-*#>|_ ]{0,8}status\b\W{1,12}(\w[^\n]*(?:\n\n?[^#\n][^\n]*)?)")
_NOT_IN_FORCE = re.compile(
    r"(?im)\A\W*(?:super[sc]eded|deprecated|rejected|obsolete|withdrawn|proposed|draft)\b"
    r"|\b(?:super[sc]eded|replaced) by\b"
)
_DECISION = re.compile(r"(?i)(?:the )?decisions?(?: outcome)?")


def is_decision_record(name: str) -> bool:
    return bool(_PLACE.search(name))


def is_index_or_template(name: str) -> bool:
    return bool(_INDEX_OR_TEMPLATE.search(name))


def is_in_force(front: FrontMatter) -> bool:
    """Whether a record's status is neither superseded, rejected nor still proposed."""
    written = _STATUS.search(front.body)
    return not _NOT_IN_FORCE.search(front.text("status") or (written[1] if written else ""))


def read_decision(front: FrontMatter, fallback_name: str) -> Iterator[tuple[Passage, str]]:
    """Yield the record, with its decision first, and its title. A very long one comes in parts."""
    blocks = read_blocks(front.body) if is_in_force(front) else []
    if not blocks:
        return
    line, name = blocks[0].line, front.text("title") or fallback_name
    if blocks[0].kind == "heading" and blocks[0].level == 1:
        name = blocks.pop(0).text
    subject = (_NUMBER.sub("", heading_name(name)),)
    start, end = _decision_in(blocks)
    decision = _joined(blocks[start + 1 : end])
    text = _joined([*blocks[start + 1 : end], *blocks[: max(start, 0)], *blocks[end:]])
    for passage in within_limit(Passage(line, subject, "", text or subject[0])):
        yield passage, title(subject, "", decision, keeps_subject=True)


def _decision_in(blocks: list[Block]) -> tuple[int, int]:
    """Return the positions of the heading "Decision" and of the next of its rank, or (-1, 0)."""
    headings = [(at, block) for at, block in enumerate(blocks) if block.kind == "heading"]
    for start, heading in headings:
        if _DECISION.fullmatch(heading_name(heading.text)):
            later = (at for at, block in headings if at > start and block.level <= heading.level)
            return start, next(later, len(blocks))
    return -1, 0


def _joined(blocks: list[Block]) -> str:
    return "\n\n".join(f"{each.text}:" if each.kind == "heading" else each.text for each in blocks)
