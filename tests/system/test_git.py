"""git runs nothing that a folder names, tells a failure from a "no", and ends with us."""

import os
import subprocess
import sys

import psutil
import pytest

from superclawd_ls.system import git
from support.gits import Tripwire, program, use_new_git, wrap_git
from support.hooks import Hooks
from support.project import AUTH, Project, eventually


@pytest.fixture(params=["usual git", "new git"])
def either_git(request, monkeypatch):
    if request.param == "new git":
        use_new_git(monkeypatch)


def arm(project, tripwire):
    """Name the program wherever git takes one, in an included file, and make files look edited."""
    keys = ["core.fsmonitor", "core.pager", "pager.status", "diff.external", "gpg.program"]
    keys += ["filter.a=b.clean", "filter.Long.Name.process", "diff.x.textconv", "diff.x.command"]
    included = project.root / project.git("rev-parse", "--git-path", "included")
    settings = dict.fromkeys([*keys, "hook.x.command"], tripwire.path)
    settings |= {"filter.a=b.required": "true", "hook.x.event": "post-index-change"}
    for key, value in settings.items():
        project.git("config", "--file", str(included), key, value)
    project.write(".gitattributes", "*.py filter=a=b diff=x\n*.md filter=Long.Name\n")
    program(included.parent / "hooks/post-index-change", tripwire.path)
    for path in ("README.md", "src/auth.py"):
        os.utime(project.root / path, (1, 1))
    project.git("config", "include.path", str(included))


def test_no_program_that_a_folder_or_its_submodule_names_is_run(either_git, project, tmp_path):
    library, tripwire = Project.create(project.root / "library"), Tripwire(tmp_path)
    project.write(".gitmodules", '[submodule "l"]\npath = library\nurl = ./l\nignore = none\n')
    project.commit()
    project.remember("Hold the lock", "--file", "src/auth.py:9-11")
    arm(library, tripwire)
    arm(project, tripwire)
    (project.root / "src/auth.py").rename(project.root / "src/login.py")
    project.write("src/login.py", AUTH.replace("renew", "extend"))

    assert "Hold the lock" in Hooks(project, in_process=True).start()
    (memory,) = project.json("check", "--since", "HEAD", code=1)["memories"]
    assert [(a["path"], a["state"]) for a in memory["anchors"]] == [("src/login.py", "changed")]
    for command in ("diff HEAD", "log -p", "show", "ls-files --modified", "blame README.md"):
        git.run(project.root, *command.split())
    assert not tripwire.has_run
    subprocess.run(["git", "status"], cwd=project.root, capture_output=True)
    assert tripwire.has_run


def test_a_git_in_the_folder_is_not_run(project, monkeypatch, tmp_path):
    tripwire = Tripwire(tmp_path)
    program(project.root / "git", tripwire.path)
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    assert git.read(project.root, "branch", "--show-current") == "main"
    assert not tripwire.has_run


@pytest.mark.parametrize("kind", ["LITERAL", "GLOB", "NOGLOB", "ICASE"])
def test_an_ignored_file_is_private_however_pathspecs_are_set(project, kind):
    project.write(".gitignore", "CLAUDE.md\n")
    project.write("CLAUDE.md", "- Use my own staging database for tests.\n")
    project.json("import", env={f"GIT_{kind}_PATHSPECS": "1"})
    assert [memory["tier"] for memory in project.json("list")["memories"]] == ["private"]


def test_nothing_is_imported_while_git_cannot_say_what_it_ignores(project, monkeypatch, tmp_path):
    project.write("CLAUDE.md", "- Use my own staging database for tests.\n")
    failing = 'case "$*" in *check-ignore*) echo "fatal: bad index" >&2; exit 128;; esac'
    wrap_git(monkeypatch, tmp_path, failing)
    assert "bad index" in project.fails("import")
    assert project.texts() == []


def test_a_failure_is_not_a_no(project, tmp_path):
    assert git.find(project.root, "config", "no.such") is None
    with pytest.raises(git.NoRepository):
        git.find(tmp_path, "rev-parse", "-q", "--verify", "HEAD")
    project.write(".git/config", "[broken")
    with pytest.raises(git.GitFailed, match="bad config line"):
        git.find(project.root, "config", "no.such")


def test_the_users_settings_in_the_environment_hold_but_bring_no_colour(project, monkeypatch):
    for number, (key, value) in enumerate([("user.name", "Env"), ("color.ui", "always")]):
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{number}", key)
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{number}", value)
    monkeypatch.setenv("GIT_CONFIG_COUNT", "2")
    assert git.read(project.root, "config", "user.name") == "Env"
    assert "\x1b" not in git.read(project.root, "log", "-1")


def test_a_git_that_is_too_old_is_named(project, monkeypatch, tmp_path):
    wrap_git(monkeypatch, tmp_path, 'case "$*" in *version) echo git version 2.30.2; exit;; esac')
    (finding,) = [each for each in project.json("doctor")["checks"] if each["name"] == "git"]
    assert finding["status"] == "warning"
    assert "2.31" in str(finding)
    project.git("remote", "add", "origin", str(tmp_path))
    assert "2.31" in str(project.json("share", "--yes", code=1))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("may_prompt", [False, True])
@pytest.mark.parametrize("end", ["timeout", "kill"])
def test_a_git_that_hangs_ends_with_its_children(monkeypatch, tmp_path, end, may_prompt):
    pids = tmp_path / "pids"
    wrap_git(monkeypatch, tmp_path, f"sleep 600 & echo $$ $! > '{pids}'; wait")
    seconds = 2 if end == "timeout" else 600
    script = f"""from superclawd_ls.system import git
git.contact(".", "ls-remote", env={{}}, settings=(), timeout={seconds}, may_prompt={may_prompt})"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as caller:
        started = eventually(lambda: pids.exists() and pids.read_text().split())
        if end == "kill":
            eventually(lambda: len(psutil.Process(caller.pid).children()) == 2)
            caller.kill()
        assert (b"no answer in 2 seconds" in caller.communicate()[1]) == (end == "timeout")
    eventually(lambda: not any(is_running(int(pid)) for pid in started))
