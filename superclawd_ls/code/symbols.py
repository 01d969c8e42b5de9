"""The named definitions in a syntax tree."""

import re
from typing import NamedTuple

from tree_sitter import Node, QueryCursor, Tree

from superclawd_ls.code.languages import Language, symbol_query

UNNAMED = "default"

_LOOSE_TOKENS = 3000  # in one syntax error; a query takes quadratic time in them
_NAME_FIELDS = ("name", "declarator", "left", "key", "property")
_ARGUMENTS = re.compile(r"<.{0,1000}>|\[.{0,1000}\]|^[*&]+(?:mut )?", re.DOTALL)
_IMPLIED_OWNERS = {"prototype", "this", "module", "exports", ""}


class Symbol(NamedTuple):
    name: str  # qualified with dots, in every language
    first: int  # decorators and attributes included
    head: int  # the line with its name
    last: int
    nodes: tuple[Node, ...]

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


def section_starts(tree: Tree, language: Language) -> list[int]:
    """Return the lines at which a file can be split without cutting through a symbol."""
    starts, reached, is_prefixed = [1], 0, False
    for node in _top_level(tree.root_node):
        if node.start_point[0] > reached and not is_prefixed:
            starts.append(node.start_point[0] + 1)
        reached = node.end_point[0]
        is_prefixed = node.type in language.prefixes if node.is_named else is_prefixed
    return starts


def _top_level(root: Node) -> list[Node]:
    """Return the root's children. An unclosed bracket can put most of them in one error node."""
    return [
        node for child in root.children for node in (child.children if child.is_error else [child])
    ]


def searchable_parts(tree: Tree) -> list[Node]:
    """Return the root, or the subtrees around and inside any error with too many loose tokens."""
    errors, pending = [], [tree.root_node]
    while pending:
        if (node := pending.pop()).has_error and node.descendant_count > _LOOSE_TOKENS:
            if node.is_error and node.child_count - 2 * node.named_child_count > _LOOSE_TOKENS:
                errors.append(node)
            pending += node.named_children
    parts, pending = [], [tree.root_node]
    while pending:
        node = pending.pop()
        if any(node.start_byte <= e.start_byte and e.end_byte <= node.end_byte for e in errors):
            pending += node.named_children
        else:
            parts.append(node)
    return parts


def symbols_in(
    parts: list[Node], language: Language, data: bytes, lines: list[str], section: range
) -> list[Symbol]:
    """Return the symbols that start in a range of lines, in file order, outer before inner."""
    cursor = QueryCursor(symbol_query(language))
    cursor.set_point_range((section.start - 1, 0), (section.stop - 1, 0))
    marked: dict[Node, Node | None] = {}  # each definition, with the name that the query marks
    for _, match in (each for part in parts for each in cursor.matches(part)):
        if (node := match["symbol"][0]).start_point[0] + 1 in section:
            marked.setdefault(node, match["name"][0] if "name" in match else None)
    symbols: list[Symbol] = []
    around: list[tuple[int, str]] = []
    hidden_until = 0
    for node in sorted(marked, key=lambda node: (node.start_byte, -node.end_byte)):
        if node.type in language.opaque:
            hidden_until = max(hidden_until, node.end_byte)
        if node.start_byte < hidden_until:
            continue
        while around and around[-1][0] <= node.start_byte:
            around.pop()
        name_node = marked[node] or _name_node(node, language)
        if language.lexer and name_node and b";" in data[node.start_byte : name_node.start_byte]:
            continue  # the grammar ran statements together that it could not read
        own = _spelling(node, name_node, language, data)
        name = f"{around[-1][1]}.{own}" if around else own
        around.append((node.end_byte, name))
        nodes = _extent(node, language)
        first, head = nodes[0].start_point[0] + 1, (name_node or node).start_point[0] + 1
        last = _last_line(nodes[-1], language, lines)
        if language.statement_end:
            end = language.statement_end(data, node.start_byte, node.end_byte)
            last = max(last, first + data.count(b"\n", node.start_byte, end - 1))
        symbols.append(Symbol(name, first, head, last, nodes))
    return symbols


def _name_node(node: Node, language: Language) -> Node | None:
    if node.type in language.named_by_type:
        return node.child_by_field_name("type")
    found = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
    if found is None and node.type in language.named_by_variable:
        found = next((c for c in node.children if c.type == "variable_declaration"), None)
        found = found and found.named_children[-1]
    while found and found.type.endswith("declarator"):
        inner = found.child_by_field_name("declarator") or found.child_by_field_name("name")
        if inner is None and found.type in language.bare_declarators and found.named_children:
            inner = found.named_children[-1]
        if inner is None:
            break
        found = inner
    return found


def _spelling(node: Node, name_node: Node | None, language: Language, data: bytes) -> str:
    if name_node is None:
        return UNNAMED
    written = [name_node]
    receiver = node.child_by_field_name("receiver") if node.type in language.with_receiver else None
    if receiver and receiver.named_children:
        written.insert(0, receiver.named_children[0].child_by_field_name("type") or receiver)
    texts = [data[each.start_byte : each.end_byte].decode(errors="replace") for each in written]
    if len(texts) == 1 and texts[0].isidentifier():
        return texts[0]
    if language.is_data:
        return texts[0].strip("'\"") or UNNAMED
    if language.colon_qualifies:
        texts = [text.replace(":", ".") for text in texts]
    if language.backticks_quote:
        texts = [text.replace("`", "") for text in texts]
    parts = (
        "".join(part.split()).strip("'\"")
        for text in texts
        for part in re.split(r"::|\.", without_arguments(text))
    )
    return ".".join(part for part in parts if part not in _IMPLIED_OWNERS) or UNNAMED


def without_arguments(name: str) -> str:
    """Return a name as symbols hold it: `Pool<T>::take` gives `Pool::take`."""
    return _ARGUMENTS.sub("", name) or name


def _extent(node: Node, language: Language) -> tuple[Node, ...]:
    """Return the nodes that make up a definition, including its decorators."""
    parent = node.parent
    is_sole = parent and parent.type in language.declarations and parent.named_child_count == 1
    if parent and (is_sole or parent.type in language.wrappers):
        return (parent,)
    nodes = [node]
    if node.type in language.prefixed:
        while (before := nodes[0].prev_named_sibling) and before.type in language.prefixes:
            nodes.insert(0, before)
    return tuple(nodes)


def _last_line(node: Node, language: Language, lines: list[str]) -> int:
    row, column = node.end_point
    last = row + 1 if column else max(row, node.start_point[0] + 1)
    if node.type in language.open_ended:
        while last > node.start_point[0] + 1 and lines[last - 1].lstrip()[:1] in ("#", ""):
            if '"""' in lines[last - 1] or "'''" in lines[last - 1]:
                break
            last -= 1
    return last
