"""Finding our bundles, and whether `setup` has installed the same things beside them.

A bundle is what a client installs by itself: a plugin in Claude Code, an extension in Gemini CLI.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.assistants.adapters import adapter_for
from superclawd_ls.assistants.setup.installation import Installation
from superclawd_ls.assistants.setup.upkeep import UNREADABLE, servers_of
from superclawd_ls.system.clients import CLIENTS
from superclawd_ls.system.logs import best_effort


class Bundle(NamedTuple):
    client: str
    title: str
    version: str
    update: str  # the client's command


def installed_bundles() -> Iterator[Bundle]:
    for name, client in CLIENTS.items():
        adapter = adapter_for(name)
        with best_effort("read the version of a bundle", *UNREADABLE):
            if version := adapter.bundle_version(Installation(name, None)):
                title = f"{client.title}'s {adapter.bundle_kind}"
                yield Bundle(name, title, str(version), adapter.bundle_update)


def has_other_server(client: str, project: Path) -> bool:
    """Return whether the client also starts a server from `setup`, with a program that exists."""
    users = Installation(client, None)
    folders = adapter_for(client).server_folders(users, project)
    return _has_server(users) or any(_has_server(Installation(client, each)) for each in folders)


def _has_server(installation: Installation) -> bool:
    with best_effort("read an assistant's settings", *UNREADABLE):
        return any(shutil.which(each["command"]) for each in servers_of(installation))
    return False
