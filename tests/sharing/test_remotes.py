"""Which remote and ref a checkout's memories go to, and which they never do."""

import pytest

from superclawd_ls.service.review import verdicts
from support.released import ReleasedMember
from support.secrets import noise
from support.team import REPO_REF, Member, Remote, settle

BRANCH = "refs/heads/lessons"
ONLY_BRANCHES = '#!/bin/sh\ncase "$1" in refs/heads/*) ;; *) echo "branches only"; exit 1;; esac\n'


@pytest.fixture
def fork(team, tmp_path):
    team.origin.git("clone", "--quiet", "--bare", ".", "../fork.git")
    return Remote(tmp_path / "fork.git")


def clone_of_fork(team, fork, name="ann"):
    fork.git("clone", "--quiet", ".", "../forked")
    member = Member(team.folder / "forked", name)
    member.git("remote", "set-url", "origin", fork.url)
    member.git("remote", "add", "upstream", team.origin.url)
    return member


def test_a_private_forks_memories_do_not_reach_upstream(team, ann, fork):
    shared = ann.save("For everyone")
    ann.sync()
    private = clone_of_fork(team, fork)
    assert private.session().repository.id == ann.session().repository.id
    secret = private.save("The november launch")
    private.edit(shared, tags=("november",))
    assert "paused" in private.run("sync").stdout
    assert ann.sync().sent == 0
    assert ann.held() == {"other checkout": 2}
    assert secret in ann.run("status").stdout
    assert ann.json("share", "--yes")["memories"] == []
    assert "november" not in team.origin.everything()

    verdicts.approve(ann.session(), [secret])
    assert ann.sync().sent == 1


def test_what_a_fork_has_received_does_not_follow_the_channel_upstream(team, fork):
    ann, private = team.member("ann", sharing=False), clone_of_fork(team, fork)
    with fork.by_hand() as tree:
        tree.write("memories/launch.md", "The november launch")
    assert private.share().received == 1
    assert "This ends sharing" in ann.run("share", "--yes").stdout
    assert "november" not in team.origin.everything()


def test_a_second_clone_needs_no_second_agreement(team, ann):
    second = team.member("ann", sharing=False, clone="second")
    second.save("From the second clone")
    assert second.sync().sent == 1


def test_after_set_url_nothing_goes_to_the_old_address(team, ann, fork):
    sibling = team.member("ann", sharing=False, clone="second")
    ann.save("Before november")
    ann.git("remote", "set-url", "origin", fork.url)
    ann.save("After november")
    assert (ann.sync().sent, sibling.sync().sent) == (0, 0)
    assert ann.share().sent == 2
    assert "november" not in team.origin.everything()


def test_a_moved_origin_gets_everything_once_it_is_agreed(team, ann, bob, fork):
    bob.save("Bob's lesson")
    settle(bob, ann)
    ann.git("remote", "set-url", "origin", fork.url)
    assert "not agreed" in ann.sync().sharing.channels[0].paused
    assert ann.share().sent == 1


def test_a_remote_chosen_over_origin_is_never_swapped_for_it(team, fork, tmp_path):
    ann, own = team.member("ann", sharing=False), Remote.create(tmp_path / "own.git")
    ann.share(own.url)
    ann.git("remote", "set-url", "origin", fork.url)
    assert own.url in ann.fails("share", "--yes")


def test_a_token_is_not_stored_and_may_rotate(team, monkeypatch):
    def use(token):
        ann.git("config", "--global", f"url.{team.folder}/.insteadOf", f"https://{token}@git.test/")
        ann.git("remote", "set-url", "origin", f"https://{token}@git.test/shop.git")

    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")  # the address is only ever rewritten
    ann = team.member("ann", sharing=False)
    use("ci:firsttoken")
    ann.share()
    use("ci:secondtoken")
    ann.save("After the rotation")
    assert ann.sync().sent == 1
    files = [file for file in ann.home.rglob("*") if file.is_file()]
    assert not [file for file in files if b"ttoken" in file.read_bytes()]


def address_with(user, member, remote, monkeypatch):
    """An HTTPS address that git rewrites to a local remote."""
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    url = f"https://{user}git.test/own.git"
    member.git("config", "--global", "--add", f"url.{remote.url}.insteadOf", url)
    return url


def files_with(secret, member):
    files = (file for file in member.home.rglob("*") if file.is_file())
    return [file for file in files if secret.encode() in file.read_bytes()]


@pytest.mark.parametrize("user", ["ann:{}@", "{}@", "ann:a/{}@", "ann@example.com:{}@"])
def test_a_typed_token_is_refused(team, user, tmp_path, monkeypatch):
    ann, token = team.member("ann", sharing=False), noise(20)
    url = address_with(user.format(token), ann, Remote.create(tmp_path / "own.git"), monkeypatch)
    for command in (["share", "--remote"], ["share", "--private", "--remote"], ["workspace join"]):
        said = ann.fails(*command, url, "--yes")
        assert "credential helper" in said
        assert token not in said
    assert files_with(token, ann) == []


def test_a_typed_user_is_taken(team, tmp_path, monkeypatch):
    ann, own = team.member("ann", sharing=False), Remote.create(tmp_path / "own.git")
    ann.save("The november launch")
    assert ann.share(address_with("ann@", ann, own, monkeypatch)).sent == 1


def test_a_token_that_0_1_0_stored_works_unseen_until_it_is_replaced(team, tmp_path, monkeypatch):
    olga, token = ReleasedMember.join(team, "olga", sharing=False), noise(20)
    own = Remote.create(tmp_path / "own.git")
    url = address_with(f"olga:{token}@", olga, own, monkeypatch)
    olga.json("share", "--private", "--remote", url, "--yes")
    upgraded = Member(olga.root, "olga")
    upgraded.save("The november launch", tier="private")

    def printed(*arguments):
        done = upgraded.run(*arguments, env={"SUPERCLAWD_LOG": "debug"})
        return done.stdout + done.stderr

    assert token not in printed("sync")
    assert "november" in own.everything()
    assert upgraded.json("share", "--private", "--remote", url, "--yes")["errors"] == []
    with own.offline():
        for command in ("sync", "sync --json", "status --verbose", "doctor", "export --all"):
            assert token not in printed(*command.split())
    plain = address_with("", olga, own, monkeypatch)
    upgraded.json("share", "--private", "--remote", plain, "--yes")
    assert [file for file in files_with(token, upgraded) if file.parent.name != "backups"] == []


def test_pushes_go_to_the_pushurl(team, fork):
    ann = team.member("ann", sharing=False)
    ann.git("config", "remote.origin.pushurl", fork.url)
    ann.save("The november launch")
    assert (ann.share().sent, ann.sync().sent) == (1, 0)
    assert "november" in fork.everything()
    assert "november" not in team.origin.everything()


@pytest.mark.parametrize("setting", ["remote.origin.pushurl", "url.DISABLED.pushInsteadOf"])
def test_a_disabled_pushurl_only_receives(team, ann, bob, setting):
    bob.save("Bob's lesson")
    bob.sync()
    ann.git("config", setting, "DISABLED" if setting.endswith("url") else team.origin.url)
    ann.save("The november launch")
    synced = ann.sync()
    assert (synced.sent, synced.received) == (0, 1)
    assert "pushurl" in synced.sharing.channels[0].paused


@pytest.mark.parametrize("has_fetched", [False, True])
def test_a_host_that_accepts_only_branches(team, has_fetched):
    team.origin.hook("update", ONLY_BRANCHES)
    ann, bob = team.member("ann", sharing=False), team.member("bob", sharing=False)
    ann.save("On a branch")
    refused = ann.run("share", "--yes")
    assert "share --ref refs/heads/" in refused.stderr
    assert "Sharing is on" not in refused.stdout
    assert "in use" in ann.fails("share", "--yes", "--ref", "refs/heads/main")
    assert "full name" in ann.fails("share", "--yes", "--ref", "refs/tags/a..b")

    assert ann.share(ref=BRANCH).sent == 1
    if has_fetched:
        bob.git("fetch", "--quiet")
    assert bob.share().sharing.channels[0].ref == BRANCH
    assert bob.active() == ["On a branch"]
    assert team.member("cat", sharing=False).share(ref=BRANCH).received == 1


def test_a_fork_is_told_that_upstream_has_the_memories(team, bob, fork):
    bob.save("Bob's lesson")
    bob.sync()
    ann = clone_of_fork(team, fork)
    assert ann.json("share", "--receive-only")["received"] == 1
    ann.save("The november launch")
    assert "share --remote upstream" in ann.run("share", "--yes").stdout
    assert "november" not in team.origin.everything()


def test_init_offers_the_teams_memories_and_sends_nothing_unasked(team, bob):
    bob.save("Bob's lesson")
    bob.sync()
    ann = team.member("ann", sharing=False)
    ann.save("The november launch")
    assert "superclawd share" in ann.run("init").stdout
    assert ann.active() == ["The november launch"]
    ann.run("init", "--yes", env={"PATH": "/usr/bin:/bin"})
    assert ann.active() == ["Bob's lesson", "The november launch"]
    assert "november" not in team.origin.everything()


def test_team_memories_are_said_to_need_a_workspace(ann):
    ann.save("Review within a day", tier="team")
    for command in (("share", "--yes"), ("status",)):
        assert ann.run(*command).stdout.count("workspace join") == 1


def test_a_store_from_0_1_0_goes_on_sharing(team):
    old = ReleasedMember.join(team, "ann")
    old.remember("Not sent yet")
    ann = Member(old.root, "ann")
    assert (ann.sync().sent, ann.held()) == (1, {})


def test_a_store_from_0_1_0_that_mixed_two_projects_sends_nothing_until_asked(team, fork):
    old = ReleasedMember.join(team, "ann")
    old.remember("Sent long ago")
    old.sync()
    fork.git("clone", "--quiet", fork.url, "../other")
    ReleasedMember(team.folder / "other", "ann").remember("The november launch")
    tip = team.origin.git("rev-parse", REPO_REF)

    ann, other = Member(old.root, "ann"), Member(team.folder / "other", "ann")
    ann.save("Saved after the upgrade")
    settle(ann, other)
    assert team.origin.git("rev-parse", REPO_REF) == tip
    assert len(ann.active()) == 3

    assert ann.share().sent == 1
    assert [memory.text for memory in ann.review().waiting] == ["The november launch"]
    assert "november" not in team.origin.everything()
