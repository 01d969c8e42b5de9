"""One version of one file, parsed and tokenized lazily."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import accumulate

from tree_sitter import Parser, Tree

from superclawd_ls.code import distances, literals, long_strings, shapes
from superclawd_ls.code.code_tokens import Memo, TokenReader
from superclawd_ls.code.languages import grammar, language_of
from superclawd_ls.code.long_strings import Stretch
from superclawd_ls.code.outline import Outline
from superclawd_ls.code.shapes import Tokens
from superclawd_ls.code.symbols import UNNAMED, Symbol
from superclawd_ls.code.text_tokens import comment_start, tokenize_text
from superclawd_ls.code.word_filters import words_in
from superclawd_ls.model.file_syntax import unix_newlines
from superclawd_ls.model.limits import PARSED_FILE_BYTES
from superclawd_ls.model.redaction import redact

_LONG_CHARS = 200_000  # reading every token of this much takes some tenths of a second


def normalised(text: str) -> str:
    """Drop a byte order mark and convert every line ending to LF, as editors do."""
    return unix_newlines(text.removeprefix("\ufeff"))


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


class SourceFile:
    """A file's text, symbols and tokens. Line ranges are 1-based and inclusive. Not thread-safe."""

    def __init__(self, path: str, text: str, before: "SourceFile | None" = None) -> None:
        """Pass an earlier version as `before` to parse and tokenize only what has changed."""
        self.path = path
        self.text = normalised(text)
        self.language = language_of(path, self.text)
        before = before if before and before.language is self.language else None
        self._parsed: tuple[bytes, Tree] | None = before._parsed if before else None
        self._memo: Memo = before._latest_memo() if before else {}
        self._line_memos: dict[str | None, dict[str, str]] = before._line_memos if before else {}
        self._redacted: literals.Redactor = literals.redacted_line
        self._offsets_of: dict[str, list[int]] = {}
        self._lines_with: dict[str, tuple[int, ...]] = {}
        self._tokens: dict[Symbol | None, Tokens] = {}

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def words(self) -> set[bytes]:
        return words_in(self.text)

    @cached_property
    def digest(self) -> str:
        return shapes.digest(self.text)

    @cached_property
    def has_secrets(self) -> bool:
        return _has_secrets(self.text)

    @cached_property
    def by_first_rules(self) -> "SourceFile":
        """This file with the tokens that release 0.1.0 read, which knew fewer forms of secret."""
        twin = SourceFile(self.path, self.text)
        twin._parsed, twin._redacted = self._parsed, literals.redacted_by_first_rules
        twin.language = self.language
        return twin

    @property
    def unparsed(self) -> "SourceFile":
        """This file as it is read without a grammar."""
        return self._text_twin if self.language else self

    @cached_property
    def _text_twin(self) -> "SourceFile":
        twin = SourceFile(self.path, self.text)
        twin.language, twin._line_memos, twin._redacted = None, self._line_memos, self._redacted
        return twin

    @property
    def symbols(self) -> list[Symbol]:
        return self._outline.everything if self.language else []

    @property
    def is_long(self) -> bool:
        """Whether the file is so long that tokenizing all of it should be avoided."""
        return self.language is not None and len(self.text) > _LONG_CHARS

    @property
    def is_broken(self) -> bool:
        return self.language is not None and self._tree.root_node.has_error

    def has_error_on(self, first: int, last: int) -> bool:
        pending = [self._tree.root_node] if self.is_broken else []
        for node in pending:  # grows as it is walked
            if node.has_error and node.start_point[0] < last and first <= node.end_point[0] + 1:
                if node.is_error or node.is_missing:
                    return True
                pending += node.children
        return False

    def ends_in_string(self, line: int) -> bool:
        """Return whether a string that is read as one token continues below a line."""
        if self.language is None or line >= len(self.lines):
            return False
        node = self._tree.root_node.descendant_for_point_range((line - 1, 0), (line, 0))
        while node and node.type not in self.language.strings:
            across = (c for c in node.children if c.start_point[0] < line <= c.end_point[0])
            node = next(across, None)
        return node is not None

    def has_markup_on(self, first: int, last: int) -> bool:
        """Return whether some of the lines are outside the scripts of a component."""
        if not (self.language and self.language.is_embedded):
            return False
        start = len(self.text[: self.offset_of(first)].encode(errors="replace"))
        lines = self.excerpt(first, last).encode(errors="replace")
        return not self._masked.startswith(lines, start)

    def long_strings_on(self, first: int, last: int) -> list[Stretch]:
        """Return the text of the strings, here-documents and the like that touch some lines."""
        if len(self.text) > PARSED_FILE_BYTES:
            return []
        found: Iterable[Stretch]
        if self.language and not self.language.lexer:
            root = self._tree.root_node
            found = long_strings.in_tree(root, self.language, self.lines, first, last)
        else:
            found = self._long_strings_without_tree
        return [each for each in found if each.start[0] <= last and (first, 0) < each.end]

    @cached_property
    def _long_strings_without_tree(self) -> list[Stretch]:
        if self.language and self.language.lexer:
            return list(long_strings.in_tokens(self.text, self.language.lexer))
        return list(long_strings.in_plain_text(self.text)) if comment_start(self.path) else []

    def named(self, name: str | None) -> list[Symbol]:
        """Return the symbols with this qualified name."""
        if not (name and self.language):
            return []
        short_name = name.rpartition(".")[2]
        if not short_name.isidentifier() or short_name == UNNAMED:  # not written that way
            return self._by_name.get(name, [])
        sections = dict.fromkeys(map(self._outline.section_of, self.lines_with(short_name)))
        found = [s for part in sections for s in self._outline.symbols(part) if s.name == name]
        # Names lose their spaces, so `operator new` is not found by its text.
        spellings = () if found else re.finditer(r"\s*".join(short_name), self.text)
        return self._by_name.get(name, []) if any(s[0] != short_name for s in spellings) else found

    def called(self, short_name: str) -> list[Symbol]:
        """Return the symbols whose name ends in this part, whatever their owner."""
        if not words_in(short_name) <= self.words:
            return []
        return [each for each in self.having([short_name]) if each.short_name == short_name]

    def having(self, pieces: Iterable[str], at_least: float = 1) -> set[Symbol]:
        """Return the symbols whose lines contain `at_least` of these substrings."""
        if self.language is None:
            return set()
        outline = self._outline
        places = [[(outline.section_of(at), at) for at in self.lines_with(p)] for p in pieces]
        in_sections = Counter(part for found in places for part in {part for part, _ in found})
        counts: Counter[Symbol] = Counter()
        for found in places:
            lines = (line for part, line in found if in_sections[part] >= at_least)
            counts.update({symbol for line in lines for symbol in outline.holders(line)})
        return {symbol for symbol, count in counts.items() if count >= at_least}

    def holders(self, line: int) -> tuple[Symbol, ...]:
        """Return the symbols that contain a line, innermost first."""
        return self._outline.holders(line) if self.language and 1 <= line <= len(self.lines) else ()

    def around(self, first: int, last: int) -> Symbol | None:
        """Return the innermost symbol that contains all of these lines."""
        return next((each for each in self.holders(first) if last <= each.last), None)

    def lines_with(self, piece: str) -> tuple[int, ...]:
        """Return the numbers of the lines on which a substring starts."""
        if piece not in self._lines_with:
            found, at = [], self.text.find(piece) if piece else -1
            while at >= 0:
                found.append(bisect_right(self._line_starts, at))
                at = self.text.find(piece, self._line_starts[found[-1]])
            self._lines_with[piece] = tuple(found)
        return self._lines_with[piece]

    def words_edited_since(self, old: str) -> set[bytes]:
        """Return the words from the first to the last line that differs from an earlier text."""
        start = distances.Prefix.similarity(old, self.text)
        end = len(self.text) - distances.Postfix.similarity(old[start:], self.text[start:])
        rest_of_line = self.text[end:].partition("\n")[0]
        return words_in(self.text[self.text.rfind("\n", 0, start) + 1 : end] + rest_of_line)

    def offsets_of(self, piece: str) -> list[int]:
        if piece not in self._offsets_of:
            self._offsets_of[piece] = [
                each.start() for each in re.finditer(re.escape(piece), self.text)
            ]
        return self._offsets_of[piece]

    def offset_of(self, line: int) -> int:
        return self._line_starts[line - 1]

    def excerpt(self, first: int, last: int) -> str:
        return "\n".join(self.lines[max(first, 1) - 1 : last])

    def tokens(self, symbol: Symbol | None = None) -> Tokens:
        """Return the tokens of one symbol, or of the whole file."""
        if symbol not in self._tokens:
            if self.language is None:
                self._tokens[symbol] = self._read_text(comment_start(self.path))
            else:
                nodes = symbol.nodes if symbol else [self._tree.root_node]
                self._tokens[symbol] = self._reader.read(nodes)
        return self._tokens[symbol]

    def tokens_near(self, lines: Iterable[int]) -> Tokens:
        """Return the file's tokens. In a long file, only statements on these lines are read."""
        if not self.is_long:
            return self.tokens()
        return self._reader.read([self._tree.root_node], sorted(lines))

    @cached_property
    def plain_tokens(self) -> Tokens:
        """The file tokenized as plain text, comments included, without parsing it."""
        return self._read_text(None)

    def _read_text(self, comment: str | None) -> Tokens:
        return tokenize_text(
            self.lines, comment, self._line_memos.setdefault(comment, {}), self._redacted
        )

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate([len(line) + 1 for line in self.lines])]

    @cached_property
    def _outline(self) -> Outline:
        assert self.language is not None
        return Outline(self._tree, self.language, self._data, self.lines)

    @cached_property
    def _by_name(self) -> dict[str, list[Symbol]]:
        by_name: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            by_name.setdefault(symbol.name, []).append(symbol)
        return by_name

    @cached_property
    def _data(self) -> bytes:
        return self.text.encode(errors="replace")

    @cached_property
    def _masked(self) -> bytes:
        mask = self.language and self.language.mask
        return mask(self._data) if mask else self._data

    @cached_property
    def _reader(self) -> TokenReader:
        assert self.language is not None
        return TokenReader(self.language, self._data, self.lines, self._memo, self._redacted)

    def _latest_memo(self) -> Memo:
        return self._reader.memo if self.language and self._tokens else self._memo

    @cached_property
    def _tree(self) -> Tree:
        assert self.language is not None
        parser = Parser(grammar(self.language))
        if self._parsed is None:
            tree = parser.parse(self._masked)
        else:
            tree = parser.parse(self._masked, _edited(*self._parsed, self._masked))
        self._parsed = self._masked, tree
        return tree


@lru_cache(maxsize=1)  # a file and its `unparsed` twin ask in turn
def _has_secrets(text: str) -> bool:
    return redact(text).secrets > 0


def _edited(old: bytes, tree: Tree, new: bytes) -> Tree:
    """Return a copy of the tree that is told of the edit, for incremental parsing."""
    start = distances.Prefix.similarity(old, new)
    kept = distances.Postfix.similarity(old[start:], new[start:])
    old_end, new_end = len(old) - kept, len(new) - kept
    edited = tree.copy()
    points = _point(old, start), _point(old, old_end), _point(new, new_end)
    edited.edit(start, old_end, new_end, *points)
    return edited


def _point(data: bytes, offset: int) -> tuple[int, int]:
    return data.count(b"\n", 0, offset), offset - data.rfind(b"\n", 0, offset) - 1
