"""Hovers, lenses, diagnostics and code actions, from the real server."""

import pytest

from superclawd_ls.lsp.client import LspClient
from superclawd_ls.model.pins import Target
from support.buffer import Buffer, span
from support.lessons import ASSISTANT, learn
from support.project import Project, eventually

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


def test_a_store_that_cannot_be_opened_is_reported_once(project, scratch_home):
    store = scratch_home / "superclawd/profiles/default/memories.db"
    store.parent.mkdir(parents=True)
    store.write_bytes(b"not a database" * 100)
    with project.server() as client:
        for path in ("src/auth.py", "README.md"):
            assert Buffer(client, project.root / path).hover(0) is None
        [shown] = [m for m in client.unread if m.get("method") == "window/showMessage"]
        assert "damaged" in shown["params"]["message"]
