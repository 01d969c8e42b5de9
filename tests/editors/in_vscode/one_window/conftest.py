"""Starting VS Code is slow, so these tests share a window and a repository."""

import pytest
from playwright.sync_api import expect

from support import shop as memories
from support.project import Project
from support.shop import (
    MARGIN,
)


@pytest.fixture(scope="package")
def shop(tmp_path_factory):
    return memories.stock(Project.create(tmp_path_factory.mktemp("work") / "shop"))


@pytest.fixture(scope="package")
def shared_window(vscode, shop):
    with vscode.window(shop.root) as window:
        window.wait_until_started()
        yield window


@pytest.fixture
def window(shared_window, tmp_path):
    """On src/auth.py. Each test leaves a picture of its last state in its temporary folder."""
    shared_window.open("src/auth.py")
    expect(shared_window.lens(MARGIN)).to_be_visible()
    yield shared_window
    shared_window.page.screenshot(path=tmp_path / "end.png")
    shared_window.keys.press("Escape")
    shared_window.run("Notifications: Clear All Notifications")
    shared_window.run("View: Close All Editor Groups")
