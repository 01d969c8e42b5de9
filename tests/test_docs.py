"""The manual keeps up with the product."""

import re
from pathlib import Path

import click

from superclawd_ls.cli.app import app
from superclawd_ls.lsp.client import LspClient
from superclawd_ls.model.settings import Settings

ROOT = Path(__file__).parent.parent


def unmentioned(names, page):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return [name for name in names if not re.search(f"`{name}[` ]", text)]


def test_every_command_and_setting_is_listed():
    assert unmentioned(app.list_commands(None), "command-line.md") == []
    assert unmentioned(Settings.__struct_fields__, "settings.md") == []


def flags(command):
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from flags(command.get_command(None, name))
    yield from (flag for each in command.params for flag in each.opts if flag.startswith("--"))


def test_every_flag_is_on_some_page():
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    assert {flag for flag in flags(app) if not re.search(rf"{flag}\b", manual)} == set()


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(r"`([\w/*]+\.py)`", (ROOT / "docs/architecture.md").read_text("utf-8"))
    folders = (ROOT / "superclawd_ls", ROOT / "tests")
    names = (name.removeprefix("tests/") for name in named)
    assert [name for name in names if not any(any(f.rglob(name)) for f in folders)] == []


def test_every_request_is_listed(project):
    with LspClient(project.root) as client:
        commands = client.initialize()["capabilities"]["executeCommandProvider"]["commands"]
    assert unmentioned([name.removeprefix("superclawd.") for name in commands], "protocol.md") == []
