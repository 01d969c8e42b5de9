"""`superclawd init`, on a machine with only the programs that a test puts there."""

import os
import shlex
import shutil
import subprocess

import pytest

from support.project import CLI, Project

CENTS = "Store money as integer cents in `src/auth.py`, never as a float."
TERSE = "Answer me briefly, and leave out the summary."


@pytest.fixture(autouse=True)
def home(project, scratch_home, tmp_path, monkeypatch):
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(programs))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    project.write("AGENTS.md", CENTS)
    Project(scratch_home).write(".claude/CLAUDE.md", TERSE)
    return scratch_home


def outcomes(result):
    return {offer["name"]: offer["outcome"] for offer in result["offers"]}


def test_with_nobody_to_ask_it_imports_the_repository_and_lists_the_rest(project, home):
    result = project.json("init")
    assert outcomes(result) == {"~/.claude/CLAUDE.md": "left", "Claude Code": "left"}
    assert project.texts() == [CENTS]
    assert [file.name for file in (home / ".claude").iterdir()] == ["CLAUDE.md"]
    for suggestion in result["suggestions"][:3]:
        assert "cents" in project.run(*shlex.split(suggestion["command"])[1:]).stdout


def test_it_offers_the_guide_and_the_decisions_that_stand(project):
    project.write("CONTRIBUTING.md", "Sign every commit that you send us.")
    for name, status in (("0001-queue", "Superseded"), ("0002-table", "Accepted")):
        record = f"# Use a {name[5:]}\n\n## Status\n\n{status}\n\n## Decision\n\nJobs wait there."
        project.write(f"docs/adr/{name}.md", record)
    assert outcomes(project.json("init")).items() >= {
        ("CONTRIBUTING.md", "left"),
        ("docs/adr", "left"),
    }
    assert project.texts() == [CENTS]
    project.json("init --yes")
    stored = " ".join(project.texts())
    assert ("Sign every" in stored, "table" in stored, "queue" in stored) == (True, True, False)
    assert project.json("init")["offers"] == []


def test_it_suggests_a_question_that_the_rules_answer(project):
    project.write("AGENTS.md", f"# Working on the shop\n\n- {CENTS}\n- Run the tests with tox.")
    command = project.json("init")["suggestions"][0]["command"]
    assert command == "superclawd recall 'how to run the tests'"
    assert "tox" in project.run(*shlex.split(command)[1:]).stdout


def test_it_suggests_sharing_while_there_is_a_remote_to_start_with(project, tmp_path):
    def is_suggested():
        return "superclawd share" in project.run("init").stdout

    assert not is_suggested()
    project.git("init", "--bare", str(tmp_path / "remote.git"))
    project.git("remote", "add", "origin", str(tmp_path / "remote.git"))
    assert is_suggested()
    project.json("share --yes")
    assert not is_suggested()


def test_outside_a_repository_it_says_so(tmp_path):
    (tmp_path / "plain").mkdir()
    said = Project(tmp_path / "plain").run("init").stdout
    assert "not in a git repository" in said
    assert "This repository" not in said
    assert "once more, in a repository" in said


def test_yes_does_everything_and_a_second_run_has_nothing_to_offer(project, home):
    assert set(outcomes(project.json("init --yes")).values()) == {"done"}
    assert project.texts() == [TERSE, CENTS]
    assert "hook" in (home / ".claude/settings.json").read_text()
    again = project.json("init")
    assert (again["offers"], again["imported"]["imported"]) == ([], 0)


def test_one_failure_does_not_stop_the_rest(project, home):
    (home / ".claude/settings.json").write_text("{not json")
    result = project.json("init --yes", code=1)
    assert outcomes(result) == {"~/.claude/CLAUDE.md": "done", "Claude Code": "failed"}


def test_at_a_terminal_each_offer_is_a_question(project, home):
    pty = pytest.importorskip("pty")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\nn\n")
    done = subprocess.run(
        [*CLI, "init"],
        cwd=project.root,
        stdin=terminal,
        capture_output=True,
        text=True,
        timeout=180,
    )
    os.close(keyboard)
    os.close(terminal)
    assert "Import 1 memory from ~/.claude/CLAUDE.md?" in done.stderr
    assert "superclawd setup claude" in done.stdout
    assert project.texts() == [TERSE, CENTS]


def test_with_the_model_it_ends_searchable_by_meaning_and_with_a_graph(project, model):
    project.write("CLAUDE.md", "\n\n".join(f"Queue {n} is drained at night." for n in range(12)))
    assert project.json("init")["mode"] == "hybrid"
    assert project.recall("currency amounts")[0] == CENTS
    project.load(f"Cache {n} is warmed at dawn." for n in range(30))
    graph = project.json("status")["graph"]
    assert (graph["memories"], graph["pending"]) == (43, 0)


def test_run_in_the_home_folder_it_takes_no_personal_or_nested_rules(project, home):
    Project.create(home / "blog").write("AGENTS.md", CENTS)
    assert Project(home).json("init")["imported"]["imported"] == 0


def test_installed_editors_are_set_up_or_explained(project, home, tmp_path):
    for program in ("nvim", "hx"):
        (tmp_path / "bin" / program).touch(mode=0o755)
    found = outcomes(project.json("init --yes"))
    assert (found["Neovim"], found["Helix"]) == ("done", "left")
    assert (home / ".local/share/nvim/site/plugin/superclawd.lua").is_file()
