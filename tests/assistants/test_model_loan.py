"""Servers of one home share one copy of the model, whatever happens to the one that holds it."""

import os
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from superclawd_ls.assistants.sidecar_handlers import lend
from superclawd_ls.lsp.client import LspClient
from superclawd_ls.service.core import SERVER
from superclawd_ls.service.retrieval.candidates import find_candidates
from superclawd_ls.system import folders, sidecar
from support.hooks import suspend, wait_until_warm
from support.mcp_client import Mcp

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads processes' memory maps")

LESSON = "Automobiles must be washed every weekend"
QUERY = "clean cars each Saturday, Sunday"  # no word in common
MODEL_LIBRARIES = ("onnxruntime", "tokenizers")


def has_mapped(pid, *libraries):
    paths = " ".join(each.path for each in psutil.Process(pid).memory_maps())
    return any(library in paths for library in libraries)


def holders_after_a_recall(servers):
    for server in servers:
        assert LESSON in str(server.request("superclawd/recall", {"query": QUERY}))
    return [server for server in servers if has_mapped(server.process.pid, *MODEL_LIBRARIES)]


def lending_session(project):
    """A server's session in this process, with a socket of its own."""
    session = project.session(role=SERVER)
    lend(session.runtime)
    return session


def holds_a_copy(session):
    return session.model.lent_vector(session.model.identity, "") is not None


def test_one_server_loads_the_model_and_one_takes_over_when_it_is_killed(project, model):
    project.remember(LESSON)
    with ExitStack() as running:
        servers = [running.enter_context(LspClient(project.root)) for _ in range(3)]
        for server in servers:
            server.initialize()
        (lender,) = holders_after_a_recall(servers)
        lender.process.kill()
        servers.remove(lender)
        assert len(holders_after_a_recall(servers)) == 1


def test_a_suspended_lender_is_replaced_and_the_spare_copy_is_unloaded(project, model):
    with project.server() as server:
        wait_until_warm(server)
        first, second = lending_session(project), lending_session(project)
        lent = first.embedder().embed(LESSON)
        assert not holds_a_copy(first)
        suspend(server)
        try:
            assert first.embedder().embed(LESSON) == second.embedder().embed(LESSON) == lent
            assert (holds_a_copy(first), holds_a_copy(second)) == (True, False)
        finally:
            server.process.kill()

    (note,) = Path(sidecar.folder_in(os.environ["SUPERCLAWD_HOME"])).glob("*.lender")
    note.unlink()  # so that `second` takes over from a lender that lives on
    second.model.keep_one_copy()
    first.model.keep_one_copy()
    assert (holds_a_copy(first), holds_a_copy(second)) == (False, True)
    assert first.embedder().embed(LESSON) == lent


def test_another_model_or_release_is_not_borrowed(project, model, monkeypatch, tmp_path):
    with project.server() as server:
        wait_until_warm(server)
        with monkeypatch.context() as other:
            other.setenv("SUPERCLAWD_MODEL", str(shutil.copytree(model, tmp_path / "chosen")))
            session = lending_session(project)
            assert session.embedder()
            assert holds_a_copy(session)
        monkeypatch.setattr(sidecar, "GREETING", b"superclawd 99.0.0\n")
        session = lending_session(project)
        assert session.embedder()
        assert holds_a_copy(session)


def test_servers_that_cannot_open_a_socket_load_their_own(project, model):
    project.remember(LESSON)
    Path(sidecar.folder_in(os.environ["SUPERCLAWD_HOME"])).touch()
    for session in (lending_session(project), lending_session(project)):
        assert session.embedder()
        assert holds_a_copy(session)


def test_a_borrower_that_cannot_take_over_searches_by_keyword(project, model):
    project.remember(LESSON)
    with project.server() as server:
        wait_until_warm(server)
        session = lending_session(project)
        embedder = session.embedder()
    folders.model_cache().unlink()  # the fixture's link to the files
    found = find_candidates(session, session.scope(), LESSON, embedder)
    assert (found.mode, len(found.candidates)) == ("keyword", 1)
    assert session.embedder() is None


def test_an_mcp_server_borrows_and_leaves_out_the_sdks_cryptography(project, model):
    project.remember(LESSON)
    with project.server() as server:
        wait_until_warm(server)
        with Mcp(project) as client:
            assert LESSON in client.call("recall", query=QUERY)
            (assistant,) = psutil.Process(client.process.pid).children()
            assert not has_mapped(assistant.pid, *MODEL_LIBRARIES, "cryptography")
