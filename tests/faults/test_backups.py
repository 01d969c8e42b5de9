"""When backups are made, which are kept, and what forgetting does to them."""

import os

import pytest

from superclawd_ls.model.errors import StoreError
from superclawd_ls.service.core.runtime import SERVER
from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories.edits import Changes, edit
from superclawd_ls.service.repair.backups import back_up, back_up_when_due
from superclawd_ls.store import backups
from superclawd_ls.store.database import Database
from superclawd_ls.system import folders
from support.lessons import UNRELATED, Calendar, learn
from support.project import Project, eventually, stored_bytes
from support.team import Team, settle

MINUTE = 1 / 24 / 60


def sizes(session):
    """The number of memories in each backup, newest first."""
    found = []
    for backup in session.store.backups.newest_first():
        with backups.opened(backup.path) as copy:
            found.append(copy.execute("SELECT count(*) FROM memories").get)
    return found


def when_due(session):
    back_up_when_due(session.runtime)
    return sizes(session)


def test_a_command_and_a_server_each_back_up_a_new_store(project, monkeypatch):
    project.remember("By command")
    assert sizes(project.session()) == [1]
    monkeypatch.setenv("SUPERCLAWD_PROFILE", "other")
    with project.server() as client:
        client.request("superclawd/capture", {"text": "By server"})
        assert eventually(lambda: sizes(project.session())) == [1]


def test_each_command_backs_up_a_tiny_store_that_it_changed(project):
    for count in (1, 2, 3):
        project.remember(f"Lesson {count}")
        assert sizes(project.session())[0] == count


def test_a_server_waits_a_minute_and_makes_none_without_a_change(project, monkeypatch):
    calendar, session = Calendar(monkeypatch), project.session(role=SERVER)
    assert when_due(session) == []
    learn(session, "First")
    assert when_due(session) == [1]
    learn(session, "Second")
    assert when_due(session) == [1]
    calendar.wait(1.1 * MINUTE)
    assert when_due(session)[0] == 2
    before = session.store.backups.newest_first()
    calendar.wait(5)
    when_due(session)
    assert session.store.backups.newest_first() == before


def test_the_list_of_repositories_is_backed_up_only_when_it_has_changed(project, tmp_path):
    project.remember("First")
    registry = project.session().runtime.registry
    before = registry.backups.newest_first()
    project.git("config", "core.abbrev", "9")
    project.remember("Second")
    assert registry.backups.newest_first() == before
    Project.create(tmp_path / "blog").json("list")
    assert registry.backups.newest_first() != before


def test_many_changes_do_not_wait(project):
    project.remember("First")
    session = project.session(role=SERVER)
    with session.store.write():
        for number in range(60):
            learn(session, f"Lesson {number}")
    assert when_due(session)[0] == 61


def test_the_last_of_each_of_three_days_is_kept(project, monkeypatch):
    calendar, session = Calendar(monkeypatch), project.session()
    for day in range(5):
        for turn in range(2):
            learn(session, f"Lesson {turn} of day {day}")
            back_up(session.runtime, session.profile)
        calendar.wait(1)
    assert sizes(session) == [10, 8, 6]


def test_the_newest_survives_a_clock_that_was_set_back(project, monkeypatch):
    calendar, session = Calendar(monkeypatch), project.session()
    for days in (1, 1, 1, -30):
        calendar.wait(days)
        learn(session, f"Lesson {len(sizes(session))} after {days}")
        back_up(session.runtime, session.profile)
    assert sizes(session)[0] == 4


@pytest.mark.parametrize("days_ahead", [1, 3])
def test_rotation_goes_on_after_the_clock_was_ahead(project, monkeypatch, days_ahead):
    calendar, session = Calendar(monkeypatch), project.session()
    for turn, days in enumerate([0, 100, *[1] * (days_ahead - 1), -100, 1, 1]):
        calendar.wait(days)
        for save in range(2):
            learn(session, f"Lesson {save} of turn {turn}")
            back_up(session.runtime, session.profile)
    total = 2 * (4 + days_ahead)
    assert sizes(session) == [total, total - 2, total - 4]


def test_a_migration_is_preceded_by_a_backup_in_the_old_format(project):
    path = folders.profile_folder(folders.home(), "default") / "memories.db"
    Database(path, "profile", up_to=1).connection.close()
    [backup] = project.session().store.backups.newest_first()
    with backups.opened(backup.path) as copy:
        assert copy.pragma("user_version") == 1


def test_no_migration_without_its_backup(project):
    path = folders.profile_folder(folders.home(), "default") / "memories.db"
    old = Database(path, "profile", up_to=1)
    path.with_name("backups").write_text("a file in the folder's place")
    with pytest.raises(StoreError, match="backups"):
        project.session()
    assert old.value("PRAGMA user_version") == 1


def test_forgetting_erases_the_bytes_from_every_backup(project, monkeypatch):
    calendar, session = Calendar(monkeypatch), project.session()
    memory = learn(session, "The zanzibar plan", tags=("quokka",))
    for text in UNRELATED[:3]:
        learn(session, text)
        back_up(session.runtime, session.profile)
        edit(session, memory.id, Changes(text=f"The xylophone plan. {text}"))
        calendar.wait(1)
    assert forget(session, memory.id).erased
    assert [word for word in (b"anzibar", b"ylophon", b"uokka") if word in stored_bytes()] == []
    assert sizes(session) == [3, 2, 1]


def test_forgetting_deletes_what_is_too_damaged_to_edit(project):
    memory = project.remember("The zanzibar plan")
    folder = project.session().store.backups.folder
    (folder / "memories.damaged").write_text("The zanzibar plan")
    (folder / "memories-20200101T000000Z-change1.db").write_text("The zanzibar plan" * 100)
    project.json("forget", memory["id"], "--yes")
    assert b"anzibar" not in stored_bytes()


def test_a_teammates_forget_reaches_the_backups(tmp_path):
    team = Team(tmp_path)
    ann, bob = team.member("ann"), team.member("bob")
    memory = ann.save("The zanzibar plan")
    settle(ann, bob)
    back_up(bob.runtime, bob.session().profile)
    forget(ann.session(), memory)
    settle(ann, bob)
    [backup] = bob.session().store.backups.newest_first()
    assert b"anzibar" not in backup.path.read_bytes()


def test_doctor_finishes_a_forget_that_was_cut_short(project):
    project.remember("The zanzibar plan")
    store = project.session().store
    with store.write():
        store.memories.delete(store.memories.by_keys([1])[0])
    assert b"anzibar" in stored_bytes()
    assert project.json("doctor")["ok"]
    assert b"anzibar" not in stored_bytes()


def test_the_memories_in_a_mirror_are_for_their_owner_alone(tmp_path):
    ann = Team(tmp_path).member("ann")
    ann.save("Ours")
    ann.sync()
    objects = list(ann.home.glob("profiles/*/sharing/*.git/objects/**/*"))
    assert {path.stat().st_mode & 0o077 for path in objects} == {0}


def test_every_file_is_for_its_owner_alone_and_doctor_makes_it_so_again(project):
    def open_to_others():
        home = folders.home()
        return [path for path in (home, *home.rglob("*")) if path.stat().st_mode & 0o077]

    former = os.umask(0)
    try:
        project.remember("Mine")
        project.json("build-graph")
        project.json("context")
        project.json("usage")
        assert open_to_others() == []
    finally:
        os.umask(former)
    for file in folders.home().rglob("*.db"):
        file.chmod(0o644)
    not_ours = folders.home() / "notes.db"
    not_ours.touch()
    not_ours.chmod(0o644)
    assert project.json("doctor")["ok"]
    assert open_to_others() == [not_ours]
