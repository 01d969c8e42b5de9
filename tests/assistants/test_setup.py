"""`setup` changes only its own entries, and `--remove` undoes that to the byte."""

import json
import os
import pty
import subprocess
import tomllib

import pytest
from hypothesis import given, strategies as st

from superclawd_ls.assistants.setup import plans
from superclawd_ls.assistants.setup.jsonc import JsonDocument
from superclawd_ls.system.clients import CLIENTS
from support.project import CLI

THEIRS = """\
// My settings
{
\t"theme": "dark", // not "light"
\t"url": "https://example.com/*x*/",
\t"hooks": {
\t\t/* mine */
\t\t"SessionStart": [{"hooks": [{"type": "command", "command": "echo hook gemini"}]}],
\t\t"AfterTool": []
\t},
\t"mcpServers": {
\t\t"other": {"command": "other"} // last
\t}
}
"""
THEIR_TOML = """\
# My settings
model = "o9"   # aligned

[mcp_servers.other]
command = "other"

# Projects
[projects."/a"]
trust_level = "trusted"
"""


def files_in(*folders):
    paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {p: p.read_bytes() for p in paths if {".git", "superclawd"}.isdisjoint(p.parts)}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def apply(client, home, project=None, **options):
    planned = plans.plan(client, project, home / "superclawd", **{"approve": True} | options)
    planned.apply()
    return planned.changes


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("is_for_project", [False, True])
def test_twice_then_removal_leaves_nothing(project, scratch_home, client, is_for_project):
    root = project.root if is_for_project else None
    before = files_in(scratch_home, project.root)
    changes = apply(client, scratch_home, root)
    assert changes
    assert all(change.path.is_relative_to(root or scratch_home) for change in changes)
    assert apply(client, scratch_home, root) == []
    assert plans.is_set_up(client, root, scratch_home / "superclawd")

    apply(client, scratch_home, root, remove=True)
    assert files_in(scratch_home, project.root) == before


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("gemini", ".gemini/settings.json", THEIRS),
        ("gemini", ".gemini/settings.json", "\ufeff" + THEIRS.replace("\n", "\r\n")),
        ("gemini", ".gemini/settings.json", '{"a":1,"mcpServers":{},"b":[2,],}'),
        ("gemini", ".gemini/settings.json", "{ // nothing yet\n}"),
        ("gemini", ".gemini/settings.json", "// nothing yet"),
        ("claude", ".claude/settings.json", '{\n  "permissions": {"allow": ["Bash(ls)"]}\n}'),
        ("claude", ".claude/settings.json", ""),
        ("claude", ".claude.json", "{}"),
        ("codex", ".codex/config.toml", THEIR_TOML),
        ("codex", ".codex/config.toml", THEIR_TOML.replace("\n", "\r\n")),
        ("codex", ".codex/config.toml", 'model = "o9" # no newline'),
        ("codex", ".codex/config.toml", ""),
        ("codex", ".codex/config.toml", "\ufeff#:schema codex.json\n" + THEIR_TOML),
        ("cursor", ".cursor/hooks.json", '{"version": 1, "hooks": {"stop": [{"command": "a"}]}}'),
        ("cursor", ".cursor/hooks.json", "{}"),
        ("opencode", ".config/opencode/opencode.jsonc", THEIRS),
    ],
    ids=range(16),
)
def test_the_users_entries_and_comments_stay(scratch_home, client, name, text):
    file = write(scratch_home / name, text)
    apply(client, scratch_home)
    assert "superclawd" in file.read_text()
    assert apply(client, scratch_home) == []
    apply(client, scratch_home, remove=True)
    assert file.read_bytes().decode() == text


def test_what_the_user_adds_later_stays_too(scratch_home):
    apply("codex", scratch_home)
    config, hooks = scratch_home / ".codex/config.toml", scratch_home / ".codex/hooks.json"
    config.write_text(config.read_text() + "\n# Mine\n[tui]\nquiet = true\n")
    document = JsonDocument(hooks.read_text())
    document.append(["hooks", "Stop", 0, "hooks"], {"command": "beep"})
    hooks.write_text(document.text)

    apply("codex", scratch_home, remove=True)
    assert config.read_text().strip() == "# Mine\n[tui]\nquiet = true"
    assert json.loads(hooks.read_text()) == {"hooks": {"Stop": [{"hooks": [{"command": "beep"}]}]}}


@pytest.mark.parametrize(
    ("theirs", "wait"), [("", 10_000), ("mcp_optional_startup_grace_ms = 200\n", 200)]
)
def test_codex_waits_for_the_server_but_does_not_require_it(scratch_home, theirs, wait):
    file = write(scratch_home / ".codex/config.toml", f"#:schema codex.json\n{theirs}{THEIR_TOML}")
    apply("codex", scratch_home, wider=True)
    settings = tomllib.loads(file.read_text())
    assert settings["mcp_optional_startup_grace_ms"] == wait
    assert "required" not in settings["mcp_servers"]["superclawd"]
    assert file.read_text().startswith("#:schema")
    apply("codex", scratch_home, remove=True)
    assert file.read_text() == f"#:schema codex.json\n{theirs}{THEIR_TOML}"


def test_an_inline_table_of_servers_is_edited_in_place(scratch_home):
    file = write(scratch_home / ".codex/config.toml", 'mcp_servers = { a = { command = "a" } }\n')
    apply("codex", scratch_home)
    assert tomllib.loads(file.read_text())["mcp_servers"].keys() == {"a", "superclawd"}
    apply("codex", scratch_home, remove=True)
    assert tomllib.loads(file.read_text()) == {"mcp_servers": {"a": {"command": "a"}}}


def test_only_a_projects_hooks_are_marked_as_such(project, scratch_home):
    def command(root):
        (change,) = apply("gemini", scratch_home, root)
        return json.loads(change.after)["hooks"]["SessionStart"][0]["hooks"][0]["command"]

    assert command(None).endswith(" hook gemini; exit 0")
    assert command(project.root).endswith(" hook gemini --project; exit 0")


def test_a_hook_from_another_install_is_updated_not_doubled(scratch_home):
    old = {"hooks": {"Stop": [{"hooks": [{"command": "'/o ld/superclawd' hook claude"}]}]}}
    file = write(scratch_home / ".claude/settings.json", json.dumps(old))
    apply("claude", scratch_home)
    (group,) = json.loads(file.read_text())["hooks"]["Stop"]
    assert "/o ld/" not in group["hooks"][0]["command"]


@pytest.mark.parametrize("text", ['{"a": ', "[]", '{"mcpServers": 3}', '{"a": 1, "a": 2}'])
def test_a_broken_file_stops_every_change(project, scratch_home, text):
    write(scratch_home / ".claude.json", text)
    before = files_in(scratch_home)
    assert ".claude.json: " in project.fails("setup", "claude")
    assert files_in(scratch_home) == before


def test_a_dry_run_shows_the_change_and_mentions_the_built_in_memory(project, scratch_home):
    before = files_in(scratch_home)
    shown = project.run("setup", "claude", "--dry-run").stdout
    assert f"Create {scratch_home}/.claude/settings.json" in shown
    assert "hook claude" in shown
    assert "auto memory" in shown
    assert files_in(scratch_home) == before


def test_tools_are_approved_only_with_consent(project, scratch_home):
    def trust():
        settings = json.loads((scratch_home / ".gemini/settings.json").read_text())
        return settings["mcpServers"]["superclawd"].get("trust")

    assert "--approve" in project.json("setup", "gemini")["notes"][0]
    assert trust() is None

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\ny\n")
    asked = subprocess.run(
        [*CLI, "setup", "gemini"], stdin=terminal, capture_output=True, text=True
    )
    assert "without asking each time?" in asked.stderr
    assert trust() is True

    assert project.json("setup", "gemini")["changes"] == []
    project.json("setup", "gemini", "--no-approve")
    assert trust() is None


def test_the_installed_hook_runs_with_another_path_and_none_of_our_variables(project, scratch_home):
    project.remember("Prices are in cents")
    project.json("setup", "claude")
    settings = json.loads((scratch_home / ".claude/settings.json").read_text())
    done = subprocess.run(
        ["/bin/sh", "-c", settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]],
        input=json.dumps({"hook_event_name": "SessionStart", "cwd": str(project.root)}),
        env={"PATH": "/nowhere", "PYTHONPATH": os.environ.get("PYTHONPATH", "")},
        capture_output=True,
        text=True,
    )
    assert "Prices are in cents" in done.stdout


scalars = st.none() | st.booleans() | st.integers() | st.text(st.sampled_from('a"\\/*{,\n é'))
names = st.text(st.sampled_from('ab/"'), max_size=3)
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(names, inner), max_leaves=8
)


@given(st.dictionaries(names, values), values, st.sampled_from([None, 0, 2, "\t"]))
def test_adding_and_deleting_gives_the_same_text_back(data, value, indent):
    text = json.dumps(data, indent=indent)
    document = JsonDocument(text)
    document.put(["ours", "inner"], value)
    assert json.loads(document.text) == data | {"ours": {"inner": value}}
    document.delete(["ours"])
    assert document.text == text
    for name in list(data):
        document.delete([name])
        del data[name]
        assert json.loads(document.text) == data


def test_endless_nesting_is_an_error_like_any_other():
    with pytest.raises(json.JSONDecodeError, match="nested too deeply"):
        JsonDocument("[" * 100_000)


def test_removing_for_the_user_points_to_a_setup_in_the_repository(project):
    assert "--project" not in project.run("setup", "claude", "--remove").stdout
    project.json("setup", "claude", "--project")
    assert "add --project" in project.run("setup", "claude", "--remove").stdout
