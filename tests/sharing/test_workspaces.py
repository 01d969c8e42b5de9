"""Team memories on the default branch, and agent memories on a ref that all can push."""

import shutil

import pytest

from superclawd_ls.model.actor import Actor
from superclawd_ls.model.pins import Target
from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories import lifecycle
from superclawd_ls.service.review import verdicts
from support.team import Remote, Team, settle

MAIN = "refs/heads/main"
REVIEWER = Actor("assistant", "reviewer")


@pytest.fixture
def joined(workspace, ann, bob):
    """Ann maintains the workspace, and Bob is a member."""
    workspace.protect_main(ann)
    ann.join(workspace)
    bob.join(workspace)


def test_the_codes_own_remote_is_no_workspace(team, ann):
    ann.save("Review within a day", tier="team")
    before = team.origin.git("rev-parse", "main")
    for name in (team.origin.url, "origin"):
        assert "repository of its own" in ann.fails("workspace join", "--yes", name)
    assert team.origin.git("rev-parse", "main") == before


def test_joining_shows_what_moves_and_reaches_other_repositories(workspace, ann, tmp_path):
    ann.save("Review within a day", tier="team", targets=(Target(path="src/auth.py"),))
    ann.save("Check the tests first", REVIEWER, kind="role")
    ann.save("Only about the shop")
    assert "--yes" in ann.fails("workspace join", workspace.url)
    assert ann.json("status")["workspace"] is None

    moved = ann.json("workspace join", workspace.url, "--yes", "--auto")["memories"]
    assert [m["tier"] for m in moved] == ["team", "agent"]
    assert len(workspace.files(MAIN)) == len(workspace.files("refs/superclawd/agents")) == 1

    cat = Team(tmp_path, "blog").member("cat")
    cat.join(workspace)
    assert cat.active() == ["Check the tests first", "Review within a day"]
    [rule] = cat.json("list", "--tier", "team")["memories"]
    assert (rule["workspace"], rule["anchors"][0]["state"]) == ("acme", "elsewhere")
    assert cat.sync().sent == 0


def test_a_refused_push_says_why_and_keeps_the_text(workspace, joined, ann, bob):
    bob.save("Bob's proposal", tier="team")
    verdicts.approve(bob.session(), [bob.save("Check the tests first", REVIEWER, kind="role")])
    ann.save("Ann's rule", tier="team")
    ann.sync()

    [error] = bob.json("sync", code=1)["errors"]
    assert "main is protected" in error
    assert bob.active() == ["Ann's rule", "Bob's proposal", "Check the tests first"]
    assert "main is protected" in bob.run("status").stdout
    assert (bob.sharing().pending, bob.sharing().last_error) == (1, error)
    ann.sync()
    assert ann.active() == ["Ann's rule", "Check the tests first"]

    workspace.protect_main(bob)
    assert bob.sync().sharing.last_error is None
    assert ann.sync().received == 1


def test_refused_changes_can_be_discarded(joined, ann, bob):
    edited, forgotten = ann.save("One", tier="team"), ann.save("Two", tier="team")
    settle(ann, bob)
    bob.edit(edited, "One, changed")
    forget(bob.session(), forgotten)
    bob.save("Three", tier="team")
    bob.sync(fails=True)

    assert bob.json("sync", "--discard")["sharing"]["pending"] == 0
    assert bob.active() == ["One", "Three", "Two"]
    assert "One, changed" in bob.past_texts(edited)
    assert [memory.text for memory in bob.memories().values() if memory.declined] == ["Three"]
    [marked] = [line for line in bob.run("list").stdout.splitlines() if "Not shared" in line]
    assert "Three" in marked


def test_files_written_by_hand_are_followed(workspace, ann):
    with workspace.by_hand(MAIN, "lead@example.com") as tree:
        tree.write("README.md", "Not a memory")
        tree.write("memories/README.md", "Nor this")
        tree.write("memories/über uns/style.md", "Write short commits.\n")
    ann.join(workspace)
    [memory] = ann.memories().values()
    assert (memory.tier, memory.origin, memory.author) == ("team", "human", "lead@example.com")
    assert ann.sync().sent == 0

    with workspace.by_hand(MAIN) as tree:
        tree.write("memories/über uns/style.md", "---\ntags: git, style\n---\nWrite clear commits.")
    ann.sync()
    assert ann.memories()[memory.id].tags == ("git", "style")
    ann.edit(memory.id, "Write kind commits.")
    ann.sync()
    assert "kind commits" in workspace.git("show", "main:memories/über uns/style.md")
    assert len(workspace.files(MAIN)) == 3

    with workspace.by_hand(MAIN) as tree:
        tree.git("mv", "memories/über uns/style.md", "memories/commits.md")
    assert ann.sync().received == 0
    with workspace.by_hand(MAIN) as tree:
        tree.git("rm", "memories/commits.md")
    assert ann.sync().sent == 0
    assert ann.memories()[memory.id].retired_reason == "removed from the workspace"
    lifecycle.restore(ann.session(), memory.id)
    assert ann.sync().sent == 1


def test_a_promotion_leaves_the_repository_only_once_the_team_has_it(joined, ann, bob):
    by_ann, by_bob = ann.save("Ann's lesson"), bob.save("Bob's lesson")
    settle(ann, bob)
    ann.edit(by_ann, tier="team")
    bob.edit(by_bob, tier="team")
    ann.sync()
    bob.sync(fails=True)
    ann.sync()
    assert {m.id: m.tier for m in ann.memories().values()} == {by_ann: "team", by_bob: "repo"}
    assert bob.memories()[by_ann].tier == "team"


def test_a_demotion_arrives_in_one_sync(joined, ann, bob):
    memory = ann.save("Not for all", tier="team")
    settle(ann, bob)
    ann.edit(memory, tier="repo")
    ann.sync()
    synced = bob.sync()
    assert bob.memories()[memory].tier == "repo"
    assert not any(channel.skipped for channel in synced.sharing.channels)


def test_the_default_branch_is_followed_whatever_its_name(ann, bob, tmp_path):
    workspace = Remote.create(tmp_path / "trunked.git", "--initial-branch=trunk")
    ann.save("First", tier="team")
    ann.join(workspace)
    bob.join(workspace)
    workspace.git("branch", "--move", "trunk", "stable")
    ann.save("Second", tier="team")
    settle(ann, bob)
    assert bob.active() == ["First", "Second"]
    assert workspace.git("branch", "--format=%(refname:short)") == "stable"


def test_main_stands_in_for_a_default_branch_that_was_never_pushed(ann, tmp_path):
    workspace = Remote.create(tmp_path / "slip.git", "--initial-branch=master")
    with workspace.by_hand(MAIN) as tree:
        tree.write("memories/rule.md", "A rule")
    assert ann.join(workspace).received == 1


def test_a_refused_text_is_settled_when_it_comes_by_pull_request(workspace, joined, ann, bob):
    bob.save("Bob's proposal", tier="team")
    bob.sync(fails=True)
    with workspace.by_hand(MAIN, ann.email) as tree:
        tree.write("memories/proposal.md", "Bob's proposal")
    assert bob.sync().sharing.pending == 0
    assert bob.active() == ["Bob's proposal"]


def test_a_rewritten_team_branch_is_refilled_only_on_request(workspace, ann):
    ann.save("A rule", tier="team")
    ann.join(workspace)
    workspace.git("update-ref", "-d", MAIN)
    assert ann.sync().sent == 0
    assert ann.active() == ["A rule"]
    assert "--resend" in ann.run("status").stdout
    assert ann.json("sync", "--resend")["sent"] == 1


@pytest.mark.parametrize("deleted", [False, True])
def test_leaving_keeps_private_and_unsent_memories(workspace, joined, ann, bob, deleted):
    ann.save("Ann's rule", tier="team")
    bob.save("Answer briefly", kind="preference")
    settle(ann, bob)
    bob.save("Bob's proposal", tier="team")
    if deleted:
        shutil.rmtree(workspace.root)
    bob.sync(fails=True)

    assert bob.json("workspace leave")["kept"] == 1
    assert bob.active() == ["Answer briefly", "Bob's proposal"]
    assert [channel.tier for channel in bob.sync().sharing.channels] == ["repo"]
    assert "no workspace" in bob.fails("workspace leave")


def test_joining_again_brings_it_all_back(workspace, joined, ann, tmp_path):
    ann.save("A rule", tier="team")
    ann.sync()
    other = Remote.create(tmp_path / "other.git")
    assert "leave that first" in ann.fails("workspace join", other.url, "--yes")
    ann.json("workspace leave")
    assert ann.join(other).sent == 0
    ann.json("workspace leave")
    assert ann.join(workspace).sent == 0
    assert ann.active() == ["A rule"]
