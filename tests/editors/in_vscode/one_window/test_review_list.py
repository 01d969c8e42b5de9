"""The review list, and stale memories."""

import pytest
from playwright.sync_api import expect

from support.project import eventually
from support.shop import (
    CENTS,
    CHANGED_AUTH,
    EXPIRING,
    MARGIN,
    RETIRED,
    stored,
)

pytestmark = pytest.mark.xdist_group("vscode")

# As on a slow connection to a remote workspace.
HOLD_MESSAGES = """() => {
  const send = WebSocket.prototype.send, held = [];
  WebSocket.prototype.send = function (data) { held.push([this, data]); };
  window.holds = (text) => held.some(([, data]) => new TextDecoder().decode(data).includes(text));
  window.release = () => {
    WebSocket.prototype.send = send;
    held.forEach(([socket, data]) => socket.send(data));
  };
}"""


def test_the_review_list_restores_locks_and_moves(window, shop):
    expect(window.status).to_contain_text("1 to review")
    window.status.click()
    expect(window.row("Newly learned")).to_be_visible()
    expect(window.row(EXPIRING).first).to_contain_text("Decays in 5 days")
    eventually(lambda: "5d" in window.badge(EXPIRING))
    window.run("Superclawd: Review Expiring and Retired")
    expect(window.row(RETIRED)).to_contain_text("Retired (unused)")
    window.act(RETIRED, "Restore")
    expect(window.row(RETIRED).first).to_contain_text("Decays in 90 days")
    window.act(EXPIRING, "Lock")
    expect(window.row(EXPIRING).first).to_contain_text("Locked")

    window.row(CENTS).click()
    expect(window.editor).to_contain_text("kind: convention")
    window.run("Superclawd: Move to Another Tier")
    window.pick("private")
    expect(window.editor).to_contain_text("tier: private")
    window.run("View: Show Explorer")
    expect(window.status).not_to_contain_text("to review")


def test_a_stale_memory_is_marked_and_confirmed(window, shop):
    shop.write("src/auth.py", CHANGED_AUTH)
    expect(window.lens("Code changed")).to_be_visible()
    expect(window.page.locator(".squiggly-warning")).to_have_count(1)
    eventually(lambda: window.gutter_marks() == ["stale", "memory"])
    expect(window.status).to_contain_text("to review")
    window.lens("Code changed").click()
    expect(window.editor).to_contain_text("+ margin = 5")
    expect(window.page.locator(".editor-actions").get_by_label("Still True")).to_be_visible()
    window.run("View: Close Editor")
    window.run("Superclawd: Review Memories")
    window.act(MARGIN, "Confirm")
    eventually(lambda: window.gutter_marks() == ["memory", "memory"])
    assert not stored(shop, MARGIN).is_stale


def test_a_lost_memory_is_attached_in_another_file(window, shop):
    shop.write("src/old.py", "def scramble(seed):\n    return seed * 977\n")
    memory = shop.remember("Prime on purpose", "--file", "src/old.py:1-2")
    shop.write("src/old.py", "import os\n")
    window.run("Superclawd: Attach a Stale Memory")
    window.answer("Attach which", "old.py")
    expect(window.lens("Prime on purpose")).to_be_visible()
    shop.json("forget", memory["id"], "--yes")


def test_a_selection_of_lost_memories_is_kept_without_their_code_and_retired_together(window, shop):
    shop.write("src/gone.py", "def shuffle(deck):\n    return deck[::-1]\n")
    titles = ("Decks are reversed", "Shuffling is not random")
    for title in titles:
        shop.remember(title, "--file", "src/gone.py:1-2")
    shop.write("src/gone.py", "import os\n")
    window.run("Superclawd: Review Memories")
    for title in titles:
        expect(window.row(title)).to_have_count(2)  # as stale, and in its tier
    window.row(titles[0]).first.click()
    window.row(titles[1]).first.click(modifiers=["Control"])
    window.act(titles[0], "Keep Without the Lost Code")
    eventually(lambda: not any(stored(shop, title).anchors for title in titles))
    expect(window.row("Stale")).to_have_count(0)
    window.row(titles[0]).first.click()
    window.row(titles[1]).first.click(modifiers=["Control"])
    window.row(titles[1]).first.click(button="right")
    window.menu("All Actions")
    expect(window.picker.locator(".quick-input-title")).to_have_text("2 rows")
    window.pick("Retire")
    window.answer("Why retire 2 memories", "")
    window.toast("Retired 2 memories").get_by_role("button", name="Undo").click()
    expect(window.toast("Restored 2 memories")).to_be_visible()


def test_a_button_pressed_during_a_redraw_spares_the_open_page(window, shop):
    ids = [shop.remember(text, "--origin", "assistant")["id"] for text in ("Opened", "Pressed")]
    window.run("Superclawd: Review Memories")
    expect(window.row("Pressed")).to_have_count(2)  # as new, and in its tier
    window.row("Opened").first.click()
    expect(window.page.locator(".editor-actions").get_by_label("Lock")).to_be_visible()
    window.page.evaluate(HOLD_MESSAGES)
    try:
        ids.append(shop.remember("Late news")["id"])
        eventually(lambda: window.page.evaluate("holds('superclawd.review')"))
        window.act("Pressed", "Lock")
    finally:
        window.page.evaluate("release()")
    expect(window.toast("the list has just changed")).to_be_visible()
    assert not stored(shop, "Opened").locked
    shop.json("forget", *ids, "--yes")
