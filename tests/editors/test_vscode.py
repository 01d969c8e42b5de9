"""The packaged extension in a real VS Code. Starting one is slow, so tests share a window."""

import json
import os
import re
from functools import partial
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from superclawd_ls.service.setup import editor_setup
from support import shop as memories
from support.home import move_into
from support.project import Project, eventually
from support.shop import (
    CENTS,
    CHANGED_AUTH,
    EXPIRING,
    LOCK,
    MARGIN,
    MARGIN_TEXT,
    MARKUP,
    RETIRED,
    stored,
)
from support.vscode import EXTENSION, START_MS, Installation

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


@pytest.fixture(scope="module", autouse=True)
def scratch_home(tmp_path_factory):
    """One for the whole module, in place of one for each test."""
    with pytest.MonkeyPatch.context() as patch:
        yield move_into(tmp_path_factory.mktemp("home"), patch)


@pytest.fixture(scope="module")
def vscode(scratch_home):
    return Installation(scratch_home / "vscode")


@pytest.fixture(scope="class")
def shop(tmp_path_factory):
    return memories.stock(Project.create(tmp_path_factory.mktemp("work") / "shop"))


@pytest.fixture(scope="class")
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


class TestInOneWindow:
    def test_memories_show_beside_a_real_language_server(self, window):
        expect(window.lens("2 memories in this file")).to_be_visible()
        expect(window.page.locator(".squiggly-info")).to_have_count(1)
        eventually(lambda: window.gutter_marks() == ["memory", "memory"])
        window.open("src/auth.py", "4:7")
        window.run("Show or Focus Hover")
        expect(window.hover).to_contain_text(MARGIN_TEXT)
        expect(window.hover).to_contain_text("def is_valid(token)")

    def test_recall_follows_the_typing_previews_and_jumps(self, window, shop):
        window.open("README.md")
        window.run("Superclawd: Recall")
        expect(window.choices().filter(has_text=CENTS)).to_be_visible()
        window.keys.type("renewing under a lock")
        expect(window.choices().filter(has_text=CENTS)).to_have_count(0)
        expect(window.choices().first).to_contain_text(LOCK)
        expect(window.tab()).to_contain_text("auth.py")
        window.keys.press("Escape")
        expect(window.tab()).to_contain_text("README.md")
        assert stored(shop, LOCK).last_used_at is None

        window.run("Superclawd: Recall")
        expect(window.choices().filter(has_text=CENTS)).to_be_visible()
        window.keys.type("renewing under a lock\n")
        expect(window.page.locator(".statusbar")).to_contain_text("Ln 9,")
        eventually(lambda: stored(shop, LOCK).last_used_at)

    def test_remembering_a_selection_and_undoing_it(self, window, shop):
        window.open("src/auth.py", 5)
        window.keys.press("Shift+ArrowDown")
        window.keys.press("Shift+ArrowDown")
        window.run("Superclawd: Remember the Selection")
        window.answer("Remember the selection", "In seconds")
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

    def test_a_refused_text_is_offered_again_and_can_replace_one_like_it(self, window, shop):
        old = shop.remember("Refunds are paid out within five working days")["id"]
        new = "Refunds are paid out within three working days"
        shop.json("config", "--repo", "enabled", "false")
        window.run("Superclawd: Remember a Note")
        window.answer("Remember a note", new)
        expect(window.toast("switched off")).to_be_visible()
        shop.json("config", "--repo", "enabled", "true")
        window.run("Superclawd: Remember a Note")
        expect(window.picker.locator("input").first).to_have_value(new)
        window.keys.press("Enter")
        window.toast("five working days").get_by_role("button", name="Replace That One").click()
        eventually(lambda: shop.json("get", old)["memories"][0]["state"] == "superseded")
        assert stored(shop, new).state == "active"

    def test_remembering_the_file_and_a_note(self, window, shop):
        for command, text, paths in [
            ("This File", "Ours", ["src/auth.py"]),
            ("a Note", "Free", []),
        ]:
            window.run(f"Superclawd: Remember {command}")
            window.answer(f"Remember {command.lower()}", text)
            saved = eventually(partial(stored, shop, text))
            assert [(anchor.path, anchor.start_line) for anchor in saved.anchors] == [
                (path, None) for path in paths
            ]
            shop.json("forget", saved.id, "--yes")

    def test_a_lens_opens_a_page_whose_save_spares_other_edits(self, window, shop):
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

        window.run("View: Close Editor")
        window.page.get_by_role("button", name="Forget…").click()
        window.dialog.get_by_role("button", name="Forget").click()
        expect(window.page.locator(".tab", has_text="Draft")).to_have_count(0)
        assert stored(shop, "Draft") is None

    def test_a_save_renews_the_pages_comments_and_leaves_what_was_typed(self, window, shop):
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

    def test_a_page_says_that_its_memory_was_superseded(self, window, shop):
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

    def test_the_review_list_restores_locks_and_moves(self, window, shop):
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

    def test_a_stale_memory_is_marked_and_confirmed(self, window, shop):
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

    def test_a_lost_memory_is_attached_in_another_file(self, window, shop):
        shop.write("src/old.py", "def scramble(seed):\n    return seed * 977\n")
        memory = shop.remember("Prime on purpose", "--file", "src/old.py:1-2")
        shop.write("src/old.py", "import os\n")
        window.run("Superclawd: Attach a Stale Memory")
        window.answer("Attach which", "old.py")
        expect(window.lens("Prime on purpose")).to_be_visible()
        shop.json("forget", memory["id"], "--yes")

    def test_lenses_catch_up_though_the_editor_lost_focus_meanwhile(self, window, shop):
        window.page.evaluate(BLUR_AT_A_THIRD_MARK)
        memory = shop.remember("While away", "--file", "src/auth.py:5")
        expect(window.lens("While away")).to_be_visible()
        expect(window.page.locator(".monaco-editor.focused")).to_have_count(0)
        shop.json("forget", memory["id"], "--yes")

    def test_a_selection_of_lost_memories_is_kept_without_their_code(self, window, shop):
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

    def test_an_import_says_what_came_of_it(self, window, shop):
        window.run("Superclawd: Import Rule Files")
        expect(window.toast("Found no rule files")).to_be_visible()
        shop.write("AGENTS.md", "Round taxes once for each invoice, never for each line.\n")
        window.run("Superclawd: Import Rule Files")
        expect(window.toast("1 memory imported")).to_be_visible()

    def test_markup_in_a_memory_is_only_text(self, window, shop):
        fetched = []
        window.page.on("request", lambda request: fetched.append(request.url))
        memory = shop.remember(MARKUP, "--file", "README.md:1")
        window.open("README.md", "1:2")
        expect(window.lens("<b>now</b>")).to_be_visible()
        window.run("Show or Focus Hover")
        assert_harmless(window.hover.locator(".markdown-hover", has_text="<b>now</b>"))
        window.keys.press("Escape")
        window.run("Superclawd: Review Memories")
        window.row("<b>now</b>").first.hover()
        assert_harmless(window.page.locator(".workbench-hover .rendered-markdown"))
        assert not [url for url in fetched if "pixel" in url]
        shop.json("forget", memory["id"], "--yes")

    def test_the_graph_is_built_and_drawn(self, window, shop):
        jobs = ("invoices", "refunds", "receipts", "payouts")
        shop.load([f"The billing worker retries failed {job} through Celery" for job in jobs])
        window.run("Superclawd: Show the Graph")
        graph = window.page.frame_locator("iframe.webview").frame_locator("#active-frame")
        expect(graph.locator("canvas")).to_be_visible()
        policy = graph.locator("meta[http-equiv]").get_attribute("content")
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
        graph.locator("input").first.fill("margin")
        expect(graph.locator("aside")).to_contain_text(MARGIN)
        graph.locator(".memory").first.click()
        graph.get_by_role("button", name="Open in the editor").click()
        expect(window.editor).to_contain_text("kind: gotcha")

        window.run("Superclawd: Rebuild the Graph")
        expect(window.toast("Graph built")).to_be_visible()
        window.run("Superclawd: Review Memories")
        window.unfold("Topics")
        expect(window.row(re.compile("billing|celery", re.I)).last).to_have_attribute(
            "aria-expanded", "false"
        )

    def test_profiles_settings_the_walkthrough_and_the_mcp_server(self, window):
        window.run("Superclawd: Switch Profile")
        window.pick("New profile")
        window.answer("profile's name", "spare")
        expect(window.status).to_contain_text("0 memories · spare")
        expect(window.lens(MARGIN)).to_have_count(0)
        window.run("Superclawd: Recall")
        expect(window.picker).to_contain_text("No memory was found")
        window.run("Superclawd: Switch Profile")
        window.pick("default")
        expect(window.lens(MARGIN)).to_be_visible()

        window.run("Welcome: Open Walkthrough")
        window.pick("Get Started with Superclawd")
        expect(window.page.get_by_text("Review what was learned").first).to_be_visible()
        window.run("MCP: List Servers")
        window.pick("superclawd")
        window.pick("Start Server")
        expect(window.page.locator(".part.panel")).to_contain_text(
            re.compile(r"Discovered\s\d+\stools")
        )

    def test_the_server_comes_back_after_a_crash(self, window, shop):
        window.servers()[0].kill()
        shop.remember("After the crash", "--file", "src/auth.py:11")
        window.lens("After the crash").click()
        expect(window.editor).to_contain_text("kind: fact")
        window.run("Superclawd: Restart the Server")
        shop.remember("After the restart", "--file", "src/auth.py:5")
        expect(window.lens("After the restart")).to_be_visible()
        assert len(window.servers()) == 1

    def test_a_guard_is_drafted_shown_as_one_types_and_reviewed(self, window, shop):
        window.open("README.md")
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

        guard = ("--on", "command", "--pattern", "npm ci", "--bad", "npm ci")
        shop.run("guard", stored(shop, "Use pnpm here").id, *guard, "--origin", "assistant")
        window.run("Superclawd: Review Memories")
        window.act("npm ci", "Decline the Guard")
        expect(window.row("npm ci")).to_have_count(0)
        window.act("warn on text", "Remove the Guard")
        window.dialog.get_by_role("button", name="Remove").click()
        expect(squiggles).to_have_count(0)
        shop.run("forget", stored(shop, "Use pnpm here").id, "--yes")
        window.open("README.md")
        window.run("File: Revert File")

    def test_approving_resolving_and_syncing(self, window, shop, tmp_path):
        window.run("Superclawd: Sync Now")
        expect(window.toast("nothing is shared")).to_be_visible()
        shop.json("config", "auto_sync", "false")
        memories.share(shop, tmp_path)
        shop.json("config", "share_review", "true")
        memories.edit_at_once(shop, tmp_path, stored(shop, MARGIN).id)
        shop.remember("Unvetted", "--origin", "assistant")
        window.run("Superclawd: Review Memories")
        expect(window.row("Waiting for approval")).to_be_visible()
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


def assert_harmless(rendered):
    expect(rendered).to_contain_text("[this](command:workbench")
    expect(rendered).to_contain_text('<img src="pixel.png">')
    expect(rendered.locator("a:not([data-href^=mailto]), img, b")).to_have_count(0)


def test_one_server_for_many_folders_once_trusted_and_never_the_workspaces_choice(vscode, tmp_path):
    shop, blog = (Project.create(tmp_path / name) for name in ("shop", "blog"))
    shop.remember("Of the shop")
    blog.remember("Of the blog")
    program = shop.write("server.sh", f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    settings = {"superclawd.serverPath": str(program)}
    shop.write(".vscode/settings.json", json.dumps(settings))
    workspace = tmp_path / "both.code-workspace"
    folders = [{"path": "shop"}, {"path": "blog"}]
    workspace.write_text(json.dumps({"folders": folders, "settings": settings}))
    with vscode.window(workspace, asks_for_trust=True) as window:
        trust = window.dialog.get_by_role("button", name="Yes")
        expect(trust).to_be_visible(timeout=START_MS)
        assert window.servers() == []
        trust.click()
        window.wait_until_started()
        window.status.click()
        expect(window.row("Of the shop")).to_be_visible()
        expect(window.row("Of the blog")).to_be_visible()
        assert len(window.servers()) == 1

        blog.write("post.txt", "Hello\n")
        window.open("post.txt")
        window.run("View: Close Editor")
        window.run("Superclawd: Remember a Note")
        window.answer("Remember a note", "Also of the blog")
        eventually(lambda: "Also of the blog" in blog.texts())
    assert not (tmp_path / "ran").exists()


def test_leaving_the_list_marks_only_the_listed_rows_as_seen(vscode, project):
    project.load([{"text": f"Lesson {n}", "origin": "assistant"} for n in range(50)])
    with vscode.window(project.root) as window:
        window.wait_until_started()
        window.status.click()
        expect(window.row("30 more")).to_be_visible()
        window.run("View: Show Explorer")
        expect(window.status).to_contain_text("30 to review")


def test_a_missing_server_is_explained_and_found_later(vscode, project, monkeypatch):
    monkeypatch.setenv("SUPERCLAWD_PROFILE", "empty")
    vscode.configure("Machine", {"superclawd.serverPath": str(project.root / "absent")})
    with vscode.window(project.root) as window:
        expect(window.toast("serverPath")).to_contain_text("pipx install")
        vscode.configure("Machine", {})
        expect(window.status).to_contain_text("0 memories")
        window.status.click()
        expect(window.page.locator(".sidebar")).to_contain_text("Nothing is remembered here yet")


def test_init_builds_the_extension_and_hands_it_to_the_editor(vscode, tmp_path, monkeypatch):
    code = tmp_path / "code"
    code.write_text(f'#!/bin/sh\n[ "$1" = --install-extension ] && cp "$2" {tmp_path}/got.vsix\n')
    code.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(editor_setup, "_extension_source", lambda: EXTENSION)
    (offer,) = (each for each in editor_setup.unconnected_editors() if each.label == "VS Code")
    offer.set_up()
    assert "extension/dist/extension.js" in ZipFile(tmp_path / "got.vsix").namelist()
