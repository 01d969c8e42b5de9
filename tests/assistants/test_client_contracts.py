"""What the real runs cannot show: Cursor and VS Code as documented, and hooks that others load."""

import json
from pathlib import Path

import pytest

from superclawd_ls.assistants.setup import plans, program
from superclawd_ls.assistants.setup.upkeep import outdated_setups
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.service.assistants import REMINDER
from superclawd_ls.system import folders
from support.hooks import Hooks

SKEW = "The margin covers clock skew"
KEYS = "Rotate the signing keys with keyctl every quarter"
SLEEP = "Sleeping stalls the loop"
NOW = "2026-01-01T00:00:00Z"


@pytest.fixture
def auth(project):
    """The path of a file with a memory on lines 4 to 6. A guard blocks `sleep` in any file."""
    project.remember(SKEW, "--file", "src/auth.py:4-6")
    pattern = ("--on", "text", "--pattern", "sleep", "--bad", "sleep(1)", "--level", "block")
    project.json("guard", project.remember(SLEEP)["id"], *pattern)
    return str(project.root / "src/auth.py")


def from_cursor(project, hook="cursor"):
    common = {"conversation_id": "c", "cursor_version": "3.20", "cwd": ""}
    return Hooks(project, hook, in_process=True, workspace_roots=[str(project.root)], **common)


def from_vscode(project, hook="copilot"):
    return Hooks(project, hook, in_process=True, session_id="v", timestamp=NOW)


def from_copilot_cli(project, hook="copilot-cli"):
    env = dict.fromkeys(("COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"), str(project.root))
    return Hooks(project, hook, in_process=True, env=env, session_id="g", timestamp=NOW)


def test_cursor(project, auth):
    cursor = from_cursor(project)
    project.remember(KEYS)

    prompted = cursor.send("beforeSubmitPrompt", prompt="rotate the signing keys with keyctl")
    assert prompted.pop("continue") is True
    assert KEYS in prompted["additional_context"]
    read = cursor.send("postToolUse", tool_name="Read", tool_input={"file_path": auth})
    assert SKEW in read["additional_context"]

    write = {"tool_name": "Write", "tool_input": {"file_path": auth, "content": "sleep(1)\n"}}
    refusal = cursor.send("preToolUse", **write)
    assert refusal["permission"] == "deny"
    assert SLEEP in refusal["agent_message"]

    project.remember('On "database is locked", stop the server')
    output = json.dumps({"exitCode": 1, "stdout": "database is locked"})
    make = {"tool_name": "Shell", "tool_input": {"command": "make"}}
    assert cursor.send("preToolUse", **make) is None
    failed = cursor.send("postToolUse", **make, tool_output=output)
    assert "stop the server" in failed["additional_context"]

    for _ in range(3):
        cursor.send("postToolUse", **write)
    assert cursor.send("stop", status="aborted", loop_count=0) is None
    assert cursor.send("stop", status="completed", loop_count=0) == {"followup_message": REMINDER}

    assert cursor.send("preCompact", trigger="auto") is None
    assert KEYS in cursor.send("postToolUse", **make)["additional_context"]


def test_vscode(project, auth):
    vscode = from_vscode(project)

    assert vscode.tool("list_dir", path=str(project.root)) == ""
    assert SKEW not in vscode.tool("read_file", filePath=auth, startLine=9, endLine=11)
    assert SKEW in vscode.tool("read_file", filePath=auth, startLine=4, endLine=5)

    harmless = {"filePath": str(project.root / "README.md"), "oldString": "#", "newString": "##"}
    mistake = {"filePath": auth, "oldString": "30", "newString": "sleep(30)"}
    for name, arguments in {
        "replace_string_in_file": mistake,
        "multi_replace_string_in_file": {"replacements": [harmless, mistake]},
        "create_file": {"filePath": f"{auth}i", "content": "sleep(1)"},
        "apply_patch": {"input": "*** Begin Patch\n*** Add File: a.py\n+sleep(1)\n*** End Patch"},
        "run_in_terminal": {"command": "cat > a.py <<EOF\nsleep(1)\nEOF"},
    }.items():
        refusal = vscode.send("PreToolUse", tool_name=name, tool_input=arguments)
        assert refusal["hookSpecificOutput"]["permissionDecision"] == "deny"
        assert SLEEP in refusal["hookSpecificOutput"]["additionalContext"]

    for _ in range(3):
        vscode.tool("replace_string_in_file", **harmless)
    blocked = {"hookEventName": "Stop", "decision": "block", "reason": REMINDER}
    assert vscode.send("Stop") == {"hookSpecificOutput": blocked}


def test_copilot_cli_gives_a_patch_as_a_bare_string(project, auth):
    patch = "*** Begin Patch\n*** Add File: a.py\n+sleep(1)\n*** End Patch"
    refusal = from_copilot_cli(project).send("PreToolUse", tool_name="Edit", tool_input=patch)
    assert refusal["permissionDecision"] == "deny"


@pytest.mark.parametrize(
    ("sender", "hooks", "event", "key"),
    [
        (from_cursor, ("claude", "cursor"), "sessionStart", "additional_context"),
        (from_vscode, ("copilot-cli", "claude", "copilot"), "SessionStart", "hookSpecificOutput"),
        (
            from_copilot_cli,
            ("copilot", "claude", "copilot-cli"),
            "SessionStart",
            "additionalContext",
        ),
    ],
)
def test_a_client_that_loads_others_hooks_is_answered_once_in_its_form(
    project, sender, hooks, event, key
):
    first, *others = (sender(project, hook).send(event) for hook in hooks)
    assert list(first) == [key]
    assert not any(others)
    assert [each["client"] for each in project.json("injections")["injections"]] == [hooks[-1]]


def test_copilot_cli_is_briefed_again_on_resuming_as_it_keeps_no_starting_context(project):
    copilot = from_copilot_cli(project)
    for source in ("new", "resume"):
        assert "superclawd" in copilot.send("SessionStart", source=source)["additionalContext"]


def test_claude_that_was_started_inside_copilot_cli_is_still_claude(project):
    assert Hooks(project, in_process=True, env=from_copilot_cli(project).env).start()


@pytest.mark.parametrize(
    ("line", "ends_in"),
    [
        ("cd src && cat auth.py", "src"),
        ("cat src/auth.py; cd src", "src"),
        ("cd ../src && cat auth.py", "src"),
        ("cd .. && cat src/auth.py", "."),
        ("(cd src && cat auth.py)", "."),
        ("cd src && cat auth.py", "."),  # it can be set to go back after each command
    ],
)
def test_claudes_cwd_has_followed_the_command(project, line, ends_in):
    project.remember(SKEW, "--file", "src/auth.py:4-6")
    claude = Hooks(project, in_process=True, cwd=str(project.root / ends_in))
    assert SKEW in claude.tool("Bash", command=line)


def test_a_cancelled_gemini_subagent_ends_with_the_next_prompt(project):
    project.remember(SKEW, "--file", "src/auth.py:4-6")
    gemini = Hooks(project, "gemini", in_process=True)
    gemini.send("BeforeTool", tool_name="invoke_agent", tool_input={})
    assert SKEW in gemini.tool("read_file", file_path="src/auth.py")
    gemini.prompt("Do it yourself")
    assert SKEW in gemini.tool("run_shell_command", command="cat auth.py", dir_path="src")


def test_on_windows_a_hook_is_a_line_for_powershell(project, tmp_path, monkeypatch):
    installed = tmp_path / "Ann O'Neil/superclawd.exe"
    installed.parent.mkdir()
    installed.touch()
    monkeypatch.setattr(program, "IS_WINDOWS", True)
    monkeypatch.setattr(program, "command_line", lambda *words: [str(installed), *words])
    plans.plan("claude", None, folders.home(), approve=None).apply()

    settings = json.loads((Path.home() / ".claude/settings.json").read_text())
    (handler,) = settings["hooks"]["Stop"][0]["hooks"]
    assert handler["shell"] == "powershell"
    assert handler["command"] == (
        f"$env:SUPERCLAWD_HOME = '{folders.home()}'; "
        f"& '{tmp_path}/Ann O''Neil/superclawd.exe' hook claude; exit 0"
    )
    assert outdated_setups(project.root) == []
    installed.unlink()
    assert "a program that is gone" in outdated_setups(project.root)[0]


def test_a_plugin_that_is_not_ours_is_neither_replaced_nor_removed(project):
    project.write(".opencode/plugins/superclawd.js", "// Mine\n")
    with pytest.raises(InvalidInput, match="did not write this file"):
        plans.plan("opencode", project.root, folders.home(), approve=None)
    assert not plans.is_set_up("opencode", project.root, folders.home())
