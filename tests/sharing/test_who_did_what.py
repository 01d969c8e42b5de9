"""Every shared change has a name, and a person can answer a teammate's change to their lesson."""

import pytest

from superclawd_ls.model.errors import Refused
from superclawd_ls.service.core.log import change_log
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories import lifecycle, reads
from superclawd_ls.service.review.verdicts import approve, resolve
from superclawd_ls.sharing import commit_messages
from support.released import ReleasedMember
from support.team import ASSISTANT, REPO_REF, settle

TEXT = "Renew tokens under the lock"


@pytest.fixture
def people(team):
    return team.member("ann"), team.member("bob")


def deeds(changes):
    return [(each.author.partition("@")[0], each.action) for each in reversed(changes)]


def test_sync_log_history_and_the_remote_name_each_person_and_action(team, people):
    ann, bob = people
    memory = ann.save(TEXT)
    settle(ann, bob)
    for change in (
        lambda: lifecycle.set_locked(bob.session(), memory, True),
        lambda: bob.edit(memory, "Renew tokens early"),
        lambda: lifecycle.set_locked(bob.session(), memory, False),
        lambda: lifecycle.retire(bob.session(), memory),
    ):
        change()
        bob.sync()
    by_bob = [("bob", action) for action in ("locked", "edited", "unlocked", "retired")]
    assert deeds(ann.sync().changes) == by_bob

    commits = team.origin.git("log", "--format=%H", REPO_REF).split()
    for member in (ann, bob, team.member("newcomer")):
        changes = change_log(member.session()).changes
        assert deeds(changes) == [("ann", "created"), *by_bob]
        assert [each.commit for each in changes] == commits
        assert deeds(reads.history(member.session(), memory).history[::-1]) == deeds(changes)
    messages = team.origin.git("log", "--format=%B", REPO_REF)
    assert messages.startswith(f"bob@example.com retired {memory}\n")
    assert "Renew" not in messages


def test_a_capture_is_the_assistants_and_its_approval_the_persons(people):
    ann, bob = people
    approve(ann.session(), [ann.save(TEXT, ASSISTANT)])
    ann.sync()
    received = [(each.origin, each.action) for each in bob.sync().changes]
    assert received == [("human", "approved"), ("assistant", "created")]


def test_a_change_by_hand_is_its_committers(team, people):
    ann, _ = people
    memory = ann.save(TEXT)
    ann.sync()
    with team.origin.by_hand() as tree:
        [file] = (tree.root / "memories").rglob("*.md")
        file.write_text(file.read_text().replace("state: active", "state: retired"))
    assert deeds(ann.sync().changes) == [("hand", "retired")]
    assert [each.change.id for each in ann.review().overruled] == [memory]


def test_a_purge_is_not_taken_for_the_changes_that_it_holds(team, people):
    ann, bob = people
    memory = ann.save(TEXT)
    settle(ann, bob)
    lifecycle.retire(bob.session(), memory)
    bob.sync()
    purge = ("-m", "Purge", "-m", "Superclawd-Tier: repo", f"{REPO_REF}^{{tree}}")
    team.origin.git("update-ref", REPO_REF, team.origin.git("commit-tree", *purge))
    changes = change_log(team.member("newcomer").session()).changes
    assert [(e.author, e.action) for e in changes] == [(None, "retired"), (ann.email, "created")]


def test_a_move_between_tiers_is_logged_as_one(team, people, workspace):
    ann, bob = people
    memory = ann.save(TEXT)
    for member in people:
        member.join(workspace)
    ann.edit(memory, tier="team")
    settle(ann, bob)
    assert deeds(change_log(bob.session()).changes) == [("ann", "created"), ("ann", "moved")]
    assert not bob.review().overruled


@pytest.mark.parametrize("then_retired", [False, True])
def test_everyone_hears_of_an_unlocking_and_of_what_follows_it(team, people, then_retired):
    ann, bob = people
    memory, eve = ann.save(TEXT, locked=True), team.member("eve")
    settle(ann, bob, eve)
    lifecycle.set_locked(bob.session(), memory, False)
    settle(bob, ann, eve)
    if then_retired:
        lifecycle.retire(bob.session(), memory)
        settle(bob, ann, eve)
    for member in (ann, eve):
        [shown] = member.review().overruled
        assert (shown.change.action, shown.can_undo) == (
            "retired" if then_retired else "unlocked",
            True,
        )

    resolve(eve.session(), memory, undo=True)
    settle(eve, ann, bob)
    assert (bob.memories()[memory].state, bob.memories()[memory].locked) == ("active", True)
    assert not any(member.review().overruled for member in (ann, bob, eve))


def test_locking_it_again_answers_an_unlocking(people):
    ann, bob = people
    memory = ann.save(TEXT, locked=True)
    settle(ann, bob)
    lifecycle.set_locked(bob.session(), memory, False)
    bob.sync()
    assert ann.sync().overruled == 1
    lifecycle.set_locked(ann.session(), memory, True)
    assert not ann.review().overruled


def test_a_rewrite_and_a_retirement_are_undone_together_for_everyone(people):
    ann, bob = people
    memory = ann.save(TEXT, locked=True)
    settle(ann, bob)
    bob.edit(memory, "Renew tokens whenever")
    settle(bob, ann)
    lifecycle.set_locked(bob.session(), memory, False)
    lifecycle.retire(bob.session(), memory)
    bob.sync()
    assert ann.sync().overruled == 1
    [shown] = ann.review().overruled
    assert (shown.change.author, shown.former_text, shown.can_undo) == (bob.email, TEXT, True)

    resolve(ann.session(), memory, undo=True)
    settle(ann, bob)
    theirs = bob.memories()[memory]
    assert (theirs.text, theirs.author, theirs.state, theirs.locked) == (
        *(TEXT, ann.email, "active", True),
    )
    assert not ann.review().overruled


def test_undoing_a_supersession_retires_the_successor(people):
    ann, bob = people
    memory = ann.save(TEXT)
    settle(ann, bob)
    bob.save("Renew tokens outside the lock", supersedes=memory)
    settle(bob, ann)
    resolve(ann.session(), memory, undo=True)
    settle(ann, bob)
    assert ann.active() == bob.active() == [TEXT]


def test_only_the_author_hears_unless_it_is_locked_and_a_forgotten_text_stays_gone(team, people):
    ann, bob, eve = *people, team.member("eve")
    plain, locked = ann.save(TEXT), ann.save("Never log a token", locked=True)
    settle(ann, bob, eve)
    lifecycle.retire(bob.session(), plain)
    forget(bob.session(), locked)
    settle(bob, ann, eve)
    heard = [{each.change.id for each in member.review().overruled} for member in (ann, bob, eve)]
    assert heard == [{plain, locked}, set(), {locked}]
    assert "log a token" not in repr([change_log(ann.session()), ann.review()])
    assert ("bob", "forgotten") in deeds(change_log(eve.session()).changes)
    with pytest.raises(Refused, match="its text is gone"):
        resolve(ann.session(), locked, undo=True)

    resolve(ann.session(), locked)
    lifecycle.restore(bob.session(), plain)  # taking it back needs no answer
    settle(bob, ann)
    assert not ann.review().overruled


@pytest.mark.parametrize("at", ["0001-01-01T00:00:00", "9999-12-31T23:59:59", "2026-02-30", "soon"])
def test_a_step_with_an_impossible_time_costs_no_other(at):
    lines = (f"Superclawd-Change: edited a {at} human", "Superclawd-Change: locked b {} human x")
    *_, last = commit_messages.read("\n".join(lines).format("1970-01-01T00:01:00Z"))
    assert (last.id, last.event.at, last.event.author) == ("b", 60, "x")


def test_an_address_from_when_a_memory_was_private_stays_here(team, ann):
    ann.git("config", "user.email", "moonlighter@example.org")
    memory = ann.save("Renew tokens early", tier="private")
    lifecycle.set_locked(ann.session(), memory, True)
    ann.git("config", "user.email", ann.email)
    ann.runtime = Runtime(home=ann.home)
    ann.edit(memory, TEXT, tier="repo")
    assert ann.sync().sent == 1
    assert "moonlighter" not in team.origin.everything()


def test_steps_beyond_those_that_a_message_lists_get_their_commit(ann, monkeypatch):
    monkeypatch.setattr(commit_messages, "_MOST_STEPS", 1)
    for text in (TEXT, "Never log a token"):
        ann.save(text)
    ann.sync()
    first, second = change_log(ann.session()).changes
    assert first.commit == second.commit is not None


def test_what_0_1_0_does_after_a_teammate_is_its_own_and_brings_no_cleared_day_back(team, people):
    ann, bob = people
    old = ReleasedMember.join(team, "old")
    cleared, mended = (ann.save(text, until="2999-01-01") for text in (TEXT, "Never log a token"))
    settle(ann, bob)
    bob.edit(cleared, until="")
    bob.sync()
    old.sync()
    old.json("edit", cleared, "--text", "Renew tokens early")
    old.json("retire", mended)
    old.sync()
    bob.sync()  # this restores the day that 0.1.0 dropped
    ann.sync()
    assert {each.id: each.until for each in ann.memories().values()} == {
        cleared: None,
        mended: "2999-01-01",
    }
    assert [each.change.author for each in ann.review().overruled] == [old.email] * 2


def test_an_earlier_last_day_is_heard_of_and_can_be_undone(people):
    ann, bob = people
    ended, shortened = (ann.save(text, until="2999-01-01") for text in (TEXT, "Never log a token"))
    settle(ann, bob)
    bob.edit(ended, until="2001-01-01")
    bob.edit(shortened, until="2998-01-01")
    bob.sync()
    assert ann.sync().overruled == 2
    assert all(each.can_undo for each in ann.review().overruled)

    memory = resolve(ann.session(), ended, undo=True).memory
    assert (memory.state, memory.until) == ("active", "2999-01-01")
    bob.edit(shortened, until="")
    bob.sync()
    assert ann.sync().overruled == 0
