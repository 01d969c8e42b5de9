"""Damage that SQLite cannot see is found, and odd surroundings give no traceback."""

import json
import os
import random
import shutil
import struct
import subprocess
import sys

import pytest

from superclawd_ls.service.core.runtime import COMMAND, SERVER
from superclawd_ls.service.core.vectors import fill_vectors
from superclawd_ls.store import backups
from superclawd_ls.store.database import companions
from superclawd_ls.system import folders
from support.lessons import UNRELATED, found, learn
from support.project import CLI, eventually

LESSON = "sessions rejecting past-expiry tokens"
QUESTION = "login credentials timed out"  # no word in common


def store_file():
    return folders.profile_folder(folders.home(), "default") / "memories.db"


def finding(project, name):
    return next(check for check in project.json("doctor")["checks"] if check["name"] == name)


def test_a_quiet_server_empties_its_log(project):
    with project.server() as client:
        for number in range(10):
            client.request("superclawd/capture", {"text": f"Lesson {number}"})
        log = companions(store_file())[0]
        eventually(lambda: log.stat().st_size == 0, seconds=20)  # before the half-minute round


KILLED_WRITER = """
import os
from support.lessons import learn
from support.project import Project
session = Project(os.getcwd()).session()
for number in range(10):
    learn(session, f"Lesson {number}")
os._exit(0)
"""


@pytest.mark.parametrize("is_damaged", [True, False])
def test_a_store_that_lost_its_log_says_so_until_doctor_has(project, is_damaged):
    project.remember("First")
    paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
    writer = [sys.executable, "-c", KILLED_WRITER]
    subprocess.run(writer, cwd=project.root, env=os.environ | paths, check=True)
    if is_damaged:
        with companions(store_file())[0].open("rb+") as log:
            log.write(bytes(100))
    assert ("gone back in time" in project.run("remember", "Later").stderr) == is_damaged
    assert len(project.texts()) == (2 if is_damaged else 12)
    assert ("back in time by 10 changes" in finding(project, "store")["detail"]) == is_damaged
    assert project.run("list").stderr == ""


def test_a_backup_copied_in_by_hand_gets_its_log_and_the_newer_backup_is_kept(project, tmp_path):
    project.remember("First")
    copies = backups.Backups(store_file())
    old = shutil.copy(copies.newest_first()[0].path, tmp_path)
    project.remember("Second")
    shutil.copy(old, store_file())
    project.remember("Third")
    assert str(copies.kept_ahead()) in finding(project, "store")["detail"]
    assert b"Second" in copies.kept_ahead().read_bytes()
    with backups.opened(store_file()) as store:
        assert store.pragma("journal_mode") == "wal"


def test_a_store_that_is_started_afresh_has_lost_nothing(project):
    project.remember("First")
    store_file().unlink()
    shutil.rmtree(store_file().with_name("backups"))
    assert "back in time" not in project.run("list").stderr + project.run("list").stderr


def test_commits_reach_the_disk_on_macos(project):
    assert project.session().store.value("PRAGMA fullfsync") == 1


DAMAGE = {
    "garbled": lambda vector: vector[:64] + random.Random(1).randbytes(64) + vector[128:],
    "zeroed": lambda vector: bytes(64) + vector[64:],
    "not a number": lambda vector: b"\xff" * 4 + vector[4:],
    "cut": lambda vector: vector[:101],
    "empty": lambda vector: b"",
    "of another size": lambda vector: struct.pack("2f", 1, 0),
}


def damage_vectors(session, keys):
    for key, damage in zip(keys, DAMAGE.values(), strict=False):
        vector = session.store.value("SELECT vector FROM vectors WHERE memory = ?", [key])
        session.store.rows("UPDATE vectors SET vector = ? WHERE memory = ?", [damage(vector), key])


def stored_vectors(session):
    return dict(session.store.rows("SELECT memory, vector FROM vectors"))


@pytest.fixture
def sound_vectors(project, model):
    """The vectors as they were, before all but the lesson's and a few others were damaged."""
    session = project.session()
    for text in (LESSON, *UNRELATED):
        learn(session, text)
    fill_vectors(session)
    sound = stored_vectors(session)
    damage_vectors(session, sorted(sound)[1:])
    return sound


@pytest.mark.parametrize("role", [COMMAND, SERVER])
def test_damaged_vectors_spoil_no_search_and_are_made_again(project, sound_vectors, role):
    session = project.session(role=role)
    assert found(session, QUESTION)[0] == LESSON
    fill_vectors(session)
    assert stored_vectors(session) == sound_vectors


def test_the_graph_is_built_despite_damaged_vectors_and_doctor_mends_them(project, sound_vectors):
    assert project.run("build-graph").returncode == 0
    assert f"{len(DAMAGE)} damaged vectors" in finding(project, "model")["detail"]
    assert stored_vectors(project.session()) == sound_vectors


@pytest.mark.parametrize("closed", ["<&-", ">&-", "<&- >&- 2>&-"])
def test_closed_streams(project, closed):
    def run(*arguments):
        line = ["sh", "-c", f'"$@" </dev/null {closed}', "sh", *CLI, *arguments]
        done = subprocess.run(line, cwd=project.root, capture_output=True, text=True)
        assert "Traceback" not in done.stderr
        return done.returncode

    assert (run("remember", "Kept"), run("remember", "-"), run("mcp")) == (0, 1, 0)
    assert project.texts() == ["Kept"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_an_anchored_file_is_renamed_to_a_name_that_is_not_utf8(project):
    memory = project.remember("Keep the margin", "--file", "src/auth.py", "--symbol", "is_valid")
    project.git("mv", "src/auth.py", os.fsdecode(b"src/caf\xe9.py"))
    project.commit()
    assert project.texts() == ["Keep the margin"]
    for command in (["check"], ["context"], ["get", memory["id"]], ["confirm", memory["id"]]):
        assert json.loads(project.run(*command, "--json").stdout)
    with project.server() as client:
        assert client.request("superclawd/recall", {"query": "margin"})["results"]
