"""Finding memories, and saving them."""

from functools import partial

import pytest
from playwright.sync_api import expect

from support.project import eventually
from support.shop import (
    CENTS,
    LOCK,
    stored,
)

pytestmark = pytest.mark.xdist_group("vscode")


def test_recall_follows_the_typing_previews_and_jumps(window, shop):
    shop.write("long.txt", "".join(f"Line {number}.\n" for number in range(1, 300)))
    window.open("long.txt")
    expect(window.editor).to_contain_text("Line 1.")
    window.keys.press("Alt+PageDown")  # scrolls, and leaves the cursor behind
    expect(window.editor).to_contain_text("Line 60.")
    window.run("Superclawd: Recall")
    expect(window.choices().filter(has_text=CENTS)).to_be_visible()
    window.keys.type("renewing under a lock")
    expect(window.choices().filter(has_text=CENTS)).to_have_count(0)
    expect(window.choices().first).to_contain_text(LOCK)
    expect(window.tab()).to_contain_text("auth.py")
    window.keys.press("Escape")
    expect(window.tab()).to_contain_text("long.txt")
    expect(window.editor).to_contain_text("Line 60.")
    expect(window.editor).not_to_contain_text("Line 1.")
    assert stored(shop, LOCK).last_used_at is None

    window.run("Superclawd: Recall")
    expect(window.choices().filter(has_text=CENTS)).to_be_visible()
    window.keys.type("renewing under a lock\n")
    expect(window.page.locator(".statusbar")).to_contain_text("Ln 9,")
    eventually(lambda: stored(shop, LOCK).last_used_at)


def test_remembering_a_selection_and_undoing_it(window, shop):
    window.open("src/auth.py", 5)
    window.keys.press("Shift+ArrowDown")
    window.keys.press("Shift+ArrowDown")
    window.run("Superclawd: Remember the Selection")
    window.answer("Remember for lines 5-6", "In seconds")
    expect(window.lens("In seconds")).to_be_visible()
    saved = stored(shop, "In seconds")
    assert (saved.origin, saved.anchors[0].start_line, saved.anchors[0].end_line) == (
        "human",
        5,
        6,
    )
    window.toast("Remembered").get_by_role("button", name="Undo").click()
    expect(window.lens("In seconds")).to_have_count(0)
    assert stored(shop, "In seconds") is None


def test_a_refused_text_is_offered_again_and_can_replace_one_like_it(window, shop):
    old = shop.remember("Refunds are paid out within five working days")["id"]
    new = "Refunds are paid out within three working days"
    window.run("Superclawd: Remember a Note")
    expect(window.picker).to_contain_text("Remember as a note")
    shop.json("config", "--repo", "enabled", "false")
    window.answer("Remember as a note", new)
    expect(window.toast("switched off")).to_be_visible()
    shop.json("config", "--repo", "enabled", "true")
    window.run("Superclawd: Remember a Note")
    expect(window.picker.locator("input").first).to_have_value(new)
    window.keys.press("Enter")
    window.toast("five working days").get_by_role("button", name="Replace That One").click()
    eventually(lambda: shop.json("get", old)["memories"][0]["state"] == "superseded")
    assert stored(shop, new).state == "active"


def test_remembering_the_file_and_a_note(window, shop):
    for command, text, paths in [
        ("This File", "Ours", ["src/auth.py"]),
        ("a Note", "Free", []),
    ]:
        window.run(f"Superclawd: Remember {command}")
        window.answer(command.lower(), text)
        saved = eventually(partial(stored, shop, text))
        assert [(anchor.path, anchor.start_line) for anchor in saved.anchors] == [
            (path, None) for path in paths
        ]
        shop.json("forget", saved.id, "--yes")


def test_an_import_says_what_came_of_it(window, shop):
    window.run("Superclawd: Import Rule Files")
    expect(window.toast("Found no rule files")).to_be_visible()
    shop.write("AGENTS.md", "Round taxes once for each invoice, never for each line.\n")
    window.run("Superclawd: Import Rule Files")
    expect(window.toast("1 memory imported")).to_be_visible()
