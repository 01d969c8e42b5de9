"""Anchored code, and all that is derived from it, goes only to a remote that already holds it."""

import pytest

from superclawd_ls.model.pins import Target
from superclawd_ls.service.memories import anchor_edits
from support.project import AUTH
from support.team import REPO_REF, Remote, settle

LAUNCH = "def unannounced():\n    codename = 'november'\n    return codename\n"
ON_LAUNCH = (Target(path="src/auth.py", symbol="unannounced"),)
ON_MARGIN = (Target(path="src/auth.py", start_line=5, end_line=5),)


def memories_on(remote, ref=REPO_REF):
    return remote.git("log", "--patch", ref)


def uncommitted(ann):
    pass


def on_an_unpushed_branch(ann):
    ann.git("switch", "--quiet", "--create", "launch")
    ann.commit()


def under_skip_worktree(ann):
    ann.git("update-index", "--skip-worktree", "src/auth.py")
    ann.push()


def encrypted(ann):
    ann.git("config", "filter.crypt.clean", "tr a-z n-za-m")
    ann.write(".gitattributes", "src/auth.py filter=crypt\n")
    ann.push()


def pushed_elsewhere(ann):
    ann.git("remote", "add", "own", Remote.create(ann.root.with_name("own.git")).url)
    ann.push("own", "main")


def behind_a_stale_tracking_branch(ann):
    ann.commit()
    ann.git("update-ref", "refs/remotes/origin/main", "HEAD")


def behind_a_replaced_commit(ann):
    ann.git("checkout", "--quiet", "--orphan", "history")
    ann.commit()
    ann.git("replace", "--graft", "origin/main", "HEAD")


@pytest.mark.parametrize(
    "hide",
    [
        *(uncommitted, on_an_unpushed_branch, under_skip_worktree, encrypted, pushed_elsewhere),
        *(behind_a_stale_tracking_branch, behind_a_replaced_commit),
    ],
)
def test_code_that_the_remote_lacks_stays_here(team, ann, hide):
    ann.write("src/auth.py", AUTH + LAUNCH)
    hide(ann)
    ann.save("Mind this", targets=ON_LAUNCH)
    assert ann.sync().sent == 1
    assert not [w for w in ("unannounced", "codename", "november") if w in team.origin.everything()]
    assert ann.held() == {"code": 1}


def test_it_follows_once_it_is_pushed(team, ann):
    ann.write("src/auth.py", AUTH + LAUNCH)
    ann.save("Mind this", targets=ON_LAUNCH)
    ann.sync()
    assert "is not pushed yet" in ann.run("status").stdout
    ann.push()
    assert (ann.sync().sent, ann.sync().sent, ann.held()) == (1, 0, {})
    assert "november" in memories_on(team.origin)


def test_pushed_lines_tell_nothing_of_their_unpushed_surroundings(team, ann):
    ann.write("src/auth.py", AUTH.replace("is_valid(token)", "is_valid(token, codename)"))
    ann.save("Keep the margin", targets=ON_MARGIN)
    ann.sync()
    assert "margin = 30" in memories_on(team.origin)
    assert "codename" not in team.origin.everything()


def test_only_the_pushed_versions_of_a_pin_go(team, ann, bob):
    memory = ann.save("Keep the margin", targets=ON_MARGIN)
    settle(ann, bob)
    for value in ("30 + november", "31"):
        ann.write("src/auth.py", AUTH.replace("30", value))
        anchor_edits.confirm(ann.session(), [memory])
        assert ann.sync().sent == 0
    ann.push()
    settle(ann, bob)
    assert "margin = 31" in memories_on(team.origin)
    assert "november" not in team.origin.everything()
    assert bob.memories()[memory].anchors[0].start_line == 5


@pytest.mark.parametrize("options", [(), ("--depth=1",)])
def test_a_clone_that_is_behind_its_remote_sends_what_both_have(team, options):
    ann = team.member("ann", *options)
    with team.origin.by_hand("refs/heads/main") as tree:
        tree.write("later.txt", "A commit that Ann has not fetched")
    objects = set((ann.root / ".git").rglob("*"))
    ann.save("Keep the margin", targets=ON_MARGIN)
    ann.sync()
    assert "margin = 30" in memories_on(team.origin)
    assert set((ann.root / ".git").rglob("*")) == objects


def test_code_that_one_remote_had_does_not_follow_to_another(ann, bob, tmp_path):
    bob.save("Keep the margin", targets=ON_MARGIN)
    settle(bob, ann)
    other = Remote.create(tmp_path / "other.git")
    assert ann.share(other.url).sent == 1
    assert "margin = 30" not in other.everything()


def test_a_workspace_gets_no_code_and_teammates_still_see_it_change(workspace, ann, bob):
    memory = ann.save("Keep the margin", tier="team", targets=ON_MARGIN)
    ann.join(workspace)
    bob.join(workspace)
    assert not [word for word in ("= 30", "is_valid", "token") if word in workspace.everything()]

    bob.write("src/auth.py", "import os\n" + AUTH.replace("30", "0"))
    [anchor] = bob.memories()[memory].anchors
    assert (anchor.start_line, anchor.symbol, anchor.state) == (6, "is_valid", "changed")
    assert (bob.sync().sent, ann.sync().received) == (0, 0)


@pytest.mark.parametrize(
    "source", ["/srv/clients/acme/notes.md:3", "~/acme/notes.md:3", "C:\\acme corp\\notes.md:3"]
)
def test_a_source_outside_the_checkout_goes_by_its_name(team, ann, bob, source):
    memory = ann.save("Mind this", source=source)
    settle(ann, bob)
    bob.edit(memory, "Mind this one")
    settle(bob, ann)
    assert "acme" not in team.origin.everything()
    assert (ann.memories()[memory].source, bob.memories()[memory].source) == (source, "notes.md:3")


def test_an_anchor_on_an_empty_file_does_not_wait_for_its_code(ann):
    ann.write("src/__init__.py", "")
    ann.push()
    ann.save("Keep this file empty", targets=(Target(path="src/__init__.py"),))
    assert (ann.sync().sent, ann.held()) == (1, {})
