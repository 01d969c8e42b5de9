"""Hovers, lenses, diagnostics and code actions, from the real server."""

import pytest

from superclawd_ls.lsp.client import LspClient
from superclawd_ls.model.pins import Target
from superclawd_ls.service.memories.reads import list_memories
from support.buffer import Buffer, span
from support.lessons import ASSISTANT, learn
from support.project import Project, days_ago, eventually

MARGIN = (Target(path="src/auth.py", start_line=4, end_line=6),)
REFRESH = (Target(path="src/auth.py", start_line=9, end_line=11),)


@pytest.fixture
def auth(project):
    """A file with two memories on ranges and one on the whole."""
    text = "The provider's clock runs fast."
    learn(project.session(ASSISTANT), text, title="Mind the margin", kind="gotcha", targets=MARGIN)
    learn(project.session(), "Renew under the lock", targets=REFRESH)
    learn(project.session(), "Security reviews changes", targets=(Target(path="src/auth.py"),))
    return project.root / "src/auth.py"


def marks(buffer):
    return [
        (d["range"]["start"]["line"], d["range"]["end"]["line"], d["severity"], d["message"])
        for d in buffer.diagnostics()
    ]


def test_what_a_file_shows(project, auth):
    with project.server() as client:
        buffer = Buffer(client, auth)
        assert buffer.lenses() == [
            (0, "3 memories in this file"),
            (3, "◆ Mind the margin"),
            (8, "◆ Renew under the lock"),
        ]
        assert marks(buffer) == [(3, 3, 3, "Mind the margin"), (8, 8, 4, "Renew under the lock")]
        hovers = [buffer.hover(line) for line in range(13)]
    assert [line for line, text in enumerate(hovers) if text] == [0, 3, 4, 5, 8, 9, 10]
    assert "Security reviews changes" in hovers[0]
    assert hovers[4].startswith("**Mind the margin**\n\nThe provider's clock runs fast.\n\n")
    assert "repo · gotcha · assistant for dev@example.com · today · Decays in 90 days" in hovers[4]


def test_memories_on_one_range_share_a_lens_and_a_diagnostic(project):
    for text in ("First", "Second"):
        learn(project.session(), text, targets=MARGIN)
    with project.server() as client:
        buffer = Buffer(client, project.root / "src/auth.py")
        assert buffer.lenses()[1:] == [(3, "◆ First (+1 more)")]
        assert marks(buffer) == [(3, 3, 4, "First\nSecond")]


def test_a_file_without_memories_and_a_buffer_without_a_file_are_quiet(project, auth):
    with project.server() as client:
        readme = Buffer(client, project.root / "README.md")
        assert (readme.hover(0), readme.lenses(), readme.diagnostics()) == (None, [], [])
        document = {"uri": "untitled:1", "languageId": "", "version": 1, "text": "auth.py"}
        client.notify("textDocument/didOpen", {"textDocument": document})
        assert (
            client.request("textDocument/codeLens", {"textDocument": {"uri": "untitled:1"}}) == []
        )
        assert not [m for m in client.unread if m.get("method") == "window/showMessage"]


def test_each_surface_can_be_switched_off(project, auth):
    def showing():
        surfaces = {
            "hover": buffer.hover(4),
            "codeLens": buffer.lenses(),
            "diagnostics": buffer.diagnostics(),
            "codeActions": buffer.actions(span(4, 0, 4, 0)),
        }
        return set(filter(surfaces.get, surfaces))

    with project.server(initializationOptions={"hover": False}) as client:
        buffer = Buffer(client, auth)
        assert showing() == {"codeLens", "diagnostics", "codeActions"}
        settings = {"superclawd": {"hover": True, "codeLens": False, "codeActions": False}}
        client.notify("workspace/didChangeConfiguration", {"settings": settings})
        eventually(lambda: showing() == {"hover", "diagnostics"})
        project.json("config", "diagnostics", "off")
        eventually(lambda: showing() == {"hover"})
        project.json("config", "--repo", "enabled", "off")
        eventually(lambda: showing() == set())


def test_another_processs_changes_are_pushed(project):
    def published(message):
        return (message.get("params") or {}).get("diagnostics")

    capabilities = {"workspace": {"codeLens": {"refreshSupport": True}}}
    with project.server(capabilities=capabilities) as client:
        buffer = Buffer(client, project.root / "src/auth.py")
        assert buffer.lenses() == []
        memory = project.remember("Fresh", "--file", "src/auth.py:4-6")
        assert published(client.wait_for(published))[0]["message"] == "Fresh"
        client.wait_for(lambda message: message.get("method") == "workspace/codeLens/refresh")
        client.unread.clear()
        project.json("forget", memory["id"], "--yes")
        client.wait_for(lambda message: published(message) == [])
        assert buffer.hover(4) is None


def test_closing_a_file_clears_its_diagnostics(project, auth):
    with project.server() as client:
        buffer = Buffer(client, auth)
        assert buffer.diagnostics()
        buffer.close()
        assert buffer.diagnostics() == []


def test_a_hover_is_use_and_a_lens_is_not(project):
    def days_left():
        return list_memories(project.session()).memories[0].decays_in_days

    anchors = [{"path": "src/auth.py", "start_line": 4, "end_line": 6}]
    project.load(
        [{"text": "Old", "origin": "assistant", "created_at": days_ago(80), "anchors": anchors}]
    )
    with project.server() as client:
        buffer = Buffer(client, project.root / "src/auth.py")
        assert buffer.lenses()
        assert days_left() == 10
        assert "Decays in 10 days" in buffer.hover(4)
        eventually(lambda: days_left() == 90)


def test_code_actions_do_it_all_without_lenses(project):
    with project.server() as client:
        buffer = Buffer(client, project.root / "src/auth.py")
        saved = buffer.run(buffer.actions(span(4, 0, 5, 0))["Remember the selection"])["memory"]
        assert (saved["text"], saved["origin"]) == ("margin = 30", "human")
        assert (saved["anchors"][0]["start_line"], saved["anchors"][0]["end_line"]) == (5, 5)
        for verb, field, value in (("Lock", "locked", True), ("Retire", "state", "retired")):
            title = f"{verb} memory: margin = 30"
            action = eventually(lambda title=title: buffer.actions(span(4, 6, 4, 6)).get(title))
            assert buffer.run(action)["memory"][field] == value
        assert buffer.actions(span(4, 0, 5, 0), triggerKind=2) == {}  # no light bulb on every line


def test_each_root_of_a_workspace_has_its_own_memories(project, auth, tmp_path):
    blog, notes = Project.create(tmp_path / "blog"), Project(tmp_path / "notes")
    todo = notes.write("deep/todo.txt", "one\n")
    learn(blog.session(), "About the blog", targets=MARGIN)
    learn(notes.session(), "Not in git", targets=(Target(path="deep/todo.txt"),))
    folders = [{"uri": each.root.as_uri(), "name": "same"} for each in (project, blog, notes)]
    with project.server(workspaceFolders=folders[:2]) as client:
        assert "About the blog" in Buffer(client, blog.root / "src/auth.py").hover(4)
        assert "About the blog" not in Buffer(client, auth).hover(4)
        assert client.request("superclawd/recall", {"query": "blog"})["results"] == []
        assert client.request("superclawd/recall", {"query": "blog", "uri": folders[1]["uri"]})[
            "results"
        ]
        added = {"event": {"added": folders[2:], "removed": []}}
        client.notify("workspace/didChangeWorkspaceFolders", added)
        assert "Not in git" in Buffer(client, todo).hover(0)


def test_a_file_opened_with_no_workspace_through_a_symlink(project, auth, tmp_path):
    (link := tmp_path / "my link é").symlink_to(project.root)
    with LspClient(tmp_path) as client:
        client.initialize(workspaceFolders=None)
        assert "Mind the margin" in Buffer(client, link / "src/auth.py").hover(4)


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 4), ("utf-16", 2), ("utf-32", 1)])
def test_positions_after_an_emoji_and_a_form_feed(project, encoding, width):
    file = project.write("notes.txt", "a\fb\u2028c\r\n🙂 old\r\n")
    with project.server(capabilities={"general": {"positionEncodings": [encoding]}}) as client:
        buffer = Buffer(client, file)
        word = span(1, width + 1, 1, width + 4)
        buffer.type("new", word)
        saved = buffer.run(buffer.actions(word)["Remember the selection"])["memory"]
        assert (saved["text"], saved["anchors"][0]["start_line"]) == ("new", 2)
        assert eventually(buffer.diagnostics)[0]["range"] == span(1, 0, 1, width + 4)


def test_a_store_that_cannot_be_opened_is_reported_once(project, scratch_home):
    store = scratch_home / "superclawd/profiles/default/memories.db"
    store.parent.mkdir(parents=True)
    store.write_bytes(b"not a database" * 100)
    with project.server() as client:
        for path in ("src/auth.py", "README.md"):
            assert Buffer(client, project.root / path).hover(0) is None
        [shown] = [m for m in client.unread if m.get("method") == "window/showMessage"]
        assert "damaged" in shown["params"]["message"]
