"""Release 0.1.0 kept a rule's line, and why it was retired, only as words. They become fields."""

import json
from importlib.resources import files

import apsw
import msgspec
import pytest

from superclawd_ls.model.rules import Rule
from superclawd_ls.service.memories import lifecycle
from superclawd_ls.service.transfer.imports import import_files
from superclawd_ls.store.rules import Rules

NEW_FIELDS = ("line", "is_source", "caused_retirement")


def migrated(name, source, reason, present):
    """Return the new fields of a rule that was stored with schema 5."""
    scripts = sorted(files("superclawd_ls.store").joinpath("schema/profile").iterdir(), key=str)
    database = apsw.Connection(":memory:")
    for script in scripts[:5]:
        database.execute(script.read_text("utf-8")).fetchall()
    columns = database.execute("SELECT name FROM pragma_table_info('memories') WHERE `notnull`")
    row = {column: 1 for (column,) in columns} | {"key": 1, "tags": "[]", "pins": "[]"}
    row |= {"source": source, "retired_reason": reason, "state": "retired" if reason else "active"}
    values = ", ".join(f":{column}" for column in row)
    database.execute(f"INSERT INTO memories ({', '.join(row)}) VALUES ({values})", row)
    database.execute("INSERT INTO rule_files VALUES (1, '', ?, 0, '{}')", [name])
    rule = json.dumps({"digest": "d", "own_words": "o", "title": "t", "kind": "fact"})
    database.execute("INSERT INTO rules VALUES (1, 'd', 1, 1, ?, ?)", [present, rule])
    for script in scripts[5:]:
        database.execute(script.read_text("utf-8")).fetchall()
    rule = msgspec.json.decode(database.execute("SELECT rule FROM rules").get, type=Rule)
    return tuple(getattr(rule, field) for field in NEW_FIELDS)


@pytest.mark.parametrize(
    ("name", "source", "reason", "present", "fields"),
    [
        ("AGENTS.md", "AGENTS.md:12", None, True, (12, True, False)),
        ("AGENTS.md", "docs/AGENTS.md:12", None, True, (0, False, False)),
        ("AGENTS.md", None, None, True, (0, False, False)),
        ("notes/v2", "notes/v2", None, True, (0, True, False)),
        ("AGENTS.md", "AGENTS.md:3", "no longer in AGENTS.md", False, (3, True, True)),
        ("AGENTS.md", "AGENTS.md:3", "no longer in AGENTS.md", True, (3, True, False)),
        ("AGENTS.md", "AGENTS.md:3", "no longer in use", False, (3, True, False)),
        ("/home/ann/a/b.md", "~/a/b.md:7", "no longer in ~/a/b.md", False, (7, True, True)),
    ],
)
def test_the_migration_fills_in_the_fields(name, source, reason, present, fields):
    assert migrated(name, source, reason, present) == fields


@pytest.mark.parametrize("is_old", [True, False], ids=["0.1.0", "current"])
def test_an_export_restores_the_fields(project, tmp_path, monkeypatch, is_old):
    lessons = ["Store money as integer cents.", "Keep timestamps in UTC.", "Never push to main."]
    whole = "".join(f"- {lesson}\n" for lesson in lessons)
    project.write("AGENTS.md", whole)
    project.commit()
    import_files(project.session(), [])
    project.write("AGENTS.md", whole.replace(f"- {lessons[2]}\n", ""))
    import_files(project.session(), [])
    lifecycle.retire(project.session(), records(project)[lessons[0]].id, "no longer in use")
    entries = [json.loads(line) for line in project.run("export").stdout.splitlines()]
    for entry in entries if is_old else ():
        for field in NEW_FIELDS:
            entry["stored"]["rule_files"][0]["rule"].pop(field, None)
    export = tmp_path / "export.jsonl"
    export.write_text("\n".join(map(json.dumps, entries)))

    monkeypatch.setenv("SUPERCLAWD_HOME", str(tmp_path / "other-home"))
    assert import_files(project.session(), [export]).imported == 3
    keys = [records(project)[lesson].key for lesson in lessons]
    places = Rules(project.session().store).source_lines(keys)
    assert [places[key][0] for key in keys] == [1, 2, 3]
    project.write("AGENTS.md", whole)
    import_files(project.session(), [])
    assert [records(project)[text].state for text in lessons] == ["retired", "active", "active"]


def records(project):
    session = project.session()
    return {record.text: record for record in session.store.memories.stream(session.id_scope())}
