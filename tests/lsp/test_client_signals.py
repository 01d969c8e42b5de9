"""Cancelling, progress tokens and workspace folders, as a client sees them."""

import asyncio
import io
import json
import threading
from concurrent.futures import wait

import pytest
from lsprotocol import types

from superclawd_ls.lsp.client import ServerError
from superclawd_ls.lsp.progress import editor_progress
from superclawd_ls.lsp.server import _WORKERS, Server
from superclawd_ls.lsp.wire.frames import read_bodies

CAPTURES = {
    "request": ("superclawd/capture", {"text": "Kept"}),
    "command": (
        "workspace/executeCommand",
        {"command": "superclawd.capture", "arguments": [{"text": "Kept"}]},
    ),
}


@pytest.mark.parametrize("form", CAPTURES)
@pytest.mark.parametrize("by", ["cancelRequest", "shutdown"])
def test_a_capture_is_called_cancelled_only_if_it_was_not_saved(project, form, by):
    with project.server() as client:
        client.request("superclawd/status")
        with project.session().store.write():  # holds the capture up
            asked = client.ask(*CAPTURES[form])
            client.request("superclawd/list")
            if by == "shutdown":
                client.request("shutdown")
            else:
                client.notify("$/cancelRequest", {"id": asked})
                client.request("superclawd/list")
            assert not client.has_answered(asked)
        reply = client.wait_for(lambda message: message.get("id") == asked)
        assert reply["result"]["outcome"] == "created"
    assert project.texts() == ["Kept"]


async def test_work_that_is_cancelled_before_it_begins_never_runs():
    server, release, done = Server(asyncio.get_running_loop()), threading.Event(), []
    busy = [server._workers.submit(release.wait) for _ in range(_WORKERS)]
    waiting = asyncio.create_task(server.to_completion(lambda: done.append(True)))
    await asyncio.sleep(0)
    waiting.cancel()
    await asyncio.wait([waiting])
    release.set()
    await server.in_thread(lambda: wait(busy))
    assert waiting.cancelled()
    assert all(job.done() for job in busy)
    assert done == []


@pytest.mark.parametrize(
    ("reply", "sent"),
    [
        (None, []),
        ({"error": {"code": -32603, "message": "no"}}, []),
        ({"result": None}, ["begin", "report", "end"]),
    ],
)
async def test_progress_waits_until_the_client_accepts_its_token(reply, sent):
    def receive(**message):
        server.protocol.receive(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def written(method):
        messages = map(json.loads, read_bodies(io.BytesIO(output.getvalue()).read))
        return [message for message in messages if message.get("method") == method]

    server, output = Server(asyncio.get_running_loop()), io.BytesIO()
    server.protocol.set_writer(output)
    capabilities = {"window": {"workDoneProgress": True}}
    receive(id=1, method="initialize", params={"processId": None, "capabilities": capabilities})
    with editor_progress(server, server.loop, "Working", 2) as advance:
        advance(1)
    await asyncio.sleep(0)
    [create] = written(types.WINDOW_WORK_DONE_PROGRESS_CREATE)
    assert written(types.PROGRESS) == []
    if reply:
        receive(id=create["id"], **reply)
    assert [message["params"]["value"]["kind"] for message in written(types.PROGRESS)] == sent


def test_the_last_folder_is_not_used_once_it_is_removed(project):
    def change(**event):
        event = {"added": [], "removed": []} | event
        client.notify("workspace/didChangeWorkspaceFolders", {"event": event})

    folder = {"uri": project.root.as_uri(), "name": "shop"}
    with project.server(rootUri=folder["uri"]) as client:
        change(removed=[folder])
        with pytest.raises(ServerError, match="no workspace folder is open"):
            client.request("superclawd/capture", {"text": "Misplaced"})
        client.request("superclawd/capture", {"text": "Named", "uri": folder["uri"]})
        change(added=[folder])
        client.request("superclawd/capture", {"text": "Back"})
    assert project.texts() == ["Back", "Named"]
