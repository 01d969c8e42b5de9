"""The commands, run as a person or a script would."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from superclawd_ls.cli.app import app
from support.lessons import learn
from support.project import CLI

MEMORY_FIELDS = {
    *("id", "title", "text", "tier", "kind", "repo", "workspace", "agent", "tags", "origin"),
    *("author", "source", "locked", "state", "created_at", "last_used_at", "decays_in_days"),
    "anchors",
}


def editor_that_writes(text):
    script = f"import sys; open(sys.argv[1], 'w').write({text!r})"
    command = shlex.join([sys.executable, "-c", script])
    return {"EDITOR": command, "VISUAL": command}


def test_remember_gives_the_memory_in_its_public_shape(project):
    options = ["--kind", "gotcha", "--tags", "auth, time", "--file", "src/auth.py:4-6"]
    result = project.json("remember", "Mind the margin", *options, "--origin", "assistant")
    memory = result.pop("memory")
    assert result.items() >= {"outcome": "created", "similar": [], "redactions": 0}.items()
    assert memory.keys() >= MEMORY_FIELDS
    expected = {"title": "Mind the margin", "repo": "shop", "tags": ["auth", "time"]}
    expected |= {"author": "dev@example.com", "decays_in_days": 90}
    assert memory.items() >= expected.items()
    anchor = {"path": "src/auth.py", "glob": None, "start_line": 4, "end_line": 6}
    assert memory["anchors"][0].items() >= (anchor | {"state": "current"}).items()
    assert project.git("status", "--porcelain") == ""


def test_editing_in_an_editor(project):
    memory = project.remember("Before")
    edited = project.json("edit", memory["id"], env=editor_that_writes("After\n"))
    assert edited["memory"]["text"] == "After"
    assert "empty" in project.fails("edit", memory["id"], env=editor_that_writes(""))
    assert "false" in project.fails("edit", memory["id"], env={"EDITOR": "false", "VISUAL": ""})
    assert project.texts() == ["After"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["remember", " "], "empty"),
        (["remember", "x" * 33_000], "32 KB"),
        (["remember", "caf\udce9"], "UTF-8"),
        (["remember", "x", "--file", "missing.py"], "missing.py"),
        (["remember", "x", "--file", "../outside.py"], "outside"),
        (["remember", "x", "--supersedes", "nothing"], "nothing"),
        (["get", "nothing"], "nothing"),
        (["show", "missing.py"], "missing.py"),
        (["import", "missing.jsonl"], "missing.jsonl"),
        (["config", "colour", "red"], "colour"),
        (["config", "hover", "maybe"], "maybe"),
        (["switch-profile", "../up"], "cannot name a profile"),
    ],
)
def test_a_failure_names_its_cause(project, arguments, cause):
    assert cause in project.fails(*arguments)


def test_doctor_rebuilds_a_lost_index_and_names_a_damaged_store(project, model):
    session = project.session()
    learn(session, "Dogs bark at night")
    session.store.rows("DELETE FROM keywords; DELETE FROM vectors")
    checks = {check["name"]: check["status"] for check in project.json("doctor")["checks"]}
    assert (checks["keywords"], checks["model"]) == ("repaired", "repaired")
    assert project.json("recall", "dogs")["results"][0]["why"] == ["meaning", "keyword: dogs"]

    broken = session.profile.folder.with_name("broken") / "memories.db"
    broken.parent.mkdir()
    broken.write_bytes(b"not a database" * 100)
    env = {"SUPERCLAWD_PROFILE": "broken"}
    assert "damaged" in project.fails("list", env=env)
    assert str(broken) in json.dumps(project.json("doctor", code=1, env=env))


@pytest.mark.parametrize("command", ["list", "status"])
def test_quick_commands_load_nothing_heavy(project, model, command):
    learn(project.session(), "A lesson")
    imports = project.run(command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "apsw" in loaded
    assert loaded & {"pygls", "lsprotocol", "onnxruntime", "fastembed", "numpy", "rich"} == set()


def test_a_reader_that_stops_early_is_no_error_to_print(project):
    learn(project.session(), "A lesson")
    reading, writing = os.pipe()
    os.close(reading)
    for command in ("list", "export"):
        done = subprocess.run(
            [*CLI, command], cwd=project.root, stdout=writing, stderr=subprocess.PIPE
        )
        assert done.stderr == b""
    os.close(writing)


def test_the_shell_completes_commands_and_ids(project):
    memory = learn(project.session(), "A lesson")

    def offered(words):
        asked = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return project.run(env=asked | {"_SUPERCLAWD_COMPLETE": "bash_complete"}).stdout.split()

    assert offered("superclawd reme") == ["plain,remember"]
    assert offered(f"superclawd get {memory.id[:2]}") == [f"plain,{memory.id}"]
    assert "_SUPERCLAWD_COMPLETE" in project.run("completion", "zsh").stdout


def test_every_command_has_help(project):
    listing = project.run("--help").stdout
    for name in app.list_commands(None):
        assert f"  {name} " in listing
        assert app.get_command(None, name).help
