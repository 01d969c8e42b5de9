"""How to recognise the block of lessons that `export --format agents` keeps in AGENTS.md."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.model.memory import KINDS

FILE_NAME = "AGENTS.md"
BEGIN = "<!-- superclawd:begin -->"
END = "<!-- superclawd:end -->"
HEADING = "## Lessons from earlier work"
NOTICE = "`superclawd export --format agents --write` keeps this list, and replaces edits to it."
LEFT_OUT = "Left out for lack of room: {}."

_MARKER = lazy_pattern(r"(?i)\s*+<!--\s*+superclawd:\s*+(begin|end)\s*+-->\s*+")
_ENTRY = lazy_pattern(rf"[-*+] \[([\w.-]{{1,64}})\] \((?:{'|'.join(KINDS)})[,)]")
_FRAME = (HEADING, NOTICE, LEFT_OUT.partition("{")[0])


def may_have_block(text: str) -> bool:
    return "superclawd:" in text or NOTICE in text


def markers(lines: Sequence[str]) -> list[tuple[int, str]]:
    """Return the index of each marker's line, with "begin" or "end"."""
    found = ((at, _MARKER.fullmatch(line)) for at, line in enumerate(lines))
    return [(at, marker[1].lower()) for at, marker in found if marker]


def entries(lines: Sequence[str]) -> Iterator[tuple[str, range]]:
    """Yield the id and the lines of each lesson. They need no marker, as one may be damaged."""
    for first, line in enumerate(lines):
        if entry := _ENTRY.match(line):
            end = first + 1
            while end < len(lines) and (lines[end].startswith("  ") or not lines[end].strip()):
                end += 1
            yield entry[1], range(first, end)


def without_block(text: str) -> str:
    """Return the text with the block's lines left blank, even if it is damaged or doubled."""
    if not may_have_block(text):
        return text
    lines = text.split("\n")
    found = markers(lines)
    if not (found or NOTICE in text):
        return text
    ours = {at for at, _ in found}
    ours.update(at for at, line in enumerate(lines) if line.startswith(_FRAME))
    ours.update(at for _, own in entries(lines) for at in own)
    for (first, opening), (last, closing) in pairwise(found):
        if (opening, closing) == ("begin", "end"):
            ours.update(range(first, last))
    return "\n".join("" if at in ours else line for at, line in enumerate(lines))
