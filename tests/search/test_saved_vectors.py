"""A save stores its vector, even if another process begins to write while that is being made."""

import threading
import time

import pytest

from superclawd_ls.search.embedders import OnnxEmbedder
from superclawd_ls.service.core.runtime import COMMAND, SERVER
from superclawd_ls.service.core.vectors import missing_vectors
from superclawd_ls.service.memories.edits import Changes, edit
from support.lessons import learn

pytestmark = pytest.mark.usefixtures("model")


@pytest.fixture
def writers(project, monkeypatch):
    """Makes each embedding end with the store locked for a moment, and lists who locked it."""
    store, embed, threads = project.session().store, OnnxEmbedder.embed, []

    def write(has_lock):
        with store.write():
            has_lock.set()
            time.sleep(0.3)

    def embed_beside_a_writer(embedder, text):
        vector, has_lock = embed(embedder, text), threading.Event()
        threads.append(threading.Thread(target=write, args=[has_lock]))
        threads[-1].start()
        has_lock.wait()
        return vector

    monkeypatch.setattr(OnnxEmbedder, "embed", embed_beside_a_writer)
    yield threads
    for thread in threads:
        thread.join()


def test_a_capture_waits_to_store_its_vector(project, writers):
    session = project.session()
    learn(session, "Dogs bark at night")
    assert writers
    assert missing_vectors(session) == []


@pytest.mark.parametrize("role", [COMMAND, SERVER], ids=["command", "server"])
def test_an_edit_waits_to_store_its_vector(project, writers, role):
    memory = learn(project.session(), "Dogs bark at night")
    session = project.session(role=role)
    edit(session, memory.id, Changes(text="Invoices are due monthly"))
    assert len(writers) == 2
    assert missing_vectors(session) == []
