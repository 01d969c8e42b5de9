"""The simple commands of a Bash script, from tree-sitter's grammar, with its errors mended."""

import re
import time
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_BASH = Language(tree_sitter_bash.language())
_CHUNK_BYTES = 1024
_COMMANDS = frozenset({"command", "declaration_command", "unset_command"})
_REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})
_SUBSTITUTIONS = frozenset({"command_substitution", "process_substitution"})
_SUBSHELLS = _SUBSTITUTIONS | {"subshell", "function_definition"}
_CHAINS = frozenset({"list", "pipeline", "negated_command"})
_ESCAPE = re.compile(r"\\(?:\n|(.))")
_ESCAPE_IN_QUOTES = re.compile(r'\\(?:\n|([$`"\\]))')
_LINE_BREAK = re.compile(rb"(?<![\\\r])\r?\n")
_ASSIGNMENT = re.compile(r"\w+=")
# Valid Bash that the grammar misreads, and a spelling of the same length that it reads well.
_RESPELLINGS = (
    (re.compile(rb"(?<=\S)` `(?=\S)"), rb"`,`"),
    (re.compile(rb"(?<=\n)\\(?=\w)"), rb" "),
    (re.compile(rb"""(<<-? ?['"]?\w+['"]?); """), rb"\1 |"),
)


class SimpleCommand(NamedTuple):
    words: tuple[str, ...]
    redirects: tuple[tuple[str, str], ...]  # operator and target
    start: int  # in characters
    end: int


def simple_commands(script: str, deadline: float) -> Iterator[SimpleCommand | Literal["(", ")"]]:
    """Yield the commands in the order written, with a bracket at each end of a subshell.

    Reading stops at `deadline`, by `time.thread_time`: some malformed scripts parse very slowly.
    """
    reader = _Reader(script, deadline)
    # A stack, since a long `a && b && ...` nests deeper than Python can recurse.
    stack: list[Node | Literal[")"]] = [reader.root]
    outer_redirects: dict[int, list[Node]] = {}
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            yield node
            continue
        children = node.named_children
        redirects = [child for child in children if child.type in _REDIRECTS]
        if node.type in _SUBSHELLS:
            yield "("
            stack.append(")")
        if node.type in _COMMANDS:
            yield from reader.commands(node, redirects + outer_redirects.pop(node.id, []))
        elif redirects and node.type not in _REDIRECTS:
            if owner := _last_command(node):
                outer_redirects.setdefault(owner.id, []).extend(redirects)
            else:
                yield from reader.commands(None, redirects)
        stack += reversed(children)


def _last_command(statement: Node) -> Node | None:
    """Return the command that owns a redirection. The grammar hangs it on all of `a && b > f`."""
    node = statement.child_by_field_name("body")
    while node and node.type in _CHAINS:
        node = node.named_children[-1]
    return node if node and node.type in _COMMANDS else None


class _Reader:
    def __init__(self, script: str, deadline: float) -> None:
        self._source = respelled = script.encode(errors="replace")
        for misread, spelling in _RESPELLINGS:
            respelled = misread.sub(spelling, respelled)

        def read(offset: int, _: object) -> bytes:
            return (
                respelled[offset : offset + _CHUNK_BYTES] if time.thread_time() < deadline else b""
            )

        self.root = Parser(_BASH).parse(read).root_node
        self._offset: Callable[[int], int] = int  # from bytes to characters
        if not script.isascii():
            starts_character = (byte & 0xC0 != 0x80 for byte in self._source)
            self._offset = list(accumulate(starts_character, initial=0)).__getitem__

    def commands(self, node: Node | None, redirects: list[Node]) -> Iterator[SimpleCommand]:
        """Yield the node's command, or several where the grammar has run lines together."""
        parts = [each for each in node.children if each.type not in _REDIRECTS] if node else []
        for redirect in redirects:
            parts += _redirect_parts(redirect)
        parts.sort(key=lambda part: part.start_byte)
        line: list[Node] = []
        for part in parts:
            if line and _LINE_BREAK.search(self._source[_end(line[-1]) : part.start_byte]):
                yield self._command(line)
                line = []
            line.append(part)
        if line:
            yield self._command(line)

    def _command(self, parts: list[Node]) -> SimpleCommand:
        words: list[str] = []
        redirects = []
        previous_end = 0
        for part in parts:
            if part.type in _REDIRECTS:
                redirects.append(self._redirect(part))
            elif words and self._source[previous_end : part.start_byte] in (b"", b"\\\n"):
                words[-1] += self._unquoted(part)
            elif words or not _ASSIGNMENT.match(self._text(part)):
                words.append(self._unquoted(part))
            previous_end = _end(part)
        start, end = self._offset(parts[0].start_byte), self._offset(previous_end)
        return SimpleCommand(tuple(words), tuple(redirects), start, end)

    def _redirect(self, node: Node) -> tuple[str, str]:
        operator = next((child.type for child in node.children if not child.is_named), "")
        if node.type == "heredoc_redirect":
            bodies = (child for child in node.children if child.type == "heredoc_body")
            return "<<", "".join(map(self._text, bodies))
        target = _target(node)
        return operator, self._unquoted(target) if target else ""

    def _unquoted(self, node: Node) -> str:
        if node.type in _SUBSTITUTIONS:
            return "$(...)"
        if node.type in ("command_name", "concatenation", "variable_assignment"):
            return "".join(map(self._unquoted, node.children))
        if node.type == "string":
            return self._double_quoted(node)
        text = self._text(node)
        if node.type == "raw_string":
            return text[1:-1]
        if node.type == "ansi_c_string":
            return text[2:-1].replace("\\n", "\n").replace("\\'", "'")
        return _ESCAPE.sub(r"\1", text)

    def _double_quoted(self, node: Node) -> str:
        pieces, position = [], node.start_byte + 1
        for child in node.named_children:
            if child.type in _SUBSTITUTIONS:
                pieces += [self._source[position : child.start_byte], b"$(...)"]
                position = child.end_byte
        pieces.append(self._source[position : node.end_byte - 1])
        return _ESCAPE_IN_QUOTES.sub(r"\1", b"".join(pieces).decode(errors="replace"))

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")


def _redirect_parts(redirect: Node) -> list[Node]:
    """Return a redirection and what the grammar nests in it: later words and redirections."""
    parts = [redirect, *redirect.children_by_field_name("destination")[1:]]
    parts += redirect.children_by_field_name("argument")
    for nested in redirect.children_by_field_name("redirect"):
        parts += _redirect_parts(nested)
    return parts


def _target(redirect: Node) -> Node | None:
    return next((each for each in redirect.named_children if each.type != "file_descriptor"), None)


def _end(part: Node) -> int:
    """Return where a word ends, or a redirection without what is nested in it."""
    target = _target(part) if part.type in _REDIRECTS else None
    return (target or part).end_byte
