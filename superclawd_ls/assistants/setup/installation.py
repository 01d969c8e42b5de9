"""The parts from which an adapter puts its client's settings together."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from superclawd_ls.assistants.adapters import adapter_for
from superclawd_ls.assistants.hook import FOR_PROJECT
from superclawd_ls.assistants.setup import program
from superclawd_ls.assistants.setup.entries import (
    NEVER_FAILS,
    FormatVersion,
    HookEntry,
    ListEntry,
    ServerEntry,
    SettingsEntry,
)
from superclawd_ls.assistants.setup.jsonc import JsonDocument
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system.clients import CLIENTS
from superclawd_ls.system.logs import best_effort
from superclawd_ls.system.text_files import read_text

NAME = "superclawd"
SCRIPT_CONSTANT = "const HOOK = "


class TomlSettings(NamedTuple):
    server: dict[str, Any]
    defaults: dict[str, int]  # top-level settings, for a user who agrees and has not chosen them


class SettingsToAdd(NamedTuple):
    """What we add to one file: `entries` if it is JSON, else `toml`, or all of it as `script`."""

    path: Path
    entries: tuple[SettingsEntry, ...] = ()
    approvals: tuple[SettingsEntry, ...] = ()  # only with the user's consent
    toml: TomlSettings | None = None
    script: str | None = None  # its first line marks the file as ours


class Installation:
    """One client's set-up: for `project`, or with None for the user.

    `approve` says whether our tools are pre-approved. None leaves that as it is.
    """

    hook_seconds = 10

    def __init__(self, client: str, project: Path | None, approve: bool | None = None) -> None:
        self.project = project
        self.approve = approve
        self.is_windows = program.IS_WINDOWS
        self.folder = CLIENTS[client].folder()
        self._client = client
        self._adapter = adapter_for(client)
        self._hook_arguments = ("hook", client, *([FOR_PROJECT] if project else []))

    def files(self) -> list[SettingsToAdd]:
        return self._adapter.settings(self)

    def folder_or(self, in_project: str) -> Path:
        """Return the user's folder of settings, or the project's that has this name."""
        return self.project / in_project if self.project else self.folder

    def read_setting(self, path: Path, *keys: str) -> Any:
        """Return a value in one of the client's JSON files, or None if it cannot be read."""
        with best_effort("read an assistant's settings", InvalidInput, ValueError, RecursionError):
            return JsonDocument(read_text(path)).get(keys) if path.is_file() else None
        return None

    def json_file(
        self, path: Path, *entries: SettingsEntry, approvals: Iterable[SettingsEntry] = ()
    ) -> SettingsToAdd:
        return SettingsToAdd(path, entries, tuple(approvals))

    def hooks_file(self, path: Path, hooks: Iterable[HookEntry]) -> SettingsToAdd:
        """Return a file for hooks alone, which has to state its format's version."""
        return SettingsToAdd(path, (FormatVersion(1), *hooks))

    def toml_file(
        self, path: Path, server: dict[str, Any], defaults: dict[str, int]
    ) -> SettingsToAdd:
        return SettingsToAdd(path, toml=TomlSettings(server, defaults))

    def script_file(self, path: Path, template: Path) -> SettingsToAdd:
        """Return a copy of a script, with its constant `HOOK` saying how and when to run ours."""
        hook = {
            "command": program.command_line(*self._hook_arguments),
            "env": program.variables(),
            "seconds": self.hook_seconds,
            "matchers": self._adapter.matchers(),
        }
        text = template.read_text(encoding="utf-8")
        filled = text.replace(SCRIPT_CONSTANT + "{}", SCRIPT_CONSTANT + json.dumps(hook))
        return SettingsToAdd(path, script=filled)

    def hooks(
        self, fields: dict[str, Any] | None = None, *, is_grouped: bool = True
    ) -> list[HookEntry]:
        """Return a hook for each event that the adapter listens to, with `fields` added."""
        adapter = self._adapter
        command = program.as_line(program.command_line(*self._hook_arguments), program.variables())
        if adapter.refuses_on_failure:  # the hook fails if our program is moved or uninstalled
            command += NEVER_FAILS
        handler = {"type": "command", "command": command, "timeout": self.hook_seconds}
        handler |= fields or {}
        for_guards = (adapter.before_tool, adapter.failed_tool)
        return [
            HookEntry(event, handler, "|".join(tools) or None, event in for_guards, is_grouped)
            for event, tools in adapter.matchers().items()
        ]

    def server(self, section: str, *arguments: str, **fields: Any) -> ServerEntry:
        """Return our MCP server's entry in its usual shape, with more arguments and fields."""
        return self.server_entry(section, self.server_fields(*arguments) | fields)

    def server_entry(self, section: str, fields: dict[str, Any]) -> ServerEntry:
        return ServerEntry((section,), NAME, fields)

    def server_fields(self, *arguments: str) -> dict[str, Any]:
        command, *rest = program.command_line("mcp", "--client", self._client, *arguments)
        variables = program.variables()
        return {"command": command, "args": rest} | ({"env": variables} if variables else {})

    def listed(self, keys: tuple[str, ...], name: str) -> ListEntry:
        return ListEntry(keys, name)
