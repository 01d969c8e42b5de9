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
