"""The Claude Code plugin and the Gemini CLI extension: whether they are installed, and needed."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from superclawd_ls.assistants.setup.installation import NAME, Installation
from superclawd_ls.assistants.setup.jsonc import JsonDocument
from superclawd_ls.assistants.setup.upkeep import UNREADABLE, servers_of
from superclawd_ls.system.clients import CLAUDE, GEMINI
from superclawd_ls.system.logs import best_effort
from superclawd_ls.system.text_files import read_text

_PLUGIN = f"{NAME}@{NAME}"  # in our marketplace


class Bundle(NamedTuple):
    client: str
    title: str
    version: str
    update: str  # the client's command


def installed_bundles() -> Iterator[Bundle]:
    with best_effort("read Claude Code's plugins", *UNREADABLE):
        copies = _setting(CLAUDE.folder() / "plugins/installed_plugins.json", "plugins", _PLUGIN)
        if copies:
            title, update = f"{CLAUDE.title}'s plugin", f"claude plugin update {_PLUGIN}"
            yield Bundle("claude", title, str(copies[0]["version"]), update)
    with best_effort("read Gemini CLI's extensions", *UNREADABLE):
        manifest = GEMINI.folder() / "extensions" / NAME / "gemini-extension.json"
        if version := _setting(manifest, "version"):
            title, update = f"{GEMINI.title}'s extension", f"gemini extensions update {NAME}"
            yield Bundle("gemini", title, str(version), update)


def has_other_server(client: str, project: Path) -> bool:
    """Return whether the client also starts a server from `setup`, with a program that exists."""
    folders = [project]
    if client == "claude":  # it looks upwards too, and asks before it starts a project's server
        folders += project.parents
        if any(map(_has_declined, folders)):
            folders = []
    return any(_has_server(Installation(client, scope)) for scope in (None, *folders))


def _has_server(installation: Installation) -> bool:
    with best_effort("read an assistant's settings", *UNREADABLE):
        return any(shutil.which(each["command"]) for each in servers_of(installation))
    return False


def _has_declined(folder: Path) -> bool:
    with best_effort("read Claude Code's settings", *UNREADABLE):
        files = (folder / ".claude" / name for name in ("settings.local.json", "settings.json"))
        return any(NAME in (_setting(file, "disabledMcpjsonServers") or ()) for file in files)
    return False


def _setting(file: Path, *keys: str) -> Any:
    return JsonDocument(read_text(file)).get(keys) if file.is_file() else None
