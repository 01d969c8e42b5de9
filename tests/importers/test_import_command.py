"""`superclawd import` and `export`, as a user runs them."""

import json
import os
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from superclawd_ls.importers.rule_files import project_folder
from superclawd_ls.service.transfer.imports import import_files
from support.project import Project, days_ago

CENTS = "Store money as integer cents, never as a float."
TERSE = "Answer me briefly, and leave out the summary."


def memories(project, *arguments, **options):
    return {m["text"]: m for m in project.json("list", *arguments, **options)["memories"]}


def places(memory):
    return [anchor["symbol"] or anchor["path"] or anchor["glob"] for anchor in memory["anchors"]]


@pytest.fixture
def elsewhere(tmp_path):
    return Project.create(tmp_path / "blog")


def test_without_a_path_it_finds_the_rule_files(project, elsewhere):
    nested = "Handlers return errors and never raise them."
    project.write("AGENTS.md", CENTS)
    project.write("src/CLAUDE.md", nested)
    project.write("CLAUDE.local.md", TERSE)
    project.write("docs/guide.md", "This guide is for customers and holds no rules.")
    assert project.json("import --tier team")["imported"] == 3
    found = memories(project)
    assert {text: (m["tier"], m["source"], places(m)) for text, m in found.items()} == {
        CENTS: ("team", "AGENTS.md:1", []),
        nested: ("team", "src/CLAUDE.md:1", ["src/**"]),
        TERSE: ("private", "CLAUDE.local.md:1", []),
    }
    session = project.session()
    assert len({r.created_at for r in session.store.memories.stream(session.scope())}) == 1
    assert elsewhere.texts() == []


def test_named_files_and_symbols_that_exist_become_anchors(project):
    expected = {
        "Never log a token anywhere in auth.py.": ["src/auth.py"],
        "Call `is_valid()` before every request is sent.": ["is_valid"],
        "In `src/auth.py`, `refresh` must hold the lock.": ["refresh"],
        "Run the `refresh` job after you change `src/gone.py` or `no_such_name`.": [],
        "The original is at https://example.com/src/auth.py for now.": [],
    }
    project.write("AGENTS.md", "\n\n".join(expected))
    project.json("import")
    assert {text: places(memory) for text, memory in memories(project).items()} == expected


def test_a_dry_run_tells_what_the_real_one_does(project):
    project.write("notes/a.md", f"{CENTS}\n\n{TERSE}")
    project.write("notes/b.md", CENTS)
    project.write("notes/c.jsonl", json.dumps({"text": CENTS}) + '\n{"text": "Ship small."}')
    project.write("notes/log.jsonl", '{"level": "info"}')
    preview = project.run("import", "--dry-run", "notes").stdout
    assert CENTS.rstrip(".") in preview
    assert 'log.jsonl\t⚠ skipped: line 1: "text" is missing' in preview
    assert preview.endswith("Would import 3 memories; 3 skipped.\n")
    assert project.texts() == []
    assert project.run("import", "notes").stdout.endswith("Imported 3 memories; 3 skipped.\n")


def test_a_fault_in_a_named_file_stops_everything(project):
    project.write("good.md", CENTS)
    project.write("bad.jsonl", '{"text": "Ship small."}\n{"text": 5}')
    project.write("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\0")
    assert "bad.jsonl, line 2" in project.fails("import", "good.md", "bad.jsonl")
    assert "binary" in project.fails("import", "good.md", "photo.png")
    assert "does not exist" in project.fails("import", "good.md", "missing.md")
    assert project.texts() == []


def test_links_and_includes_never_leave_the_repository(project, tmp_path):
    for name in ("secret.md", "plans.md"):
        (tmp_path / name).write_text("The launch is on the ninth of May.")
    (tmp_path / "secret.jsonl").write_text('{"text": "The launch is in May."}')
    project.write("AGENTS.md", f"{CENTS}\n\n@../plans.md\n")
    (project.root / "CLAUDE.md").symlink_to(tmp_path / "secret.md")
    (project.root / "more.jsonl").symlink_to(tmp_path / "secret.jsonl")
    assert project.run("import").stdout.count("leads outside the repository") == 2
    project.json("import", ".")
    assert "leads outside" in project.fails("import", "CLAUDE.md")
    assert not any("launch" in text for text in project.texts())


def test_personal_files_are_skipped_when_private_memory_is_off(project):
    project.write("CLAUDE.local.md", TERSE)
    report = project.json("import", env={"SUPERCLAWD_PRIVATE_MEMORY": "0"})
    assert (report["imported"], report["skipped"]) == (0, 1)
    assert "private memory is switched off" in report["sources"][0]["problem"]


def test_the_users_own_file_applies_and_is_followed_everywhere(project, elsewhere, scratch_home):
    own = Project(scratch_home).write(".claude/CLAUDE.md", TERSE)
    project.json("import", own)
    memory = memories(elsewhere)[TERSE]
    assert (memory["tier"], memory["source"]) == ("private", "~/.claude/CLAUDE.md:1")
    own.write_text(CENTS)
    assert elsewhere.texts() == [CENTS]


def test_auto_memory_keeps_its_types_and_dates_and_starts_a_new_clock(project, tmp_path):
    folder = Project(tmp_path / "memory")
    folder.write("MEMORY.md", "- [Style](style.md)\n- [Money](money.md)\n")
    folder.write("style.md", f"---\nname: Style\ntype: feedback\n---\n{TERSE}")
    folder.write("money.md", f"---\ntype: project\nmodified: 2020-01-05\n---\n{CENTS}")
    project.json("import", folder.root)
    found = memories(project)
    assert {text: (m["tier"], m["origin"]) for text, m in found.items()} == {
        TERSE: ("private", "assistant"),
        CENTS: ("private", "assistant"),
    }
    assert found[CENTS]["created_at"].startswith("2020-01-05")


@pytest.mark.parametrize(
    ("place", "named"),
    [(".claude/projects", ".claude/projects"), (".claude/projects", ".claude"), ("copy", "copy")],
)
def test_of_the_notes_on_every_project_only_this_ones_are_taken(
    project, elsewhere, scratch_home, place, named
):
    ours, theirs = (
        Project(project_folder(scratch_home / place, each.root)) for each in (project, elsewhere)
    )
    ours.write("memory/MEMORY.md", CENTS)
    ours.write("talk.jsonl", '{"text": "Said in passing"}')
    theirs.write("memory/MEMORY.md", TERSE)
    assert "1 other project" in project.run("import", scratch_home / named).stderr
    assert project.texts() == [CENTS]
    project.json("import", theirs.root)
    assert project.texts() == sorted([CENTS, TERSE])


def test_superlocalmemory_keeps_profiles_and_projects_apart(project, elsewhere, tmp_path):
    store = tmp_path / "old" / "memory.db"
    store.parent.mkdir()
    columns = "id, content, tags, profile, project_path, created_at"
    rows = [
        (1, CENTS, '["money"]', "default", str(elsewhere.root), "2020-01-05 09:30:00"),
        (2, TERSE, None, "default", None, None),
        (3, "Standup is at ten.", "a, b", "work", None, None),
        (4, "", None, "default", None, None),
    ]
    with closing(sqlite3.connect(store)) as database, database:
        database.execute(f"CREATE TABLE memories ({columns})")
        database.executemany("INSERT INTO memories VALUES (?, ?, ?, ?, ?, ?)", rows)
    assert project.json("import --dry-run", store.parent)["imported"] == 3
    assert "work" not in project.run("switch-profile").stdout
    report = project.json("import", store.parent)
    assert (report["imported"], report["skipped"]) == (3, 1)
    assert project.texts() == [TERSE]
    assert project.texts(env={"SUPERCLAWD_PROFILE": "work"}) == ["Standup is at ten."]
    memory = memories(elsewhere)[CENTS]
    assert (memory["tags"], memory["created_at"]) == (["money"], "2020-01-05T09:30:00Z")
    elsewhere.json("edit", memory["id"], "--text", "Store money as decimals.")
    assert project.json("import", store)["imported"] == 0


def test_every_row_of_superlocalmemory_is_private_to_its_project(project, tmp_path):
    rows = [(n, level, str(project.root), level) for n, level in enumerate(["public", "private"])]
    with closing(sqlite3.connect(tmp_path / "memory.db")) as database, database:
        database.execute("CREATE TABLE memories (id, content, project_path, access_level)")
        database.executemany("INSERT INTO memories VALUES (?, ?, ?, ?)", rows)
    project.json("import", tmp_path / "memory.db")
    homes = {text: (m["tier"], m["repo"]) for text, m in memories(project).items()}
    assert homes == {"public": ("private", "shop"), "private": ("private", "shop")}


def test_the_mcp_memory_servers_file(project):
    entity = {"type": "entity", "name": "API", "entityType": "service", "observations": ["Is slow"]}
    project.write("memory.json", json.dumps(entity))
    project.json("import", "memory.json")
    assert memories(project)["API: Is slow"]["tags"] == ["service"]


@pytest.mark.parametrize("scope", [(), ("--all",)])
def test_private_memories_keep_their_reach_through_export(project, elsewhere, tmp_path, scope):
    project.write("CLAUDE.local.md", CENTS)
    project.json("import")
    project.remember(TERSE, "--kind", "preference")
    exported, fresh = project.run("export", *scope).stdout, {"SUPERCLAWD_HOME": str(tmp_path / "h")}
    project.json("import", "-", stdin=exported, env=fresh)
    assert project.texts(env=fresh) == [TERSE, CENTS]
    assert elsewhere.texts(env=fresh) == [TERSE]


def test_an_interrupted_import_resumes(project):
    entries = [{"text": f"Lesson {n}", "created_at": days_ago(1)} for n in range(1200)]
    file = project.write("many.jsonl", "\n".join(map(json.dumps, entries)))

    @contextmanager
    def interrupting(title, total):
        def advance(steps):
            raise KeyboardInterrupt

        yield advance

    with pytest.raises(KeyboardInterrupt):
        import_files(project.session(progress=interrupting), [file])
    assert project.recall("Lesson 17")[0] == "Lesson 17"
    report = project.json("import", file)
    assert 0 < report["skipped"] < 1200
    assert len(project.texts()) == report["imported"] + report["skipped"] == 1200


def test_the_markdown_export_is_readable_and_loads_nothing(project):
    project.remember(CENTS, "--title", "Money", "--file", "src/auth.py:4-6", "--tags", "billing")
    project.remember("See ![chart](https://example.com/a.png)", "--tier", "private")
    text = project.run("export", "--format", "markdown").stdout
    assert text.startswith(f"# Memories of shop\n\n## Repo\n\n---\n\n**Money**\n\n{CENTS}\n")
    assert "tags: billing · about `src/auth.py:4-6`" in text
    assert "## Private" in text
    assert "![chart](" not in text


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not UTF-8")
def test_odd_files_cost_only_themselves(project):
    project.write("caf\udce9/AGENTS.md", TERSE)
    project.write(".cursor/rules/a.mdc", f"---\nglobs: a{{1..999}}, src/**\n---\n{CENTS}")
    (project.root / "CLAUDE.md").symlink_to("nowhere.md")
    os.mkfifo(project.root / "GEMINI.md")
    report = project.json("import")
    assert (report["imported"], report["skipped"]) == (1, 3)
    assert places(memories(project)[CENTS]) == ["src/**"]


def test_two_imports_at_once_store_each_lesson_once(project):
    project.write("AGENTS.md", "\n\n".join(f"Queue {n} is drained at night." for n in range(600)))
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(project.json, ["import", "import"]))
    assert sum(report["imported"] for report in reports) == len(project.texts()) == 600
    assert project.json("import --undo --yes")["forgotten"] == 600


def test_stdin_is_called_by_its_name(project):
    [source] = project.json("import", "-", stdin='{"text": "Piped"}')["sources"]
    assert source["name"] == "stdin"
    assert "stdin, line 1" in project.fails("import", "-", stdin="{")
