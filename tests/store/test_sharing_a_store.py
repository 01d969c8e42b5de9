"""Many processes on one store, and stores that this release did not write."""

import subprocess
import sys
from contextlib import closing

import apsw
import pytest

from superclawd_ls.model.errors import StoreError
from superclawd_ls.store import database
from superclawd_ls.store.database import Database
from support.buffer import Buffer
from support.lessons import learn

WRITER = """
import sys
from pathlib import Path
from superclawd_ls.service.memories.captures import Lesson, capture
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import open_session

print("ready", flush=True)
sys.stdin.read()
session = open_session(Runtime(), Path.cwd())
for number in range(int(sys.argv[2])):
    print(capture(session, Lesson(text=f"{sys.argv[1]} lesson {number}")).memory.id, flush=True)
"""


def start_writers(project, names, lessons):
    """They all open the store at the same moment."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-P", "-c", WRITER]
    writers = [
        subprocess.Popen([*command, name, str(lessons)], cwd=project.root, **pipes)
        for name in names
    ]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    return writers


def test_eight_processes_start_on_a_new_store(project):
    writers = start_writers(project, "abcdefgh", 50)
    assert [writer.wait(120) for writer in writers] == [0] * 8
    assert len(project.texts()) == 400
    assert project.json("doctor")["ok"]


def test_the_same_lessons_from_several_processes_are_stored_once(project):
    writers = start_writers(project, ["same"] * 3, 20)
    assert len({writer.stdout.read() for writer in writers}) == 1
    assert len(project.texts()) == 20


def test_a_killed_writer_loses_nothing_that_it_acknowledged(project):
    [writer] = start_writers(project, ["doomed"], 10_000)
    acknowledged = {writer.stdout.readline().strip() for _ in range(25)}
    writer.kill()
    writer.wait()
    assert acknowledged <= {memory["id"] for memory in project.json("list")["memories"]}
    assert project.json("doctor")["ok"]


@pytest.mark.usefixtures("either_mode")
def test_reads_answer_while_another_process_holds_the_write_lock(project):
    memory = project.remember(
        "Mind the margin", "--file", "src/auth.py:4-6", "--origin", "assistant"
    )
    with project.session().store.write(), project.server() as client:
        assert "Mind the margin" in Buffer(client, project.root / "src/auth.py").hover(4)
        assert client.request("superclawd/recall", {"query": "margin"})["results"]
        assert project.recall("margin") == [memory["text"]]
        assert project.json("get", memory["id"])["memories"][0]["text"] == memory["text"]


def test_a_store_from_a_newer_release_is_refused_untouched(project):
    project.remember("From the future")
    path = project.json("status")["store"]
    with closing(apsw.Connection(path)) as connection:
        connection.pragma("user_version", 9999)
    file = project.root / path
    before = file.read_bytes()
    for command in (["list"], ["remember", "More"], ["recall", "future"]):
        assert "newer release" in project.fails(*command)
    assert not project.json("doctor", code=1)["ok"]
    assert file.read_bytes() == before


def test_a_running_process_stops_writing_once_a_newer_release_has_migrated(project):
    session = project.session()
    session.store.rows("PRAGMA user_version = 9999")
    with pytest.raises(StoreError, match="newer release"):
        learn(session, "Too late")


def test_migrations_run_in_order_and_all_or_none(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_SCHEMAS", tmp_path)
    (steps := tmp_path / "toy").mkdir()
    (steps / "0001_a.sql").write_text("CREATE TABLE t (a); INSERT INTO t VALUES (1);")
    old = Database(tmp_path / "toy.db", "toy")
    (steps / "0002_b.sql").write_text("ALTER TABLE t ADD b DEFAULT 2;")
    (steps / "0003_c.sql").write_text("UPDATE missing SET b = 3;")
    with pytest.raises(StoreError):
        Database(old.path, "toy")
    assert old.rows("SELECT * FROM t") == [(1,)]
    (steps / "0003_c.sql").write_text("UPDATE t SET b = b + 1;")
    assert Database(old.path, "toy").rows("SELECT * FROM t") == [(1, 3)]


def test_each_migration_has_a_number_of_its_own():
    for folder in database._SCHEMAS.iterdir():
        numbers = sorted(int(file.name[:4]) for file in folder.glob("*.sql"))
        assert numbers == list(range(1, len(numbers) + 1)), folder.name


def test_the_files_are_for_their_owner_alone(project):
    session = project.session()
    learn(session, "Mine")
    assert session.runtime.home.stat().st_mode & 0o077 == 0
    assert session.store.path.stat().st_mode & 0o077 == 0
