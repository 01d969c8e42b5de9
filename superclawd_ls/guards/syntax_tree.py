"""A file parsed by ast-grep, cut into small pieces so that a search need not walk all of it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from ast_grep_py import SgNode, SgRoot

_PIECE_CHARS = 2000
# To place a node, ast-grep reads its line up to it. So a minified file is left in large pieces.
_PLACING_CHARS = 200_000_000
_SEQUENCE_KIND = re.compile(r"block|body|declaration_list|statements|statement_list|compound_st")


class PlacedNode(NamedTuple):
    start: int  # in characters
    end: int
    node: SgNode


class Excerpt(NamedTuple):
    """Some whole lines of a file, with just enough code around them to parse as they do there."""

    head: str
    start: int
    end: int
    tail: str
    has_error: bool


def placed(node: SgNode) -> PlacedNode:
    where = node.range()
    return PlacedNode(where.start.index, where.end.index, node)


def _has_error(node: SgNode) -> bool:
    return node.find(kind="ERROR") is not None


class SyntaxTree:
    def __init__(self, text: str, language: str) -> None:
        self.text = text
        self.root = SgRoot(text, language).root()
        self.large: list[PlacedNode] = []  # outermost first; every other node is in a piece
        self._pieces: list[PlacedNode] = []
        self._children: list[list[PlacedNode]] = []  # of each large node
        stack = [placed(self.root)]
        placeable = _PLACING_CHARS // (1 + max(map(len, text.split("\n"))))
        while stack:
            each = stack.pop()
            is_large = each.end - each.start > _PIECE_CHARS
            nodes = each.node.children() if is_large else []
            if 0 < len(nodes) <= placeable:
                placeable -= len(nodes)
                children = list(map(placed, nodes))
                self.large.append(each)
                self._children.append(children)
                stack += reversed(children)
            else:
                self._pieces.append(each)
        self._starts = [piece.start for piece in self._pieces]
        self._ends = [piece.end for piece in self._pieces]

    @property
    def has_error(self) -> bool:
        return _has_error(self.root)

    def is_comment_at(self, line: int, column: int) -> bool:
        """Return whether a position is in a comment. Line and column count from 0."""

        def encloses(node: SgNode) -> bool:
            start, end = node.range().start, node.range().end
            return (start.line, start.column) <= (line, column) < (end.line, end.column)

        node: SgNode | None = self.root
        while node is not None and "comment" not in node.kind():
            node = next(filter(encloses, node.children()), None)
        return node is not None

    def holds(self, part: PlacedNode, words: Sequence[str]) -> bool:
        return all(self.text.find(word, part.start, part.end) >= 0 for word in words)

    def pieces_with(self, words: Sequence[str], start: int, end: int) -> list[PlacedNode]:
        """Return the pieces that touch a range and hold all the words."""
        index, stop = bisect_left(self._ends, start), bisect_right(self._starts, end)
        if not words:
            return self._pieces[index:stop]
        found = []
        while index < stop:
            offset = self.text.find(words[0], self._starts[index], self._ends[stop - 1])
            if offset < 0:
                break
            index = bisect_right(self._ends, offset)
            if self.holds(self._pieces[index], words):
                found.append(self._pieces[index])
            index += 1
        return found

    def excerpt(self, start: int, end: int) -> Excerpt | None:
        """Return an excerpt that takes in a range, or None if a long syntax error surrounds it."""
        first = max(0, bisect_right(self._ends, start) - 1)
        pieces = self._pieces[first : bisect_left(self._starts, end) + 1]
        start = self._line_start(min(start, pieces[0].start))
        end = self._line_end(max(end - 1, pieces[-1].end - 1, start))
        cuts: list[tuple[int, int]] = []
        for index, (each, children) in enumerate(zip(self.large, self._children, strict=True)):
            if each.end <= start or each.start >= end:
                continue
            if each.node.kind() == "ERROR":
                return None
            if index == 0 or _SEQUENCE_KIND.search(each.node.kind()):
                outside = (child for child in children if child.end <= start or child.start >= end)
                cuts += filter(None, map(self._own_lines, outside))
        cuts.sort()
        head, tail = self._without(cuts, 0, start), self._without(cuts, end, len(self.text))
        return Excerpt(head, start, end, tail, any(_has_error(piece.node) for piece in pieces))

    def _own_lines(self, part: PlacedNode) -> tuple[int, int] | None:
        """Return the lines of a statement or a definition that shares them with nothing."""
        start, end = self._line_start(part.start), self._line_end(part.end - 1)
        is_alone = not (self.text[start : part.start].strip() or self.text[part.end : end].strip())
        return (start, end) if is_alone and part.node.is_named() else None

    def _without(self, cuts: list[tuple[int, int]], start: int, end: int) -> str:
        kept = []
        for cut_start, cut_end in cuts:
            if start <= cut_start and cut_end <= end:
                kept.append(self.text[start:cut_start])
                start = cut_end
        return "".join(kept) + self.text[start:end]

    def _line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def _line_end(self, offset: int) -> int:
        return self.text.find("\n", offset) + 1 or len(self.text)
