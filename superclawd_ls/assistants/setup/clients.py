"""What each client's settings need, and in which files."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from superclawd_ls.assistants.adapters import ADAPTERS
from superclawd_ls.assistants.hook import FOR_PROJECT
from superclawd_ls.assistants.setup import program
from superclawd_ls.assistants.setup.entries import (
    NEVER_FAILS,
    Hook,
    ListEntry,
    ServerEntry,
    SettingsEntry,
)
from superclawd_ls.model.settings import Settings
from superclawd_ls.system.folders import claude_folder, codex_folder, gemini_folder

NAME = "superclawd"

_HOOK_SECONDS = 10


class TomlSettings(NamedTuple):
    server: dict[str, Any]
    defaults: dict[str, int]  # top-level settings, for a user who has not chosen them


class SettingsToAdd(NamedTuple):
    """What we add to one settings file: `entries` if it is JSON, else `toml`."""

    path: Path
    entries: tuple[SettingsEntry, ...] = ()
    approvals: tuple[SettingsEntry, ...] = ()  # only with the user's consent
    toml: TomlSettings | None = None


class AssistantClient(NamedTuple):
    title: str
    program: str
    folder: Callable[[], Path]
    # Takes the project's folder, or None for the user's own settings, and whether to pre-approve.
    files: Callable[[Path | None, bool | None], list[SettingsToAdd]]
    notes: tuple[str, ...]

    def is_installed(self) -> bool:
        return self.folder().is_dir() or shutil.which(self.program) is not None


def _claude(project: Path | None, approve: bool | None) -> list[SettingsToAdd]:
    approvals: tuple[SettingsEntry, ...] = (ListEntry(("permissions", "allow"), f"mcp__{NAME}"),)
    if project:
        settings, servers = project / ".claude/settings.local.json", project / ".mcp.json"
        approvals += (ListEntry(("enabledMcpjsonServers",), NAME),)
    else:
        beside = claude_folder() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
        settings, servers = claude_folder() / "settings.json", beside / ".claude.json"
    return [
        SettingsToAdd(settings, _hooks("claude", project, _HOOK_SECONDS), approvals),
        SettingsToAdd(
            servers, (ServerEntry(("mcpServers",), NAME, {"type": "stdio"} | _server("claude")),)
        ),
    ]


def _codex(project: Path | None, approve: bool | None) -> list[SettingsToAdd]:
    folder = project / ".codex" if project else codex_folder()
    server = _server("codex") | {
        "env_vars": [
            f"SUPERCLAWD_{name.upper()}" for name in ("home", *Settings.__struct_fields__)
        ],
        "startup_timeout_sec": 30,
    }
    if approve is not None:  # with "auto", it asks before a capture, which can supersede
        server["default_tools_approval_mode"] = "approve" if approve else "auto"
    # Codex waits one second for a server, and then sends its first request without the tools.
    # Marking ours `required` would make it wait too, but refuse to start whenever ours fails.
    defaults = {"mcp_optional_startup_grace_ms": 10_000}
    return [
        SettingsToAdd(folder / "hooks.json", _hooks("codex", project, _HOOK_SECONDS)),
        SettingsToAdd(folder / "config.toml", toml=TomlSettings(server, defaults)),
    ]


def _gemini(project: Path | None, approve: bool | None) -> list[SettingsToAdd]:
    folder = project / ".gemini" if project else gemini_folder()
    trust = {} if approve is None else {"trust": approve or None}
    server = ServerEntry(("mcpServers",), NAME, _server("gemini") | trust)
    hooks = _hooks("gemini", project, _HOOK_SECONDS * 1000)
    return [SettingsToAdd(folder / "settings.json", (*hooks, server))]


def _cursor(project: Path | None, approve: bool | None) -> list[SettingsToAdd]:
    folder = project / ".cursor" if project else _cursor_folder()
    fields = {"type": "stdio"} | _server("cursor", "${workspaceFolder}")
    return [SettingsToAdd(folder / "mcp.json", (ServerEntry(("mcpServers",), NAME, fields),))]


def _copilot(project: Path | None, approve: bool | None) -> list[SettingsToAdd]:
    folder = project / ".vscode" if project else _vscode_folder()
    fields = {"type": "stdio"} | _server("copilot", "${workspaceFolder}")
    return [SettingsToAdd(folder / "mcp.json", (ServerEntry(("servers",), NAME, fields),))]


def _cursor_folder() -> Path:
    return Path.home() / ".cursor"


def _vscode_folder() -> Path:
    return platformdirs.user_config_path("Code", appauthor=False, roaming=True) / "User"


def _server(client: str, *folder: str) -> dict[str, Any]:
    command, *arguments = program.command_line("mcp", "--client", client, *folder)
    variables = program.variables()
    return {"command": command, "args": arguments} | ({"env": variables} if variables else {})


def _hooks(client: str, project: Path | None, timeout: int) -> tuple[SettingsEntry, ...]:
    adapter = ADAPTERS[client]
    command = program.shell_command("hook", client, *([FOR_PROJECT] if project else []))
    if adapter.refuses_on_failure:  # as when we have been moved or uninstalled
        command += NEVER_FAILS
    handler = {"type": "command", "command": command, "timeout": timeout}
    matchers: dict[str, str | None] = dict.fromkeys((*adapter.starts, adapter.prompt, adapter.stop))
    matchers[adapter.tool] = "|".join(adapter.tools)
    matchers[adapter.before_tool] = "|".join((*adapter.editors, *adapter.shells))
    if adapter.failed_tool:
        matchers[adapter.failed_tool] = "|".join(adapter.shells)
    if adapter.compaction:
        matchers[adapter.compaction] = "manual"
    for_guards = (adapter.before_tool, adapter.failed_tool)
    return tuple(
        Hook(event, handler, matcher, event in for_guards) for event, matcher in matchers.items()
    )


_OVERLAP = "{} overlaps with superclawd, so a lesson may be kept twice. It was left as it is."
_TOOLS_ONLY = "It gets the tools but no hooks, so the model has to ask for memories itself."

CLIENTS = {
    "claude": AssistantClient(
        "Claude Code",
        "claude",
        claude_folder,
        _claude,
        notes=(_OVERLAP.format("Claude Code's built-in auto memory (see /memory)"),),
    ),
    "codex": AssistantClient(
        "Codex",
        "codex",
        codex_folder,
        _codex,
        notes=(
            "Codex runs a hook only once you have approved it: open Codex and run /hooks.",
            _OVERLAP.format("Codex's built-in memory, if you have switched it on,"),
        ),
    ),
    "gemini": AssistantClient(
        "Gemini CLI",
        "gemini",
        gemini_folder,
        _gemini,
        notes=(_OVERLAP.format("Gemini CLI's built-in memory (see /memory)"),),
    ),
    "cursor": AssistantClient(
        "Cursor",
        "cursor",
        _cursor_folder,
        _cursor,
        notes=(_TOOLS_ONLY, _OVERLAP.format("Any built-in memory of Cursor's")),
    ),
    "copilot": AssistantClient(
        "Copilot in VS Code",
        "code",
        _vscode_folder,
        _copilot,
        notes=(
            _TOOLS_ONLY,
            "With the superclawd extension for VS Code, Copilot has the tools without this.",
            _OVERLAP.format("Any built-in memory of Copilot's"),
        ),
    ),
}
