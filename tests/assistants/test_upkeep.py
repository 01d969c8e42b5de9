"""Set-ups that age or break: what `doctor`, `status` and the hooks tell the user."""

import json
from pathlib import Path

import pytest

from superclawd_ls import __version__
from superclawd_ls.assistants.hook import HookFailure
from superclawd_ls.assistants.setup import plans
from superclawd_ls.assistants.setup.hook_trials import try_hooks
from superclawd_ls.assistants.setup.upkeep import outdated_setups
from superclawd_ls.system import folders
from support.hooks import Hooks


def set_up(client, root=None):
    planned = plans.plan(client, root, folders.home(), approve=None)
    planned.apply()
    return [change.path for change in planned.changes]


def rewrite(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def with_command(file, command):
    settings = json.loads(file.read_text())
    for (group,) in settings["hooks"].values():
        group["hooks"][0]["command"] = command
    file.write_text(json.dumps(settings))


def program_at(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def test_doctor_runs_the_hooks_and_records_nothing(project):
    project.remember("Prices are in cents")
    set_up("claude", project.root)
    set_up("opencode")
    checks = [each for each in project.json("doctor")["checks"] if each["name"] == "assistant"]
    assert [(each["status"], each["detail"]) for each in checks] == [
        ("ok", "Claude Code's hook for this repository answers"),
        ("ok", "OpenCode's hook for your user answers"),
    ]
    assert project.json("injections")["injections"] == []


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("echo 'No module named msgspec' >&2", "failed: No module named msgspec"),
        ("", "did not answer as it should"),
        ("""echo '{"version": "0.0.1", "home": "/"}'""", "runs release 0.0.1"),
    ],
)
def test_a_hook_of_another_install_is_tried(project, tmp_path, script, said):
    other = program_at(tmp_path / "superclawd", script)
    with_command(set_up("gemini")[0], f"{other} hook gemini; exit 0")
    (finding,) = try_hooks(project.root, folders.home())
    assert said in finding.detail
    assert finding.detail.endswith("Run `superclawd setup gemini`.")


def test_a_command_that_is_not_plainly_ours_is_not_run(project):
    ran = project.root / "ran"
    theirs = program_at(project.root / "superclawd", f"touch {ran}")
    with_command(set_up("codex", project.root)[0], f"{theirs} hook codex --project")
    with_command(set_up("codex")[0], f"touch {ran}; superclawd hook codex")
    rewrite(set_up("opencode", project.root)[0], '"env": {', '"env": {"PYTHONPATH": ".", ')
    findings = list(try_hooks(project.root, folders.home()))
    assert ["was not run" in each.detail for each in findings] == [True] * 3
    assert not ran.exists()


@pytest.mark.parametrize(
    ("client", "old", "new", "said"),
    [
        ("gemini", "|invoke_agent|grep_search", "", "AfterTool misses some tools"),
        ("gemini", "; exit 0", "", "could stop a client"),
        ("claude", '"PreToolUse"', '"Other"', "guards need a hook for PreToolUse"),
        ("opencode", "tool.execute.before", "earlier", "not this release's"),
        ("cursor", "hook cursor", "of the user's", "no hooks"),
    ],
)
def test_an_old_setup_is_named_until_setup_is_run_again(project, client, old, new, said):
    rewrite(set_up(client)[0], old, new)
    (warning,) = outdated_setups(project.root)
    assert said in warning
    set_up(client)
    assert outdated_setups(project.root) == []


@pytest.mark.parametrize(
    ("client", "told", "later"),
    [
        ("claude", "systemMessage", b""),
        ("gemini", "systemMessage", b"{}\n"),
        ("opencode", "additionalContext", b""),
    ],
)
def test_a_damaged_store_is_told_once_in_a_conversation(project, client, told, later):
    project.remember("Prices are in cents")
    for file in folders.home().rglob("memories.db*"):
        file.write_bytes(b"not a database" * 500)

    def reply(hooks):
        with pytest.raises(HookFailure, match="is damaged") as failure:
            hooks.start()
        return failure.value.reply

    first, second = (Hooks(project, client, in_process=True) for _ in range(2))
    assert told.encode() in reply(first)
    assert reply(first) == later
    assert b"superclawd doctor" in reply(second)


def test_a_projects_setup_stays_out_of_commits(project):
    project.write(".mcp.json", "{}\n")
    project.commit()
    exclude = project.root / ".git/info/exclude"
    before = exclude.read_text()

    notes = project.json("setup", "claude", "--project")["notes"]

    assert project.git("status", "--short") == "M .mcp.json"
    assert "Git tracks .mcp.json" in notes[-1]
    assert project.json("setup", "claude", "--project")["changes"] == []
    project.json("setup", "claude", "--project", "--remove")
    assert exclude.read_text() == before


def test_codex_waits_for_other_servers_only_with_consent(project):
    settings = Path.home() / ".codex/config.toml"
    assert "--yes would also" in project.json("setup", "codex", "--approve")["notes"][0]
    assert "grace" not in settings.read_text()
    project.json("setup", "codex", "--yes")
    assert "grace" in settings.read_text()


def test_a_bundle_is_not_tried_with_a_program_from_the_checkout(project, monkeypatch):
    manifest = Path.home() / ".gemini/extensions/superclawd/gemini-extension.json"
    manifest.parent.mkdir(parents=True)
    manifest.write_text(json.dumps({"version": __version__}))
    program_at(project.root / "superclawd", ": > ran")
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("PATH", ".")

    (finding,) = try_hooks(project.root, folders.home())

    assert finding.detail.startswith("Gemini CLI's extension cannot find its program")
    assert not (project.root / "ran").exists()
