"""Rule files in a merge conflict, lessons that were also saved by hand, and large edits."""

import subprocess

import pytest

from superclawd_ls.model.pins import Target
from superclawd_ls.service.core.runtime import SERVER
from superclawd_ls.service.memories import edits
from superclawd_ls.service.transfer import rule_drafts
from superclawd_ls.service.transfer.file_watch import follow_edits
from superclawd_ls.service.transfer.imports import import_files
from superclawd_ls.service.transfer.undo import undo_import
from support.lessons import learn

CENTS = "Store money as integer cents, never as a float."
UTC = "Keep every timestamp in UTC until it is shown."


def active(project):
    session = project.session()
    follow_edits(session)
    return {record.text: record for record in session.store.memories.stream(session.scope())}


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("form", ["Deploy on {}s only.", "Deploy so:\n```\nship --{}\n```"])
def test_nothing_changes_until_a_conflict_is_resolved(project, style, form):
    def write(day):
        project.write("AGENTS.md", f"{CENTS}\n\n@time.md\n\n{form.format(day)}\n")

    project.write("time.md", UTC)
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    write("Monday")
    project.commit()
    project.git("branch", "theirs")
    for day in ("Tuesday", "Friday"):
        write(day)
        project.commit()
        if day == "Tuesday":
            project.git("checkout", "-q", "theirs")
    import_files(project.session(), [project.root / "CLAUDE.md"])
    before = active(project)
    merge = ["git", "-c", f"merge.conflictStyle={style}", "merge", "-"]
    assert subprocess.run(merge, cwd=project.root, capture_output=True).returncode == 1

    assert active(project) == before
    assert "merge conflict" in import_files(project.session(), []).sources[0].problem
    assert active(project) == before
    write("Sunday")
    assert ["Sunday" in text for text in active(project).keys() - {CENTS, UTC}] == [True]


def test_an_example_of_conflict_markers_is_a_lesson(project):
    example = "Never commit these:\n\n```\n<<<<<<< HEAD\n=======\n>>>>>>> main\n```"
    import_files(project.session(), [project.write("AGENTS.md", example)])
    assert list(active(project)) == [example]


@pytest.mark.parametrize("targets", [(), (Target(path="src/auth.py"),)])
def test_what_a_person_also_saved_outlasts_its_file_and_its_import(project, targets):
    import_files(project.session(), [project.write("AGENTS.md", f"{CENTS}\n\n{UTC}\n")])
    learn(project.session(), CENTS, targets=targets)
    for _ in range(2):
        undone = undo_import(project.session(), [])
        assert (undone.forgotten, undone.kept, list(active(project))) == (1, 1, [CENTS])
        import_files(project.session(), [])
    project.write("AGENTS.md", UTC)
    assert set(active(project)) == {CENTS, UTC}
    assert len(active(project)[CENTS].pins) == len(targets)


@pytest.mark.parametrize(
    "change", [{"tags": ("money",)}, {"title": "Cents"}, {"targets": (Target(path="README.md"),)}]
)
def test_undoing_keeps_a_lesson_that_a_person_added_to(project, change):
    import_files(project.session(), [project.write("AGENTS.md", f"{CENTS}\n\nUse UTC always.\n")])
    edits.edit(project.session(), active(project)[CENTS].id, edits.Changes(**change))
    project.write("AGENTS.md", f"{CENTS}\n\nUse UTC, always.\n")
    assert len(active(project)) == 2
    undo_import(project.session(), [])
    assert list(active(project)) == [CENTS]


def test_an_edit_drafts_and_writes_only_the_lessons_that_changed(project, monkeypatch):
    rules = "".join(f"- Never skip step number {n} of the release.\n" for n in range(50))
    import_files(project.session(), [project.write("AGENTS.md", rules)])
    drafted, draft = [], rule_drafts.draft
    monkeypatch.setattr(
        rule_drafts, "draft", lambda *given, **named: drafted.append(1) or draft(*given, **named)
    )
    memories = project.session().store.memories
    change = memories.latest_change()
    project.write("AGENTS.md", f"- {CENTS}\n{rules}")
    sources = [record.source for record in active(project).values()]
    assert sorted(sources) == sorted(f"AGENTS.md:{line}" for line in range(1, 52))
    assert (len(drafted), len(memories.changed_since(change))) == (1, 1)


def test_a_command_leaves_a_huge_edited_file_to_a_server_and_says_so(project):
    filler, warnings = f"<!-- {'x' * 1_000_000} -->", []
    import_files(project.session(), [project.write("AGENTS.md", f"{CENTS}\n\n{filler}\n")])
    project.write("AGENTS.md", f"{CENTS}\n\n{UTC}\n\n{filler}\n")
    follow_edits(project.session(warn=warnings.append))
    assert ["over 1 MB" in warning for warning in warnings] == [True]
    assert set(active(project)) == {CENTS}
    follow_edits(project.session(role=SERVER))
    assert set(active(project)) == {CENTS, UTC}
