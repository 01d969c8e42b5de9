"""The wording of the block in AGENTS.md. A lesson's text cannot act as markup there."""

import re
from collections.abc import Sequence

from superclawd_ls.model import block_syntax
from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation import model_text, wording
from superclawd_ls.presentation.markdown import inert

_PLACES_NAMED = 2
_MENTION = re.compile(r"(?<![^\W_])(?<!\\)(\\*+)@(?=\S)")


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
    return f"- [{memory.id}] ({_quoted(', '.join(labels))}){said(memory)}"


def said(memory: Memory) -> str:
    """Return the end of an entry: the lesson's words, with the later lines indented."""
    heading, body = wording.heading_and_body(memory)
    has_own_title = heading and heading not in memory.text
    text = _quoted(f"{heading}:\n{body}" if has_own_title else memory.text)
    # A code fence only works at the start of a line.
    first, *rest = (f"\n{text}" if text.startswith("```") else f" {text}").split("\n")
    return "\n".join(line.rstrip() for line in (first, *(f"  {line}" for line in rest)))


def _quoted(text: str) -> str:
    text = inert(model_text.defused("\n".join(text.splitlines())))
    return _without_includes(text.replace("<!--", "<\\!--"))  # in code too


def _without_includes(text: str) -> str:
    """Escape each `@path`, for which clients load the file.

    They disagree on what counts as code, so only an `@` that plainly opens a code span stays.
    """
    is_plain = "``" not in text and "\\`" not in text
    is_plain = is_plain and not any(line.count("`") % 2 for line in text.split("\n"))

    def escaped(piece: str, is_code: bool) -> str:
        return _MENTION.sub(
            lambda found: "@" if is_code and found.end() == 1 else f"{found[1] * 2}\\@", piece
        )

    pieces = text.split("`") if is_plain else [text]
    return "`".join(escaped(piece, at % 2 == 1) for at, piece in enumerate(pieces))
