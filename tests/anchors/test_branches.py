"""State belongs to the checkout."""

import os

import msgspec
import pytest

from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.model.pins import Pin, Target
from superclawd_ls.service.memories.anchor_edits import attach
from support.anchoring import Pinned, edit
from support.project import AUTH, Project

PATH = "src/auth.py"
REVOKE = "\n\ndef revoke(token):\n    store.delete(token.id)\n    audit('revoked', token.owner)\n"


def switch(project, *arguments):
    project.git("switch", "--quiet", *arguments)


def clone_of(project):
    clone = Project(project.root.with_name("clone"))
    project.git(
        "clone", "--quiet", "--no-local", "--single-branch", "-b", "main", ".", str(clone.root)
    )
    return clone


def drop_unreachable_commits(project):
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "--quiet", "--prune=now")


def test_code_of_another_branch_is_elsewhere_until_it_is_merged(project):
    switch(project, "-c", "feature")
    project.write(PATH, AUTH.replace("30", "60") + REVOKE)
    project.write("new.py", "print('new')\n")
    names = ("revoke", "is_valid")
    pins = [Pinned(project, "new.py"), *(Pinned(project, PATH, symbol=name) for name in names)]
    project.commit()
    pins += [Pinned(project, "new.py"), *(Pinned(project, PATH, symbol=name) for name in names)]
    teammate = clone_of(project)
    switch(project, "main")
    assert {pinned.state(where) for pinned in pins for where in (project, teammate)} == {
        "elsewhere"
    }

    project.git("merge", "--squash", "feature")
    project.commit("Squashed")
    project.git("branch", "--quiet", "-D", "feature")
    drop_unreachable_commits(project)
    assert {pinned.state() for pinned in pins} == {"current"}

    project.write(PATH, AUTH.replace("30", "90"))
    (project.root / "new.py").unlink()
    project.commit()
    assert [pinned.state() for pinned in pins] == ["lost", "lost", "changed"] * 2


def test_code_that_was_pinned_before_its_branch_was_made(project):
    project.write(PATH, AUTH + REVOKE)
    pinned = Pinned(project, PATH, symbol="revoke")
    switch(project, "-c", "feature")
    project.commit()
    switch(project, "main")
    assert pinned.state() == "elsewhere"


def test_code_that_was_never_committed_is_lost_only_where_it_was_written(project):
    project.write(PATH, AUTH + REVOKE)
    pinned = Pinned(project, PATH, symbol="revoke")
    project.write(PATH, AUTH)
    assert (pinned.state(), pinned.state(clone_of(project))) == ("lost", "elsewhere")


def test_old_code_that_was_pinned_on_a_branch_can_be_lost_on_main(project):
    switch(project, "-c", "feature")
    project.commit("Unrelated")
    pinned = Pinned(project, PATH, symbol="refresh")
    switch(project, "main")
    project.write(PATH, AUTH[: AUTH.index("def refresh")])
    project.commit()
    assert pinned.state() == "lost"


@pytest.mark.parametrize(
    "left",
    [AUTH.partition("def refresh")[0], AUTH.replace("lock", "guard")],
    ids=["lost", "changed"],
)
@pytest.mark.parametrize("by_edit", [False, True])
def test_attaching_on_one_branch_leaves_the_other_current(project, left, by_edit):
    def anchors():
        (memory,) = project.json("list")["memories"]
        return [(anchor["symbol"], anchor["state"]) for anchor in memory["anchors"]]

    memory = project.remember("Hold the lock", "--file", PATH, "--symbol", "refresh")["id"]
    switch(project, "-c", "feature")
    project.write(PATH, left + REVOKE)
    project.commit()
    if by_edit:
        project.json("edit", memory, "--file", PATH, "--symbol", "revoke")
    else:
        attach(project.session(), memory, Target(path=PATH, symbol="revoke"))
    assert anchors() == [("revoke", "current")]
    switch(project, "main")
    assert anchors() == [("refresh", "current")]


def test_confirming_on_one_branch_leaves_the_other_current(project):
    pinned = Pinned(project, PATH, symbol="is_valid")
    switch(project, "-c", "feature")
    for margin in range(31, 40):
        edit(project, PATH, str(margin - 1), str(margin))
        assert pinned.state() == "changed"
        pinned.confirm()
        assert pinned.state() == "current"
    project.commit()
    switch(project, "main")
    assert pinned.state() == "current"
    edit(project, PATH, "30", "5")
    assert pinned.state() == "changed"


def test_a_move_is_followed_when_the_pinned_commit_is_gone(project):
    project.write(PATH, AUTH + REVOKE)
    project.commit()
    pinned = Pinned(project, PATH, symbol="revoke")
    project.write(PATH, AUTH)
    project.write("src/admin.py", REVOKE.replace("revoke(", "withdraw("))
    project.git("add", "--all")
    project.git("commit", "--quiet", "--amend", "-m", "Amended")
    drop_unreachable_commits(project)
    assert pinned.now() == ("current", "src/admin.py", "def withdraw(token):")
    (project.root / "src/admin.py").unlink()
    assert pinned.state() == "lost"


def test_a_binary_file_that_a_branch_removes_is_lost(project):
    project.write("logo.png", b"\x89PNG\0")
    project.commit()
    pinned = Pinned(project, "logo.png")
    switch(project, "-c", "feature")
    project.git("rm", "--quiet", "logo.png")
    assert pinned.state() == "lost"


def test_files_that_were_only_touched_are_no_changes_and_the_index_is_left_alone(project):
    commit, history = project.git("rev-parse", "HEAD"), Checkout(project.root).history
    edit(project, PATH, "30", "60")
    project.commit()
    for path in (PATH, "README.md"):
        os.utime(project.root / path, (1, 1))
    index = (project.root / ".git/index").read_bytes()
    assert history.changes_since(commit, history.uncommitted()) == {PATH: PATH}
    assert history.removed_since(commit) == set()
    assert (project.root / ".git/index").read_bytes() == index


def test_a_server_makes_use_of_a_pins_commit_once_it_is_fetched(project):
    project.write(PATH, AUTH + REVOKE)
    project.commit()
    teammate = clone_of(project)
    project.commit("Later")
    pin, checkout = Pinned(project, PATH, symbol="revoke").pin, Checkout(teammate.root)
    teammate.write(PATH, AUTH)
    teammate.write("admin.py", REVOKE.replace("revoke(token)", "withdraw(token, why)"))
    assert checkout.locate([pin])[0].anchor.state == "lost"  # it might be an old look-alike
    teammate.git("fetch", "--quiet")
    assert checkout.locate([pin])[0].anchor.path == "admin.py"


def test_a_pin_travels_to_a_clone(project):
    pinned, teammate = Pinned(project, PATH, "margin = 30"), clone_of(project)
    pinned.pin = msgspec.json.decode(msgspec.json.encode(pinned.pin.shareable()), type=Pin)
    teammate.write(PATH, "import os\n" + AUTH)
    anchor = pinned.placement(teammate).anchor
    assert (anchor.state, anchor.start_line) == ("current", 6)


def test_no_code_travels_from_what_git_does_not_track(project):
    project.write(".gitignore", "local.py\n")
    project.write("local.py", REVOKE)
    (project.root / "link.py").symlink_to("local.py")
    project.commit()
    project.write("draft.py", REVOKE)
    for path in ("local.py", "link.py", "draft.py"):
        pinned = Pinned(project, path, symbol="revoke")
        pinned.confirm()
        sent = pinned.pin.shareable()
        assert sent == sent.shareable() == Pin(path=path, start_line=3, end_line=5, untracked=True)
    assert Checkout(clone_of(project).root).locate([sent])[0].anchor.state == "elsewhere"
