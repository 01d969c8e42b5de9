"""Lenses do not wait for the matches of guards, and diagnostics do."""

import asyncio
import threading

from lsprotocol import types

from superclawd_ls.lsp.server import Server
from superclawd_ls.lsp.surfaces.view_cache import ViewCache
from superclawd_ls.lsp.wire.documents import Documents
from superclawd_ls.model.errors import StoreError
from superclawd_ls.service.guards import GuardedFile


def open_guarded_file(project):
    """Open a file with one note and one match. The list gets each view that is published."""
    file = project.write("jobs.py", "started = datetime.now()\n")
    guard = {"on": "text", "pattern": "datetime.now", "bad": "datetime.now()"}
    anchor = {"path": "jobs.py", "start_line": 1, "end_line": 1}
    project.load([{"text": "Use the injected clock", "anchors": [anchor], "guards": [guard]}])
    server, uri, published = Server(asyncio.get_running_loop()), file.as_uri(), []
    server.protocol._workspace = Documents(project.root.as_uri())
    server.workspace.put_text_document(types.TextDocumentItem(uri, "", 1, file.read_text()))
    views = ViewCache(server, lambda document, view, _: published.append(view))
    views.opened(uri)
    return server, views, uri, published


async def counts_at_rest(server, published):
    while server._tasks:
        await asyncio.wait(server._tasks)
    return [(len(view.notes), len(view.violations)) for view in published]


async def test_lenses_come_while_guards_match_and_one_whole_view_follows(project, monkeypatch):
    def held_up(*given):
        may_match.wait(60)
        return violations(*given)

    may_match, violations = threading.Event(), GuardedFile.violations
    monkeypatch.setattr(GuardedFile, "violations", held_up)
    server, views, uri, published = open_guarded_file(project)

    _, early = await views.current_for_lenses(uri)
    assert (len(early.notes), published) == (1, [])

    may_match.set()
    assert await counts_at_rest(server, published) == [(1, 1)]


async def test_the_notes_that_lenses_showed_stay_if_guards_fail(project, monkeypatch):
    def fail(*given):
        raise StoreError("the disk is failing")

    warnings = []
    monkeypatch.setattr(GuardedFile, "violations", fail)
    monkeypatch.setattr(Server, "show_message", lambda _, message, kind: warnings.append(message))
    server, _, _, published = open_guarded_file(project)

    assert await counts_at_rest(server, published) == [(1, 0)]
    assert warnings == ["superclawd: the disk is failing"]
