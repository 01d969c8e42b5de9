"""YAML as mappings, lists and strings, which is all that a memory's front matter needs.

Scalars stay strings until the schema gives them a type, so that a tag `no` or an id `1e5` is read
as written. Aliases and deep nesting are refused: a few lines of either can exhaust a process.
"""

from collections.abc import Iterator
from typing import Any

import yaml

from superclawd_ls.model.errors import InvalidInput

_DEPTH = 12
_NULLS = ("", "~", "null", "Null", "NULL")
_ADVICE = "indent with spaces, and quote a value that holds ': ' or starts with * @ or `"
_UNFOLDED = 2**30

Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


def _string(dumper: Any, text: str) -> Any:
    # YAML takes these for line breaks too, and keeps them only where they are escaped.
    style = '"' if any(c in text for c in "\x85\u2028\u2029") else "|" if "\n" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _string)


def dump(fields: dict[str, Any]) -> str:
    text: str = yaml.dump(
        fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_UNFOLDED
    )
    return text


def load(text: str) -> dict[str, Any]:
    """Parse a YAML mapping, leaving out keys that have no value."""
    try:
        events = yaml.parse(text, Loader)
        roots = [
            _value(next(events), events, 0)
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 2}" if mark else ""
        raise InvalidInput(f"its front matter is not valid YAML{where}; {_ADVICE}") from None
    fields = roots[0] if roots else {}
    if len(roots) > 1 or not isinstance(fields, dict):
        raise InvalidInput("its front matter is not a list of `name: value` lines")
    return fields


def _value(event: Any, events: Iterator[Any], depth: int) -> Any:
    if isinstance(event, yaml.ScalarEvent):
        return None if not event.style and event.value in _NULLS else event.value
    if isinstance(event, yaml.AliasEvent):
        raise InvalidInput("its front matter has a YAML alias; quote a value that starts with *")
    if depth > _DEPTH:
        raise InvalidInput("its front matter is nested too deeply")
    items = []
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        items.append(_value(inner, events, depth + 1))
    if isinstance(event, yaml.SequenceStartEvent):
        return items
    pairs = zip(items[::2], items[1::2], strict=True)
    return {str(key): value for key, value in pairs if value is not None}
