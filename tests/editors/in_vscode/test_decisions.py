"""A proposal, a teammate's changes and the walkthrough, each decided with one key."""

import pytest
from playwright.sync_api import expect

from support import decisions
from support.decisions import MILLS, MONDAYS, RENEW
from support.lessons import listed
from support.project import eventually
from support.shop import CENTS

pytestmark = pytest.mark.xdist_group("vscode")


def test_proposals_changes_and_leads_take_one_key_each(vscode, project, tmp_path, monkeypatch):
    monkeypatch.setenv("SUPERCLAWD_PROFILE", "decisions")
    decisions.stage(project, tmp_path)
    with vscode.window(project.root) as window:
        _decide_the_proposal(window, project)
        _answer_the_changes(window, project)
        _walk_through(window, project)


def _decide_the_proposal(window, project):
    window.wait_until_started()
    expect(window.status).to_contain_text("4 to review")
    window.record_rows()
    window.status.click()
    window.row("Would replace").click()
    left, right = (window.page.locator(".editor-group-container").nth(side) for side in (0, 1))
    expect(left).to_contain_text(MILLS)
    expect(right).to_contain_text(CENTS)
    expect(window.page.get_by_label("Approve the Proposal")).to_be_visible()
    assert {level for level, text in window.recorded_rows() if "Would replace" in text} == {3}
    window.keys.press("Alt+y")  # the focus is still in the list
    expect(window.row("Would replace")).to_have_count(0)
    expect(window.page.locator(".tab")).to_have_count(0)
    assert MILLS in listed(project.session())


def _answer_the_changes(window, project):
    window.row("bob forgot").click()
    window.keys.press("ArrowUp")  # moves the focus, and leaves the selection behind
    focused = window.page.locator(".sidebar .monaco-list-row.focused")
    undone = "bob edited" if "bob edited" in focused.inner_text() else "bob retired"
    window.keys.press("r")
    expect(window.row(undone)).to_have_count(0)
    other = "bob retired" if undone == "bob edited" else "bob edited"
    window.row(other).first.click()
    expect(window.editor).to_contain_text("bob@example.com")
    window.act(other, "Undo the Change")
    expect(window.row(other)).to_have_count(0)
    window.row("bob forgot").click()
    window.keys.press("y")
    expect(window.status).not_to_contain_text("to review")
    assert {RENEW, MONDAYS} <= set(listed(project.session()))
    window.run("Superclawd: Show Who Changed What")
    expect(window.choices().filter(has_text="bob@example.com forgot")).to_be_visible()
    window.keys.press("Escape")


def _walk_through(window, project):
    window.run("Superclawd: Import Rule Files")
    page = window.page.frame_locator("iframe.webview").frame_locator("#active-frame")
    current = page.locator(".current")
    expect(current).to_contain_text("Out of date")
    for key, following in (("x", "2/4"), ("y", "3/4"), ("s", "4/4")):
        window.keys.press(key)
        expect(current).to_contain_text(following)
    window.keys.press("e")
    window.answer("in your words", "Their clock runs fast.")
    expect(page.locator(".done")).to_have_count(3)
    eventually(lambda: page.locator("main").evaluate("() => document.hasFocus()"))
    window.keys.press("ArrowUp")
    expect(current).to_contain_text("3/4")
    window.keys.press("d")
    expect(page.locator("main")).to_contain_text("nothing left to decide")
    assert "Their clock runs fast." in listed(project.session())
