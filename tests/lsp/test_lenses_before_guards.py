"""Lenses do not wait for the matches of guards, and diagnostics do."""

import asyncio
import threading

from lsprotocol import types

from superclawd_ls.lsp.server import Server
from superclawd_ls.lsp.surfaces.view_cache import ViewCache
from superclawd_ls.lsp.wire.documents import Documents
from superclawd_ls.service.guards import GuardedFile


async def test_lenses_come_while_guards_match_and_one_whole_view_follows(project, monkeypatch):
    def held_up(*given):
        may_match.wait(60)
        return violations(*given)

    file = project.write("jobs.py", "started = datetime.now()\n")
    guard = {"on": "text", "pattern": "datetime.now", "bad": "datetime.now()"}
    anchor = {"path": "jobs.py", "start_line": 1, "end_line": 1}
    project.load([{"text": "Use the injected clock", "anchors": [anchor], "guards": [guard]}])
    may_match, violations, published = threading.Event(), GuardedFile.violations, []
    monkeypatch.setattr(GuardedFile, "violations", held_up)
    server, uri = Server(asyncio.get_running_loop()), file.as_uri()
    server.protocol._workspace = Documents(project.root.as_uri())
    server.workspace.put_text_document(types.TextDocumentItem(uri, "", 1, file.read_text()))
    views = ViewCache(server, lambda document, view, _: published.append(view))

    views.opened(uri)
    _, early = await views.current_for_lenses(uri)
    assert (len(early.notes), published) == (1, [])

    may_match.set()
    while server._tasks:
        await asyncio.wait(server._tasks)
    assert [(len(view.notes), len(view.violations)) for view in published] == [(1, 1)]
