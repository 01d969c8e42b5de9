"""Approvals, conflicts and syncing."""

import pytest
from playwright.sync_api import expect

from support import shop as memories
from support.shop import (
    MARGIN,
    stored,
)

pytestmark = pytest.mark.xdist_group("vscode")


def test_approving_resolving_and_syncing(window, shop, tmp_path):
    window.run("Superclawd: Sync Now")
    expect(window.toast("nothing is shared")).to_be_visible()
    shop.json("config", "auto_sync", "false")
    memories.share(shop, tmp_path)
    shop.json("config", "share_review", "true")
    memories.edit_at_once(shop, tmp_path, stored(shop, MARGIN).id)
    shop.remember("Unvetted", "--origin", "assistant")
    window.run("Superclawd: Review Memories")
    expect(window.row("Waiting for approval")).to_have_count(3)  # the heading, and its row twice
    window.act("Unvetted", "Approve")
    expect(window.row("Waiting for approval")).to_have_count(0)
    window.row(MARGIN).first.click()
    expect(window.editor).to_contain_text("Theirs")
    window.act(MARGIN, "Resolve")
    window.pick("Theirs")
    expect(window.row("In conflict")).to_have_count(0)
    assert stored(shop, MARGIN).text == "Theirs"
    window.run("Superclawd: Sync Now")
    expect(window.page.locator(".statusbar")).to_contain_text("Sent 2, received 0")
