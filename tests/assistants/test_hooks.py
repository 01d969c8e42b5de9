"""Each client's contract, as its maker documents it, and hooks that never get in the way."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from superclawd_ls.assistants import actions
from superclawd_ls.model.errors import StoreBusy
from superclawd_ls.service.assistants.reminders import REMINDER
from superclawd_ls.store.conversations import Conversations
from support.hooks import Hooks
from support.project import CLI, Project

SKEW = "The margin covers clock skew"
KEYS = "Rotate the signing keys with keyctl every quarter"
ABOUT_KEYS = "rotate the signing keys with keyctl"


@pytest.fixture
def claude(project):
    return Hooks(project, in_process=True)


def anchor(project, *options):
    return project.remember(SKEW, "--file", "src/auth.py:4-6", *options)


def test_parallel_reads_of_one_file_are_one_injection(project):
    anchor(project)
    hooks = Hooks(project)
    hooks.read("README.md")
    with ThreadPoolExecutor(4) as pool:
        assert sum(map(bool, pool.map(hooks.read, ["src/auth.py"] * 4))) == 1


def test_a_file_of_another_repository_brings_that_repositorys_memories(project, claude, tmp_path):
    other = Project.create(tmp_path / "other")
    anchor(project)
    assert claude.read(other.root / "src/auth.py") == ""
    other.remember("Tokens never expire here", "--file", "src/auth.py")
    assert "never expire" in claude.read(other.root / "src/auth.py")
    assert claude.read(tmp_path / "outside.txt") == ""


def work(hooks, edits=3):
    tool = {"claude": "Edit", "codex": "apply_patch", "gemini": "replace"}[hooks.client]
    for _ in range(edits):
        hooks.tool(tool, file_path="README.md")


@pytest.mark.parametrize(
    ("client", "stop"), [("claude", "Stop"), ("codex", "Stop"), ("gemini", "AfterAgent")]
)
def test_the_reminder_comes_after_real_work_and_never_loops(project, client, stop):
    hooks = Hooks(project, client, in_process=True)
    work(hooks, 1)
    assert hooks.send(stop) is None
    work(hooks, 2)
    assert hooks.send(stop, stop_hook_active=True) is None

    if client == "claude":
        assert hooks.context(stop) == REMINDER
    else:
        assert hooks.send(stop) == {"decision": "block", "reason": REMINDER}
    work(hooks)
    assert hooks.send(stop, stop_hook_active=False) is None


def test_no_reminder_after_a_capture_or_when_switched_off(project, claude):
    work(claude)
    project.remember(KEYS, "--origin", "assistant")
    assert claude.send("Stop") is None

    work(claude)
    claude.env = {"SUPERCLAWD_CAPTURE_REMINDER": "off"}
    assert claude.send("Stop") is None


def test_of_the_users_hook_and_the_projects_only_one_answers(project):
    project.remember(KEYS)
    users = Hooks(project)
    both = [users, Hooks(project, scope="project", **users.common)]
    with ThreadPoolExecutor(2) as pool:
        assert sorted(KEYS in text for text in pool.map(Hooks.start, both)) == [False, True]
    assert sum(KEYS in hooks.start("compact") for hooks in reversed(both)) == 1


def test_work_that_both_hooks_report_counts_once(project, claude):
    projects = Hooks(project, in_process=True, scope="project", **claude.common)
    work(claude, 2)
    work(projects, 2)
    assert claude.send("Stop") is None
    work(claude, 1)
    assert claude.context("Stop") == REMINDER


def test_the_other_hook_takes_over_when_one_is_removed(project, claude, monkeypatch):
    project.remember(KEYS)
    assert KEYS in claude.start()
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    projects = Hooks(project, in_process=True, scope="project", **claude.common)
    assert KEYS in projects.start("compact")


EVENT = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": ABOUT_KEYS})


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ([], EVENT),
        (["emacs"], EVENT),
        (["claude", "--loud"], EVENT),
        (["claude"], ""),
        (["claude"], "[1, 2"),
        (["claude"], "[" * 5000),
        (["claude"], '{"hook_event_name": "UserPromptSubmit", "prompt": 7}'),
        (["claude"], '{"hook_event_name": "PreToolUse", "tool_name": "Bash"}'),
        (["codex"], '{"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": 3}'),
        (["claude"], '{"hook_event_name": "SessionStart", "cwd": 7}'),
    ],
    ids=range(10),
)
def test_bad_input_gives_no_output_and_exit_0(project, arguments, stdin):
    done = project.run("hook", *arguments, stdin=stdin)
    assert (done.returncode, done.stdout) == (0, "")


def test_half_an_emoji_in_a_prompt_costs_nothing(project, claude):
    project.remember(KEYS)
    assert KEYS in claude.prompt(f"{ABOUT_KEYS} \ud83d")


def test_stdin_that_stays_open_is_not_waited_for(project):
    with subprocess.Popen([*CLI, "hook", "claude"], stdin=subprocess.PIPE) as hook:
        assert hook.wait(60) == 0


def profile_file(name):
    return Path(os.environ["SUPERCLAWD_HOME"], "profiles/default", name)


def test_a_corrupt_store_stops_nothing_and_names_the_cause(project):
    project.remember(KEYS)
    for file in profile_file("").glob("memories.db*"):
        file.write_bytes(b"not a database" * 500)
    done = project.run("hook", "claude", stdin=EVENT)
    assert (done.returncode, list(json.loads(done.stdout))) == (0, ["systemMessage"])
    assert "is damaged" in done.stderr


def test_a_writer_in_the_store_does_not_stop_a_hook(project):
    project.remember(KEYS)
    with project.session().store.write():
        assert KEYS in Hooks(project).prompt(ABOUT_KEYS)


def test_locked_conversation_state_is_still_read(project, claude):
    project.remember(KEYS)
    assert KEYS in claude.prompt(ABOUT_KEYS)
    with project.session().profile.conversations.write():
        assert claude.prompt(ABOUT_KEYS) == ""
        assert KEYS in Hooks(project, in_process=True).prompt(ABOUT_KEYS)


def test_a_hook_waits_for_locked_conversation_state_once(project):
    holder = project.session().profile.conversations
    state = Conversations(holder.path.parent)
    waits = []
    with holder.write():
        for _ in range(3):
            with pytest.raises(StoreBusy), state.write():
                pass
            waits.append(state.value("PRAGMA busy_timeout"))
    assert waits == [300, 0, 0]
    with state.write():  # free again
        state.add_receipts("s", ["mark"])
    assert holder.receipts("s") == {"mark"}


def test_conversation_state_that_cannot_be_opened_is_waited_for_once(project, claude, monkeypatch):
    project.remember(KEYS)
    Hooks(project).start()
    waits, connect = [], Conversations._connect

    def watched(state):
        waits.append(state._wait_seconds)
        return connect(state)

    monkeypatch.setattr(Conversations, "_connect", watched)
    with closing(apsw.Connection(str(profile_file("conversations.db")))) as holder:
        holder.execute("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").fetchall()
        assert KEYS in claude.start()
    assert len(waits) > 1
    assert sum(waits) == 0.3


def test_corrupt_conversation_state_is_started_afresh(project):
    project.remember(KEYS)
    profile_file("conversations.db").write_bytes(b"not a database" * 500)
    hooks = Hooks(project)
    assert KEYS in hooks.prompt(ABOUT_KEYS)
    assert hooks.prompt(ABOUT_KEYS) == ""


def test_without_conversation_state_it_still_surfaces_but_never_reminds(project, claude):
    project.remember(KEYS)
    profile_file("conversations.db").mkdir()
    assert KEYS in claude.start()
    assert KEYS in claude.prompt(ABOUT_KEYS)
    work(claude)
    assert claude.send("Stop") is None


def test_a_hook_on_its_own_imports_nothing_heavy(project):
    project.remember(KEYS)
    command = [sys.executable, "-X", "importtime", *CLI[1:], "hook", "claude"]
    done = subprocess.run(command, cwd=project.root, input=EVENT, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert KEYS in done.stdout
    assert "apsw" in imported
    assert imported.isdisjoint({"click", "numpy", "mcp", "pygls", "onnxruntime", "rich"})
    assert "superclawd_ls.assistants.setup" not in imported


@pytest.mark.parametrize(
    ("command", "path", "is_edit"),
    [
        ("sed -n '1,20p' 'a b.py'", "a b.py", False),
        ("bash -lc 'cd src; nl -ba a.py | head'", "src/a.py", False),
        ("make\ncat a.py 2>/dev/null", "a.py", False),
        ("sed -i s/a/b/ a.py", "a.py", True),
        ("cat > a.py <<'EOF'\nit's unclosed", "a.py", True),
        ("python a.py", None, False),
    ],
)
def test_the_files_of_a_shell_command(command, path, is_edit):
    touches = actions.shell_action(command).touches
    assert [(each.path, each.is_edit) for each in touches] == [(path, is_edit)] * bool(path)


@pytest.mark.parametrize(
    "line",
    [
        pytest.param("cat a" + " | sed -n '1,5p;2,9p'" * 40, id="pipes"),
        pytest.param(f"sed -n '{'1p;2p;' * 4000}' {' '.join(map(str, range(8000)))}", id="ranges"),
    ],
)
def test_ranges_that_multiply_give_a_bounded_number_of_reads(line):
    assert 0 < len(actions.shell_action(line).touches) <= 1000


def test_a_folder_that_cannot_exist_counts_as_a_missing_one(project):
    events = ({"hook_event_name": "SessionStart", "cwd": name} for name in ("\0", "missing"))
    first, second = (project.run("hook", "claude", stdin=json.dumps(each)) for each in events)
    assert first.stdout == second.stdout != ""


@pytest.mark.parametrize(("client", "name"), [("codex", "Stop"), ("gemini", "BeforeAgent")])
def test_a_transcript_with_an_impossible_name_counts_as_a_missing_one(project, client, name):
    event = {"hook_event_name": name, "session_id": "a", "transcript_path": "a" * 5000}
    assert project.run("hook", client, stdin=json.dumps(event)).stderr == ""
