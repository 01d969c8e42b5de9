"""The MCP server, against the TypeScript SDK's client."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import real_clients
from support.hooks import Hooks, sockets
from support.programs import required
from support.project import AUTH, CLI, eventually


class Mcp:
    def __init__(self, project):
        driver = Path(real_clients.__file__).with_name("mcp_client.mjs")
        self.process = subprocess.Popen(
            [required("node"), driver, real_clients.node_modules(), *CLI, "mcp"],
            cwd=project.root,
            env={name: value for name, value in os.environ.items() if "CLAUDE" not in name},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *problem):
        self.process.communicate(timeout=60)

    def ask(self, method, params=None):
        print(json.dumps([method, params or {}]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def call(self, tool, *, fails=False, **arguments):
        result = self.ask("callTool", {"name": tool, "arguments": arguments})
        (content,) = result["content"]
        assert result.get("isError", False) == fails, content["text"]
        assert "structuredContent" not in result
        return content["text"]

    def capture(self, text, **arguments):
        return re.match(r"Saved as (\w+)", self.call("capture", text=text, **arguments))[1]


@pytest.fixture
def mcp(project):
    with Mcp(project) as client:
        yield client


def test_five_annotated_tools_in_under_4_kb(mcp):
    listed = mcp.ask("listTools")
    tools = {tool["name"]: tool for tool in listed["tools"]}

    assert len(json.dumps(listed)) < 4000
    assert {name: tool["annotations"]["readOnlyHint"] for name, tool in tools.items()} == {
        "capture": False,
        "recall": True,
        "get_memories": True,
        "memories_for_file": True,
        "confirm": False,
    }
    for tool in tools.values():
        assert (
            tool["annotations"]["destructiveHint"] is tool["annotations"]["openWorldHint"] is False
        )
        assert "agent" in tool["inputSchema"]["properties"]
    assert len(mcp.ask("getInstructions").split("\n\n")[0]) <= 512


def test_a_capture_is_routed_by_its_kind(project, mcp):
    mcp.capture("Prices are in cents", tags=None)
    mcp.capture("Keep answers short", kind="preference")
    mcp.capture("Read the migrations first", kind="role", agent="reviewer")
    reply = mcp.call("capture", text="Deploy on Tuesdays", tier="team")

    assert "in the repo tier" in reply
    assert "no such argument: tier" in reply
    assert {m["text"]: m["tier"] for m in project.json("list")["memories"]} == {
        "Prices are in cents": "repo",
        "Keep answers short": "private",
        "Read the migrations first": "agent",
        "Deploy on Tuesdays": "repo",
    }
    assert "migrations" in mcp.call("recall", query="migrations", agent="reviewer")
    assert mcp.call("recall", query="migrations") == "No memory matches."
    assert "CORE" in mcp.call("recall", query="*")


def test_a_similar_memory_is_named_and_can_be_superseded(project, mcp):
    old = mcp.capture("The upload request timeout is 30 seconds")
    new = "The upload request timeout is 60 seconds"
    assert f"[{old}]" in mcp.call("capture", text=new)
    assert f"supersedes {old}" in mcp.call("capture", text=new, supersedes=old)
    assert project.texts() == [new]
    assert "Already known" in mcp.call("capture", text=new)
    assert "Superseded by" in mcp.call("get_memories", ids=[old])


def test_an_assistant_confirms_its_own_stale_memory_but_not_a_persons(project, mcp):
    own = mcp.capture("The margin covers clock skew", file="src/auth.py", symbol="is_valid")
    mcp.capture("Renewing needs the lock", file=str(project.root / "src/auth.py"), lines="10-11")
    persons = project.remember("Thirty is agreed with ops", "--file", "src/auth.py:4-6")["id"]
    project.write("src/auth.py", AUTH.replace("30", "60"))

    listed = mcp.call("memories_for_file", file="src/auth.py")
    assert listed.count("STALE") == 2
    assert "src/auth.py:10-11) Renewing" in listed
    assert "belongs to a person" in mcp.call("confirm", ids=[persons], fails=True)
    mcp.call("confirm", ids=[own])
    assert mcp.call("memories_for_file", file="src/auth.py").count("STALE") == 1


def test_get_memories_is_metered_and_survives_one_wrong_id(project, mcp):
    project.json("config", "plan", "paid")
    reply = mcp.call("get_memories", ids=[mcp.capture("Prices are in cents"), "missing"])
    assert "Prices are in cents" in reply
    assert "'missing'" in reply
    assert project.json("usage")["credits"] == 0.1


def test_bad_calls_are_errors_that_name_the_cause(project, mcp):
    for cause, tool, arguments in [
        ("missing required field `text`", "capture", {}),
        ("text is empty", "capture", {"text": " "}),
        ("kind", "capture", {"text": "x", "kind": "rumour"}),
        ("outside the repository", "capture", {"text": "x", "file": "../secret"}),
        ("come with a file", "capture", {"text": "x", "lines": 3}),
        ("no file", "memories_for_file", {"file": "src/gone.py"}),
        ("not a valid path", "memories_for_file", {"file": "a\0b"}),
        ("no memory", "get_memories", {"ids": ["missing"]}),
        ("no tool", "forget", {}),
    ]:
        assert cause in mcp.call(tool, fails=True, **arguments)
    project.json("config", "--repo", "enabled", "false")
    assert "switched off" in mcp.call("recall", query="x", fails=True)


def test_it_answers_while_the_model_is_still_loading(project, tmp_path, monkeypatch, model):
    folder = tmp_path / "slow-model"
    (folder / "1_Pooling").mkdir(parents=True)
    (folder / "tokenizer.json").symlink_to(model / "tokenizer.json")
    (folder / "model.onnx").symlink_to(model / "onnx/model_quantized.onnx")
    os.mkfifo(folder / "1_Pooling/config.json")  # reading it never ends
    monkeypatch.setenv("SUPERCLAWD_MODEL", str(folder))
    with Mcp(project) as mcp:
        assert len(mcp.ask("listTools")["tools"]) == 5


def test_it_lends_its_model_to_hooks_until_it_ends(project, model):
    with Mcp(project) as mcp:
        mcp.capture("Automobiles must be washed every weekend")
        eventually(sockets)
        assert "Automobiles" in Hooks(project).prompt("clean the cars each Saturday and Sunday")
    eventually(lambda: not sockets())


def test_a_failed_capture_says_that_nothing_was_saved_and_how_to_recover(project, mcp):
    def refusal(**arguments):
        reply = mcp.call("capture", fails=True, text="Renewing needs the lock", **arguments)
        assert "Nothing was saved" in reply
        return reply

    assert "did you mean refresh?" in refusal(file="src/auth.py", symbol="refrsh")
    assert f"ends at line {AUTH.count(chr(10))}" in refusal(file="src/auth.py", lines="90-99")
    assert "Capture it again" in refusal(file="src/gone.py", symbol="refresh")
    assert "gotcha" in refusal(kind="bug")
    assert project.texts() == []


def test_common_slips_are_forgiven_or_named(mcp):
    saved = mcp.capture("Prices are in cents")
    assert "cents" in mcp.call("get_memories", ids=[f"[{saved}]"])
    assert "cents" in mcp.call("get_memories", ids=saved)
    assert "src is a folder" in mcp.call("memories_for_file", fails=True, file="src")
    assert "No agent was named" in mcp.call("capture", text="Read the tests first", kind="role")


def test_a_capture_outside_git_names_the_folder_it_applies_in(project):
    shutil.rmtree(project.root / ".git")
    with Mcp(project) as mcp:
        assert "not a git repository" in mcp.call("capture", text="Prices are in cents")
