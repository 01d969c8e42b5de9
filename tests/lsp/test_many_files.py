"""A server with many open files does shared work once."""

import asyncio

from lsprotocol import types

from superclawd_ls.anchors.survey import Surveyor
from superclawd_ls.lsp.server import Server
from superclawd_ls.lsp.surfaces import view_cache
from superclawd_ls.lsp.wire.documents import Document, Documents
from superclawd_ls.model.pins import Target
from support.buffer import Buffer
from support.lessons import learn
from support.project import eventually

FILES = 30


def write_modules(project):
    return [project.write(f"many/m{n}.py", f"rate_{n} = {n}\n") for n in range(FILES)]


def test_one_memory_for_many_files_asks_for_one_refresh(project):
    def is_refresh(message):
        return message.get("method") == "workspace/codeLens/refresh"

    with project.server(capabilities={"workspace": {"codeLens": {"refreshSupport": True}}}) as lsp:
        buffers = [Buffer(lsp, file) for file in write_modules(project)]
        assert not any(buffer.lenses() for buffer in buffers)
        project.remember("Rates are per day", "--glob", "many/*.py")
        lsp.wait_for(is_refresh)
        assert all(buffer.lenses() for buffer in buffers)
        assert not any(map(is_refresh, lsp.unread))


def test_code_that_moves_between_open_files_shows_there_after_a_save(project):
    code = (project.root / "src/auth.py").read_text()
    learn(project.session(), "Take the lock", targets=(Target(symbol="refresh"),))
    with project.server() as client:
        *others, last = [Buffer(client, file) for file in write_modules(project)]
        auth = Buffer(client, project.root / "src/auth.py")
        last.type(code[code.index("def refresh") :])
        assert last.lenses() == []
        auth.type(code[: code.index("def refresh")])
        auth.save()
        eventually(last.lenses)
        assert not any(buffer.lenses() for buffer in others)


def test_minified_code_is_compared_when_it_is_saved_reloaded_or_its_lines_move(project):
    def marks():
        found = client.request("superclawd/marks", {"uri": buffer.uri})["marks"]
        return [(mark["line"], mark["stale"]) for mark in found]

    line = "".join(f".é{n}{{margin:{n}px}}" for n in range(700))
    edited, file = line.replace(":5px", ":6em"), project.write("app.min.css", line)
    place = Target(path="app.min.css", start_line=1)
    learn(project.session(), "Keep the margin of `5px`", targets=(place,))
    with project.server() as client:
        buffer = Buffer(client, file)
        assert marks() == [(0, False)]
        buffer.type(f"\n{line}")
        assert marks() == [(1, False)]
        buffer.type(f"\n{edited}")
        assert marks() == [(1, False)]
        project.write("app.min.css", f"\n{edited}")
        buffer.save()
        assert marks() == [(1, True)]
        project.write("app.min.css", f"\n{line}")
        buffer.type(f"\n{line}")
        assert marks() == [(1, False)]


async def test_a_save_looks_at_each_buffer_and_the_checkout_once(project, monkeypatch):
    def counted(owner, name):
        calls, real = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or real(*given))
        return calls

    async def settle():
        while server._tasks:
            await asyncio.wait(server._tasks)

    files = write_modules(project)
    learn(project.session(), "Per day", targets=(Target(path="many/m0.py", start_line=1),))
    server = Server(asyncio.get_running_loop())
    server.protocol._workspace = Documents(project.root.as_uri())
    views = view_cache.ViewCache(server, lambda *published: None)
    for file in files:
        server.workspace.put_text_document(
            types.TextDocumentItem(file.as_uri(), "", 1, file.read_text())
        )
        views.opened(file.as_uri())
    await settle()
    surveys, stats = counted(Surveyor, "survey"), counted(Document, "_size_and_mtime")
    searches = counted(view_cache, "related_to_file")

    views.saved(files[1].as_uri())
    await settle()

    # Once for the saved file's own view, and once for all.
    assert (len(surveys), len(stats), searches) == (2, 2 * FILES + 1, [])
