"""A full disk, a read-only folder and a machine without git."""

import sys
import tempfile

import psutil
import pytest

from superclawd_ls.lsp.client import ServerError
from superclawd_ls.system import folders
from support.confined import Confined
from support.hooks import Hooks

LONG = "A long lesson. " * 2000


def test_a_command_on_a_full_disk_says_so_and_loses_nothing(project):
    project.remember("Before")
    full = Confined(project, RLIMIT_FSIZE=40_000)
    assert "disk may be full" in full.fails("remember", LONG)
    file = project.write("many.jsonl", "".join(f'{{"text": "No. {n}"}}\n' for n in range(9000)))
    assert tempfile.gettempdir() in full.fails("import", file)
    assert tempfile.gettempdir() in full.fails("import", "-", stdin=file.read_text())
    assert full.recall("before") == ["Before"]
    assert project.json("doctor")["ok"]
    assert project.texts() == ["Before"]


def test_reading_needs_not_one_byte_of_space(project):
    project.remember("Before")
    project.git("config", "core.abbrev", "9")  # which we would note, if we could
    full = Confined(project, RLIMIT_FSIZE=0)
    assert full.recall("before") == ["Before"]
    assert "disk may be full" in full.fails("remember", "More")
    assert "settings.toml: " in full.fails("config", "hover", "off")
    assert "disk may be full" in str(full.json("doctor", code=1))
    assert project.texts() == ["Before"]


@pytest.mark.skipif(sys.platform != "linux", reason="lifts the limit of a running process")
def test_a_server_carries_on_once_there_is_space_again(project):
    project.remember("Before")
    saved = ["Before"]

    def fill_up():
        for number in range(100):
            text = f"{number} {LONG}".strip()
            saved.append(client.request("superclawd/capture", {"text": text})["memory"]["text"])

    with Confined(project, RLIMIT_FSIZE=600_000).server() as client:
        with pytest.raises(ServerError, match="disk may be full"):
            fill_up()
        assert client.request("superclawd/recall", {"query": "before"})["results"]
        psutil.Process(client.process.pid).rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
        client.request("superclawd/capture", {"text": "After"})
    assert project.texts() == sorted([*saved, "After"])
    assert project.json("doctor")["ok"]


def set_writable(is_writable, pattern="*"):
    home = folders.home()
    for path in [*home.rglob(pattern), *([home] if pattern == "*" else [])]:
        path.chmod((0o500 if path.is_dir() else 0o400) | (0o200 if is_writable else 0))


@pytest.mark.parametrize("pattern", ["*", "default", "memories.db"])
def test_read_only_files_can_be_read_and_are_written_again_once_they_may_be(project, pattern):
    memory = project.remember("Before", "--file", "src/auth.py:4-6")
    set_writable(False, pattern)
    user = Confined(project)
    assert user.recall("before") == ["Before"]
    for command in (["get", memory["id"]], ["show", "src/auth.py"], ["context"], ["status"]):
        user.json(*command)
    assert "permissions" in user.fails("remember", "More")
    assert "permissions" in str(user.json("doctor", code=1))
    with user.server() as client:
        assert client.request("superclawd/recall", {"query": "before"})["results"]
        with pytest.raises(ServerError, match="permissions"):
            client.request("superclawd/capture", {"text": "More"})
        set_writable(True, pattern)
        client.request("superclawd/capture", {"text": "After"})
    assert user.texts() == ["After", "Before"]


def test_a_home_that_cannot_be_created_is_named(project, scratch_home):
    scratch_home.chmod(0o500)
    message = Confined(project).fails("remember", "Nowhere to go")
    assert str(folders.home()) in message
    assert "Permission denied" in message


def test_without_git_everything_but_sharing_works(project, monkeypatch, tmp_path):
    project.remember("With git", "--file", "src/auth.py:4-6")
    with monkeypatch.context() as without:
        without.setenv("PATH", str(tmp_path / "nothing"))
        project.remember("Without git", "--file", "src/auth.py:9-11")
        project.write("CLAUDE.md", "- Run the linter before every commit.\n")
        assert project.json("import")["imported"] == 1
        assert len(project.json("check")["memories"]) == 2
        assert "Without git" in Hooks(project).read("src/auth.py")
        assert "not installed" in project.fails("share", "--yes")
        assert "not installed" in project.fails("check", "--since", "HEAD")
        checks = {check["name"]: check["status"] for check in project.json("doctor")["checks"]}
        assert checks["git"] == "warning"
    assert len(project.texts()) == 3


def test_memories_from_before_git_was_installed_stay(project, monkeypatch, tmp_path):
    with monkeypatch.context() as without:
        without.setenv("PATH", str(tmp_path / "nothing"))
        project.remember("Without git")
    assert project.texts() == ["Without git"]
    project.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    assert type(project)(tmp_path / "clone").texts() == ["Without git"]
