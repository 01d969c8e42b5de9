"""Imported lessons keep their place through an export and through a person's edits."""

import json

import pytest

from superclawd_ls.model.pins import Target
from superclawd_ls.service.memories import anchor_edits
from superclawd_ls.service.transfer.file_watch import follow_edits
from superclawd_ls.service.transfer.imports import import_files
from support.team import Team, settle

LINT = "Always run the linter before you push a branch."
LINT_EDITED = "Always run the linter and the tests before you push a branch."
NOTE = "Restart the worker after every change to src/auth.py by hand."


@pytest.fixture
def author(team):
    author = team.member("author", sharing=False)
    author.write("AGENTS.md", f"- {LINT}\n")
    author.commit()
    author.git("push", "--quiet", "origin", "HEAD")
    import_files(author.session(), [])
    return author


def restored(member, export):
    import_files(member.session(), [member.write("../export.jsonl", export)])
    return member


@pytest.mark.parametrize("options", [(), ("--all",)])
def test_restored_lessons_of_a_tracked_file_are_not_synced(team, author, options):
    ann = restored(team.member("ann"), author.run("export", *options).stdout)
    assert ann.active() == [LINT]
    assert ann.sync().sent == 0


def test_an_import_after_a_restore_catches_up_with_the_file_and_follows_it(team, author):
    ann = restored(team.member("ann"), author.run("export").stdout)
    ann.write("AGENTS.md", f"- {LINT_EDITED}\n")
    import_files(ann.session(), [])
    assert {m.id: m.text for m in ann.memories().values()} == dict.fromkeys(
        author.memories(), LINT_EDITED
    )
    ann.write("AGENTS.md", f"- {LINT}\n")
    follow_edits(ann.session())
    assert ann.active() == [LINT]


def test_an_export_cannot_have_a_file_read(team, author):
    ann = team.member("ann")
    ann.write("diary.md", "Nobody else is meant to read this page.\n")
    line = json.loads(author.run("export").stdout.replace("AGENTS.md", "diary.md"))
    restored(ann, json.dumps(line))
    import_files(ann.session(), [ann.write("other.md", f"{NOTE}\n")])
    follow_edits(ann.session())
    assert ann.active() == [LINT, NOTE]


def test_in_another_repository_they_are_ordinary_memories(author, tmp_path):
    stranger = Team(tmp_path, "blog").member("stranger")
    assert restored(stranger, author.run("export").stdout).sync().sent == 1


@pytest.mark.parametrize("change", ["detach", "attach everywhere", "correct", "make private"])
def test_a_private_lesson_of_a_projects_file_stays_with_it(team, tmp_path, change):
    ann, elsewhere = team.member("ann"), Team(tmp_path, "blog").member("ann", sharing=False)
    if change == "make private":
        import_files(ann.session(), [ann.write("notes.md", f"- {LINT}\n")])
    else:
        import_files(ann.session(), [ann.write("CLAUDE.local.md", f"- {NOTE}\n")])
    [lesson] = ann.memories()
    ann.edit(lesson, tier="private", targets=())
    if change == "attach everywhere":
        anchor_edits.attach(ann.session(), lesson, Target(glob="**"))
    elif change == "correct":
        ann.save("Restart nothing", supersedes=lesson)
    assert (len(ann.active()), elsewhere.active()) == (1, [])


@pytest.mark.parametrize("ignored", [False, True])
@pytest.mark.parametrize("block", ["```sh\nrm -r hush\n```", "    rm -r hush"])
def test_no_code_block_leaves_a_file_that_git_does_not_track(team, ignored, block):
    ann = team.member("ann", sharing=False)
    ann.write(".gitignore", "notes.md\n" if ignored else "")
    notes = ann.write("notes.md", f"{LINT}\n\n## Cleaning\n\nClean up with:\n\n{block}\n")
    assert import_files(ann.session(), [notes], tier="repo").imported == 2
    shared = ann.json("share", "--yes")
    assert (shared["sent"], shared["with_untracked_code"]) == (1, 1)
    assert [memory["text"] for memory in shared["memories"]] == [LINT]
    assert shared["sharing"]["pending"] == 0
    assert "commit the file" in ann.fails("approve", *ann.memories())
    assert "hush" not in team.origin.everything()


def test_nor_does_it_leave_as_the_losing_text_of_a_conflict(team, ann, bob):
    import_files(ann.session(), [ann.write("notes.md", f"{LINT}\n")])
    settle(ann, bob)
    bob.edit(*bob.memories(), LINT_EDITED)
    bob.sync()
    import_files(ann.session(), [ann.write("notes.md", f"{LINT}\n\n```\nhush\n```\n")])
    ann.sync()
    assert len(ann.review().conflicts) == 1
    assert "hush" not in team.origin.everything()


def test_notes_from_outside_are_shared_only_if_asked_and_without_their_path(team, ann):
    notes = ann.write("../outer/notes.md", f"{LINT}\n\n```\nmake lint\n```\n")
    import_files(ann.session(), [notes])
    assert ann.sync().sent == 0
    import_files(ann.session(), [notes], tier="repo")
    assert ann.sync().sent == 1
    notes.write_text("Other words altogether, for the weekend.")
    import_files(ann.session(), [notes])
    ann.sync()
    assert "notes.md" in team.origin.everything()
    assert "outer" not in team.origin.everything()


def test_a_declined_memory_is_still_declined_after_an_export(team, ann):
    ann.json("decline", ann.save(NOTE))
    laptop = restored(team.member("laptop"), ann.run("export").stdout)
    assert laptop.sync().sent == 0
    assert [memory.declined for memory in laptop.memories().values()] == [True]


def test_indented_code_under_a_list_item_stays_too(team, ann):
    notes = ann.write("notes.md", f"- {LINT}\n- Always clean up like so:\n\n      rm -r hush\n")
    assert import_files(ann.session(), [notes]).imported == 2
    assert ann.sync().sent == 1
    assert "hush" not in team.origin.everything()


@pytest.mark.parametrize("change", [("lock",), ("edit", "--text", "Now:\n```\nrm -r hush\n```")])
def test_code_that_outlasts_an_undone_import_stays_too(team, ann, change):
    notes = ann.write("notes.md", "Clean up with:\n\n```\nrm -r hush\n```\n")
    import_files(ann.session(), [notes])
    [kept] = ann.memories()
    ann.json(*change, kept)
    ann.write("notes.md", f"{notes.read_text()}\n# Style\n{LINT}\n")
    import_files(ann.session(), [notes])
    assert ann.json("import", "--undo", "--yes") == {
        "files": ["notes.md"],
        "forgotten": 1,
        "kept": 1,
    }
    assert ann.sync().sent == 0
    assert restored(team.member("laptop"), ann.run("export").stdout).sync().sent == 0
    assert ann.json("import", "--undo", "--yes")["files"] == []
    assert import_files(ann.session(), [notes]).imported == 1
    assert ann.sync().sent == 1
    assert "hush" not in team.origin.everything()
