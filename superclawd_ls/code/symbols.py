"""The named definitions in a syntax tree."""

import re
from typing import NamedTuple

from tree_sitter import Node, QueryCursor, Tree

from superclawd_ls.code.languages import Language, symbol_query

UNNAMED = "default"

_WRAPPERS = {"decorated_definition", "template_declaration"}
# These belong to a definition only if it is the one thing that they declare.
_DECLARATIONS = {
    "lexical_declaration",
    "variable_declaration",
    "type_declaration",
    "const_declaration",
    "var_declaration",
}
_PREFIXES = {"attribute_item", "decorator"}
_NAME_FIELDS = ("name", "declarator", "left", "key", "property")
_UNNAMED_LAYERS = {"reference_declarator", "parenthesized_declarator"}
_ARGUMENTS = re.compile(r"<.*>|\[.*\]|^[*&]+(?:mut )?", re.DOTALL)
_PLUMBING = {"prototype", "this", "module", "exports", ""}


class Symbol(NamedTuple):
    name: str  # qualified with dots, in every language
    first: int  # decorators and attributes included
    head: int  # the line with its name
    last: int
    nodes: tuple[Node, ...]

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


def section_starts(tree: Tree) -> list[int]:
    """The lines at which a file can be cut without cutting through any symbol."""
    starts, reached, is_prefixed = [1], 0, False
    for node in tree.root_node.children:
        if node.start_point[0] > reached and not is_prefixed:
            starts.append(node.start_point[0] + 1)
        reached, is_prefixed = node.end_point[0], node.type in _PREFIXES
    return starts


def symbols_in(
    tree: Tree, language: Language, data: bytes, lines: list[str], section: range
) -> list[Symbol]:
    """Those on some 1-based lines, in the order of the file, each before those inside it."""
    cursor = QueryCursor(symbol_query(language))
    cursor.set_point_range((section.start - 1, 0), (section.stop - 1, 0))
    found = cursor.captures(tree.root_node).get("symbol", [])
    captured = [node for node in found if node.start_point[0] + 1 in section]
    symbols: list[Symbol] = []
    around: list[tuple[int, str]] = []
    for node in sorted(set(captured), key=lambda node: (node.start_byte, -node.end_byte)):
        while around and around[-1][0] <= node.start_byte:
            around.pop()
        name_node = _name_node(node)
        own = _spelling(node, name_node, data)
        name = f"{around[-1][1]}.{own}" if around else own
        around.append((node.end_byte, name))
        nodes = _extent(node)
        first, head = nodes[0].start_point[0] + 1, (name_node or node).start_point[0] + 1
        symbols.append(Symbol(name, first, head, _last_line(nodes[-1], lines), nodes))
    return symbols


def _name_node(node: Node) -> Node | None:
    if node.type == "impl_item":
        return node.child_by_field_name("type")
    found = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
    if found is None and node.type == "field_declaration":  # C# wraps its declarators
        found = next((c for c in node.children if c.type == "variable_declaration"), None)
        found = found and found.named_children[-1]
    while found and found.type.endswith("declarator"):
        inner = found.child_by_field_name("declarator") or found.child_by_field_name("name")
        if inner is None and found.type in _UNNAMED_LAYERS and found.named_children:
            inner = found.named_children[-1]
        if inner is None:
            break
        found = inner
    return found


def _spelling(node: Node, name_node: Node | None, data: bytes) -> str:
    if name_node is None:
        return UNNAMED
    written = [name_node]
    receiver = node.child_by_field_name("receiver") if node.type == "method_declaration" else None
    if receiver and receiver.named_children:
        written.insert(0, receiver.named_children[0].child_by_field_name("type") or receiver)
    texts = [data[each.start_byte : each.end_byte].decode(errors="replace") for each in written]
    if len(texts) == 1 and texts[0].isidentifier():
        return texts[0]
    parts = (
        "".join(part.split()).strip("'\"")
        for text in texts
        for part in re.split(r"::|\.", _ARGUMENTS.sub("", text) or text)
    )
    return ".".join(part for part in parts if part not in _PLUMBING) or UNNAMED


def _extent(node: Node) -> tuple[Node, ...]:
    parent = node.parent
    if parent and (
        parent.type in _WRAPPERS or (parent.type in _DECLARATIONS and parent.named_child_count == 1)
    ):
        return (parent,)
    nodes = [node]
    if node.type.endswith("_item") or node.type in ("method_definition", "class_declaration"):
        while (before := nodes[0].prev_named_sibling) and before.type in _PREFIXES:
            nodes.insert(0, before)
    return tuple(nodes)


def _last_line(node: Node, lines: list[str]) -> int:
    row, column = node.end_point
    last = row + 1 if column else max(row, node.start_point[0] + 1)
    if node.type in ("function_definition", "class_definition", "decorated_definition"):
        # A Python block takes in the comments that follow it.
        while last > node.start_point[0] + 1 and lines[last - 1].lstrip()[:1] in ("#", ""):
            if '"""' in lines[last - 1] or "'''" in lines[last - 1]:
                break
            last -= 1
    return last
