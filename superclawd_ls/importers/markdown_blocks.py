"""Splits Markdown into a flat list of blocks, each with its original source text."""

import functools
import re
import textwrap
from collections.abc import Iterator
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from superclawd_ls.importers.cues import SNIPPET
from superclawd_ls.importers.markup import without_markup

# A preface is a lead-in that the splitter has moved below the heading that it introduces.
BlockKind = Literal["heading", "prose", "preface", "code", "bullets", "steps", "table", "break"]

_KINDS: dict[str, BlockKind] = {
    "heading_open": "heading",
    "fence": "code",
    "code_block": "code",
    "bullet_list_open": "bullets",
    "ordered_list_open": "steps",
    "table_open": "table",
    "hr": "break",
}
_SNIPPET_LINES = 200
_CODE_INDENT = 4
_STAND_IN_FENCE = "~" * 20
_WRAPPED = re.compile(r"(\s*)(`{3,})(?:markdown|mdc?|instructions)[ \t]*(\n.*\n)\2\s*", re.DOTALL)


class Block(NamedTuple):
    kind: BlockKind
    line: int  # 1-based
    text: str
    level: int = 0  # of a heading
    parts: tuple["Block", ...] = ()  # a list's items, or a table's rows below its header


def read_blocks(text: str, first_line: int = 1) -> list[Block]:
    lines, parsed = _prepare(text)
    tokens = _parser().parse("\n".join(parsed))
    for token in tokens:
        if token.type == "code_block":
            _fence(token, lines)

    def block(kind: BlockKind, start: int, end: int) -> Block:
        source = textwrap.dedent("\n".join(line.rstrip() for line in lines[start:end]))
        return Block(kind, start + first_line, source.strip("\n"))

    blocks = []
    for token, inner in _outermost(tokens):
        assert token.map
        found = block(_KINDS.get(token.type, "prose"), *token.map)
        if token.markup == "-" and found.kind == "heading" and _is_paragraph(inner[0].content):
            found = found._replace(kind="prose", text=inner[0].content)
        elif found.kind == "heading":
            found = found._replace(text=inner[0].content, level=int(token.tag[1]))
        elif found.kind in ("bullets", "steps"):
            items = (item.map for item in inner if item.level == 1 and item.map)
            found = found._replace(parts=tuple(block("prose", *item) for item in items))
        elif found.kind == "table":
            rows = range(token.map[0] + 2, token.map[1])
            found = found._replace(parts=tuple(block("prose", row, row + 1) for row in rows))
        blocks.append(found)
    return blocks


def prose_lines(text: str) -> list[str]:
    """Return the text's lines, with those that hold no lesson left blank."""
    return _prepare(text)[0]


def code_lines(text: str) -> set[int]:
    """Return the numbers, from 0, of the lines in fenced or indented code."""
    tokens = _parser().parse(textwrap.dedent(_unwrapped(text)))
    spans = (token.map for token in tokens if _KINDS.get(token.type) == "code")
    return {number for span in spans if span for number in range(*span)}


def _fence(indented: Token, lines: list[str]) -> None:
    """Rewrite an indented code block in `lines` as a fenced one, keeping line numbers.

    Its indent would be lost when it is taken out of its list.
    """
    assert indented.map
    start, end = indented.map
    own_indent = len(indented.content) - len(indented.content.lstrip(" \t"))
    words = indented.content[own_indent:].partition("\n")[0]
    before = lines[start].removesuffix(words).expandtabs(_CODE_INDENT)
    markers = before[: -_CODE_INDENT - len(indented.content[:own_indent].expandtabs(_CODE_INDENT))]
    margin = re.sub(r"[^>]", " ", markers)
    code = textwrap.dedent(indented.content).split("\n")[: end - start]
    lines[start:end] = [(margin + line).rstrip() for line in code]
    lines[start] = f"{markers}```\n{lines[start]}"
    lines[end - 1] += f"\n{margin}```"


def _is_paragraph(underlined: str) -> bool:
    """Whether text above `---` is a paragraph, although Markdown parses it as a heading."""
    return "\n" in underlined or underlined.endswith((".", "!", "。"))


@functools.cache
def _parser() -> MarkdownIt:
    # HTML is off because a tag such as <rules> would hide the Markdown after it. References
    # are off to keep link definitions as text, and inline markup is not needed.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return parser.disable(["reference", "inline"])


def _outermost(tokens: list[Token]) -> Iterator[tuple[Token, list[Token]]]:
    starts = [index for index, token in enumerate(tokens) if token.level == 0 and token.map]
    for start, end in zip(starts, [*starts[1:], len(tokens)], strict=False):
        yield tokens[start], tokens[start + 1 : end]


def _unwrapped(text: str) -> str:
    """Remove a fence around the whole text, as is common in text pasted from a chat."""
    wrapped = _WRAPPED.fullmatch(text)
    return wrapped[1] + wrapped[3] if wrapped else text


def _prepare(text: str) -> tuple[list[str], list[str]]:
    """Return the lines to keep and the lines to parse. In the latter, snippets are fenced."""
    text = text.replace("\xa0", " ")  # no-break spaces would hide lists and headings
    text = textwrap.dedent(_unwrapped(text))
    lines = text.split("\n")
    tokens = _parser().parse(text) if "```" in text or "~~~" in text else []
    fences = (token.map for token in tokens if token.type == "fence")
    code = {number for fence in fences if fence for number in range(*fence)}
    stand_ins: dict[int, str] = {}
    for number, line in enumerate(lines):
        if number not in code and (snippet := SNIPPET.fullmatch(line)):
            ahead = [later.rstrip() for later in lines[number : number + _SNIPPET_LINES]]
            if (closing := f"</{snippet[1]}>") in ahead:
                end = number + ahead.index(closing)
                code.update(range(number, end + 1))
                stand_ins |= {number: _STAND_IN_FENCE, end: _STAND_IN_FENCE}
    kept = without_markup(lines, code)
    return kept, [stand_ins.get(number, line) for number, line in enumerate(kept)]
