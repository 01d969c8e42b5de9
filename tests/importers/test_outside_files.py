"""What is imported from outside the repository, and who may see it."""

import json
import sqlite3
from contextlib import closing

import pytest

from superclawd_ls.importers.rule_files import project_folder
from superclawd_ls.service.transfer.imports import import_files
from support.project import Project

CLUTTER = (
    "plans/launch.md",
    "skills/pdf/SKILL.md",
    "commands/review.md",
    "plugins/cache/lint/README.md",
    "plugins/cache/lint/CLAUDE.md",
    "plugins/cache/lint/rules/style.md",
)


def homes(project):
    """Each memory's tier and whether it is bound to a repository, by its last line."""
    session = project.session()
    records = session.store.memories.stream(session.id_scope())
    return {r.text.splitlines()[-1]: (r.tier, r.repo is not None) for r in records}


@pytest.mark.parametrize(
    ("tool", "rules"), [(".claude", "CLAUDE.md"), (".codex", "AGENTS.md"), (".gemini", "GEMINI.md")]
)
@pytest.mark.parametrize("names_home", [False, True])
def test_only_rules_and_memories_leave_a_tools_folder(
    project, scratch_home, tool, rules, names_home
):
    folder, warnings = Project(scratch_home / tool), []
    for name in CLUTTER:
        folder.write(name, f"Never take {name} for a lesson.")
    folder.write("history.jsonl", '{"text": "A prompt"}')
    folder.write(rules, "Answer briefly.")
    is_entered = tool != ".codex" or not names_home  # most hidden folders are not
    expected = {"Answer briefly.": ("private", False)} if is_entered else {}
    import_files(
        project.session(warn=warnings.append), [scratch_home if names_home else folder.root]
    )
    assert homes(project) == expected
    assert ["Left out: 7 files" in warning for warning in warnings] == [True] * len(expected)


def test_a_file_in_a_tools_folder_is_taken_when_it_is_named(project, scratch_home):
    plan = Project(scratch_home).write(".claude/plans/launch.md", "Launch on a Monday.")
    import_files(project.session(), [plan.parent])
    assert homes(project) == {"Launch on a Monday.": ("private", True)}


@pytest.mark.parametrize("tier", [None, "repo"])
def test_what_comes_from_outside_is_private_unless_a_tier_is_named(
    project, scratch_home, tmp_path, tier
):
    outside = Project(tmp_path / "outside")
    entity = {"type": "entity", "name": "Ci", "entityType": "tool", "observations": ["is slow"]}
    notes = Project(project_folder(scratch_home / ".claude/projects", project.root))
    outside.write("folder/more.jsonl", '{"text": "Found in a folder"}')
    paths = [
        outside.write("notes.md", "Keep the notes short."),
        outside.write("blog/AGENTS.md", "Never publish a draft."),
        outside.write("memory.jsonl", json.dumps(entity)),
        outside.root / "folder",
        notes.write("memory/MEMORY.md", "The VPN is needed."),
    ]
    import_files(project.session(), paths, tier=tier)
    assert list(homes(project).values()) == [(tier or "private", True)] * len(paths)
    assert not any("/" in (m["source"] or "") for m in project.json("list")["memories"])


def test_a_row_from_another_folder_of_the_same_name_is_not_this_projects(project, tmp_path):
    namesake = Project(tmp_path / "other" / project.root.name)
    namesake.write("README.md", "")
    rows = [(1, "Theirs", str(namesake.root)), (2, "Ours", str(project.root)), (3, "Any", None)]
    with closing(sqlite3.connect(tmp_path / "memory.db")) as database, database:
        database.execute("CREATE TABLE memories (id, content, project_path)")
        database.executemany("INSERT INTO memories VALUES (?, ?, ?)", rows)
    import_files(project.session(), [tmp_path / "memory.db"], tier="repo")
    shared = ("repo", True)
    assert homes(project) == {"Theirs": ("private", False), "Ours": shared, "Any": shared}
