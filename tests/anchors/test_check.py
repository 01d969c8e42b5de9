"""`superclawd check`, and what else shows an anchor's state."""

import pytest

from superclawd_ls.model.errors import InvalidInput, Refused
from superclawd_ls.model.pins import Target
from superclawd_ls.service.check import check, follow_doubts
from superclawd_ls.service.memories.anchor_edits import confirm
from superclawd_ls.service.memories.lifecycle import restore, retire
from support.anchoring import edit
from support.lessons import found, learn
from support.project import AUTH

PATH = "src/auth.py"
REFRESH = AUTH[AUTH.index("def refresh") :]


def learn_about(project, symbol, text=None):
    target = Target(path=PATH, symbol=symbol)
    return learn(project.session(), text or f"About {symbol}", targets=(target,))


def in_doubt(project, since):
    return [memory.text for memory in check(project.session(), since).memories]


def test_confirm_accepts_changed_code_but_not_lost_code(project):
    changed, lost = learn_about(project, "is_valid"), learn_about(project, "refresh")
    project.write(PATH, AUTH.replace("30", "60").replace(REFRESH, ""))
    assert {memory.id for memory in check(project.session()).stale} == {changed.id, lost.id}
    with pytest.raises(Refused, match="is gone"):
        confirm(project.session(), [changed.id, lost.id])
    confirm(project.session(), [changed.id])
    assert [memory.id for memory in check(project.session()).stale] == [lost.id]


def test_since_leaves_out_what_was_stale_before(project):
    learn_about(project, "is_valid"), learn_about(project, "refresh")
    edit(project, PATH, "30", "60")
    project.commit()
    project.git("switch", "--quiet", "-c", "feature")
    edit(project, PATH, "import time", "import os\nimport time")
    assert in_doubt(project, "main") == []
    edit(project, PATH, REFRESH, "")
    assert in_doubt(project, "main") == ["About refresh"]
    project.commit()
    assert in_doubt(project, "HEAD") == []
    edit(project, PATH, "60", "90")
    assert in_doubt(project, "HEAD") == ["About is_valid"]
    assert in_doubt(project, "main") == ["About refresh", "About is_valid"]


def test_since_sees_a_deleted_file_and_code_that_the_branch_wrote(project):
    learn(project.session(), "About the readme", targets=(Target(path="README.md"),))
    project.git("switch", "--quiet", "-c", "feature")
    project.write(PATH, AUTH + "\n\ndef revoke(token):\n    store.delete(token)\n")
    project.commit()
    learn_about(project, "revoke")
    project.write(PATH, AUTH)
    (project.root / "README.md").unlink()
    project.commit()
    assert in_doubt(project, "main") == ["About the readme", "About revoke"]
    assert in_doubt(project, "HEAD") == []


@pytest.mark.parametrize("revision", ["nowhere", "--output=x", ""])
def test_since_needs_a_commit(project, revision):
    with pytest.raises(InvalidInput, match="git knows no commit"):
        check(project.session(), revision)


def test_a_stale_memory_ranks_lower(project):
    learn_about(project, "refresh", "Tokens expire after an hour")
    learn_about(project, "is_valid", "Tokens expire")
    assert found(project.session(), "tokens expire")[0] == "Tokens expire"
    edit(project, PATH, "30", "60")
    assert found(project.session(), "tokens expire")[0] == "Tokens expire after an hour"


def test_a_server_looks_into_a_lesson_that_arrives_between_commits(project):
    lesson = learn(project.session(), "Call `is_valid` first")
    retire(project.session(), lesson.id)
    edit(project, PATH, "is_valid", "is_fresh")
    project.commit()
    session = project.session()
    assert not follow_doubts(session)
    restore(session, lesson.id)
    assert follow_doubts(session)


def test_many_old_files_are_read_at_once(project):
    project.write("with space.py", "one\n\ntwo")
    project.commit()
    history = project.session().checkout.history
    paths = ["no such file", "src", "with space.py", PATH]
    texts = history.texts_at(history.resolve("HEAD"), paths)
    assert texts == {"with space.py": "one\n\ntwo", PATH: AUTH}
