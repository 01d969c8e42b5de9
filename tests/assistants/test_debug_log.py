"""SUPERCLAWD_LOG says why memories were or were not sent, and quotes nothing."""

import json

import pytest

from support.hooks import sockets
from support.project import eventually

LESSON = "Quokka invoices are rounded half to even"
WEAK = "Wombat invoices arrive on Fridays"
PROMPT = "why are quokka invoices rounded, zanzibar?"
PRIVATE_WORDS = ("quokka", "wombat", "invoices", "zanzibar")


def prompt_log(project, **env):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": PROMPT}
    done = project.run("hook", "claude", stdin=json.dumps(event), env=env)
    assert done.returncode == 0
    return done.stderr


def quotes(log):
    return [word for word in PRIVATE_WORDS if word in log.lower()]


@pytest.fixture(params=["alone", "through a server"])
def ids(project, request):
    saved = project.remember(LESSON)["id"], project.remember(WEAK)["id"]
    if request.param == "alone":
        yield saved
        return
    with project.server():
        eventually(sockets)
        yield saved


def test_a_prompts_decisions_are_logged_by_id(project, ids):
    first, second = (prompt_log(project, SUPERCLAWD_LOG="debug") for _ in range(2))
    assert f"prompt: sent {ids[0]}: keyword" in first
    assert f"prompt: did not send {ids[1]}" in first
    assert "too weak a match" in first
    assert f"did not send {ids[0]}" in second
    assert "this conversation has had it" in second
    assert quotes(first + second) == []
    assert prompt_log(project) == ""


def test_the_log_can_go_to_a_file(project, tmp_path):
    memory_id, file = project.remember(LESSON)["id"], tmp_path / "superclawd.log"
    done = project.run("context", env={"SUPERCLAWD_LOG": "DEBUG", "SUPERCLAWD_LOG_FILE": str(file)})
    assert done.stderr == ""
    assert f"start: sent {memory_id}: CORE" in file.read_text()
    assert quotes(file.read_text()) == []


def test_failed_optional_work_is_logged(project):
    project.remember(LESSON)
    with project.session().store.write():
        done = project.run("recall", "quokka", env={"SUPERCLAWD_LOG": "debug"})
    assert LESSON in done.stdout
    assert "could not record use" in done.stderr


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("SUPERCLAWD_LOG", "loud", "must be one of debug, info"),
        ("SUPERCLAWD_LOG_FILE", "no/such/folder.log", "cannot write to SUPERCLAWD_LOG_FILE"),
    ],
)
def test_a_bad_log_setting_is_named_and_stops_nothing(project, variable, value, message):
    done = project.run("list", env={variable: value})
    assert (done.returncode, message in done.stderr) == (0, True)
