"""The server never outlives its client."""

import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from superclawd_ls.lsp.client import SERVER, LspClient
from superclawd_ls.lsp.wire.frames import frame
from support.project import eventually

# It hands on its own stdin, which this test keeps open: the server sees no end of input.
LAUNCHER = (sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])")
CAPTURE = (
    b'{"jsonrpc": "2.0", "id": "slow", "method": "superclawd/capture", "params": {"text": "x"}}'
)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("busy", [False, True], ids=["before initialize", "while busy"])
def test_it_ends_when_its_parent_is_killed(project, busy):
    store = project.session().store
    with store.write(), LspClient(project.root, command=[*LAUNCHER, *SERVER]) as client:
        if busy:
            client.initialize()
            client.write(frame(CAPTURE))
        client.write(frame(b"[]"))
        client.wait_for(lambda message: "error" in message)
        [server] = psutil.Process(client.process.pid).children()
        client.process.kill()
        eventually(lambda: has_ended(server), seconds=5)


def test_it_ends_with_the_process_that_initialize_names(project):
    editor = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with editor, project.server(processId=editor.pid) as client:
        client.request("superclawd/status")
        editor.kill()
        assert client.process.wait(5) == 0


def test_it_ends_at_the_end_of_input_while_busy(project):
    with project.session().store.write(), project.server() as client:
        client.write(frame(CAPTURE))
        client.process.stdin.close()
        assert client.process.wait(5) == 0


def test_exit_without_shutdown_is_a_failure(project):
    with project.server() as client:
        client.notify("exit")
        assert client.process.wait(30) == 1
