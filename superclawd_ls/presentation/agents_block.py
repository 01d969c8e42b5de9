"""The wording of the block in AGENTS.md. A lesson's text cannot act as markup there."""

from collections.abc import Sequence

from superclawd_ls.model import block_syntax
from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation import model_text, wording
from superclawd_ls.presentation.markdown import inert
from superclawd_ls.presentation.mentions import without_includes

_PLACES_NAMED = 2


def block(entries: Sequence[str], omitted: int) -> str:
    """Return the block with its markers, without a final line break."""
    parts = [
        block_syntax.BEGIN,
        block_syntax.HEADING,
        block_syntax.NOTICE,
        "\n".join(entries),
        block_syntax.LEFT_OUT.format(wording.count(omitted, "lesson")) if omitted else "",
        block_syntax.END,
    ]
    return "\n\n".join(filter(None, parts))


def entry(memory: Memory, places: Sequence[str]) -> str:
    """Return a lesson as a list item. It has no line numbers, which most commits would change."""
    labels = [memory.kind, *(f"`{' '.join(each.split())}`" for each in places[:_PLACES_NAMED])]
    labels += [f"until {memory.until}"] if memory.until else []
    return f"- [{memory.id}] ({_quoted(', '.join(labels))}){entry_text(memory)}"


def entry_text(memory: Memory) -> str:
    """Return the part of an entry that follows its labels, with the later lines indented."""
    heading, body = wording.heading_and_body(memory)
    has_own_title = heading and heading not in memory.text
    text = _quoted(f"{heading}:\n{body}" if has_own_title else memory.text)
    # A code fence only works at the start of a line.
    first, *rest = (f"\n{text}" if text.startswith("```") else f" {text}").split("\n")
    return "\n".join(line.rstrip() for line in (first, *(f"  {line}" for line in rest)))


def _quoted(text: str) -> str:
    text = inert(model_text.defused("\n".join(text.splitlines())))
    return without_includes(text.replace("<!--", "<\\!--"))  # `inert` leaves code as it is
