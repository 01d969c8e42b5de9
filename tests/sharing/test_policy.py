"""The committed policy binds every member, on sending and on receipt."""

import pytest

from superclawd_ls.lsp.methods.rows import memory_rows
from superclawd_ls.model.errors import NotFound
from superclawd_ls.presentation import wording
from superclawd_ls.service.forget import forget
from superclawd_ls.service.guards import guards_in_force
from superclawd_ls.service.memories.lifecycle import set_locked
from superclawd_ls.service.memories.reads import get_memories, history
from superclawd_ls.service.retrieval.for_query import recall
from superclawd_ls.service.review.groups import decay_review
from superclawd_ls.service.review.pages import read_page
from superclawd_ls.service.review.verdicts import approve, decline
from superclawd_ls.service.transfer import follow_edits
from superclawd_ls.system.policy_file import parse_policy
from support.team import ASSISTANT, Team, settle

FILE = ".superclawd.toml"
TEXT = "Renew tokens under the lock"
NEW = "Let tokens expire"


@pytest.fixture
def people(tmp_path, monkeypatch):
    """Ann has committed the policy. Bob has not fetched it, and nobody reviews by choice."""
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "false")
    team = Team(tmp_path)
    ann, bob = team.member("ann"), team.member("bob")
    ann.write(FILE, "share_review = true\n")
    ann.push()
    return ann, bob


def recalled(member):
    return [hit.memory.text for hit in recall(member.session(ASSISTANT), "tokens").results]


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


@pytest.fixture
def approved(people):
    """The id of a capture that Ann has approved, with its guard."""
    ann, bob = people
    memory = bob.save(TEXT, ASSISTANT, guard={"on": "command", "pattern": "yarn", "bad": "yarn"})
    settle(bob, ann)
    approve(ann.session(), [memory])
    settle(ann, bob)
    return memory


def edited(bob, memory, text=NEW):
    bob.edit(memory, text, ASSISTANT)
    return memory


def superseded(bob, memory, text=NEW):
    return bob.save(text, ASSISTANT, supersedes=memory)


def superseded_twice(bob, memory):
    return superseded(bob, superseded(bob, memory, "Cache all tokens"))


def edited_and_superseded(bob, memory):
    edited(bob, memory, "Cache all tokens")
    bob.sync()
    return superseded(bob, memory)


@pytest.mark.parametrize("verdict", [approve, decline])
@pytest.mark.parametrize("correct", [edited, superseded, superseded_twice, edited_and_superseded])
def test_an_approved_lesson_holds_until_a_person_answers_its_correction(
    people, approved, correct, verdict
):
    ann, bob = people
    arrival = correct(bob, approved)
    bob.sync()
    assert ann.sync().sent == 0
    assert recalled(ann) == [TEXT]
    assert len(guards_in_force(ann.session(ASSISTANT)).guards) == 1
    [shown] = ann.review().waiting
    assert (shown.id, shown.text) == (arrival, NEW)
    assert wording.lifetime(shown).startswith("Held until approved")
    assert NEW not in repr(decay_review(ann.session(ASSISTANT)))
    assert NEW not in repr(history(ann.session(ASSISTANT), approved))
    change = ann.session().store.change()
    assert (ann.sync().sent, bob.sync().received, ann.session().store.change()) == (0, 0, change)

    verdict(ann.session(), [arrival])
    expected = [NEW if verdict is approve else TEXT]
    assert recalled(ann) == expected
    if verdict is decline:  # the correction before it now waits in its turn
        decline(ann.session(), [each.id for each in ann.review().waiting])
    settle(ann, bob)
    assert recalled(ann) == recalled(bob) == expected
    assert not ann.review().waiting


@pytest.mark.parametrize("correct", [edited, superseded])
def test_a_held_correction_follows_what_teammates_do_next(people, approved, correct):
    ann, bob = people
    arrival = correct(bob, approved)
    settle(bob, ann)
    ann.edit(approved, tags=["auth"])
    bob.edit(arrival, "Let tokens expire soon", ASSISTANT)
    settle(bob, ann)
    assert (recalled(ann), recalled(bob)) == ([TEXT], ["Let tokens expire soon"])
    assert bob.memories()[approved].tags == ("auth",)
    assert not ann.review().conflicts

    approve(bob.session(), [arrival])
    settle(bob, ann)
    assert recalled(ann) == ["Let tokens expire soon"]


def test_locking_a_lesson_keeps_the_words_that_were_shown_and_not_the_held_ones(people, approved):
    ann, bob = people
    edited(bob, approved)
    settle(bob, ann)
    assert f"  {NEW}" in read_page(ann.session(), approved).text
    set_locked(ann.session(), approved, True)
    settle(ann, bob)
    assert recalled(ann) == recalled(bob) == [TEXT]


def test_an_editors_row_shows_the_held_words_and_a_forget_erases_them(people, approved):
    ann, bob = people
    edited(bob, approved)
    settle(bob, ann)
    [row] = memory_rows(None, ann.session(), [ann.memories()[approved]])
    assert (row.title, "approve" in row.actions) == (TEXT, True)
    assert NEW in row.detail
    assert NEW in row.preview

    forget(bob.session(), approved)
    settle(bob, ann)
    assert not ann.memories()
    assert not ann.session().store.policy.with_held_changes()


def test_a_lesson_holds_on_the_branch_of_its_unapproved_correction(people):
    ann, bob = people
    bob.write("api.py", "def old_api():\n    pass\n")
    bob.commit()
    memory = bob.save("Get tokens from `old_api`", ASSISTANT)
    approve(bob.session(), [memory])
    bob.git("switch", "--quiet", "-c", "feature")
    bob.write("api.py", "def new_api():\n    pass\n")
    bob.push()
    arrival = superseded(bob, memory, "Get tokens from `new_api`")
    assert bob.memories()[arrival].correction
    settle(bob, ann)
    ann.git("fetch", "--quiet")
    ann.git("switch", "--quiet", "feature")
    follow_edits(ann.session())
    assert recalled(ann) == ["Get tokens from `old_api`"]
    approve(ann.session(), [arrival])
    follow_edits(ann.session())
    assert recalled(ann) == ["Get tokens from `new_api`"]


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
