"""Edits JSON that may have comments, leaving every byte outside the edit as it was.

The `json` module would drop the comments and reformat the whole file.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Keys = Sequence[str | int]

_TOKEN = re.compile(
    r"""(?P<gap>[\s\ufeff]+|//[^\r\n]*|/\*.*?\*/)|/\*.*|"(?:[^"\\]|\\.)*+"?|[\w.+-]+|.""", re.DOTALL
)
_CLOSERS = {"{": "}", "[": "]"}


@dataclass
class _Node:
    value: Any
    start: int
    end: int
    lead: int  # the offset of its key, or in an array of the value itself
    comma: int | None = None  # the offset of the comma after it
    children: "dict[str | int, _Node]" = field(default_factory=dict)


class JsonDocument:
    """An editable JSON text. Raises json.JSONDecodeError if the text is not JSON."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self._step = indented[1] if indented else "  "
        if next(_tokens(text), None) is None:
            text += (self._newline if text.strip() and text[-1] != "\n" else "") + "{}"
            text += self._newline
        self._read(text)

    def get(self, keys: Keys) -> Any:
        node = self._find(keys)
        return node and node.value

    def has(self, keys: Keys) -> bool:
        return self._find(keys) is not None

    def has_comments(self, keys: Keys) -> bool:
        node = self._node(keys)
        inside = _TOKEN.finditer(self.text, node.lead, node.end)
        return any(token["gap"] and token["gap"].startswith("/") for token in inside)

    def put(self, keys: Keys, value: object) -> None:
        """Set a value, creating any missing parent objects."""
        if node := self._find(keys):
            if node.value != value:
                self._splice(
                    (node.start, node.end, self._formatted(value, self._indent(node.lead)))
                )
        elif parent := self._find(keys[:-1]):
            self._add(parent, f"{json.dumps(keys[-1])}: ", value)
        else:
            self.put(keys[:-1], {keys[-1]: value})

    def append(self, keys: Keys, value: object) -> None:
        if array := self._find(keys):
            self._add(array, "", value)
        else:
            self.put(keys, [value])

    def delete(self, keys: Keys) -> None:
        """Remove a value. This restores the exact text from before a `put` or `append`."""
        parent, node = self._node(keys[:-1]), self._node(keys)
        start = len(self.text[: node.lead].rstrip())
        *_, previous = _TOKEN.finditer(self.text, parent.start, start)
        if previous[0].startswith("//") and not re.match(r",?[ \t]*[\r\n]", self.text[node.end :]):
            start = node.lead  # what follows must not join the comment on the line before
        cuts = [(start, node.end, "")]
        siblings = [child for child in parent.children.values() if child is not node]
        comma = node.comma if node.comma or not siblings else siblings[-1].comma
        if comma:
            cuts.append((comma, comma + 1, ""))
        if not siblings and not self.has_comments(keys[:-1]):
            cuts = [(parent.start + 1, parent.end - 1, "")]
        self._splice(*cuts)

    def _add(self, parent: _Node, key: str, value: object) -> None:
        last = next(reversed(parent.children.values()), None)
        spot = len(self.text[: parent.end - 1].rstrip())
        outer = self._indent(parent.start)
        is_on_one_line = "\n" not in self.text[parent.start : parent.end]
        if last and is_on_one_line:
            added = f" {key}{json.dumps(value, ensure_ascii=False)}"
        else:
            indent = self._indent(last.lead) if last else outer + self._step
            added = f"{self._newline}{indent}{key}{self._formatted(value, indent)}"
            added += self._newline + outer if is_on_one_line else ""
        if last is None:
            self._splice((spot, spot, added))
        elif last.comma:
            self._splice((spot, spot, f"{added},"))
        else:
            self._splice((last.end, spot, f",{self.text[last.end : spot]}{added}"))

    def _formatted(self, value: object, indent: str) -> str:
        text = json.dumps(value, indent=self._step, ensure_ascii=False)
        return text.replace("\n", self._newline + indent)

    def _indent(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        text = self.text
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        self._read(text)

    def _read(self, text: str) -> None:
        self.text = text
        self._root = _Parser(text).whole()

    def _find(self, keys: Keys) -> _Node | None:
        node: _Node | None = self._root
        for key in keys:
            node = node and node.children.get(key)
        return node

    def _node(self, keys: Keys) -> _Node:
        if node := self._find(keys):
            return node
        raise KeyError(keys)


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text) if not token["gap"])


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = _tokens(text)

    def whole(self) -> _Node:
        try:
            root = self._value(self._next())
        except RecursionError:
            raise json.JSONDecodeError("It is nested too deeply", self._text, 0) from None
        if extra := next(self._tokens, None):
            raise self._error("Extra data", extra)
        return root

    def _value(self, token: re.Match[str]) -> _Node:
        if token[0] not in _CLOSERS:
            return _Node(self._scalar(token), token.start(), token.end(), token.start())
        is_object, closer = token[0] == "{", _CLOSERS[token[0]]
        children: dict[str | int, _Node] = {}
        following = self._next()
        while following[0] != closer:
            lead = following
            key = self._key(lead, children) if is_object else len(children)
            child = children[key] = self._value(self._next() if is_object else lead)
            child.lead, following = lead.start(), self._next()
            if following[0] == ",":
                child.comma, following = following.start(), self._next()
            elif following[0] != closer:
                raise self._error(f"Expecting ',' or '{closer}'", following)
        values = {key: child.value for key, child in children.items()}
        value = values if is_object else list(values.values())
        return _Node(value, token.start(), following.end(), token.start(), children=children)

    def _key(self, token: re.Match[str], taken: dict[str | int, _Node]) -> str:
        key = self._scalar(token)
        if not isinstance(key, str) or self._next()[0] != ":":
            raise self._error("Expecting a name in double quotes, and ':'", token)
        if key in taken:
            raise self._error(f"{token[0]} is given twice", token)
        return key

    def _scalar(self, token: re.Match[str]) -> Any:
        try:
            return json.loads(token[0])
        except ValueError:
            raise self._error("Expecting a value", token) from None

    def _next(self) -> re.Match[str]:
        if token := next(self._tokens, None):
            return token
        raise json.JSONDecodeError("It ends too soon", self._text, len(self._text))

    def _error(self, message: str, token: re.Match[str]) -> json.JSONDecodeError:
        return json.JSONDecodeError(message, self._text, token.start())
