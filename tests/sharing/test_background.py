"""Servers sync by themselves: one at a time, backing off, and without getting in the way."""

import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from msgspec.structs import replace

from superclawd_ls.lsp.client import LspClient
from superclawd_ls.service.sharing.mirrors import sync_lock
from superclawd_ls.service.sharing.schedule import sync_when_due
from superclawd_ls.store.channels import Channels
from support.project import eventually
from support.team import settle


def server_of(member):
    client = LspClient(member.root, os.environ | {"SUPERCLAWD_HOME": str(member.home)})
    client.initialize()
    return client


def channel_of(member):
    return Channels(member.session().store).enabled()[0]


@pytest.fixture
def later(monkeypatch):
    """Moves this process's clock on."""

    def advance(seconds):
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + seconds)

    return advance


def test_a_capture_reaches_a_teammates_server_by_itself(team, ann, bob):
    ann.json("config", "share_review", "off")
    with server_of(ann) as server:
        server.request("superclawd/capture", {"text": "Learned in passing"})
        eventually(lambda: "Learned in passing" in team.origin.everything())
    with server_of(bob) as server:
        [memory] = eventually(lambda: server.request("superclawd/list", {})["memories"])
    assert (memory["origin"], memory["author"]) == ("assistant", ann.email)


def test_a_server_answers_while_a_push_hangs_and_then_shows_its_error(team, ann):
    ann.json("config", "share_review", "off")
    started, release = team.folder / "started", team.folder / "release"
    wait = f"for _ in $(seq 600); do [ -e '{release}' ] && break; sleep 0.1; done"
    team.origin.hook("pre-receive", f"#!/bin/sh\ntouch '{started}'\n{wait}\necho Full\nexit 1\n")
    with server_of(ann) as server:

        def sharing():
            return server.request("superclawd/status", {})["sharing"]

        server.request("superclawd/capture", {"text": "First"})
        eventually(started.exists)
        server.request("superclawd/capture", {"text": "Second"})
        assert (sharing()["pending"], sharing()["last_error"]) == (2, None)
        release.touch()
        assert "Full" in eventually(lambda: sharing()["last_error"])


def test_an_editor_can_sync_approve_and_resolve(ann, bob):
    memory = ann.save("Original")
    settle(ann, bob)
    bob.edit(memory, "Bob's")
    bob.sync()
    ann.edit(memory, "Ann's")
    ann.json("config", "auto_sync", "off")
    with server_of(ann) as server:

        def ask(name, **params):
            return server.request(f"superclawd/{name}", {"origin": "human", **params})

        held = ask("capture", text="A remark", origin="assistant")["memory"]["id"]
        assert ask("sync")["received"] == 1
        review = ask("decayReview")
        assert [each["id"] for each in review["waiting"]] == [held]
        assert review["conflicts"][0]["rivals"][0]["text"] == "Ann's"
        assert ask("forgetWarning", id=held) == {"warning": None}
        ask("approve", ids=[held])
        ask("resolve", id=memory, take=1)
        assert ask("sync")["sent"] == 2
        assert "everyone" in ask("forgetWarning", id=held)["warning"]
    bob.sync()
    assert bob.active() == ["A remark", "Ann's"]


def test_only_one_process_syncs_at_a_time(ann):
    ann.save("Patience")
    with sync_lock(ann.session()):
        sync_when_due(ann.session())
        assert ann.sharing().pending == 1
    sync_when_due(ann.session())
    assert ann.sharing().pending == 0


def test_news_is_fetched_at_intervals(ann, bob, later):
    sync_when_due(bob.session())
    ann.save("News")
    ann.sync()
    later(31)
    sync_when_due(bob.session())
    assert bob.active() == ["News"]


def test_failures_are_retried_less_and_less_often(team, ann, monkeypatch):
    ann.save("Offline")
    start, tries = time.time(), []
    with team.origin.offline():
        for second in range(0, 120, 5):
            monkeypatch.setattr(time, "time", lambda second=second: start + second + second / 1000)
            sync_when_due(ann.session())
            tries += [second] * (channel_of(ann).failures - len(tries))
    assert tries == [0, 15, 45, 105]
    assert ann.sync().sharing.last_error is None


def test_a_remote_that_wants_a_password_gets_no_prompt(ann, monkeypatch, later):
    class Locked(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    asked = ann.root / "asked"
    prompt = ann.write("prompt", f"#!/bin/sh\ntouch '{asked}'\n")
    prompt.chmod(0o755)
    ann.git("config", "--global", "core.askPass", str(prompt))
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.setenv(name, str(prompt))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("CI", raising=False)

    with HTTPServer(("127.0.0.1", 0), Locked) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        url = f"http://sesame@127.0.0.1:{host.server_port}/shop.git"
        Channels(ann.session().store).switch_on(replace(channel_of(ann), url=url))
        later(60)
        sync_when_due(ann.session())
        host.shutdown()
    assert "terminal prompts disabled" in ann.sharing().last_error
    assert "sesame" not in repr(ann.sharing())
    assert not asked.exists()
