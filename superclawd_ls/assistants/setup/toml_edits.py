"""Adds or removes our part of a TOML file: one table, and defaults at the top.

tomlkit would remove the comments below a table along with it. So we edit lines, check the result by
parsing it, and use tomlkit only if that check fails.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import tomlkit

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system.toml_tables import parse_toml

_OURS = "# added by superclawd"
_OUR_LINE = re.compile(rf"\b\w+ = \d+ {_OURS}\r?\n")
_MUST_STAY_FIRST = re.compile(r"\A\ufeff?(?:#:.*\n)*")  # a byte order mark, and #:schema


def with_defaults(text: str, defaults: dict[str, int]) -> str:
    """Add the top-level defaults that the user has not set."""
    chosen = parse_toml(text)
    missing = (f"{key} = {value} {_OURS}" for key, value in defaults.items() if key not in chosen)
    lines = "".join(line + _newline(text) for line in missing)
    return _MUST_STAY_FIRST.sub(lambda start: start[0] + lines, text)


def without_defaults(text: str) -> str:
    return _OUR_LINE.sub("", text)


def with_table(text: str, section: str, name: str, fields: dict[str, Any]) -> str:
    """Add or update a table, keeping the fields that the user has added."""
    data = _data(text, section)
    old = data.get(section, {}).get(name)
    old = old if isinstance(old, dict) else {}
    new = old | fields
    if isinstance(old.get("env"), dict) and "env" in fields:
        new["env"] = old["env"] | fields["env"]
    if new == old:
        return text
    newline = _newline(text)
    rest = without_table(text, section, name)
    table = tomlkit.dumps({section: {name: new}}).replace("\n\n", "\n").replace("\n", newline)
    wanted = data | {section: data.get(section, {}) | {name: new}}

    def change(document: Any) -> None:
        document[section][name] = new

    return _checked(rest + (newline if rest else "") + table, wanted, text, section, change)


def without_table(text: str, section: str, name: str) -> str:
    data = _data(text, section)
    if name not in data.get(section, {}):
        return text
    del data[section][name]
    # Its header and those of its subtables, each with the lines up to a gap, comment or header.
    table = rf"(?:\r?\n|\A)(?:\[{section}\.{name}[].].*\n(?:[^\[#\r\n].*(?:\n|\Z))*)+"

    def change(document: Any) -> None:
        del document[section][name]

    def gap(found: re.Match[str]) -> str:
        is_between_lines = found.start() and found.end() < len(text)
        needs_break = is_between_lines and text[found.start() - 1] != "\n"
        return _newline(text) if needs_break else ""

    return _checked(re.sub(table, gap, text), data, text, section, change)


def _checked(
    by_line: str, wanted: dict[str, Any], text: str, section: str, change: Callable[[Any], None]
) -> str:
    """Return `by_line` if it parses to `wanted`, else apply `change` to `text` with tomlkit."""
    with suppress(InvalidInput):
        if {section: {}} | _data(by_line, section) == wanted:
            return by_line
    document = tomlkit.parse(text.removeprefix("\ufeff"))
    change(document)
    return tomlkit.dumps(document)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _data(text: str, section: str) -> dict[str, Any]:
    data = parse_toml(text)
    if not isinstance(data.get(section, {}), dict):
        raise InvalidInput(f"{section} should be a table")
    return data
