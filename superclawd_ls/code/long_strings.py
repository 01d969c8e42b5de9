"""Finding the text of strings that span lines, here-documents and block scalars."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from superclawd_ls.code import text_blocks
from superclawd_ls.code.languages import Language
from superclawd_ls.code.languages.record import Lexer
from superclawd_ls.model.lazy_pattern import lazy_pattern

Point = tuple[int, int]  # a line, from 1, and a character in it, from 0

_OPENING = lazy_pattern(r"[A-Za-z$@]*+[\"'`]++")
_HERE_DOCUMENT = lazy_pattern(r"<<([-~]?)[\"']?([A-Z][A-Z\d_]*+)\b")
_TRIPLE_QUOTED = lazy_pattern(r"(?s)(doc )?(\"\"\"|''').*?(?:(\2)|\Z)")


class Stretch(NamedTuple):
    """A long string's text, or the part of it between two interpolations."""

    start: Point
    end: Point
    keeps_margin: bool = False  # the indentation that its lines share is content
    is_wrapped: bool = False  # a line break in it is a space


def in_tree(
    root: Node, language: Language, lines: Sequence[str], first: int, last: int
) -> Iterator[Stretch]:
    """Yield the stretches of the long strings that touch some lines. A docstring is a comment."""
    kinds = (language.strings - language.joined_strings) | language.loose_strings
    pending = [root]
    for node in pending:  # grows as it is walked
        top, bottom = node.start_point[0] + 1, node.end_point[0] + 1
        if top == bottom or top > last or bottom < first:
            continue
        if node.type in language.text_blocks:
            body, is_wrapped = text_blocks.body_of(node), text_blocks.is_folded(node)
            yield Stretch(
                (body.start, 0), (body.stop, 0), text_blocks.keeps_margin(node), is_wrapped
            )
        elif node.type not in kinds:
            pending += node.children
        elif not (node.parent and node.parent.type == "expression_statement"):
            yield from _between_interpolations(node, language, lines)


def in_tokens(text: str, lexer: Lexer) -> Iterator[Stretch]:
    spans = ((at, at + len(token)) for at, token in lexer(text) if "\n" in token)
    return _at_offsets(text, spans, keeps_margin=True)


def in_plain_text(text: str) -> Iterator[Stretch]:
    """Yield what looks like a here-document, or stands in triple quotes and is no documentation."""
    quoted = (found.span() for found in _TRIPLE_QUOTED.finditer(text) if found[3] and not found[1])
    yield from _at_offsets(text, quoted, keeps_margin=False)
    lines = text.split("\n") if "<<" in text else []
    numbers = defaultdict(list)
    for number, line in enumerate(lines, 1):
        numbers[line.strip()].append(number)
    for number, line in enumerate(lines, 1):
        if opening := _HERE_DOCUMENT.search(line):
            closings = numbers[opening[2]]
            if (at := bisect_right(closings, number)) < len(closings):
                yield Stretch((number + 1, 0), (closings[at], 0), keeps_margin=not opening[1])


def _between_interpolations(
    string: Node, language: Language, lines: Sequence[str]
) -> Iterator[Stretch]:
    """Leave out the quotes too, as a formatter may choose others."""

    def point(row: int, byte: int) -> Point:
        before = lines[row].encode(errors="replace")[:byte]
        return row + 1, len(before.decode(errors="replace"))

    line, column = point(*string.start_point)
    opening = _OPENING.match(lines[line - 1], column)
    start = line, opening.end() if opening else column
    for hole in string.children:
        if hole.type in language.interpolations:
            yield Stretch(start, point(*hole.start_point))
            start = point(*hole.end_point)
    line, column = point(*string.end_point)
    yield Stretch(start, (line, len(lines[line - 1][:column].rstrip("\"'`"))))


def _at_offsets(
    text: str, spans: Iterator[tuple[int, int]], *, keeps_margin: bool
) -> Iterator[Stretch]:
    starts = [0, *(found.end() for found in re.finditer("\n", text))]

    def point(offset: int) -> Point:
        line = bisect_right(starts, offset)
        return line, offset - starts[line - 1]

    return (Stretch(point(start), point(end), keeps_margin) for start, end in spans)
