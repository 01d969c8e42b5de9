"""The fields of a guard as a person fills them in, for a draft or for a saved guard."""

import re
from typing import Any

from msgspec import Struct

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.presentation import wording

_LINE_BREAK = "⏎"  # an input box holds one line
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")
_PATTERN_HELP = {
    "code": "Code, in which $A stands for one part and $$$A for any number",
    "text": "A regular expression, for one line at a time",
    "command": "A program, its subcommand and options, such as git push --force",
    "path": "A glob, such as src/generated/**",
    "output": "Text that a command prints",
}
_FIELDS = {  # a label and a prompt
    "pattern": ("Pattern", ""),
    "level": ("Level", "What should a match do?"),
    "fix": ("Quick fix", "What replaces a match; it may use the pattern's variables"),
    "globs": ("Only in", "Globs with commas between them, such as src/**, !tests/**"),
    "unless": ("Unless", "A pattern that excuses a match"),
    "bad": ("Must match", "An example of the mistake"),
    "good": ("Must spare", "An example of the right way"),
    "on": ("Looks at", "What should the guard look at?"),
}
_ONLY_FOR_FILE_CONTENT = ("fix", "globs")
_CHOICES = {
    "level": {
        "note": "a hint; an assistant is told the lesson",
        "warn": "a warning; an assistant is refused once",
        "block": "an error; an assistant is always refused, and check fails",
    },
    "on": {
        "code": "code, but no comments or strings",
        "text": "lines of any text file",
        "command": "commands that an assistant runs",
        "path": "which file is written",
        "output": "what an assistant's command prints",
    },
}


class FieldChoice(Struct, frozen=True):
    value: str
    detail: str


class FormField(Struct, frozen=True):
    name: str
    label: str
    value: str
    prompt: str
    choices: list[FieldChoice]  # empty for free text


def with_field(fields: dict[str, Any], name: str, value: str, path: str = "") -> dict[str, Any]:
    """Return the definition with one field changed. One that turns to paths starts at `path`."""
    if name not in _FIELDS:
        raise InvalidInput(f"`field` must be one of {', '.join(_FIELDS)}")
    if name == "globs":
        return fields | {name: [glob.strip() for glob in _GLOB.findall(value)]}
    if name == "on" and value != fields.get("on"):
        dropped = ("language", *(() if value in ("code", "text") else _ONLY_FOR_FILE_CONTENT))
        fields = {key: each for key, each in fields.items() if key not in dropped}
        if value == "path":
            fields |= {"pattern": path, "bad": path}
    return fields | {name: value.replace(_LINE_BREAK, "\n")}


def form_fields(fields: dict[str, Any]) -> list[FormField]:
    kind = str(fields.get("on"))
    return [
        FormField(
            name,
            label,
            _on_one_line(fields.get(name) or ""),
            prompt or _PATTERN_HELP.get(kind, label),
            [FieldChoice(*choice) for choice in _CHOICES.get(name, {}).items()],
        )
        for name, (label, prompt) in _FIELDS.items()
        if kind in ("code", "text") or name not in _ONLY_FOR_FILE_CONTENT
    ]


def _on_one_line(value: object) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return wording.printable(text.replace("\n", _LINE_BREAK))
