"""A store that is damaged or deleted: a clear message, and `doctor` brings back all it can."""

import gc
import os
import random
import shutil

import pytest

from superclawd_ls.lsp.client import ServerError
from superclawd_ls.model.errors import StoreError, SuperclawdError
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.forget import forget
from superclawd_ls.service.repair.backups import back_up
from superclawd_ls.service.repair.doctor import examine
from superclawd_ls.service.repair.recovery import restore
from superclawd_ls.store import restoration, salvage
from superclawd_ls.store.backups import opened
from superclawd_ls.store.database import Database, companions
from superclawd_ls.system import folders
from support.lessons import found, learn, listed
from support.project import Project, eventually
from support.team import Team, settle

PAGE = 4096
OLD = [f"Old lesson {number} about walruses{' and more' * 20}" for number in range(60)]
NEW = [f"New lesson {number} about narwhals{' and more' * 20}" for number in range(30)]


@pytest.fixture
def store(project):
    """The path of a closed store. OLD is in a backup; NEW is not."""
    session = project.session()
    with session.store.write():
        for text in OLD:
            learn(session, text)
    back_up(session.runtime, session.profile)
    with session.store.write():
        for text in NEW:
            learn(session, text)
    return close(session)


def close(session):
    session.store.connection.close()
    session.runtime.registry.connection.close()
    return session.store.path


def overwrite(path, offset, content):
    with path.open("rb+") as file:
        file.seek(offset)
        file.write(content)


def doctor(project):
    """What it says of restoring."""
    report = examine(Runtime(), project.root)
    assert report.ok, report
    return " ".join(check.detail for check in report.checks if check.name == "restore")


@pytest.mark.parametrize(
    "harm",
    [
        pytest.param(lambda path: path.write_bytes(b"\x0d" * PAGE * 9), id="overwritten"),
        pytest.param(lambda path: overwrite(path, 0, b"\xff" * PAGE), id="first page"),
        pytest.param(lambda path: path.write_bytes(b""), id="emptied"),
        pytest.param(lambda path: path.unlink(), id="deleted"),
    ],
)
def test_a_store_that_is_wholly_lost_comes_back_from_its_backup(project, store, harm):
    harm(store)
    message = project.fails("remember", "Not into an empty store")
    assert str(store) in message
    assert "superclawd doctor" in message
    assert "0 memories could be read, and 60 came from a backup" in doctor(project)
    assert listed(project.session()) == sorted(OLD)
    assert found(project.session(), "walruses")


def test_a_damaged_index_costs_no_memory(project, store):
    session = project.session()
    page = session.store.value("SELECT rootpage FROM sqlite_schema WHERE name LIKE '%by_digest'")
    overwrite(close(session), (page - 1) * PAGE, b"\xff" * PAGE)
    assert "damaged" in project.fails("remember", "More")
    assert "every memory" in doctor(project)
    assert listed(project.session()) == sorted(OLD + NEW)
    assert found(project.session(), "narwhals")
    assert b"narwhals" in (store.parent / "backups/memories.damaged").read_bytes()


def test_a_lost_page_is_filled_in_from_the_backup_and_newer_memories_stay(project, store):
    session = project.session()
    leaves = "SELECT pageno FROM dbstat WHERE name = 'memories' AND pagetype = 'leaf' ORDER BY path"
    page = session.store.column(leaves)[1]
    overwrite(close(session), (page - 1) * PAGE, bytes(PAGE))
    assert "damaged" in project.fails("list")
    doctor(project)
    assert listed(project.session()) == sorted(OLD + NEW)


@pytest.mark.parametrize(
    "change", ["text = 'Garbled'", "pins = '[{'", "tags = cast(x'ff' as text)"]
)
def test_a_garbled_row_that_sqlite_cannot_notice(project, store, change):
    project.session().store.rows(f"UPDATE memories SET {change} WHERE key = 7")
    project.run("list")  # must not end in a traceback
    doctor(project)
    assert listed(project.session()) == sorted(OLD + NEW)


@pytest.mark.parametrize("seed", range(12))
def test_random_damage_never_costs_what_was_backed_up(project, store, seed):
    chance, size = random.Random(seed), store.stat().st_size
    if seed % 4 == 0:
        store.write_bytes(store.read_bytes()[: chance.randrange(size)])
    for _ in range(chance.randint(1, 6)):
        overwrite(store, chance.randrange(size), chance.randbytes(chance.choice([1, 40, PAGE])))
    for use in (listed, lambda session: found(session, "lesson")):
        try:
            use(project.session())
        except SuperclawdError as error:
            refusal = str(error)
            assert "doctor" in refusal
    gc.collect()
    doctor(project)
    session = project.session()
    assert set(OLD) <= set(listed(session)) <= {*OLD, *NEW}
    assert learn(session, "Life goes on").text in found(session, "life")
    assert doctor(project) == ""


def test_every_table_that_can_be_read_is_carried_over_as_it_is(tmp_path):
    def contents():
        session = ann.session()
        return {
            table: sorted(database.rows(f"SELECT * FROM {table}"), key=repr)
            for database in (session.store, session.runtime.registry)
            for table in salvage.tables_of(database.connection)
            if table not in ("changes", "triggers", "trigger_backlog")  # these are made anew
        }

    ann = Team(tmp_path).member("ann")
    ann.write("AGENTS.md", "- Run the linter before every commit.\n")
    ann.json("import")
    ann.sync()
    before = contents()
    for path in (ann.session().store.path, ann.runtime.registry.path):
        assert restoration.restore(path).gaps == set()
    assert contents() == before


def test_a_damaged_backup_is_passed_over_and_an_old_format_is_migrated(project):
    path = folders.profile_folder(folders.home(), "default") / "memories.db"
    Database(path, "profile", up_to=1).connection.close()
    session = project.session()
    learn(session, "Only in the damaged backup")
    back_up(session.runtime, session.profile)
    overwrite(session.store.backups.newest_first()[0].path, PAGE, b"\xff" * PAGE * 4)
    close(session).unlink()
    doctor(project)
    assert listed(project.session()) == []


def test_doctor_does_not_vouch_for_a_log(project, store):
    companions(store)[0].write_bytes(b"\xff" * PAGE)
    assert "the latest changes are lost" in restore(store)


def test_a_damaged_backup_is_better_than_none(project, store):
    [backup] = store.parent.glob("backups/*.db")
    with opened(backup) as copy:
        page = copy.execute("SELECT rootpage FROM sqlite_schema WHERE name LIKE '%by_digest'").get
    overwrite(backup, (page - 1) * PAGE, b"\xff" * PAGE)
    store.unlink()
    assert "60 came from a backup" in doctor(project)
    assert listed(project.session()) == sorted(OLD)


@pytest.mark.parametrize("backed_up", [True, False])
def test_a_log_that_is_lost_after_a_crash_held_nothing_of_its_own(project, tmp_path, backed_up):
    session = project.session()
    learn(session, "Earlier")
    back_up(session.runtime, session.profile)
    learn(session, "Later")
    if backed_up:
        back_up(session.runtime, session.profile)
    else:
        os.utime(companions(session.store.path)[0], (0, 0))
        session.store.empty_log(quiet_seconds=1)
    copy = tmp_path / "crashed.db"
    shutil.copyfile(session.store.path, copy)
    with opened(copy) as alone:
        assert alone.execute("SELECT count(*) FROM memories").get == 2


def test_damage_never_pushes_out_a_good_backup(project, store):
    overwrite(store, 2 * PAGE, b"\xff" * PAGE)
    session = project.session()
    before = session.store.backups.newest_first()
    with pytest.raises(StoreError, match="damaged"):
        back_up(session.runtime, session.profile)
    assert session.store.backups.newest_first() == before


def test_nor_does_damage_that_sqlite_cannot_notice(project, store):
    session = project.session()
    session.store.rows("UPDATE memories SET text = 'Garbled' WHERE key = 7")
    with pytest.raises(StoreError, match="damaged"):
        back_up(session.runtime, session.profile)
    assert "89 memories could be read, and 1 came from a backup" in doctor(project)


def test_what_was_forgotten_stays_forgotten_for_the_team_too(tmp_path):
    team = Team(tmp_path)
    ann, bob = team.member("ann"), team.member("bob")
    ann.save("Kept")
    doomed = ann.save("Doomed")
    settle(ann, bob)
    back_up(ann.runtime, ann.session().profile)
    ann.save("Shared after the backup")
    ann.sync()
    forget(ann.session(), doomed)
    close(ann.session()).unlink()
    ann.runtime = Runtime(home=ann.home)

    assert "Sharing is off" in ann.run("doctor").stdout
    assert ann.active() == ["Kept"]
    ann.share()
    settle(ann, bob)
    assert ann.active() == bob.active() == ["Kept", "Shared after the backup"]


def test_the_registry_is_restored_so_that_a_plain_folder_keeps_its_memories(tmp_path):
    Project.create(tmp_path / "earlier").remember("The first backup is made now")
    folder = Project(tmp_path / "plain")
    folder.root.mkdir()
    folder.remember("No git here")
    (folders.home() / "repositories.db").write_bytes(b"not a database" * 100)
    assert "superclawd doctor" in folder.fails("list")
    doctor(folder)
    assert folder.texts() == ["No git here"]


def test_a_plain_folder_stays_switched_off_although_no_memory_changed_since(project, tmp_path):
    project.remember("The store's last backup is made now")
    folder = Project(tmp_path / "plain")
    folder.root.mkdir()
    folder.json("config", "--repo", "enabled", "false")
    (folders.home() / "repositories.db").unlink()
    doctor(folder)
    assert "switched off" in folder.fails("list")


def test_a_hopeless_meter_starts_afresh(project):
    project.json("usage")
    (folders.home() / "usage.db").write_bytes(b"\x0d" * PAGE * 9)
    assert "there is no backup" in doctor(project)
    assert project.json("usage")["calls"] == 0
    assert doctor(project) == ""


@pytest.mark.parametrize("name", ["usage.db", "profiles/default/conversations.db"])
def test_damage_to_a_lesser_file(project, name):
    project.remember("Safe")
    project.json("usage")
    project.json("injections")
    overwrite(folders.home() / name, PAGE, b"\xff" * PAGE * 8)
    assert "repaired" in project.run("doctor").stdout
    project.json("usage")
    project.json("injections")


def capture(client, text):
    client.request("superclawd/capture", {"text": text})


@pytest.mark.parametrize("with_companions", [True, False])
def test_a_server_saves_a_store_that_is_deleted_under_it(project, with_companions):
    project.remember("In the backup")
    store = folders.home() / "profiles/default/memories.db"
    with project.server() as client:
        capture(client, "Not in the backup")
        for file in (store, *(companions(store) if with_companions else ())):
            file.unlink(missing_ok=True)
        warning = client.wait_for(lambda message: message.get("method") == "window/showMessage")
        assert "superclawd doctor" in warning["params"]["message"]
        with pytest.raises(ServerError, match="is missing"):
            capture(client, "Refused")
        assert project.json("doctor")["ok"]
        capture(client, "Afterwards")
        assert project.texts() == ["Afterwards", "In the backup", "Not in the backup"]
    assert doctor(project) == ""


@pytest.mark.parametrize("deleted", ["home", "profile", "store and backups"])
def test_deleting_the_backups_too_starts_afresh_under_a_server(project, deleted):
    project.remember("Gone for good")
    folder = folders.home() / "profiles/default"
    with project.server() as client:
        capture(client, "Also gone")
        if deleted == "store and backups":  # which leaves the write-ahead log, still in use
            shutil.rmtree(folder / "backups")
            (folder / "memories.db").unlink()
        else:
            (folder if deleted == "profile" else folders.home()).rename(project.root / "trash")
        project.remember("By command")
        capture(client, "By server")
        assert project.texts() == ["By command", "By server"]
    assert doctor(project) == ""
    assert project.texts() == ["By command", "By server"]


def test_a_write_to_a_deleted_store_is_not_acknowledged(project):
    session = project.session()
    session.store.path.unlink()
    with pytest.raises(StoreError, match="deleted or replaced"):
        learn(session, "Into the void")


def test_restoring_under_a_running_server(project, store):
    with project.server() as client:
        capture(client, "Only in the write-ahead log")
        project.session().store.rows("UPDATE memories SET text = 'Garbled' WHERE key = 7")
        assert "restored" in project.run("doctor").stdout
        capture(client, "Afterwards")
        assert client.request("superclawd/recall", {"query": "narwhals"})["results"]
    assert project.texts() == sorted([*OLD, *NEW, "Only in the write-ahead log", "Afterwards"])


def test_a_server_follows_a_switch_of_profile_there_and_back(project):
    with project.server() as client:
        capture(client, "At home")
        project.json("switch-profile", "work")
        eventually(lambda: client.request("superclawd/status")["profile"] == "work")
        capture(client, "At work")
        assert project.texts() == ["At work"]
        project.json("switch-profile", "default")
        hits = client.request("superclawd/recall", {"query": "home work"})["results"]
    assert [hit["memory"]["text"] for hit in hits] == ["At home"]
