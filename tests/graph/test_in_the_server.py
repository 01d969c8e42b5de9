import json

import psutil
import pytest

from superclawd_ls.lsp.client import ServerError
from superclawd_ls.lsp.wire.frames import frame
from superclawd_ls.service.graph.storage import stored_graph
from superclawd_ls.service.memories.captures import Lesson, capture
from superclawd_ls.service.retrieval.for_memory import related, related_titles
from superclawd_ls.store.database import file_lock
from support.project import eventually
from support.subjects import NOTES, POSTGRES, REDIS, many_notes

SHOWS_PROGRESS = {"window": {"workDoneProgress": True}}
REQUEST_CANCELLED = -32800


def progress(message):
    return message["params"]["value"] if message.get("method") == "$/progress" else {}


def test_the_request_builds_with_progress_and_outside_the_server(project):
    project.load(NOTES)
    with project.server(capabilities=SHOWS_PROGRESS) as server:
        graph = server.request("superclawd/buildGraph", {"clustering": True, "minSimilarity": 0.35})
        assert (graph["processed"], len(graph["clusters"])) == (len(NOTES), 3)
        assert graph["min_similarity"] == 0.35
        first, *reports, last = filter(None, map(progress, server.unread))
        assert (first["cancellable"], last["kind"]) == (True, "end")
        assert "Finding topics" in [report["message"] for report in reports]
        process = psutil.Process(server.process.pid)
        if hasattr(process, "memory_maps"):
            assert not [each.path for each in process.memory_maps() if "scipy/" in each.path]
        again = server.request("workspace/executeCommand", {"command": "superclawd.buildGraph"})
        assert again == graph | {"processed": 0, "phases": []}
        assert server.request("superclawd/topics") == {"clusters": graph["clusters"]}


@pytest.mark.parametrize("by_button", [True, False])
def test_a_build_can_be_cancelled(project, by_button):
    project.load(NOTES)
    other_build = file_lock(project.session().profile.folder / "graph.lock")
    with other_build, project.server(capabilities=SHOWS_PROGRESS) as server:
        request = {"jsonrpc": "2.0", "id": "build", "method": "superclawd/buildGraph", "params": {}}
        server.write(frame(json.dumps(request).encode()))
        waiting = server.wait_for(lambda m: "Waiting" in progress(m).get("message", ""))
        if by_button:
            server.notify("window/workDoneProgress/cancel", {"token": waiting["params"]["token"]})
        else:
            server.notify("$/cancelRequest", {"id": "build"})
        reply = server.wait_for(lambda message: message.get("id") == "build")
        assert reply["error"]["code"] == REQUEST_CANCELLED
        server.wait_for(lambda message: progress(message).get("kind") == "end")
        eventually(lambda: not psutil.Process(server.process.pid).children())
    assert stored_graph(project.session()) is None


@pytest.mark.parametrize(
    ("method", "params", "words"),
    [
        ("buildGraph", {"minSimilarity": 2}, "from 0 to 1"),
        ("buildGraph", {"force": "yes"}, "force"),
        ("graphPage", {"nonce": '"><script>'}, "nonce"),
        ("graphPage", {}, "no graph yet"),
    ],
)
def test_a_bad_request_is_refused(project, method, params, words):
    with project.server() as server, pytest.raises(ServerError, match=words):
        server.request(f"superclawd/{method}", params)


def test_the_server_takes_in_one_save_and_many(built):
    session = built.session()
    with built.server() as server:
        server.request("superclawd/capture", {"text": "Redis cache keys are lower case."})
        eventually(lambda: session.profile.graph.size() == len(NOTES) + 1)
        with session.store.write():
            for note in many_notes(250):
                capture(session, Lesson(text=note["text"]))
        eventually(lambda: session.profile.graph.size() == len(NOTES) + 251)


def test_the_hover_and_the_requests_show_neighbours_and_topics(built):
    text = "The Redis cache holds each session key."
    memory = built.remember(text, "--file", "src/auth.py:4-6")
    built.remember("![Redis cache](http://a.example/x.png) holds each session key")
    file = built.root / "src/auth.py"
    with built.server() as server:
        neighbours = server.request("superclawd/related", {"id": memory["id"]})["results"]
        assert {hit["memory"]["text"] for hit in neighbours} & set(REDIS)
        server.open(file)
        at = {"textDocument": {"uri": file.as_uri()}, "position": {"line": 4, "character": 4}}
        shown = server.request("textDocument/hover", at)["contents"]["value"]
        listed = shown.partition("Related:")[2]
        assert listed.count("Redis") == listed.count("\n- ") == 3
        assert "![" not in listed
        hits = server.request("superclawd/recall", {"query": "drops", "cluster": "PostgreSQL"})
        assert hits["results"][0]["memory"]["text"] == POSTGRES[4]


def test_a_hover_leaves_out_a_neighbour_that_shares_only_a_word(built):
    memory = built.remember("Vacuum the office carpet before the guests come.")["id"]
    session = built.session()
    assert "similar" in related(session, memory).results[0].why
    key = session.store.memories.by_id(memory).key
    assert related_titles(session, [key]) == {key: []}


def test_a_hover_leaves_out_a_neighbour_that_shares_only_the_file(built):
    built.remember("Ask Finance before rounding.", "--file", "src/auth.py:4-6")
    memory = built.remember("Clocks drift overnight.", "--file", "src/auth.py:9-11")["id"]
    session = built.session()
    assert "same code" in related(session, memory).results[0].why
    key = session.store.memories.by_id(memory).key
    assert related_titles(session, [key]) == {key: []}
