"""A running server lends its model to hooks and commands."""

import os
import stat
import subprocess
import sys

import pytest

from superclawd_ls.system import folders, sidecar
from support.hooks import Hooks, sockets, suspend, wait_until_warm
from support.project import CLI, eventually

LESSON = "Automobiles must be washed every weekend"
PROMPT = "clean the cars each Saturday and Sunday"  # no word in common
KEYS = "Rotate the signing keys with keyctl"


@pytest.mark.parametrize("depth", [1, 30])
def test_a_hook_searches_by_meaning_only_while_a_server_runs(
    project, model, monkeypatch, tmp_path, depth
):
    monkeypatch.setenv("SUPERCLAWD_HOME", str(tmp_path.joinpath(*["deep"] * depth)))
    project.remember(LESSON)
    assert Hooks(project).prompt(PROMPT) == ""
    with project.server() as server:
        wait_until_warm(server)
        assert LESSON in Hooks(project).prompt(PROMPT)
        (socket,) = sockets()
        assert [stat.S_IMODE(p.stat().st_mode) for p in (socket.parent, socket)] == [0o700, 0o600]
        for name, value in {"AUTO_RETRIEVE": "0", "PROFILE": "other", "MODEL": "none"}.items():
            assert Hooks(project, env={f"SUPERCLAWD_{name}": value}).prompt(PROMPT) == ""
    assert sockets() == []


def test_a_command_borrows_the_model(project, model):
    project.remember(LESSON)
    with project.server() as server:
        wait_until_warm(server)
        command = [sys.executable, "-X", "importtime", *CLI[1:], "recall", PROMPT]
        done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert LESSON in done.stdout
    assert "onnxruntime" not in done.stderr


def test_a_borrower_loads_its_own_model_when_the_server_goes(project, model):
    with project.server() as server:
        wait_until_warm(server)
        embedder = project.session().embedder()
        borrowed = embedder.embed(LESSON)
    assert embedder.embed(LESSON) == borrowed


def test_a_stopped_or_killed_server_leaves_the_hook_to_itself(project):
    project.remember(KEYS)
    with project.server() as server:
        eventually(sockets)
        suspend(server)
        try:
            assert KEYS in Hooks(project).prompt(KEYS)
        finally:
            server.process.kill()
    assert KEYS in Hooks(project).prompt(KEYS)
    assert sockets() == []


def test_a_folder_that_others_can_open_is_not_trusted(project):
    with project.server():
        folder = eventually(sockets)[0].parent
        assert sidecar.names_in(str(folder))
        folder.chmod(0o777)
        assert sidecar.names_in(str(folder)) == []


@pytest.mark.parametrize("variable", ["SUPERCLAWD_HOME", "XDG_DATA_HOME", "UNRELATED"])
def test_a_hook_finds_the_same_home_without_platformdirs(monkeypatch, tmp_path, variable):
    monkeypatch.delenv("SUPERCLAWD_HOME")
    monkeypatch.setenv(variable, str(tmp_path))
    assert sidecar.usual_home() == os.fspath(folders.home())
