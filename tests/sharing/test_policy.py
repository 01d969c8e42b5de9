"""The committed policy binds every member, on sending and on receipt."""

import pytest

from superclawd_ls.model.errors import NotFound
from superclawd_ls.service.guards import guards_in_force
from superclawd_ls.service.memories.reads import get_memories
from superclawd_ls.service.review.verdicts import approve, decline
from superclawd_ls.system.policy_file import parse_policy
from support.team import ASSISTANT, settle

FILE = ".superclawd.toml"
TEXT = "Renew tokens under the lock"


def recalled(member):
    return member.recalled_by_assistant("tokens")


def test_a_capture_waits_whatever_the_settings_the_branch_or_when_it_was_saved(people):
    ann, bob = people
    memory = bob.save(TEXT, ASSISTANT)
    bob.git("fetch", "--quiet")
    bob.write(FILE, "share_review = false\n")
    assert bob.sync().sent == 0
    assert "wait for approval; leave out --auto" in bob.fails("share", "--auto", "-y")
    assert recalled(bob) == [TEXT]
    approve(bob.session(), [memory])
    settle(bob, ann)
    assert recalled(ann) == [TEXT]


def test_what_arrives_unapproved_is_held_until_any_member_approves_those_words(people):
    ann, bob = people
    memory, other = bob.save(TEXT, ASSISTANT), bob.save("Log all tokens", ASSISTANT)
    settle(bob, ann)
    assert recalled(ann) == []
    with pytest.raises(NotFound):
        get_memories(ann.session(ASSISTANT), [memory])
    assert {each.id for each in ann.review().waiting} == {memory, other}

    approve(ann.session(), [memory])
    decline(ann.session(), [other])
    settle(ann, bob)
    assert recalled(ann) == recalled(bob) == [TEXT]
    assert not ann.review().waiting

    bob.edit(memory, "Renew tokens outside the lock", ASSISTANT)
    settle(bob, ann)
    assert recalled(ann) == [TEXT]

    ann.git("rm", "--quiet", FILE)
    ann.push()
    ann.sync()
    assert recalled(ann) == ["Renew tokens outside the lock"]


def test_a_guard_that_arrives_unapproved_is_in_force_only_after_approval(people):
    ann, bob = people
    guard = {"on": "command", "pattern": "yarn add", "bad": "yarn add x"}
    memory = bob.save("Install with pnpm", ASSISTANT, guard=guard)
    settle(bob, ann)
    assert not guards_in_force(ann.session(ASSISTANT))
    approve(ann.session(), [memory])
    assert [each.level for each in guards_in_force(ann.session(ASSISTANT)).guards] == ["warn"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("# ours\nshare_review = tru\n", 2),
        ("share_review = [\n", 1),
        ("share_review = 'maybe'\n", 1),
        ("share_review = true\n\nremote = 'elsewhere'\n", 3),
        ("# share_reveiw\nshare_reveiw = true\n", 2),
        ("\n[policy]\nshare_review = true\n", 2),
        ("share_review = false\nmodel = '/tmp/x'\n", 2),
    ],
)
def test_a_bad_policy_names_its_line_and_is_as_strict_as_can_be(text, line):
    policy = parse_policy(text.encode())
    assert policy.share_review
    assert f"line {line}" in policy.problem


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_policy_as_windows_saves_it_is_the_same(encoding):
    policy = parse_policy("# é\r\nshare_review = true\r\n".encode(encoding))
    assert (policy.share_review, policy.problem) == (True, None)


def test_a_policy_cannot_loosen_a_setting(project):
    project.write(FILE, "\nshare_review = false\n")
    done = project.run("remember", TEXT)
    assert "line 2: a policy can only tighten" in done.stderr
    assert project.session().settings.share_review


def test_a_policy_that_is_too_large_to_read_loosens_nothing():
    assert parse_policy(b"#\n" * 40_000 + b"share_review = true\n").share_review
