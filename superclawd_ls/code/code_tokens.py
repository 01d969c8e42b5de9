"""Reading a syntax tree as tokens, in a way that formatters cannot disturb."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from superclawd_ls.code import literals
from superclawd_ls.code.shapes import BEGIN, CLOSE, END, OPEN, Tokens, letter


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COMMENTS = _names("comment line_comment block_comment line_continuation")
_IGNORED = _COMMENTS | {"empty_statement"}
_BLOCKS = _names(
    """module program source_file translation_unit compilation_unit block statement_block
    compound_statement statement_list body_statement block_body constructor_body class_body
    interface_body declaration_list field_declaration_list then else do"""
)
# Marked as a group, so that parentheses around them need not be kept.
_GROUPS = _names(
    """binary_operator boolean_operator comparison_operator not_operator unary_operator lambda
    await yield named_expression conditional_expression binary_expression unary_expression
    ternary_expression assignment_expression augmented_assignment_expression arrow_function
    sequence_expression await_expression yield_expression as_expression satisfies_expression
    cast_expression type_cast_expression pointer_expression reference_expression update_expression
    range_expression prefix_unary_expression lambda_expression comma_expression binary unary
    conditional range tuple expression_list pattern_list tuple_pattern function_type"""
)
_OPTIONAL_PARENTHESES = _names(
    """parenthesized_expression parenthesized_type parenthesized_statements tuple tuple_pattern
    formal_parameters method_parameters with_clause import_from_statement generator_expression"""
)
_STRINGS = _names(
    """string concatenated_string template_string string_literal interpreted_string_literal
    raw_string_literal"""
)
_NUMBERS = _names("integer float number")
_MEMBER_LISTS = _names("object_type interface_body")  # `,` and `;` mean the same in these
_PUNCTUATION = frozenset("()[]{},.:=")
_WITH_FILLERS = _names("class_definition new_expression jsx_element")
_CLOSERS = _names(") ] } >")
_INTERPOLATIONS = _names("interpolation template_substitution")
_OPENING_QUOTE = re.compile(r"([A-Za-z]*)(\"\"\"|'''|[\"'`])")
_REMEMBERED_FROM_BYTES = 120
_REMEMBERED_DEPTH = 4  # down to the members of a class
_DEPTH = 150  # past this, as in generated code, a node is read as plain words
_PLAIN_TOKEN = re.compile(r"\w+|\S")

# Tokens by the text that they came from, with lines counted from its start.
Memo = dict[bytes, tuple[str, list[int]]]


class TokenReader:
    """Reads one version of a file. It reuses what the reader of the version before found."""

    def __init__(self, family: str, data: bytes, lines: list[str], before: Memo) -> None:
        self.memo: Memo = {}
        self._before = before
        self._family = family
        self._data = data
        self._text_lines = lines
        self._shape: list[str] = []
        self._lines: list[int] = []
        self._reached = 0  # the line on which the latest token ended, kept or not
        self._wanted: Sequence[int] | None = None

    def read(self, nodes: Iterable[Node], only: Sequence[int] | None = None) -> Tokens:
        """With `only`, a sorted list of lines, statements that touch none of them are left out."""
        self._shape, self._lines, self._reached, self._wanted = [], [], 0, only
        for node in nodes:
            self._remembering(node, 0)
        return Tokens("".join(self._shape), self._lines)

    def _remembering(self, node: Node, depth: int) -> None:
        is_short = node.end_byte - node.start_byte < _REMEMBERED_FROM_BYTES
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
        if kind in _STRINGS and node.is_named:
            self._string(node, depth)
        elif not node.child_count or depth > _DEPTH:
            self._leaf(node, kind)
        elif kind in _GROUPS and not self._is_one_target(node, kind):
            self._add(OPEN, node.start_point[0] + 1)
            self._children(node, kind, depth + 1)
            self._add(CLOSE, self._reached)
        else:
            self._children(node, kind, depth + 1)

    def _children(self, node: Node, kind: str, depth: int) -> None:
        ignored = _COMMENTS if kind == "for_statement" else _IGNORED
        children = [child for child in node.children if child.type not in ignored]
        if kind == "subscript" and any(child.type == "," for child in children):
            self._bare_tuple(children, depth)
            return
        if kind == "else_clause" and (nested := self._lone_if(children)):
            self._add(letter("elif"), node.start_point[0] + 1)
            children = nested
        is_block = kind in _BLOCKS
        for position, child in enumerate(children):
            own = child.type
            if own == "identifier" and not is_block:  # with punctuation, most of all nodes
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
            elif kind not in _WITH_FILLERS or not self._is_filler(child, kind):
                self._visit(child, depth)

    def _bare_tuple(self, subscript: list[Node], depth: int) -> None:
        """`a[b, c]` is `a[(b, c)]`."""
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
        if self._family == "python" and self._is_docstring(node):
            return
        self._add(BEGIN, node.start_point[0] + 1)
        if depth <= _REMEMBERED_DEPTH:
            self._remembering(node, depth)
        else:
            self._visit(node, depth)
        self._add(END, self._reached)

    def _is_optional(self, siblings: list[Node], position: int, parent: str) -> bool:
        kind = siblings[position].type
        if kind == ",":
            following = siblings[position + 1].type if position + 1 < len(siblings) else ")"
            return following in _CLOSERS or parent in _MEMBER_LISTS
        if kind in "()":
            return parent in _OPTIONAL_PARENTHESES or self._wraps_generator(siblings, parent)
        if kind == ";":
            return self._family != "rust" and parent not in ("for_statement", "for_clause")
        return kind == "|" and position == 0

    @staticmethod
    def _wraps_generator(siblings: list[Node], parent: str) -> bool:
        """`f((x for x in y))` is `f(x for x in y)`."""
        return (
            parent == "argument_list"
            and len(siblings) in (3, 4)
            and siblings[1].type == "generator_expression"
            and not siblings[2].is_named
        )

    def _is_filler(self, node: Node, parent: str) -> bool:
        """The parentheses of `class A():` and `new A()`, and the `{" "}` of formatted JSX."""
        if parent != "jsx_element":
            return node.type in ("argument_list", "arguments") and not node.named_child_count
        return self._text(node) in ('{" "}', "{' '}")

    @staticmethod
    def _is_one_target(node: Node, kind: str) -> bool:
        """In `(x) = 1` the parentheses make no tuple."""
        return kind == "tuple_pattern" and node.child_count == 3

    @staticmethod
    def _is_docstring(node: Node) -> bool:
        if node.type == "expression_statement" and node.child_count == 1:
            node = node.children[0]
        return node.type in _STRINGS and all(c.type != "interpolation" for c in node.children)

    def _lone_if(self, else_clause: list[Node]) -> list[Node] | None:
        """What follows the `if` of an `else: if`, which Python also spells `elif`."""
        if self._family != "python":
            return None
        body = [child for child in else_clause[-1].children if child.type not in _IGNORED]
        if len(body) != 1 or body[0].type != "if_statement":
            return None
        return [child for child in body[0].children[1:] if child.type not in _IGNORED]

    def _leaf(self, node: Node, kind: str) -> None:
        text, line = self._text(node), node.start_point[0] + 1
        if kind in _NUMBERS and node.is_named:
            self._add(letter(literals.number(text)), line)
        elif kind in ("jsx_text", "preproc_arg", "heredoc_content") or node.child_count:
            for offset, part in enumerate(text.split("\n")):
                for token in _PLAIN_TOKEN.findall(literals.redacted_line(part)):
                    self._add(letter(token), line + offset)
        elif text.strip():
            self._add(letter(text), line)

    def _string(self, node: Node, depth: int) -> None:
        """Adjacent pieces are one token, as a formatter may split or join them."""
        line, pending = node.start_point[0] + 1, ""
        pieces = node.named_children if node.type == "concatenated_string" else [node]
        for part in (part for piece in pieces for part in self._parts(piece)):
            if isinstance(part, str):
                pending += part
            else:
                self._add(letter(f'"{pending}'), line)
                self._visit(part, depth + 1)
                line, pending = self._reached, ""
        parent = node.parent if self._family == "ecmascript" else None
        is_key = parent and parent.type == "pair" and parent.start_byte == node.start_byte
        self._add(letter(pending if is_key and pending else f'"{pending}'), line)
        self._reached = node.end_point[0] + 1

    def _parts(self, node: Node) -> Iterator[str | Node]:
        """A string's literal text, and the code that is interpolated into it."""
        if node.type in _IGNORED:
            return
        opening = _OPENING_QUOTE.match(self._text(node))
        prefix, quote = (opening[1].lower(), opening[2]) if opening else ("", "")
        is_raw = "r" in prefix or node.type == "raw_string_literal"
        line = self._text_lines[node.start_point[0]]
        if "b" in prefix and not (
            node.prev_named_sibling and node.prev_named_sibling.type == "string"
        ):
            yield "\0"
        start = node.start_byte + len(prefix) + len(quote)
        holes = [child for child in node.children if child.type in _INTERPOLATIONS]
        for hole in (*holes, None):
            end = hole.start_byte if hole else node.end_byte - len(quote)
            text = literals.without_secret(self._data[start:end].decode(errors="replace"), line)
            if "f" in prefix:
                text = text.replace("{{", "{").replace("}}", "}")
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
