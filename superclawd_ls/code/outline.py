"""An index of the symbols in one version of a file.

Finding every symbol takes longer than parsing an edit, so they are found a section at a time. A
section is a top-level definition, or several that share a line.
"""

from bisect import bisect_left, bisect_right
from functools import cached_property
from operator import attrgetter

from tree_sitter import Tree

from superclawd_ls.code.languages import Language
from superclawd_ls.code.symbols import Symbol, searchable_parts, section_starts, symbols_in

_NESTING = 12  # in minified code, thousands of symbols share a line
_FEW_SECTIONS = 64
_FIRST_LINE = attrgetter("first")


class Outline:
    """Looks up symbols by line. Lines are 1-based. Not thread-safe."""

    def __init__(self, tree: Tree, language: Language, data: bytes, lines: list[str]) -> None:
        self._parsed = searchable_parts(tree), language, data, lines
        self._bounds = [*section_starts(tree, language), len(lines) + 1]
        # Past a twentieth or so of the sections, one search of the whole tree is quicker. Among
        # errors, the search of one section can take as long as that.
        share = 0 if tree.root_node.has_error else len(self._bounds) // 20
        self._most_searches = max(_FEW_SECTIONS, share)
        self._symbols: dict[range, list[Symbol]] = {}
        self._holders: dict[range, list[tuple[Symbol, ...]]] = {}

    @cached_property
    def everything(self) -> list[Symbol]:
        return symbols_in(*self._parsed, range(1, self._bounds[-1]))

    def section_of(self, line: int) -> range:
        at = bisect_right(self._bounds, line)
        return range(self._bounds[at - 1], self._bounds[at])

    def symbols(self, section: range) -> list[Symbol]:
        if section not in self._symbols:
            if len(self._symbols) < self._most_searches:
                self._symbols[section] = symbols_in(*self._parsed, section)
            else:
                start = bisect_left(self.everything, section.start, key=_FIRST_LINE)
                stop = bisect_left(self.everything, section.stop, key=_FIRST_LINE)
                self._symbols[section] = self.everything[start:stop]
        return self._symbols[section]

    def holders(self, line: int) -> tuple[Symbol, ...]:
        """Return the symbols that contain a line, innermost first."""
        section = self.section_of(line)
        if section not in self._holders:
            holders: list[tuple[Symbol, ...]] = [()] * len(section)
            for symbol in self.symbols(section):
                start, stop = symbol.first - section.start, symbol.last + 1 - section.start
                outer = (each for each in holders[start][:_NESTING] if each.last >= symbol.last)
                holders[start:stop] = [(symbol, *outer)] * (stop - start)
            self._holders[section] = holders
        return self._holders[section][line - section.start]
