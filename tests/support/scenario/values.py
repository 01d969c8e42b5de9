"""Structured values: reading them from a step's words, and printing them."""

import json
import re

import yaml

from support.scenario.archive import ScenarioError

_WIDTH = 90


def fields(words):
    """Return `name=value` words as a dict. A dotted name nests, and [..] or {..} is YAML."""
    result = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise ScenarioError(f"expected name=value, not {word!r}")
        *outer, last = name.split(".")
        target = result
        for key in outer:
            target = target.setdefault(key, {})
        target[last] = _value(value)
    return result


def _value(text):
    if re.fullmatch(r"true|false|null|-?(0|[1-9]\d{0,10})(\.\d+)?", text):
        return json.loads(text)
    return yaml.safe_load(text) if text.startswith(("[", "{", '"')) else text


def pick(value, paths):
    """Return only the parts of a value that the dotted paths name. A path passes through lists."""
    if isinstance(value, list):
        return [pick(item, paths) for item in value]
    if value is None or "" in paths:
        return value
    inner = {}
    for path in paths:
        key, _, rest = path.partition(".")
        inner.setdefault(key, []).append(rest)
    return {
        key: pick(value[key], rest) if key in value else "(absent)" for key, rest in inner.items()
    }


def render(value):
    """Return an outline like YAML's, in which whatever is short takes one line."""
    if isinstance(value, str):
        return value
    if not value or not isinstance(value, dict | list):
        return _inline(value)
    if isinstance(value, list):
        return "\n".join("- " + _nested(item).replace("\n", "\n  ") for item in value)
    lines = []
    for key, item in value.items():
        text = _nested(item)
        is_block = "\n" in text or (text != _inline(item) and not isinstance(item, str))
        lines.append(f"{key}:\n{text}".replace("\n", "\n  ") if is_block else f"{key}: {text}")
    return "\n".join(lines)


def _nested(value):
    line = _inline(value)
    is_short = len(line) <= _WIDTH and "\n" not in line
    is_table = isinstance(value, list) and len(value) > 1 and isinstance(value[0], dict)
    return line if is_short and not is_table else render(value)


def _inline(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return value if value and isinstance(value, str) else json.dumps(value)
