"""A rule file's front matter and its globs. Read line by line, as it is often not valid YAML."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from superclawd_ls.code.globs import CATCH_ALL, EXCEPT, WINDOWS_SEPARATOR
from superclawd_ls.model.block_syntax import without_block
from superclawd_ls.model.file_syntax import split_front_matter
from superclawd_ls.model.rules import DeliveryMode

_FIELD = re.compile(r"(?P<indent>[ \t]*)[\"']?(?P<key>[A-Za-z_][\w-]*)[\"']?[ \t]*:(?P<value>.*)")
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*)?$", re.DOTALL)
_BLOCK_SCALAR = re.compile(r"[|>][+-]?")
# A block with no opening `---` counts as front matter only if it has one of these keys.
_RULE_KEYS = {"applyto", "globs", "paths", "alwaysapply"}
_NESTING_KEY = "metadata"
_BLOCKS = 4
_TERMINAL_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_GLOB_KEYS = ("paths", "globs", "applyto", "filematchpattern")
_GLUED_GLOBSTAR = re.compile(r"(?<![^/])\*\*(?=[^/*])")  # `**.cs`
_FOR_ONE_MODE = re.compile(r"(?:^|/)\.roo/rules-(?!code/)")
_WORK_IN_PROGRESS = re.compile(r"(?i)(?:^|/)memory-bank/(?:activeContext|progress)\.md$")
_SPECIAL = re.compile(r"[\\*?\[\]{}]")


class FrontMatter(NamedTuple):
    fields: dict[str, list[str]]  # each key, in lower case, with the lines of its value
    body: str  # blank lines replace the front matter, to keep line numbers

    def text(self, key: str) -> str:
        return _unquoted(" ".join(self.fields.get(key, [])))

    def items(self, key: str) -> list[str]:
        """Return the items of a scalar, flow list or block list. Commas in braces do not split."""
        lines = (_COMMENT.sub("", line).removeprefix("- ") for line in self.fields.get(key, []))
        listed = ",".join(lines).strip()
        if listed.startswith("[") and listed.endswith("]"):
            listed = listed[1:-1]
        items = (item.strip().strip("\"'").strip() for item in _split_outside_braces(listed))
        return [item for item in items if item and item not in ("null", "~")]


def read_front_matter(text: str) -> FrontMatter:
    """Split off the front matter, of which tools sometimes stack several blocks. The first wins.

    The lessons that we exported to the file are left blank, so that none is imported back.
    """
    body = text = without_block(_TERMINAL_ESCAPE.sub("", text))
    merged: dict[str, list[str]] = {}
    for count in range(_BLOCKS):
        has_opening, header, rest = split_front_matter(body, closing=r"---+|\.\.\.")
        fields = None if header is None else _read_fields(header)
        if fields is None or not (has_opening or (fields.keys() & _RULE_KEYS and not count)):
            break
        if count and not _is_only_yaml(header or ""):
            break
        merged |= {key: value for key, value in fields.items() if not merged.get(key)}
        body = rest
    return FrontMatter(merged, "\n" * (text.count("\n") - body.count("\n")) + body)


def _is_only_yaml(block: str) -> bool:
    """Whether a block's keys are all lower case, unlike prose such as "Note: be brief"."""
    return all(line[0].islower() or line[0] in " \t-" for line in block.split("\n") if line)


def _read_fields(block: str) -> dict[str, list[str]] | None:
    """Return the fields, or None if the block is just prose between two horizontal rules."""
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
        elif key and (line[0] in " \t-]" or fields.keys() & {"description", *_RULE_KEYS}):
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


def read_globs(front: FrontMatter, folder: str, *, rooted: bool) -> tuple[str, ...]:
    """Return the rule's globs, or none if it applies to every file.

    With `rooted`, `*.md` does not match in subfolders.
    """
    if _always_applies(front):
        return ()
    listed: Sequence[str] = next(filter(None, map(front.items, _GLOB_KEYS)), [])
    patterns = [_tidy(pattern) for pattern in listed if not pattern.startswith("!")]
    left_out = [_under(folder, _tidy(each[1:]), rooted) for each in listed if each.startswith("!")]
    if not patterns or {*CATCH_ALL, "."}.intersection(patterns):
        wanted = list(folder_globs(folder) or ["**"]) if left_out else []
    else:
        wanted = [_under(folder, pattern, rooted) for pattern in patterns]
    return tuple(dict.fromkeys(EXCEPT.join([pattern, *left_out]) for pattern in wanted))


def read_delivery(front: FrontMatter, name: str) -> DeliveryMode:
    """Return when the tool that the file was written for would give it to a model."""
    mode = _mode(front)
    if mode == "manual" or front.items("excludeagent") or _FOR_ONE_MODE.search(name):
        return "on request"
    if _always_applies(front) or any(map(front.items, _GLOB_KEYS)):
        return "always"
    if mode in ("auto", "model_decision") or _WORK_IN_PROGRESS.search(name):
        return "when relevant"
    if front.text("alwaysapply") or (front.fields and name.endswith((".mdc", ".instructions.md"))):
        return "when relevant" if front.text("description") else "on request"
    return "always"


def _mode(front: FrontMatter) -> str:
    """Return Kiro's `inclusion` or Windsurf's `trigger`."""
    return next(iter(front.items("inclusion") or front.items("trigger")), "").lower()


def _always_applies(front: FrontMatter) -> bool:
    is_set = front.text("alwaysapply").lower().startswith("true")
    return is_set or _mode(front) in ("always", "always_on")


def folder_globs(folder: str) -> tuple[str, ...]:
    return (f"{_escaped(folder)}/**",) if folder else ()


def _tidy(pattern: str) -> str:
    pattern = WINDOWS_SEPARATOR.sub("/", pattern).removeprefix("./") or "."
    return _GLUED_GLOBSTAR.sub("**/*", re.sub(r",\s+", ",", pattern))


def _under(folder: str, pattern: str, rooted: bool) -> str:
    any_depth = "/" not in pattern
    if not folder:
        return f"/{pattern}" if rooted and any_depth and "*" in pattern else pattern
    if pattern.startswith(f"{folder}/"):
        return pattern
    between = "**/" if any_depth and not rooted else ""
    return f"{_escaped(folder)}/{between}{pattern.lstrip('/')}"


def _escaped(folder: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", folder)
