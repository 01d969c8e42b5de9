"""What a file shows."""

import pytest
from playwright.sync_api import expect

from support.project import eventually
from support.shop import (
    MARGIN_TEXT,
    MARKUP,
)

pytestmark = pytest.mark.xdist_group("vscode")

BLUR_AT_A_THIRD_MARK = """() => {
  const watcher = new MutationObserver(() => {
    if (document.querySelectorAll(".cgmr").length > 2) {
      watcher.disconnect();
      document.activeElement.blur();
    }
  });
  watcher.observe(document.body, { childList: true, subtree: true });
}"""


def test_memories_show_beside_a_real_language_server(window):
    expect(window.lens("2 memories in this file")).to_be_visible()
    expect(window.page.locator(".squiggly-info")).to_have_count(1)
    eventually(lambda: window.gutter_marks() == ["memory", "memory"])
    window.open("src/auth.py", line=4, column=7)
    window.hover_with("def is_valid(token)")
    expect(window.hover).to_contain_text(MARGIN_TEXT)


def test_lenses_catch_up_though_the_editor_lost_focus_meanwhile(window, shop):
    window.page.evaluate(BLUR_AT_A_THIRD_MARK)
    memory = shop.remember("While away", "--file", "src/auth.py:5")
    expect(window.lens("While away")).to_be_visible()
    expect(window.page.locator(".monaco-editor.focused")).to_have_count(0)
    shop.json("forget", memory["id"], "--yes")


def test_markup_in_a_memory_is_only_text(window, shop):
    fetched = []
    window.page.on("request", lambda request: fetched.append(request.url))
    memory = shop.remember(
        f"$(flame) {MARKUP}", "--title", "<b>now</b> $(flame)", "--file", "README.md:1"
    )
    window.open("README.md", column=2)
    expect(window.lens("<b>now</b>")).to_be_visible()
    expect(window.lens("<b>now</b>").locator(".codicon")).to_have_count(0)
    window.run("Show or Focus Hover")
    assert_harmless(window.hover.locator(".markdown-hover", has_text="<b>now</b>"))
    window.keys.press("Escape")
    window.run("Superclawd: Review Memories")
    assert_harmless(window.tooltip("<b>now</b>"))
    assert not [url for url in fetched if "pixel" in url]
    shop.json("forget", memory["id"], "--yes")


def assert_harmless(rendered):
    expect(rendered).to_contain_text("[this](command:workbench")
    expect(rendered).to_contain_text('<img src="pixel.png">')
    expect(rendered.locator("a:not([data-href^=mailto]), img, b")).to_have_count(0)
