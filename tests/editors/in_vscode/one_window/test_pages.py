"""A memory as a Markdown page."""

import re

import pytest
from playwright.sync_api import expect

from support.project import eventually
from support.shop import (
    stored,
)

pytestmark = pytest.mark.xdist_group("vscode")


def test_a_lens_opens_a_page_whose_save_spares_other_edits(window, shop):
    memory = shop.remember("First.", "--title", "Draft", "--file", "src/auth.py:10")["id"]
    window.lens("Draft").click()
    expect(window.editor).to_contain_text("First.")
    window.keys.press("Control+End")
    window.keys.type("Mine.")
    window.keys.press("Control+s")
    eventually(lambda: stored(shop, "Draft").text == "First.\nMine.")

    shop.json("edit", memory, "--text", "Theirs.")
    expect(window.editor).to_contain_text("Theirs.")
    window.keys.press("Control+End")
    window.keys.type("Mine.")
    expect(window.tab()).to_have_class(re.compile("dirty"))
    shop.json("edit", memory, "--text", "Newer.")
    window.keys.press("Control+s")
    window.dialog.get_by_role("button", name="Compare").click()
    expect(window.page.locator(".monaco-diff-editor")).to_contain_text("Newer.")
    assert stored(shop, "Draft").text == "Newer."
    window.toast("changed elsewhere").get_by_role("button", name="Retry").click()
    window.dialog.get_by_role("button", name="Overwrite").click()
    eventually(lambda: stored(shop, "Draft").text == "Theirs.\nMine.")

    window.page.locator(".tab", has_text="Draft").first.click()
    window.run("View: Pin Editor")
    window.keys.type("Unsaved.")
    expect(window.tab()).to_have_class(re.compile("dirty"))
    window.page.get_by_role("button", name="Forget…").click()
    window.dialog.get_by_role("button", name="Forget").click()
    expect(window.page.locator(".tab", has_text=re.compile("Draft|Yours"))).to_have_count(0)
    assert stored(shop, "Draft") is None


def test_a_save_renews_the_pages_comments_and_leaves_what_was_typed(window, shop):
    shop.write("src/rate.py", "def rate(order):\n    return order.total * 0.19\n")
    memory = shop.remember("One", "--title", "Typed", "--file", "src/rate.py:1-2")["id"]
    shop.write("src/rate.py", "def rate(order):\n    return order.total * 0.21\n")
    window.open("src/rate.py")
    window.lens("Typed").click()
    expect(window.editor).to_contain_text("`0.19` became `0.21`")
    window.keys.press("End")  # the cursor starts in the text
    window.keys.type(" two")
    window.keys.press("Control+s")
    expect(window.toast("stale until you confirm it")).to_be_visible()
    assert stored(shop, "Typed").is_stale
    window.keys.type(" three ")
    window.page.locator(".editor-actions").get_by_label("Still True").click()
    expect(window.editor).not_to_contain_text("`0.19` became `0.21`")
    window.run("View: Focus Active Editor Group")
    window.keys.type("four")
    window.keys.press("Control+s")
    eventually(lambda: stored(shop, "Typed").text == "One two three four")
    steps = [step["action"] for step in shop.json("history", memory)["history"]]
    assert steps == ["created", "edited", "confirmed", "edited"]
    shop.json("forget", memory, "--yes")


def test_a_page_is_saved_after_a_reload_and_shows_what_was_stored(window, shop):
    placed = ("--file", "src/auth.py:10", "--tier", "agent", "--agent", "reviewer")
    memory = shop.remember("Old", "--title", "Moved", *placed)["id"]
    window.run("Superclawd: Recall")
    window.choices().filter(has_text="Moved").hover()
    window.picker.get_by_role("button", name="Open the memory").first.click()
    window.replace_line(4, "tier: agents")
    window.keys.press("Control+s")
    expect(window.toast("Not saved: the tier is one of")).to_be_visible()
    window.page.wait_for_timeout(3000)  # VS Code backs up unsaved edits after a second, unseen
    window.reload()
    expect(window.tab()).to_have_class(re.compile("dirty"))
    window.run("View: Focus Active Editor Group")
    window.replace_line(4, "tier: repo")
    window.run("File: Save")
    eventually(lambda: stored(shop, "Moved").tier == "repo")
    expect(window.editor).not_to_contain_text("agent: reviewer")
    shop.json("forget", memory, "--yes")


def test_a_page_says_that_its_memory_was_superseded(window, shop):
    memory = shop.remember("Old", "--title", "Overtaken", "--file", "src/auth.py:10")["id"]
    window.lens("Overtaken").click()
    expect(window.editor).to_contain_text("Old")
    window.keys.type("Mine. ")
    expect(window.tab()).to_have_class(re.compile("dirty"))
    successor = shop.remember("Newer", "--supersedes", memory)["id"]
    window.keys.press("Control+s")
    expect(window.dialog).to_contain_text("was superseded since you opened it")
    window.dialog.get_by_role("button", name="Overwrite").click()
    window.toast("not recalled").get_by_role("button", name="Restore").click()
    assert eventually(lambda: stored(shop, "Overtaken")).text == "Mine. Old"
    for each in (memory, successor):
        shop.json("forget", each, "--yes")
