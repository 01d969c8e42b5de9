"""Finding the hooks that are set up, and those that no longer do all that they should."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from superclawd_ls.assistants.adapters import adapter_for
from superclawd_ls.assistants.setup import program
from superclawd_ls.assistants.setup.entries import NEVER_FAILS, HookEntry, ServerEntry
from superclawd_ls.assistants.setup.installation import (
    NAME,
    SCRIPT_CONSTANT,
    Installation,
    SettingsToAdd,
)
from superclawd_ls.assistants.setup.jsonc import JsonDocument
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system.clients import CLIENTS
from superclawd_ls.system.logs import best_effort
from superclawd_ls.system.text_files import read_text

_GONE = "its hooks start a program that is gone"
UNREADABLE = (InvalidInput, ValueError, LookupError, TypeError, AttributeError, RecursionError)


class InstalledHooks(NamedTuple):
    """Our hooks in one of a client's files."""

    client: str
    is_projects: bool
    commands: list[str]  # each once, as lines for a shell
    expected: str  # the one that `setup` would write now
    problem: str | None  # why they are out of date

    @property
    def remedy(self) -> str:
        return f"Run `superclawd setup {self.client}{' --project' * self.is_projects}`."

    @property
    def warning(self) -> str:
        title = CLIENTS[self.client].title
        return f"{title}'s set-up is out of date: {self.problem}. {self.remedy}"


def outdated_setups(project: Path) -> list[str]:
    """Return a warning for each outdated set-up, the user's or this project's."""
    return [each.warning for each in installed_hooks(project) if each.problem]


def installed_hooks(project: Path) -> Iterator[InstalledHooks]:
    seen = set()  # the project may be the home folder
    for name in CLIENTS:
        for scope in (None, project):
            installation = Installation(name, scope)
            for file in installation.files():
                if file.path not in seen:
                    seen.add(file.path)
                    with best_effort("read an assistant's settings", *UNREADABLE):
                        yield from _in_file(name, installation, file)


def _in_file(name: str, installation: Installation, file: SettingsToAdd) -> list[InstalledHooks]:
    hooks = [entry for entry in file.entries if isinstance(entry, HookEntry)]
    if not (hooks or file.script):
        return []
    text = read_text(file.path) if file.path.is_file() else ""
    if file.script:
        expected = _script_command(file.script)[0]
        commands, problem = _in_script(text, file.script)
    else:
        expected = hooks[0].handler["command"]
        commands, problem = _in_settings(text, hooks)
    if any(map(program.is_missing, commands)):
        problem = _GONE
    if not commands and adapter_for(name).had_no_hooks and servers_of(installation):
        problem = "it has the tools, but no hooks"
    is_projects = installation.project is not None
    found = InstalledHooks(name, is_projects, commands, expected, problem)
    return [found] if commands or problem else []


def servers_of(installation: Installation) -> list[Any]:
    """Return the entries of our MCP server that the client's JSON files have."""
    found = (
        JsonDocument(text).get([*entry.container, entry.name])
        for file in installation.files()
        for entry in file.entries
        if isinstance(entry, ServerEntry) and file.path.is_file()
        if f'"{NAME}"' in (text := read_text(file.path))
    )
    return list(filter(None, found))


def _in_settings(text: str, hooks: list[HookEntry]) -> tuple[list[str], str | None]:
    """Return the commands of our hooks in a file of settings, and why they are out of date."""
    if " hook " not in text:
        return [], None
    document = JsonDocument(text)
    by_event = {hook.event: hook.commands_in(document) for hook in hooks}
    commands = list(dict.fromkeys(each for listed in by_event.values() for each in listed))
    # A user may remove any hook on purpose, so only those that guards need are missed.
    missing = [hook.event for hook in hooks if hook.serves_guards and not by_event[hook.event]]
    if commands and missing:
        return commands, f"guards need a hook for {' and '.join(missing)}"
    if narrow := [hook.event for hook in hooks if hook.outdated_matchers(document)]:
        return commands, f"its hook for {' and '.join(narrow)} misses some tools"
    must_not_fail = hooks[0].handler["command"].endswith(NEVER_FAILS)
    if must_not_fail and not all(each.endswith(NEVER_FAILS) for each in commands):
        return commands, "its hooks could stop a client if our program is moved"
    return commands, None


def _in_script(text: str, current: str) -> tuple[list[str], str | None]:
    if SCRIPT_CONSTANT not in text:
        return [], None
    command, rest = _script_command(text)
    is_current = rest == _script_command(current)[1]
    return [command], None if is_current else "its plugin is not this release's"


def _script_command(text: str) -> tuple[str, object]:
    """Return the command that a script runs, and the rest, which is the same in every install."""
    before, _, rest = text.partition(SCRIPT_CONSTANT)
    hook, end = json.JSONDecoder().raw_decode(rest)
    return program.as_line(hook.pop("command"), hook.pop("env")), (before, hook, rest[end:])
