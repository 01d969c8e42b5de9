import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from superclawd_ls.importers import mcp_memory, superlocalmemory
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.store.superlocalmemory import read_rows


def make_store(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def read(folder):
    return [
        superlocalmemory.RowReader(path, profile).read(row)
        for path, profile in superlocalmemory.find_stores(folder)
        for row in read_rows(path)
    ]


def test_rows_keep_profile_tags_dates_and_project(tmp_path):
    make_store(
        tmp_path / "memory.db",
        """PRAGMA journal_mode = WAL;
        CREATE TABLE memories (profile, tags, id, content, created_at, created_by, project_path);
        INSERT INTO memories VALUES
            ('day job', '["a", "gotcha"]', 1, 'One', '2026-03-01 00:00:00', 'mcp:x', 'C:\\shop'),
            (NULL, 'b, c', 2, CAST(x'54776fff' AS TEXT), 'soon', 'user', NULL)""",
    )
    old = "CREATE TABLE memories (id, content); INSERT INTO memories VALUES (1, 'Three')"
    make_store(tmp_path / "profiles" / "old" / "memory.db", old)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.db*")}

    one, two, three = read(tmp_path)
    assert [row.profile for row in (one, two, three)] == ["day-job", "default", "old"]
    assert (one.entry.tags, one.entry.kind) == (("a", "gotcha"), "gotcha")
    assert (one.entry.created_at, one.project_name) == (1772323200, "shop")
    assert (one.entry.origin, two.entry.origin) == ("assistant", "human")
    assert (two.entry.text, two.entry.tags, two.entry.created_at) == ("Two\ufffd", ("b", "c"), None)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.db*")} == before


@pytest.mark.parametrize(
    "columns", ["memory_id, full_content", "original_memory_id, compressed_content"]
)
def test_compressed_rows_get_their_original_back(tmp_path, columns):
    make_store(
        tmp_path / "memory.db",
        f"""CREATE TABLE memories (id, content, tier); CREATE TABLE memory_archive (id, {columns});
        INSERT INTO memories VALUES (1, 'cut', 2), (2, 'cut', 3), (3, '{{"bullets": ["a"]}}', 3),
            (4, '[COMPACTED] Key entities: x', 1);
        INSERT INTO memory_archive VALUES (8, 1, 'Archived'), (9, 4, 'Compacted')""",
    )
    (tmp_path / "cold-storage").mkdir()
    cold = json.dumps([{"id": 2, "full_content": "Cold"}, {"id": 3, "full_content": None}])
    (tmp_path / "cold-storage/archive-2026-01.json.gz").write_bytes(gzip.compress(cold.encode()))
    assert [row.entry.text for row in read(tmp_path)] == ["Archived", "Cold", "- a", "Compacted"]


def test_another_kind_of_file_is_named_as_such(tmp_path):
    make_store(tmp_path / "other.db", "CREATE TABLE notes (text)")
    (tmp_path / "junk.db").write_text("not a database, but long enough to have a header" * 9)
    for name in ("other.db", "junk.db"):
        with pytest.raises(InvalidInput, match=rf"{name} is not a.* SuperLocalMemory 2 store"):
            read(tmp_path / name)


def test_the_memory_servers_graph_becomes_facts(tmp_path):
    records = [
        {
            "type": "entity",
            "name": "API",
            "entityType": "service",
            "observations": ["Is slow", " "],
        },
        {"type": "entity", "name": "Redis", "entityType": "cache", "observations": []},
        {"type": "note"},
        {"type": "relation", "from": "API", "to": "Redis", "relationType": "caches_in"},
    ]
    path = tmp_path / "memory.json"
    path.write_text("\n\n".join(map(json.dumps, records)))
    assert mcp_memory.is_graph(path)
    assert [(entry.text, entry.tags) for _, entry in mcp_memory.read_entries(path)] == [
        ("API: Is slow", ("service",)),
        ("Redis: cache", ("cache",)),
        ("API caches in Redis", ()),
    ]
    path.write_text('{"type": "entity", "name": "A"}\n{"type": "relation", "from": "A"}')
    with pytest.raises(InvalidInput, match='line 2: "relationType" is missing'):
        list(mcp_memory.read_entries(path))
