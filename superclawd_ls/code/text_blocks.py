"""Text inside code, where spaces are content: here-documents, long strings and YAML scalars."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from superclawd_ls.code import literals

_PIECE = re.compile(r"\w+|\s+|\S")
# What YAML 1.1 or 1.2 reads as something other than a string, unless it is quoted.
_TYPED = re.compile(r"(?i)y|n|yes|no|on|off|true|false|null|~|\.inf|\.nan|[-+.]?\d[\w.:+-]*|")

_INDICATORS = tuple("[{*&!")  # they start a list, a mapping, an alias, an anchor and a tag


def keeps_margin(block: Node) -> bool:
    """Return whether a block's common indentation is content, as in a plain here-document."""
    opening = block.parent if block.type == "heredoc_body" else None
    return opening is not None and all(child.type != "<<-" for child in opening.children)


def is_folded(block: Node) -> bool:
    """Return whether the block is a YAML scalar in which a line break is a space."""
    return block.child_count > 0 and block.children[0].type == ">"


def body_of(block: Node) -> range:
    """Return the numbers of the block's lines, without those that open and close it."""
    return range(block.start_point[0] + 1 + (block.type != "heredoc_body"), _end_of(block))


def block_lines(block: Node, text: str, lines: list[str]) -> list[str]:
    """Return a block's lines, without the margin that they share unless it counts."""
    if block.type == "heredoc_body":  # the node starts after the first line's indentation
        opening, body = [], lines[block.start_point[0] : _end_of(block) - 1]
    else:
        head, *body = text.split("\n")
        opening = [head.split()[0] if block.type == "block_scalar" else head]
        if block.type == "block_scalar":  # the last in a file takes in the final line break
            body = "\n".join(body).rstrip().split("\n")
    if keeps_margin(block):
        return body
    # The line that closes a string is indented as a formatter likes.
    inner = body if block.type in ("block_scalar", "heredoc_body") else body[:-1]
    margin = min((len(line) - len(line.lstrip()) for line in inner if line.strip()), default=0)
    closing = [line.lstrip() for line in body[len(inner) :]]
    return [*opening, *(line[margin:] if line.strip() else "" for line in inner), *closing]


def scalar_lines(scalar: Node, text: str) -> list[str]:
    """Return a YAML scalar's lines. Quotes are kept only where they make it a string."""
    if scalar.type != "plain_scalar":
        quote, text = text[0], text[1:-1]
        text = text.replace("''", "'") if quote == "'" else literals.unescaped_in_place(text)
        text = f'"{text}"' if _needs_quotes(scalar, text) else text
    return [line.strip() for line in text.split("\n")] if "\n" in text else [text]


def pieces(lines: list[str], *, is_wrapped: bool) -> Iterator[tuple[int, str]]:
    """Yield the words, marks and spaces of some lines, each with the index of its line."""
    for at, line in enumerate(lines):
        for piece in _PIECE.findall(line):
            yield at, piece
        if not is_wrapped or not line:
            yield at, "\n"
        elif at + 1 < len(lines):
            yield at, " "


def _needs_quotes(scalar: Node, text: str) -> bool:
    """Return whether YAML would read the bare text as a number, a list, an alias or the like."""
    holder = scalar.parent and scalar.parent.parent
    would_split = "," in text and holder is not None and holder.type.startswith("flow_")
    return would_split or text.startswith(_INDICATORS) or _TYPED.fullmatch(text) is not None


def _end_of(block: Node) -> int:
    row, column = block.end_point
    return row + 1 + (block.type == "block_scalar" and column > 0)
