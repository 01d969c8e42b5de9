"""The entries that we add to a client's JSON settings, and how to add and remove each."""

import re
from typing import Any, NamedTuple, Protocol

from superclawd_ls.assistants.setup.jsonc import JsonDocument, Keys
from superclawd_ls.model.errors import InvalidInput

NEVER_FAILS = "; exit 0"  # ends a command, in a POSIX shell and in PowerShell
VERSION = ("version",)

_OUR_HOOK = re.compile(
    rf"""\bsuperclawd(?:_ls|\.exe)?["']? hook [\w-]+( --project)?({NEVER_FAILS})?$"""
)
# Release 0.1.0 wrote these, which lack some tools. Other matchers are left as they are.
_OUTDATED_MATCHERS = (
    "Read|Edit|MultiEdit|Write|NotebookEdit|Bash",
    "read_file|write_file|replace|run_shell_command",
)


class SettingsEntry(Protocol):
    @property
    def container(self) -> tuple[str, ...]:
        """The keys of the object or array that it goes in."""

    def add_to(self, document: JsonDocument) -> None: ...

    def remove_from(self, document: JsonDocument) -> None: ...


class ServerEntry(NamedTuple):
    """An MCP server. Fields that the user has added are kept."""

    container: tuple[str, ...]
    name: str
    fields: dict[str, Any]  # a value of None removes the field

    def add_to(self, document: JsonDocument) -> None:
        keys = (*self.container, self.name)
        _require(document, keys, dict)
        if not document.has(keys):  # in one edit, as each one reads the whole file again
            document.put(keys, {name: v for name, v in self.fields.items() if v is not None})
        for name, value in self.fields.items():
            if isinstance(value, dict) and isinstance(theirs := document.get([*keys, name]), dict):
                value = theirs | value
            if value is not None:
                document.put([*keys, name], value)
            elif document.has([*keys, name]):
                document.delete([*keys, name])

    def remove_from(self, document: JsonDocument) -> None:
        if document.has([*self.container, self.name]):
            document.delete([*self.container, self.name])


class ListEntry(NamedTuple):
    """A name in a list."""

    container: tuple[str, ...]
    name: str

    def add_to(self, document: JsonDocument) -> None:
        if self.name not in _require(document, self.container, list):
            document.append(self.container, self.name)

    def remove_from(self, document: JsonDocument) -> None:
        names = document.get(self.container)
        if isinstance(names, list) and self.name in names:
            document.delete([*self.container, names.index(self.name)])


class FormatVersion(NamedTuple):
    """The field `version`, which a file of hooks needs unless it is otherwise empty."""

    number: int
    container: tuple[str, ...] = VERSION

    def add_to(self, document: JsonDocument) -> None:
        if _require(document, (), dict).keys().isdisjoint(VERSION):
            document.put(VERSION, self.number)

    def remove_from(self, document: JsonDocument) -> None:
        """Leave it. Like a container, it goes only if we added it and nothing else is left."""


class HookEntry(NamedTuple):
    event: str
    handler: dict[str, Any]
    matcher: str | None = None
    serves_guards: bool = False
    is_grouped: bool = True  # an event lists groups of handlers, and a group has the matcher

    @property
    def container(self) -> tuple[str, ...]:
        return ("hooks", self.event)

    def add_to(self, document: JsonDocument) -> None:
        _require(document, self.container, list)
        ours = self._places(document)
        for place in ours:  # perhaps from another install
            for name in ("command", "shell"):
                if name in self.handler:
                    document.put([*place, name], self.handler[name])
        for matcher in self.outdated_matchers(document):
            document.put(matcher, self.matcher)
        if not ours:
            matching = {"matcher": self.matcher} if self.matcher else {}
            rest = {"hooks": [self.handler]} if self.is_grouped else self.handler
            document.append(self.container, matching | rest)

    def remove_from(self, document: JsonDocument) -> None:
        for place in reversed(self._places(document)):
            document.delete(self._entry(document, place))

    def commands_in(self, document: JsonDocument) -> list[str]:
        """Return the commands of our hooks for this event."""
        return [document.get([*place, "command"]) for place in self._places(document)]

    def outdated_matchers(self, document: JsonDocument) -> list[Keys]:
        """Return the keys of the matchers that an earlier release wrote for our hooks."""
        places = ([*self._entry(document, each), "matcher"] for each in self._places(document))
        return [
            each for each in places if self.matcher and document.get(each) in _OUTDATED_MATCHERS
        ]

    def _entry(self, document: JsonDocument, place: Keys) -> Keys:
        """Return the keys of a handler's group if it is alone there, else the handler's own."""
        return place[:-2] if self.is_grouped and len(document.get(place[:-1])) == 1 else place

    def _places(self, document: JsonDocument) -> list[Keys]:
        places = _items(document, self.container)
        if self.is_grouped:
            places = [each for group in places for each in _items(document, [*group, "hooks"])]
        return [each for each in places if _OUR_HOOK.search(str(document.get([*each, "command"])))]


def _items(document: JsonDocument, keys: Keys) -> list[Keys]:
    value = document.get(keys)
    return [[*keys, number] for number in range(len(value) if isinstance(value, list) else 0)]


def _require(document: JsonDocument, keys: tuple[str, ...], kind: type) -> Any:
    """Return the value at `keys`, or an empty `kind`. Raise InvalidInput if it has another type."""
    for depth in range(len(keys) + 1):
        wanted = kind if depth == len(keys) else dict
        if document.has(keys[:depth]) and not isinstance(document.get(keys[:depth]), wanted):
            name = ".".join(keys[:depth]) or "the whole file"
            raise InvalidInput(f"{name} should be {'a list' if wanted is list else 'an object'}")
    return document.get(keys) or kind()
