"""The Claude Code plugin and the Gemini CLI extension, installed by the clients themselves."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from superclawd_ls import __version__
from superclawd_ls.assistants.setup import plans
from superclawd_ls.assistants.setup.bundles import has_other_server
from superclawd_ls.assistants.setup.installation import Installation
from superclawd_ls.assistants.setup.program import command_line
from superclawd_ls.system import folders
from support.real_clients import Claude, Gemini, tool

TOP = Path(__file__).parents[2]
BUNDLED = (".claude-plugin", "plugin", "hooks")
INTRODUCTION = "superclawd holds lessons from earlier work"
INSTRUCTIONS = "a gotcha, a command that works"
MISSING = "Run `pipx install .`"


def read(name):
    return json.loads((TOP / name).read_text())


@pytest.mark.parametrize(
    ("client", "hooks", "manifest"),
    [
        ("claude", "plugin/hooks/hooks.json", "plugin/.claude-plugin/plugin.json"),
        ("gemini", "hooks/hooks.json", "gemini-extension.json"),
    ],
)
def test_a_bundle_has_the_hooks_that_setup_writes(client, hooks, manifest):
    entries = Installation(client, None).files()[0].entries
    wanted = [(e.event, e.matcher, e.handler["timeout"]) for e in entries if hasattr(e, "event")]
    bundled = [
        (event, group.get("matcher"), handler)
        for event, groups in read(hooks)["hooks"].items()
        for group in groups
        for handler in group["hooks"]
    ]
    assert [(event, matcher, each["timeout"]) for event, matcher, each in bundled] == wanted
    assert all(each["command"].endswith(f'/hook.sh" {client}; exit 0') for *_, each in bundled)
    assert read(manifest)["version"] == __version__


def test_a_missing_program_is_mentioned_only_at_the_start():
    def printed(event):
        command, stdin = ["sh", TOP / "plugin/hook.sh", "claude"], json.dumps(event).encode()
        done = subprocess.run(
            command, input=stdin, env={"PATH": "/usr/bin:/bin"}, capture_output=True
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout

    start = {"hook_event_name": "SessionStart"}
    assert MISSING in json.loads(printed(start))["systemMessage"]
    assert printed({"hook_event_name": "UserPromptSubmit", "prompt": json.dumps(start)}) == b""


def test_a_bundles_server_gives_way_only_to_one_that_the_client_starts(project):
    def set_up(root):
        plans.plan("claude", root, folders.home(), approve=None).apply()

    assert not has_other_server("claude", project.root)
    set_up(project.root)
    assert has_other_server("claude", project.root / "src")
    project.write(".claude/settings.json", '{"disabledMcpjsonServers": ["superclawd"]}')
    assert not has_other_server("claude", project.root)
    set_up(None)
    assert has_other_server("claude", project.root)
    project.write(".gemini/settings.json", '{"mcpServers": {"superclawd": {"command": "/gone"}}}')
    assert not has_other_server("gemini", project.root)


def install(client, copy):
    """From a copy, as Gemini CLI would take all that lies in a working checkout."""
    for name in BUNDLED:
        shutil.copytree(TOP / name, copy / name)
    shutil.copy(TOP / "gemini-extension.json", copy)
    if client.name == "claude":
        client.run(client.command[0], "plugin", "marketplace", "add", copy)
        client.run(client.command[0], "plugin", "install", "superclawd@superclawd")
    else:
        client.run(*client.command[:2], "extensions", "install", copy, "--consent")


@pytest.mark.parametrize("kind", [Claude, Gemini])
def test_a_bundle_alone_then_beside_setup_and_then_without_the_program(
    kind, project, tmp_path, monkeypatch
):
    monkeypatch.delenv("SUPERCLAWD_HOME")  # a bundle knows only the usual one
    project.json("config", "model", "none")
    memory = project.remember("Sleeping stalls the loop")
    options = ("--on", "command", "--pattern", "sleep", "--bad", "sleep 1", "--level", "block")
    project.json("guard", memory["id"], *options)
    client, is_claude = kind(project), kind is Claude
    install(client, tmp_path / "a clone")

    client.more_path = Path(command_line()[0]).parent
    if is_claude:
        prefix, allowed = "mcp__plugin_superclawd_superclawd__", "--allowedTools"
        prompt, options = f"/{prefix}remember", (allowed, f"{prefix}recall")
    else:
        prefix = "mcp_superclawd-plugin_"
        prompt, options = "Look around", ("--allowed-tools", f"{prefix}recall")
    steps = {"recall": tool(f"{prefix}recall", query="loop")}
    alone = client.converse(prompt, steps, options=options)
    assert alone.arrivals(INTRODUCTION) == {"start": 1}
    # A headless Gemini CLI puts our context before a slash command, and then misses it.
    assert alone.last.count("Look back over this conversation") == is_claude
    assert alone.arrivals("stalls the loop") == {"start": 1, "recall": 1}

    def diagnosed(path):
        checks = project.json("doctor", env=client.variables | {"PATH": path})["checks"]
        return [each["detail"] for each in checks if each["name"] == "assistant"]

    (working,), (lost,) = map(diagnosed, (f"{client.more_path}:/usr/bin", "/usr/bin"))
    assert working.endswith("is installed, and its hook answers")
    assert f"on your PATH; this one is in {client.more_path}" in lost

    project.json("setup", client.name, "--project", "--approve", env=client.variables)
    steps = {"sleep": client.shell("sleep 0"), "again": client.shell("sleep 0")}
    for old in () if is_claude else (30, 31, 32):  # a headless Claude Code gets no reminder
        steps[f"edit {old}"] = client.edit("src/auth.py", f"= {old}", f"= {old + 1}")
    both = client.converse("Carry on", steps)
    assert both.arrivals(INTRODUCTION) == both.arrivals(INSTRUCTIONS) == {"start": 1}
    assert "MCP issues" not in both.printed
    assert both.arrivals("refused this call") == {"sleep": 1, "again": 1}
    assert both.last.count("nothing has been saved from this stretch") == (not is_claude)

    # Last, as Claude Code does not retry for a while a plugin's server that failed to start.
    project.json("setup", client.name, "--project", "--remove", env=client.variables)
    client.more_path = None
    shown = ("--output-format", "stream-json", "--verbose") if is_claude else ()
    without = client.converse("Tidy up", {"touch": client.shell("touch a.stamp")}, options=shown)
    assert MISSING in without.printed
    assert (project.root / "a.stamp").exists()
