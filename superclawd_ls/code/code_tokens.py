"""Turning a syntax tree into tokens that stay the same when the code is reformatted."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from superclawd_ls.code import literals, text_blocks
from superclawd_ls.code.languages import Language
from superclawd_ls.code.languages.record import Lexer
from superclawd_ls.code.shapes import BEGIN, CLOSE, END, OPEN, Tokens, letter

_PUNCTUATION = frozenset("()[]{},.:=")
_CLOSERS = frozenset(")]}>")
_OPENING_QUOTE = re.compile(r"([A-Za-z]*)(\"\"\"|'''|[\"'`])")
_CACHED_FROM_BYTES = 120
_CACHED_DEPTH = 4  # down to the members of a class
_DEPTH = 150  # past this, as in generated code, a node is read as plain words
_PLAIN_TOKEN = re.compile(r"\w+|\S")
_TOUCHING = letter("><")  # between two parts of one word of a shell

# Maps source text to its tokens, with line numbers relative to the text's start.
Memo = dict[bytes, tuple[str, list[int]]]


class TokenReader:
    """Tokenizes one version of a file, reusing the previous version's tokens where it can."""

    def __init__(
        self,
        language: Language,
        data: bytes,
        lines: list[str],
        before: Memo,
        redacted: literals.Redactor,
    ) -> None:
        self.memo: Memo = {}
        self._before = before
        self._redacted = redacted
        self._language = language
        self._is_python = language.family == "python"  # its formatters also rewrite structure
        self._ignored = language.comments | language.empty_statements
        self._with_fillers = language.optional_arguments | language.markup
        self._texts = language.scalars | language.text_blocks
        self._data = data
        self._text_lines = lines
        self._shape: list[str] = []
        self._lines: list[int] = []
        self._reached = 0  # the line on which the latest token ended, kept or not
        self._wanted: Sequence[int] | None = None

    def read(self, nodes: Iterable[Node], only: Sequence[int] | None = None) -> Tokens:
        """Return the nodes' tokens. `only`, a sorted list of lines, skips statements elsewhere."""
        self._shape, self._lines, self._reached, self._wanted = [], [], 0, only
        for node in nodes:
            if self._language.lexer:
                self._lex(node, self._language.lexer)
            else:
                self._visit_cached(node, 0)
        return Tokens("".join(self._shape), self._lines)

    def _lex(self, node: Node, lexer: Lexer) -> None:
        """Add the tokens of a node's text, whatever the grammar made of it."""
        start, end = node.start_byte, node.end_byte
        if self._language.statement_end:
            end = self._language.statement_end(self._data, start, end)
        text = self._data[start:end].decode(errors="replace")
        line, reached = node.start_point[0] + 1, 0
        for offset, token in lexer(text):
            line += text.count("\n", reached, offset)
            reached = offset
            if "\n" in token or (token[0] == "$" and len(token) > 1):
                self._add_text(token.split("\n"), line, is_wrapped=False)
                continue
            if token[0] in "'\"" and len(token) > 1:
                token = f'"{token[0]}{self._without_secret(token[1:-1], line)}'
            self._add(letter(token), line)

    def _visit_cached(self, node: Node, depth: int) -> None:
        """Visit a node, or copy its tokens from the memo if its text has been seen before."""
        is_short = node.end_byte - node.start_byte < _CACHED_FROM_BYTES
        if is_short or node.has_error or self._wanted is not None:
            self._visit(node, depth)
            return
        key = node.type.encode() + self._data[node.start_byte : node.end_byte]
        top = node.start_point[0]
        if known := self.memo.get(key) or self._before.get(key):
            self._shape += known[0]
            self._lines += [top + line for line in known[1][:-1]]
            self._reached = top + known[1][-1]
        else:
            start = len(self._shape)
            self._visit(node, depth)
            lines = [line - top for line in (*self._lines[start:], self._reached)]
            known = "".join(self._shape[start:]), lines
        self.memo[key] = known

    def _visit(self, node: Node, depth: int) -> None:
        kind = node.type
        if kind in self._language.strings and node.is_named:
            self._string(node, depth)
        elif kind in self._texts:
            self._lines_of_text(node, kind)
        elif not node.child_count or depth > _DEPTH:
            self._leaf(node, kind)
        elif kind in self._language.groups and not self._is_one_target(node, kind):
            self._add(OPEN, node.start_point[0] + 1)
            self._children(node, kind, depth + 1)
            self._add(CLOSE, self._reached)
        elif kind in self._language.joined_words:
            self._joined_word(node, depth + 1)
        else:
            self._children(node, kind, depth + 1)

    def _joined_word(self, node: Node, depth: int) -> None:
        for position, child in enumerate(node.children):
            if position:
                self._add(_TOUCHING, child.start_point[0] + 1)
            self._visit(child, depth)

    def _lines_of_text(self, node: Node, kind: str) -> None:
        """Add a block of text or a scalar word by word, so that its lines can be anchored."""
        is_scalar, text, top = kind in self._language.scalars, self._text(node), node.start_point[0]
        if is_scalar:
            lines = text_blocks.scalar_lines(node, text)
        else:
            lines = text_blocks.block_lines(node, text, self._text_lines)
        self._add_text(lines, top + 1, is_wrapped=is_scalar or text_blocks.is_folded(node))

    def _add_text(self, lines: list[str], first: int, *, is_wrapped: bool) -> None:
        lines = [self._without_secret(line, at) for at, line in enumerate(lines, first)]
        for at, piece in text_blocks.pieces(lines, is_wrapped=is_wrapped):
            self._add(letter(piece), first + at)

    def _without_secret(self, text: str, line: int) -> str:
        whole = self._text_lines[min(line, len(self._text_lines)) - 1]
        return literals.without_secret(text, whole, self._redacted)

    def _children(self, node: Node, kind: str, depth: int) -> None:
        ignored = self._language.comments if kind in self._language.loop_headers else self._ignored
        children = [child for child in node.children if child.type not in ignored]
        if self._is_python and kind == "subscript" and any(child.type == "," for child in children):
            self._bare_tuple(children, depth)
            return
        if self._is_python and kind == "else_clause" and (nested := self._lone_if(children)):
            self._add(letter("elif"), node.start_point[0] + 1)
            children = nested
        is_block = kind in self._language.blocks
        for position, child in enumerate(children):
            own = child.type
            if own == "identifier" and not is_block:  # the commonest node, so a shortcut
                self._add(letter(self._text(child)), child.start_point[0] + 1)
            elif not child.is_named:
                if own in ",();|" and self._is_optional(children, position, kind):
                    self._reached = max(self._reached, child.start_point[0] + 1)
                elif own in _PUNCTUATION and not child.is_missing:
                    self._add(own, child.start_point[0] + 1)
                else:
                    self._visit(child, depth)
            elif is_block or own.endswith("_statement"):
                self._statement(child, depth)
            elif kind not in self._with_fillers or not self._is_filler(child, kind):
                self._visit(child, depth)

    def _bare_tuple(self, subscript: list[Node], depth: int) -> None:
        """Read `a[b, c]` as `a[(b, c)]`."""
        for node in subscript[:2]:
            self._visit(node, depth)
        self._add(OPEN, subscript[2].start_point[0] + 1)
        for node in subscript[2 : -2 if subscript[-2].type == "," else -1]:
            self._visit(node, depth)
        self._add(CLOSE, self._reached)
        self._visit(subscript[-1], depth)

    def _statement(self, node: Node, depth: int) -> None:
        if self._wanted is not None and not _touches(node, self._wanted):
            return
        if self._is_python and self._is_docstring(node):
            return
        self._add(BEGIN, node.start_point[0] + 1)
        if depth <= _CACHED_DEPTH:
            self._visit_cached(node, depth)
        else:
            self._visit(node, depth)
        self._add(END, self._reached)

    def _is_optional(self, siblings: list[Node], position: int, parent: str) -> bool:
        kind = siblings[position].type
        if kind == ",":
            following = siblings[position + 1].type if position + 1 < len(siblings) else ")"
            return following in _CLOSERS or parent in self._language.member_lists
        if kind in "()":
            is_listed = parent in self._language.optional_parentheses
            is_sole_argument = parent == "arguments" and len(siblings) == 3
            is_bare = is_sole_argument and siblings[1].type in self._language.bare_arguments
            return is_listed or is_bare or self._wraps_generator(siblings, parent)
        if kind == ";":
            return not (self._language.keeps_semicolons or parent in self._language.loop_headers)
        return kind == "|" and position == 0

    @staticmethod
    def _wraps_generator(siblings: list[Node], parent: str) -> bool:
        """Match `f((x for x in y))`, which equals `f(x for x in y)`."""
        return (
            parent == "argument_list"
            and len(siblings) in (3, 4)
            and siblings[1].type == "generator_expression"
            and not siblings[2].is_named
        )

    def _is_filler(self, node: Node, parent: str) -> bool:
        """Match the parentheses of `class A():` and `new A()`, and the `{" "}` of formatted JSX."""
        if parent in self._language.markup:
            return self._text(node) in ('{" "}', "{' '}")
        return node.type in ("argument_list", "arguments") and not node.named_child_count

    def _is_one_target(self, node: Node, kind: str) -> bool:
        """Match the `(x)` of `(x) = 1`, which is no tuple."""
        return kind in self._language.tuple_patterns and node.child_count == 3

    def _is_docstring(self, node: Node) -> bool:
        if node.type == "expression_statement" and node.child_count == 1:
            node = node.children[0]
        return node.type in self._language.strings and not self._interpolations(node)

    def _interpolations(self, string: Node) -> list[Node]:
        return [child for child in string.children if child.type in self._language.interpolations]

    def _lone_if(self, else_clause: list[Node]) -> list[Node] | None:
        """Return what follows the `if` of an `else: if`, so that it can be read as `elif`."""
        body = [child for child in else_clause[-1].children if child.type not in self._ignored]
        if len(body) != 1 or body[0].type != "if_statement":
            return None
        return [child for child in body[0].children[1:] if child.type not in self._ignored]

    def _leaf(self, node: Node, kind: str) -> None:
        text, line = self._text(node), node.start_point[0] + 1
        if kind in self._language.numbers and node.is_named:
            self._add(letter(literals.number(text)), line)
        elif kind in self._language.bare_words:
            # In `2>log` the number is part of the redirection, and in `2 >log` an argument.
            mark = ">" if kind == "file_descriptor" else ""
            self._add(letter(self._without_secret(text, line) + mark), line)
        elif kind in self._language.free_text or node.child_count:
            for offset, part in enumerate(text.split("\n")):
                for token in _PLAIN_TOKEN.findall(self._redacted(part)):
                    self._add(letter(token), line + offset)
        elif text.strip():
            self._add(letter(text), line)

    def _string(self, node: Node, depth: int) -> None:
        """Add adjacent literals as one token, as a formatter may split or join them."""
        line, pending = node.start_point[0] + 1, ""
        pieces = node.named_children if node.type in self._language.joined_strings else [node]
        for part in (part for piece in pieces for part in self._parts(piece)):
            if isinstance(part, str):
                pending += part
            else:
                self._add(letter(f'"{pending}'), line)
                self._visit(part, depth + 1)
                line, pending = self._reached, ""
        pairs = self._language.quotable_keys
        parent = node.parent if pairs else None
        is_key = parent and parent.type in pairs and parent.start_byte == node.start_byte
        self._add(letter(pending if is_key and pending else f'"{pending}'), line)
        self._reached = node.end_point[0] + 1

    def _parts(self, node: Node) -> Iterator[str | Node]:
        """Yield a string's literal text, and the nodes that are interpolated into it."""
        if node.type in self._ignored:
            return
        written = self._text(node)
        opening = _OPENING_QUOTE.match(written)
        prefix, quote = (opening[1].lower(), opening[2]) if opening else ("", "")
        # A string that opens with a bracket is one of Lua's long ones.
        is_raw = "r" in prefix or node.type in self._language.raw_strings or written[:1] == "["
        line = self._text_lines[node.start_point[0]]
        if "b" in prefix and not (
            node.prev_named_sibling and node.prev_named_sibling.type == "string"
        ):
            yield "\0"
        start = node.start_byte + len(prefix) + len(quote)
        for hole in (*self._interpolations(node), None):
            end = hole.start_byte if hole else node.end_byte - len(quote)
            text = self._data[start:end].decode(errors="replace")
            text = literals.without_secret(text, line, self._redacted)
            if "f" in prefix:
                text = text.replace("{{", "{").replace("}}", "}")
            if node.type in self._language.quoting_strings:
                yield literals.unquoted(text, quote)
            else:
                yield text if is_raw else literals.unescaped(text)
            if hole:
                yield hole
                start = hole.end_byte

    def _text(self, node: Node) -> str:
        return self._data[node.start_byte : node.end_byte].decode(errors="replace")

    def _add(self, character: str, line: int) -> None:
        if line > self._reached:
            self._reached = line
        self._shape.append(character)
        self._lines.append(self._reached)


def _touches(node: Node, lines: Sequence[int]) -> bool:
    at = bisect_left(lines, node.start_point[0] + 1)
    return at < len(lines) and lines[at] <= node.end_point[0] + 1
