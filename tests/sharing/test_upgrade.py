"""What a store from 0.1.0 sends after the upgrade."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.released import ReleasedMember
from support.secrets import noise
from support.team import ASSISTANT, Member, Remote, settle


@pytest.fixture
def old(team):
    return ReleasedMember.join(team, "ann", sharing=False)


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.md"
    path.write_text("- The bastion is the only way to the staging box.\n")
    return str(path)


@pytest.fixture
def rows(tmp_path, old):
    path = tmp_path / "memory.db"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE memories (id INTEGER PRIMARY KEY, content, project_path)")
        row = "The bastion restarts on Sundays", str(old.root)
        database.execute("INSERT INTO memories VALUES (1, ?, ?)", row)
    return str(path)


def test_what_it_imported_from_outside_waits_for_its_own_approval(team, old, notes, rows):
    old.json("import", notes, rows)
    ann = Member(old.root, "ann")
    ann.share()
    ann.save("An assistant's capture", ASSISTANT)
    assert ann.held() == {"outside import": 2, "unapproved": 1}

    assert "Not approved: 2 memories, imported from outside" in ann.run("approve", "--all").stderr
    assert ann.share(auto=True).sent == 1
    assert "bastion" not in team.origin.everything()

    ann.json("import", notes, "--tier", "repo")
    (row,) = ann.review().waiting
    ann.json("approve", row.id)
    assert (ann.sync().sent, ann.held()) == (2, {})


def test_importing_another_tools_store_again_adds_no_copies(tmp_path, old, rows):
    graph = tmp_path / "memory.jsonl"
    graph.write_text(json.dumps({"type": "entity", "name": "CI", "observations": ["is slow"]}))
    assert old.json("import", rows, str(graph))["imported"] == 2
    assert Member(old.root, "ann").json("import", rows, str(graph))["imported"] == 0


def test_two_mixed_projects_each_share_only_their_own(team, tmp_path, old):
    old.json("share", "--yes")
    second = Remote(tmp_path / "second.git")
    team.origin.git("clone", "--quiet", "--bare", team.origin.url, second.url)
    second.git("clone", "--quiet", second.url, "../other")
    launch = ReleasedMember(tmp_path / "other", "ann").remember("The november launch")["id"]

    ann, other = Member(old.root, "ann"), Member(tmp_path / "other", "ann")
    ann.share()
    assert ann.json("approve", "--all")["memories"] == []
    ann.sync()
    other.json("repository part", launch, "--yes")
    other.share()
    assert "november" in second.everything()
    assert "november" not in team.origin.everything()


def test_its_shared_notes_turn_private_with_a_warning_whose_advice_works(old, bob, notes):
    old.json("import", notes)
    old.json("share", "--yes")
    ann = Member(old.root, "ann")
    ann.sync()
    with Path(notes).open("a") as file:
        file.write("- The printer is on the second floor, behind the kitchen.\n")
    assert "are private now" in ann.run("list").stderr
    ann.json("import", notes, "--tier", "repo")
    settle(ann, bob)
    assert len(bob.active()) == 2


def test_doctor_names_the_secrets_that_it_missed_and_takes_them_out(old):
    secret = "tR7" + noise(9)
    old.write("db.py", f'db_pass = "{secret}"\n')
    old.remember("About the setting", "--file", "db.py:1")
    old.remember(f"Set DB_PASS={secret}")
    old.json("edit", old.remember(f"Run mysql -p{secret}")["id"], "--text", "Run mysql")
    old.remember("Nothing to hide")
    ann = Member(old.root, "ann")

    def found(*options):
        checks = ann.json("doctor", *options)["checks"]
        return [
            (c["status"], "3 memories" in c["detail"]) for c in checks if c["name"] == "secrets"
        ]

    assert (found(), found("--redact"), found()) == ([("warning", True)], [("repaired", True)], [])
    assert secret not in ann.run("export").stdout
    assert ann.run("check").returncode == 0
