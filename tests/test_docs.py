"""The manual keeps up with the product."""

import re
from pathlib import Path

from superclawd_ls.cli.app import app
from superclawd_ls.lsp.client import Client
from superclawd_ls.model.settings import Settings

ROOT = Path(__file__).parent.parent


def unmentioned(names, page):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return [name for name in names if not re.search(f"`{name}[` ]", text)]


def test_every_command_and_setting_is_listed():
    assert unmentioned(app.list_commands(None), "command-line.md") == []
    assert unmentioned(Settings.__struct_fields__, "settings.md") == []


def test_every_request_is_listed(project):
    with Client(project.root) as client:
        commands = client.initialize()["capabilities"]["executeCommandProvider"]["commands"]
    assert unmentioned([name.removeprefix("superclawd.") for name in commands], "protocol.md") == []
