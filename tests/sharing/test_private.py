"""Private memories enter no shared remote, and can follow their owner through their own."""

import pytest

from superclawd_ls.model.pins import Target
from superclawd_ls.service.forget import forget
from support.team import Remote, Team, settle


@pytest.fixture
def own(tmp_path):
    return Remote.create(tmp_path / "own.git")


def test_neither_a_private_memory_nor_a_link_to_it_is_sent(team, workspace, ann, bob):
    ann.join(workspace)
    shared = ann.save("Use tabs")
    settle(ann, bob)
    unsent = ann.save("Use braces")
    secrets = [
        ann.save("I dislike meetings", kind="preference"),
        ann.save("I dislike tabs", tier="private", supersedes=shared),
        ann.save("I dislike braces", tier="private", supersedes=unsent),
    ]
    ann.edit(shared, tags=("style",))
    settle(ann, bob)
    assert bob.active() == ["Use braces", "Use tabs"]
    assert ann.memories()[shared].state == "superseded"

    forget(ann.session(), secrets[1])
    ann.edit(shared, tags=("layout",))
    settle(ann, bob)
    assert bob.active() == ["Use braces", "Use tabs"]
    everything = team.origin.everything() + workspace.everything()
    assert not [each for each in (*secrets, "dislike") if each in everything]


def test_a_memory_made_private_leaves_the_others_and_can_return(team, ann, bob):
    memory = ann.save("Shared by mistake")
    settle(ann, bob)
    assert "history keeps" in ann.run("edit", memory, "--tier", "private").stderr
    ann.edit(memory, "Now a private thought")
    settle(ann, bob)
    assert (ann.active(), bob.active()) == (["Now a private thought"], [])
    assert "private thought" not in team.origin.everything()

    ann.edit(memory, "Fit to share", tier="repo")
    settle(ann, bob)
    assert bob.active() == ["Fit to share"]
    assert "private thought" not in team.origin.everything()


def test_private_memories_follow_their_owner(team, ann, own, tmp_path):
    ann.save("Answer briefly", kind="preference")
    ann.save("My note here", tier="private", targets=(Target(path="src/auth.py"),))
    ann.save("For everyone")
    assert ann.json("share", "--private", "--remote", own.url, "--yes")["errors"] == []
    assert "For everyone" not in own.everything()

    elsewhere = Team(tmp_path, "blog").member("laptop", sharing=False)
    elsewhere.json("share", "--private", "--remote", own.url, "--yes")
    assert elsewhere.active() == ["Answer briefly"]
    laptop = team.member("laptop", sharing=False)
    assert laptop.active() == ["Answer briefly", "My note here"]
    assert laptop.sync().sent == 0


def test_a_shared_remote_cannot_be_the_private_one(team, ann, workspace, own):
    def refusal(remote):
        return ann.fails("share", "--private", "--remote", remote, "--yes")

    ann.join(workspace)
    for remote in ("origin", f"file://{team.origin.url}/", workspace.url):
        assert "own" in refusal(remote)
    ann.json("share", "--private", "--remote", own.url, "--yes")
    assert "own" in ann.fails("share", "--remote", own.url, "--yes")


@pytest.mark.parametrize("is_ahead", [False, True])
def test_the_codes_remote_is_known_by_its_commits_under_any_address(team, tmp_path, is_ahead):
    ann = team.member("ann", sharing=False)
    ann.save("I dislike meetings", tier="private")
    team.origin.git("clone", "--quiet", "--bare", ".", "../other-name.git")
    same = Remote(tmp_path / "other-name.git")
    if is_ahead:
        with same.by_hand("refs/heads/main") as tree:
            tree.write("later.txt", "A commit that Ann has not fetched")
    assert "commits" in ann.fails("share", "--private", "--remote", same.url, "--yes")
    assert "commits" in ann.fails("workspace join", same.url, "--yes")
    assert "dislike" not in same.everything()


def test_a_shared_successor_inherits_nothing_private(team, ann):
    where = (Target(path="src/auth.py"),)
    old = ann.save("Bob is slow", tier="private", kind="gotcha", tags=("grudge",), targets=where)
    successor = ann.save("Reviews take a day", tier="repo", supersedes=old)
    new = ann.memories()[successor]
    assert (new.tags, new.anchors, new.kind) == ((), (), "fact")
    assert ann.sync().sent == 1
    assert "grudge" not in team.origin.everything()
