"""A sync follows the user's git settings, and a clone's own only once it was asked for there."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from superclawd_ls.service.sharing.mirrors import mirror_of
from superclawd_ls.service.sharing.routes import channels_here
from superclawd_ls.sharing.file_format import FOLDER
from superclawd_ls.sharing.transport import RemoteError, Transport, unasked
from support.gits import Tripwire, program, use_new_git
from support.team import REPO_REF, settle


@pytest.fixture
def host(monkeypatch):
    """A server on loopback that asks for a password, and notes each request."""

    class Locked(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append((self.path, self.headers["Authorization"]))
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    for name in ("no_proxy", "NO_PROXY", "http_proxy", "all_proxy", "ALL_PROXY", "CI"):
        monkeypatch.delenv(name, raising=False)
    with HTTPServer(("127.0.0.1", 0), Locked) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def refusal(project, url, *, own=True):
    transport = Transport(url, project.root, project.root.parent / "ok", own=own, may_prompt=False)
    with pytest.raises(RemoteError) as error:
        transport.probe()
    return str(error.value)


def test_askpass_gives_the_password_without_a_terminal(project, host, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_ASKPASS", program(tmp_path / "askpass", "echo sesame"))
    refusal(project, f"{host.url}/shop.git")
    assert host.requests[-1][1] == "Basic " + base64.b64encode(b"sesame:sesame").decode()


def test_a_remotes_proxy_is_used_and_never_bypassed(project, host):
    url = f"{host.url}/shop.git"
    project.git("remote", "add", "origin", url)
    project.git("config", "remote.origin.proxy", host.url)
    with unasked():
        assert "superclawd sync" in refusal(project, url)
    assert host.requests == []
    refusal(project, url)
    assert host.requests[0][0].startswith(url)  # only a proxy is sent the whole address


@pytest.mark.parametrize("own", [True, False])
def test_a_clones_programs_run_in_the_background_only_once_asked_for(project, host, tmp_path, own):
    url, tripwires = f"{host.url}/shop.git", [Tripwire(tmp_path / name) for name in "ab"]
    for tripwire in tripwires:
        project.git("config", "credential.helper", tripwire.path)
        with unasked():
            assert "superclawd sync" in refusal(project, url, own=own)
        assert not tripwire.has_run
        refusal(project, url, own=own)
        assert tripwire.has_run
        with unasked():
            assert "superclawd sync" not in refusal(project, url, own=own)


def test_the_users_settings_in_the_environment_are_kept(team, ann, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "protocol.file.allow")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "never")
    assert "not allowed" in ann.sync(fails=True).errors[0]


def test_the_committer_is_the_one_that_git_would_take(team, ann, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_EMAIL", "bot@example.com")
    ann.git("config", "committer.name", "Bot")
    ann.save("News")
    ann.sync()
    assert team.origin.git("log", "-1", "--format=%cn %ce", REPO_REF) == "Bot bot@example.com"


def test_settings_for_display_change_neither_authors_nor_errors(team, ann):

    for key, value in [
        ("log.showRoot", "false"),
        ("color.ui", "always"),
        ("color.remote", "always"),
    ]:
        ann.git("config", "--global", key, value)
    with team.origin.by_hand() as tree:
        tree.git("checkout", "--quiet", "--orphan", "anew")
        tree.write(f"{FOLDER}/note.md", "Deploy on Tuesdays.\n")
    ann.sync()
    session = ann.session()
    (channel,) = channels_here(session)
    assert set(mirror_of(session, channel).authors(channel.tip).values()) == {"hand@example.com"}
    team.origin.hook("pre-receive", "#!/bin/sh\necho 'error: closed today' >&2; exit 1\n")
    ann.save("News")
    assert ": closed today" in ann.sync(fails=True).errors[0]


def test_configured_hooks_do_not_run_and_a_reftable_lock_heals(team, monkeypatch, tmp_path):
    use_new_git(monkeypatch)
    ann, tripwire = team.member("ann", sharing=False), Tripwire(tmp_path)
    bob = team.member("bob")
    ann.git("config", "--global", "init.defaultRefFormat", "reftable")
    ann.git("config", "--global", "hook.x.command", tripwire.path)
    ann.git("config", "--global", "hook.x.event", "pre-push")
    assert not ann.share().errors
    (tables,) = ann.home.rglob("reftable")
    (tables / "tables.list.lock").touch()
    ann.save("News")
    settle(ann, bob)
    assert bob.active() == ["News"]
    assert not tripwire.has_run
