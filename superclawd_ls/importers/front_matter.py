"""The `key: value` block at the top of a rule file, read line by line: much of it is not YAML."""

import re
from typing import NamedTuple

from superclawd_ls.model.file_syntax import split_front_matter

_FIELD = re.compile(r"(?P<indent>[ \t]*)[\"']?(?P<key>[A-Za-z_][\w-]*)[\"']?[ \t]*:(?P<value>.*)")
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*)?$")
_BLOCK_SCALAR = re.compile(r"[|>][+-]?")
# A block whose opening line was left out is believed only if it has one of these.
_TELLING_KEYS = {"applyto", "globs", "paths", "alwaysapply"}
_NESTING_KEY = "metadata"


class FrontMatter(NamedTuple):
    fields: dict[str, list[str]]  # each key, in lower case, with the lines of its value
    body: str  # blank lines stand in for the block, so that line numbers hold

    def text(self, key: str) -> str:
        return _unquoted(" ".join(self.fields.get(key, [])))

    def items(self, key: str) -> list[str]:
        """From a scalar, a flow list or a block list. Commas inside braces do not separate."""
        lines = (_COMMENT.sub("", line).removeprefix("- ") for line in self.fields.get(key, []))
        listed = ",".join(lines).strip()
        if listed.startswith("[") and listed.endswith("]"):
            listed = listed[1:-1]
        items = (item.strip().strip("\"'").strip() for item in _split_outside_braces(listed))
        return [item for item in items if item and item not in ("null", "~")]


def read_front_matter(text: str) -> FrontMatter:
    has_opening, header, body = split_front_matter(text, closing=r"---+|\.\.\.")
    fields = None if header is None else _read_fields(header)
    if fields is None or not (has_opening or fields.keys() & _TELLING_KEYS):
        return FrontMatter({}, text)
    return FrontMatter(fields, "\n" * (text.count("\n") - body.count("\n")) + body)


def _read_fields(block: str) -> dict[str, list[str]] | None:
    """None for prose that merely stands between two rules."""
    fields: dict[str, list[str]] = {}
    outer = key = ""
    for line in block.split("\n"):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        field = _FIELD.fullmatch(line)
        if field and (not field["indent"] or outer in ("", _NESTING_KEY)):
            key, value = field["key"].lower(), field["value"].strip()
            outer = outer if field["indent"] else key
            fields[key] = [value] if value and not _BLOCK_SCALAR.fullmatch(value) else []
        elif key and (line[0] in " \t-]" or fields.keys() & {"description", *_TELLING_KEYS}):
            fields[key].append(line.strip())
        else:
            return None
    return fields if fields or not block.strip() else None


def _unquoted(value: str) -> str:
    quote = value[:1]
    if len(value) < 2 or quote not in "\"'" or value[-1] != quote:
        return value
    return value[1:-1].replace("''" if quote == "'" else '\\"', quote)


def _split_outside_braces(text: str) -> list[str]:
    pieces, depth, start = [], 0, 0
    for position, character in enumerate(text):
        depth = max(0, depth + (character == "{") - (character == "}"))
        if character == "," and not depth:
            pieces.append(text[start:position])
            start = position + 1
    return [*pieces, text[start:]]
