"""`superclawd check`, and what else shows an anchor's state."""

import pytest

from superclawd_ls.model.errors import InvalidInput, Refused
from superclawd_ls.model.pins import Target
from superclawd_ls.service.check.stale_anchors import check
from superclawd_ls.service.memories.edits import confirm
from support.anchoring import edit
from support.lessons import found, learn
from support.project import AUTH, Project

PATH = "src/auth.py"
REFRESH = AUTH[AUTH.index("def refresh") :]


def learn_about(project, symbol, text=None):
    target = Target(path=PATH, symbol=symbol)
    return learn(project.session(), text or f"About {symbol}", targets=(target,))


def in_doubt(project, since):
    return [memory.text for memory in check(project.session(), since).memories]


def test_it_says_when_there_is_nothing_to_check(project):
    learn(project.session(), "About any Python file", targets=(Target(glob="*.py"),))
    done = project.run("check")
    assert (done.returncode, done.stdout.split(":")[0]) == (0, "Nothing to check")


def test_findings_are_printed_as_a_compiler_would(project):
    changed, lost = learn_about(project, "is_valid"), learn_about(project, "refresh")
    assert project.run("check").stdout == "Checked 2 anchored memories: 2 current.\n"
    project.write(PATH, "import os\n" + AUTH.replace("30", "60").replace(REFRESH, ""))
    done = Project(project.root / "src").run("check")
    assert done.returncode == 1
    assert done.stdout.splitlines()[:3] == [
        f"auth.py:1: lost (refresh): About refresh [{lost.id}]",
        f"auth.py:5: changed (is_valid): About is_valid [{changed.id}]",
        "Checked 2 anchored memories: 1 lost, 1 changed.",
    ]
    assert len(project.json("check", code=1)["memories"]) == 2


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
