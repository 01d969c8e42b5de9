"""Drafting a guard, and seeing it match."""

import pytest
from playwright.sync_api import expect

from support.shop import (
    stored,
)

pytestmark = pytest.mark.xdist_group("vscode")


def test_a_guard_is_drafted_shown_as_one_types_and_reviewed(window, shop):
    window.open("README.md", line=2)
    window.keys.press("Control+End")
    window.keys.type("Run yarn")
    window.keys.press("Control+Shift+ArrowLeft")
    window.run("Superclawd: Guard Against This")
    expect(window.choices().filter(has_text="README.md:")).to_have_count(1)
    window.pick("Quick fix")
    window.answer("Quick fix", "pnpm")
    expect(window.choices().filter(has_text="pnpm")).to_be_visible()
    window.pick("Save with a new lesson")
    window.answer("The lesson", "Use pnpm here")
    squiggles = window.page.locator(".squiggly-warning")
    expect(squiggles).to_have_count(1)
    window.keys.press("End")
    window.keys.type(" or yarn")
    expect(squiggles).to_have_count(2)
    window.run("Show or Focus Hover")
    expect(window.hover).to_contain_text("Guard: warn on text")
    window.keys.press("Escape")
    window.run("Auto Fix")
    expect(window.editor).to_contain_text("Run yarn or pnpm")

    window.run("Superclawd: Review Memories")
    window.act("warn on text", "Adjust")
    window.pick("Quick fix")
    window.answer("Quick fix", "bun")
    expect(window.toast("Adjusted the guard")).to_be_visible()
    assert [guard.fix for guard in stored(shop, "Use pnpm here").guards] == ["bun"]

    guard = ("--on", "command", "--pattern", "npm ci", "--bad", "npm ci")
    shop.run("guard", stored(shop, "Use pnpm here").id, *guard, "--origin", "assistant")
    window.run("Superclawd: Review Memories")
    window.act("npm ci", "Decline")
    expect(window.row("npm ci")).to_have_count(0)
    window.act("warn on text", "Remove")
    window.dialog.get_by_role("button", name="Remove").click()
    expect(squiggles).to_have_count(0)
    shop.run("forget", stored(shop, "Use pnpm here").id, "--yes")
    window.open("README.md")
    window.run("File: Revert File")
