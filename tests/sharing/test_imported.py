"""Imported lessons keep their place through an export and through a person's edits."""

import json

import pytest

from superclawd_ls.model.pins import Target
from superclawd_ls.service.memories import editing
from superclawd_ls.service.transfer.following import follow_edits
from superclawd_ls.service.transfer.importing import import_files
from support.team import Team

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
        editing.attach(ann.session(), lesson, Target(glob="**"))
    elif change == "correct":
        ann.save("Restart nothing", supersedes=lesson)
    assert (len(ann.active()), elsewhere.active()) == (1, [])
