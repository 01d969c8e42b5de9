"""A model that is missing, damaged or changed costs search by meaning for a while, and no more."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from socketserver import StreamRequestHandler, ThreadingTCPServer

import numpy as np
import pytest

from superclawd_ls.model.errors import ModelUnavailable
from superclawd_ls.model.settings import DEFAULT_MODEL
from superclawd_ls.search.embedders import OnnxEmbedder
from superclawd_ls.search.model_sources import DEFAULT_RELEASE, source_for
from superclawd_ls.service.core.runtime import COMMAND, SERVER
from superclawd_ls.service.core.vectors import fill_vectors, missing_vectors
from superclawd_ls.service.retrieval import expect_query, recall
from superclawd_ls.system import folders
from support.lessons import UNRELATED, found, learn
from support.project import CLI, eventually

LESSON = "sessions rejecting past-expiry tokens"
QUESTION = "login credentials timed out"  # no word in common


class Hub(ThreadingHTTPServer):
    """Serves one model as the Hugging Face hub does. While it is down, it hangs up."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), HubRequest)
        self.folder, self.is_up, self.requests = folder, False, 0
        self.token = None  # if set, it is required
        self.stalled = None  # an event: it then stops halfway through the weights


class HubRequest(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        if not self.server.is_up:
            return b""
        if self.server.token and self.headers["Authorization"] != f"Bearer {self.server.token}":
            self.send_error(401)
            return b""
        name = self.path.partition(f"/resolve/{DEFAULT_RELEASE.commit}/")[2]
        content = (self.server.folder / name).read_bytes() if name else b""
        self.send_response(200)
        self.send_header("Content-Length", len(content))
        self.send_header("ETag", f'"{len(content)}"')
        self.send_header("X-Repo-Commit", DEFAULT_RELEASE.commit)
        self.end_headers()
        return content

    def do_GET(self):
        content = self.do_HEAD()
        if self.server.stalled and self.path.endswith(".onnx"):
            self.wfile.write(content[: len(content) // 2])
            self.server.stalled.set()
            self.rfile.read()  # until the other end is gone
        else:
            self.wfile.write(content)

    def log_message(self, *message):
        pass


@pytest.fixture
def hub(model, monkeypatch):
    """The model is switched on, but not on this machine."""
    folders.model_cache().unlink()
    with Hub(model) as server:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        for name in ("HF_HUB_OFFLINE", "HF_HOME", "HF_HUB_CACHE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_offline_first_then_one_download_then_no_request(project, hub):
    saved = project.run("remember", LESSON)
    assert saved.returncode == 0
    assert "keyword only" in saved.stderr
    recalled = project.json("recall", "tokens")
    assert (recalled["mode"], len(recalled["results"])) == ("keyword", 1)
    assert project.json("status")["mode"] == "keyword"

    hub.is_up = True
    downloading = project.run("recall", QUESTION)
    assert "Downloading the search model" in downloading.stderr
    assert LESSON in downloading.stdout
    status = project.json("status")
    assert (status["mode"], status["vectors_pending"]) == ("hybrid", 0)

    hub.requests = 0
    assert project.recall(QUESTION) == [LESSON]
    assert hub.requests == 0


def test_a_server_downloads_with_progress_and_fills_in_vectors(project, hub):
    project.remember(LESSON, env={"SUPERCLAWD_MODEL": "none"})
    hub.is_up = True
    with project.server(capabilities={"window": {"workDoneProgress": True}}) as client:
        begun = client.wait_for(lambda message: message.get("method") == "$/progress")
        assert "Downloading" in begun["params"]["value"]["title"]
        eventually(lambda: client.request("superclawd/status")["vectors_pending"] == 0)
        assert client.request("superclawd/recall", {"query": QUESTION})["results"]


def test_damaged_files_are_fetched_again(project, hub):
    cached = shutil.copytree(hub.folder, folders.model_cache() / hub.folder.name)
    next(cached.rglob("*.onnx")).write_bytes(b"cut short")
    hub.is_up = True
    project.remember(LESSON)
    assert project.recall(QUESTION) == [LESSON]


SHORT_OF_MEMORY = """
import onnxruntime, psutil, resource, tokenizers
from superclawd_ls.model.settings import DEFAULT_MODEL
from superclawd_ls.service.core import SERVER, Runtime
model = Runtime(role=SERVER).model(DEFAULT_MODEL)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10 * 2**20, -1))
model.embedder(download=False)
print(model.problem, model.is_present())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_shortage_of_memory_is_not_taken_for_damaged_files(hub):
    shutil.copytree(hub.folder, folders.model_cache() / hub.folder.name)
    printed = subprocess.check_output([sys.executable, "-P", "-c", SHORT_OF_MEMORY], text=True)
    assert printed.endswith("too little memory to load it True\n")


WITH_A_BROKEN_LIBRARY = """
import tokenizers
from superclawd_ls.model.settings import DEFAULT_MODEL
from superclawd_ls.service.core import SERVER, Runtime
del tokenizers.Tokenizer
model = Runtime(role=SERVER).model(DEFAULT_MODEL)
model.embedder(download=False)
print(model.problem, model.is_present())
"""


def test_a_fault_in_a_library_is_named_and_sound_files_are_kept(hub):
    shutil.copytree(hub.folder, folders.model_cache() / hub.folder.name)
    command = [sys.executable, "-P", "-c", WITH_A_BROKEN_LIBRARY]
    printed = subprocess.check_output(command, text=True)
    assert "has no attribute 'Tokenizer'" in printed
    assert printed.endswith(" True\n")


def test_a_download_that_is_killed_halfway_costs_nothing(project, hub):
    hub.is_up, hub.stalled = True, threading.Event()
    project.remember(LESSON, env={"SUPERCLAWD_MODEL": "none"})
    with subprocess.Popen([*CLI, "recall", QUESTION], cwd=project.root) as downloading:
        assert hub.stalled.wait(120)
        downloading.kill()
    hub.is_up, hub.stalled = False, None
    assert project.json("recall", "tokens")["mode"] == "keyword"
    hub.is_up = True
    assert project.recall(QUESTION) == [LESSON]


def test_a_folder_without_a_model_is_named(project, monkeypatch, tmp_path):
    monkeypatch.setenv("SUPERCLAWD_MODEL", str(tmp_path / "nowhere"))
    done = project.run("remember", LESSON)
    assert (done.returncode, "nowhere" in done.stderr) == (0, True)
    assert project.recall("tokens") == [LESSON]


@pytest.mark.parametrize(("dimensions", "role"), list(product([384, 128], [COMMAND, SERVER])))
def test_vectors_of_two_models_never_mix(project, model, monkeypatch, tmp_path, dimensions, role):
    first = project.session(role=role)
    for text in (LESSON, *UNRELATED):
        learn(first, text)
    assert found(first, QUESTION)[0] == LESSON

    real = OnnxEmbedder.embed

    def reversed_embed(*call):
        vector = np.frombuffer(real(*call), np.float32)[::-1][:dimensions]
        return (vector / np.linalg.norm(vector)).tobytes()

    with monkeypatch.context() as other:
        # Its numbers come in another order, so they mean nothing beside the first model's.
        other.setenv("SUPERCLAWD_MODEL", str(shutil.copytree(model, tmp_path / "other")))
        other.setattr(OnnxEmbedder, "embed", reversed_embed)
        second = project.session(role=role)
        assert len(missing_vectors(second)) == 11
        fill_vectors(second)
        assert found(second, "expired auth tokens")[0] == LESSON
        learn(second, "Dogs bark at night")
    assert first.model.identity == DEFAULT_MODEL
    assert found(first, "puppy")[0] == "Dogs bark at night"


def test_indexing_resumes_after_a_kill(project, model):
    file = project.write("../many.jsonl", "".join(f'{{"text": "note {n}"}}\n' for n in range(400)))
    session = project.session()
    importer = subprocess.Popen([*CLI, "import", os.fspath(file)], cwd=project.root)
    eventually(lambda: session.store.value("SELECT count(*) FROM vectors"))
    importer.kill()
    importer.wait()
    kept = session.store.rows("SELECT * FROM vectors")
    assert 0 < len(missing_vectors(session)) == 400 - len(kept)
    assert project.recall("note 7", env={"SUPERCLAWD_MODEL": "none"})[0] == "note 7"

    fill_vectors(session)
    assert missing_vectors(session) == []
    assert session.store.rows("SELECT * FROM vectors LIMIT ?", [len(kept)]) == kept


def test_a_mirror_that_needs_a_token(project, hub):
    hub.is_up, hub.token = True, "made-up"
    assert "answered 401; check HF_TOKEN" in project.run("remember", LESSON).stderr
    assert project.recall(QUESTION, env={"HF_TOKEN": hub.token}) == [LESSON]


class SocksRequest(StreamRequestHandler):
    """Accepts a SOCKS5 connection to an IPv4 address, and answers on it as the hub."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\x05\x00")
        self.rfile.read(10)
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        self.server.connections += 1
        HubRequest(self.request, self.client_address, self.server.hub)


def test_a_socks_proxy_is_used_and_the_cause_of_a_failure_is_given(project, hub, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    hub.is_up = True
    with ThreadingTCPServer(("127.0.0.1", 0), SocksRequest) as proxy:
        proxy.hub, proxy.connections = hub, 0
        address = f"ann:hunter2@127.0.0.1:{proxy.server_address[1]}"
        refused = project.run("remember", LESSON, env={"ALL_PROXY": f"gopher://{address}"}).stderr
        assert ("scheme for proxy" in refused, "hunter2" in refused) == (True, False)
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        socks = {"ALL_PROXY": f"socks5://{address.partition('@')[2]}"}
        try:
            assert project.recall(QUESTION, env=socks) == [LESSON]
        finally:
            proxy.shutdown()
    assert proxy.connections == hub.requests > 0


def test_the_hubs_own_cache_serves_offline(project, hub, tmp_path):
    cache = tmp_path / "cache"
    shutil.copytree(
        hub.folder, cache / f"models--{hub.folder.name}" / "snapshots" / DEFAULT_RELEASE.commit
    )
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(cache)}
    project.remember(LESSON, env=offline)
    assert project.recall(QUESTION, env=offline) == [LESSON]
    assert hub.requests == 0


def zero_a_megabyte(folder):
    with next(folder.rglob("*.onnx")).open("rb+") as weights:
        weights.seek(5 * 2**20)
        weights.write(bytes(2**20))


def test_a_download_with_the_wrong_checksum_is_refused(project, hub, tmp_path):
    hub.is_up, hub.folder = True, shutil.copytree(hub.folder, tmp_path / "mirror")
    zero_a_megabyte(hub.folder)
    assert "wrong SHA-256" in project.run("remember", LESSON).stderr
    assert list(folders.model_cache().rglob("*.onnx")) == []


def test_doctor_replaces_damaged_weights_and_the_vectors_that_they_made(project, hub):
    zero_a_megabyte(shutil.copytree(hub.folder, folders.model_cache() / hub.folder.name))
    hub.is_up = True
    project.remember(LESSON)
    assert "were fetched again; indexed 1 memory" in project.run("doctor").stdout
    assert project.recall(QUESTION) == [LESSON]


def test_a_server_does_not_load_damaged_weights(project, hub):
    zero_a_megabyte(shutil.copytree(hub.folder, folders.model_cache() / hub.folder.name))
    model = project.session(role=SERVER).model
    assert (model.embedder(download=False), model.is_present()) == (None, False)


@pytest.fixture
def pooled(model, tmp_path):
    """Gives the source of a model folder that has this pooling configuration."""
    folder = shutil.copytree(model, tmp_path / "chosen")
    (folder / "1_Pooling").mkdir()

    def source(**config):
        (folder / "1_Pooling" / "config.json").write_text(json.dumps(config))
        return source_for(str(folder))

    return source


def test_each_pooling_is_honoured_in_both_spellings(pooled):
    flags = {"mean": "mean_tokens", "cls": "cls_token", "lasttoken": "lasttoken"}
    flags |= {"max": "max_tokens", "weightedmean": "weightedmean_tokens"}
    vectors = {}
    for name, flag in flags.items():
        source = pooled(pooling_mode=name)
        vectors[source.identity] = vector = source.load().embed(LESSON)
        older = {f"pooling_mode_{each}": each == flag for each in flags.values()}
        assert pooled(**older).load().embed(LESSON) == vector
    assert len(set(vectors.values())) == len(flags)


@pytest.mark.parametrize("mode", ["attention", ["cls", "mean"]])
def test_another_pooling_is_refused(pooled, mode):
    with pytest.raises(ModelUnavailable, match="asks for the pooling"):
        pooled(pooling_mode=mode).load()


def test_a_query_that_was_expected_but_never_asked_does_not_answer_another(project, model):
    project.remember("Automobiles must be washed every weekend")
    project.remember("Invoices are mailed on the first of the month")
    session = project.session(role=SERVER)
    assert session.embedder()
    for expected in ("when do bills go out", "clean cars each Saturday"):
        expect_query(session.runtime, expected)
        best = recall(session, "clean cars each Saturday").results[0]
        assert best.memory.text.startswith("Automobiles")
