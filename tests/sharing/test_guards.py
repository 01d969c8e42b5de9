"""Guards on every channel, between members who use today's code."""

import json

import pytest

from superclawd_ls.model import limits
from superclawd_ls.model.actor import PERSON, Actor
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.guard import Guard
from superclawd_ls.service.guards import add_guard, guards_in_force, remove_guards
from superclawd_ls.service.review import discard_refused, verdicts
from superclawd_ls.service.sharing import offers
from superclawd_ls.service.transfer.imports import import_files
from superclawd_ls.sharing.guard_files import path_for
from support.released import ReleasedMember
from support.team import ASSISTANT, REPO_REF, Member, Remote, settle

YARN = {"yarn add": "warn"}


def guard(member, memory_id, pattern="yarn add", actor=PERSON, **fields):
    given = Guard(**{"on": "command", "pattern": pattern, "bad": f"{pattern} x"} | fields)
    return add_guard(member.session(actor), memory_id, given).guard.id


def in_force(member):
    guards = guards_in_force(member.session()).guards
    assert len({each.pattern for each in guards}) == len(guards)
    return {each.pattern: each.level for each in guards}


def agreed(*members):
    """Sync, and return the guards in force, which every member has, with nothing left to send."""
    settle(*members)
    for member in members:
        assert member.sharing().pending == 0
        assert not any(channel.skipped for channel in member.sharing().channels)
        assert in_force(member) == in_force(members[0])
    return in_force(members[0])


def held(member):
    return {each.reason: each.count for c in member.sharing().channels for each in c.held_guards}


def on_remote(remote, ref=REPO_REF):
    paths = [path for path in remote.files(ref) if path.startswith("guards/")]
    files = [json.loads(remote.git("show", f"{ref}:{path}")) for path in paths]
    return [file["guard"] for file in files if file["guard"]]


@pytest.fixture
def shared(ann, bob):
    memory_id = ann.save("Use pnpm")
    guard_id = guard(ann, memory_id)
    assert agreed(ann, bob) == YARN
    return memory_id, guard_id


def test_adding_replacing_and_removing_arrive_and_are_counted(team, ann, bob):
    memory_id = ann.save("Use pnpm")
    guard(ann, memory_id)
    assert offers.offer_repository(ann.session(), None, ann.root).preview.guards == 1
    assert ann.sharing().pending == 2
    assert (ann.sync().guards_sent, bob.sync().guards_received) == (1, 1)
    assert "1 guard" in bob.run("status").stdout

    guard(bob, memory_id, level="block")
    assert agreed(bob, ann) == {"yarn add": "block"}
    remove_guards(ann.session(), memory_id)
    assert agreed(ann, bob) == {}
    assert on_remote(team.origin) == []


def test_concurrent_changes_converge(ann, bob, shared):
    memory_id, guard_id = shared
    remove_guards(ann.session(), guard_id)
    guard(bob, memory_id, level="block")
    guard(ann, memory_id, "npm ci", level="note")
    guard(bob, memory_id, "npm ci")
    assert agreed(ann, bob) == {"yarn add": "block", "npm ci": "note"}


def test_a_guard_follows_a_concurrent_successor_and_stays_removed_there(ann, bob, shared):
    successor = ann.save("Use pnpm 9", supersedes=shared[0])
    guard(bob, shared[0], "npm ci")
    assert agreed(ann, bob) == YARN | {"npm ci": "warn"}
    remove_guards(ann.session(), successor)
    assert agreed(ann, bob) == {}


def test_guards_that_a_successor_replaced_are_not_passed_on(ann, bob, shared):
    own = {"on": "command", "pattern": "npm ci", "bad": "npm ci"}
    ann.save("Use pnpm 9", supersedes=shared[0], guard=own)
    assert agreed(ann, bob) == {"npm ci": "warn"}


def test_twins_keep_the_guards_of_both(ann, bob):
    first, second = ann.save("Use pnpm"), bob.save("Use pnpm")
    for member, memory_id, pattern in [(ann, first, "yarn add"), (bob, second, "npm ci")]:
        guard(member, memory_id, pattern)
        guard(member, memory_id, "bun add")
    assert set(agreed(ann, bob)) == {"yarn add", "npm ci", "bun add"}


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_rewritten_ref_gets_the_latest_again(team, ann, bob, shared, is_deleted):
    earlier = team.origin.git("rev-parse", REPO_REF)
    remove_guards(ann.session(), shared[1])
    guard(ann, shared[0], "npm ci")
    settle(ann, bob)
    team.origin.git("update-ref", *(("-d", REPO_REF) if is_deleted else (REPO_REF, earlier)))
    assert agreed(bob, ann, team.member("cat")) == {"npm ci": "warn"}


def test_guards_move_with_their_memory(team, ann, bob, workspace, shared):
    ann.join(workspace)
    bob.join(workspace)
    ann.edit(shared[0], tier="team")
    assert agreed(ann, bob) == YARN
    assert (len(on_remote(team.origin)), len(on_remote(workspace, "main"))) == (0, 1)
    ann.edit(shared[0], tier="repo")
    assert agreed(ann, bob) == YARN
    ann.edit(shared[0], tier="private")
    settle(ann, bob)
    assert (in_force(ann), in_force(bob), on_remote(team.origin)) == (YARN, {}, [])


@pytest.mark.parametrize("is_sent", [False, True])
def test_a_guard_that_misses_a_move_stays_with_its_author(ann, bob, workspace, shared, is_sent):
    ann.join(workspace)
    bob.join(workspace)
    guard(bob, shared[0], "npm ci")
    if is_sent:
        bob.sync()
    ann.edit(shared[0], tier="team")
    assert agreed(ann, bob) == YARN
    session = bob.session()
    guards = session.store.guards.in_scope(session.id_scope(), "")
    [key] = [each.memory for each in guards if each.guard.pattern == "npm ci"]
    [kept] = session.store.memories.by_keys([key])
    assert (kept.text, kept.state) == ("Use pnpm", "retired")
    assert any(kept.id in (channel.notice or "") for channel in bob.sharing().channels)


def test_private_and_agent_guards_follow_their_owner(team, ann, workspace):
    own, laptop = Remote.create(team.folder / "own.git"), team.member("laptop")
    for member in (ann, laptop):
        member.join(workspace)
        offers.accept(
            member.session(), offers.offer_private(member.session(), own.url, team.folder)
        )
    reviewer = Actor("human", "reviewer")
    guard(ann, ann.save("Use pnpm", tier="private"), actor=ASSISTANT)
    guard(ann, ann.save("Never install", reviewer, tier="agent"), "npm ci", reviewer)
    assert agreed(ann, laptop) == YARN
    assert len(guards_in_force(laptop.session(reviewer)).guards) == 2


def test_a_refused_change_can_be_discarded(ann, bob, workspace):
    ann.join(workspace)
    bob.join(workspace)
    workspace.protect_main(ann)
    memory_id = ann.save("Use pnpm", tier="team")
    guard(ann, memory_id)
    settle(ann, bob)
    remove_guards(bob.session(), memory_id)
    guard(bob, memory_id, "npm ci")
    bob.sync(fails=True)
    discard_refused(bob.session())
    settle(bob, ann)
    assert (in_force(ann), in_force(bob)) == (YARN, YARN | {"npm ci": "warn"})


def test_an_assistants_guard_waits_and_is_then_a_note_until_approved(ann, bob):
    guard_id = guard(ann, ann.save("Use pnpm"), actor=ASSISTANT)
    settle(ann, bob)
    assert (in_force(bob), held(ann)) == ({}, {"unapproved": 1})
    ann.share(auto=True)
    bob.sync()
    assert (in_force(ann), in_force(bob)) == (YARN, {"yarn add": "note"})
    verdicts.approve(bob.session(), [guard_id])
    assert agreed(bob, ann) == YARN


def test_an_assistant_under_review_cannot_remove_a_shared_guard(ann, bob):
    guard_id = guard(ann, ann.save("Use pnpm"), actor=ASSISTANT)
    ann.share(auto=True)
    settle(ann, bob)
    with pytest.raises(Refused, match="a person must remove it"):
        remove_guards(bob.session(ASSISTANT), guard_id)
    remove_guards(bob.session(ASSISTANT), guard(bob, bob.save("No ci"), "npm ci", ASSISTANT))
    remove_guards(bob.session(), guard_id)
    assert agreed(bob, ann) == {}


def test_guards_on_a_tracked_rule_stay_here(team, ann):
    file = ann.write("AGENTS.md", "- Use pnpm, as yarn ignores our lock file.\n")
    ann.push()
    import_files(ann.session(), [file])
    [rule] = ann.memories()
    guard(ann, rule)
    ann.save("Use pnpm 9", supersedes=rule)
    ann.sync()
    assert "Use pnpm 9" in team.origin.everything()
    assert "yarn add" not in team.origin.everything()


def test_an_example_goes_only_if_the_remote_has_its_code(team, ann, bob):
    ann.write("a.py", "print(pushed)\n")
    ann.push()
    ann.write("b.py", "eval(unpushed)\nsafely(unpushed)\nkey_unpushed_1\n")
    memory_id = ann.save("Be careful")
    code = {"on": "code", "language": "python"}
    guard(ann, memory_id, "print($A)", **code, bad="print(pushed)", good="log(invented)")
    guard(ann, memory_id, "eval($A)", **code, bad="eval(unpushed)", good="safely(unpushed)")
    guard(ann, memory_id, r"key_\w+_\d", on="text", bad="key_unpushed_1")
    settle(ann, bob)
    examples = {each.bad: each.good for each in bob.memories()[memory_id].guards}
    assert examples == {"print(pushed)": "log(invented)", "eval(a)": None}
    assert "unpushed" not in team.origin.everything()
    assert held(ann) == {"quoted code": 1}


def test_bad_files_are_skipped_and_named(team, ann, shared):
    def file(memory=shared[0], **fields):
        given = {"on": "text", "pattern": "a", "bad": "a"} | fields
        return json.dumps({"memory": memory, "guard": given})

    files = {
        "broken": ("{", "not a guard's JSON"),
        "nested": ('{"x":' + "[" * 100_000, "not a guard's JSON"),
        "binary": (b"\x81\x8d\xff", "not text"),
        "newer": ('{"format": 2}', "newer format"),
        "orphan": (file(memory="nobody"), "its memory is not"),
        "unproved": (file(bad="b"), "does not match"),
        "language": (file(on="code", language="cobol"), "cobol"),
        "long": (file(pattern="a" * 3000), "longer than"),
        "repeats": (file(pattern="(?:.?){1000}a"), "too complex"),
        "groups": (file(pattern="(.?)" * 400 + "a"), "too complex"),
        "globs": (file(globs=["{a,b}" * 8 + f"{n}" + "?" * 900 for n in range(32)]), "globs"),
    }
    with team.origin.by_hand() as tree:
        for name, (content, _) in files.items():
            tree.write(path_for(name), content)
        for number in range(limits.GUARDS_PER_MEMORY):
            tree.write(path_for(f"zz{number}"), file(pattern=f"w{number}", bad=f"w{number}"))
    skipped = {each.path: each.reason for each in ann.sync().sharing.channels[0].skipped}
    for name, (_, reason) in files.items():
        assert reason in skipped.pop(path_for(name))
    assert list(skipped) == [path_for("zz7")]
    assert len(in_force(ann)) == limits.GUARDS_PER_MEMORY

    remove_guards(ann.session(), shared[1])
    ann.sync()
    ann.sync()
    assert "w7" in in_force(ann)


def test_an_assistant_cannot_move_a_persons_guard_out_of_force(ann):
    memory_id = ann.save("Use pnpm", ASSISTANT)
    guard(ann, memory_id)
    agent = Actor("assistant", "reviewer")
    for tier in ("private", "agent"):
        with pytest.raises(Refused, match="a person's guard"):
            ann.edit(memory_id, actor=agent, tier=tier)
        with pytest.raises(Refused, match="a person's guard"):
            ann.save("Use pnpm 9", agent, tier=tier, supersedes=memory_id)
    ann.save("Use pnpm 10", ASSISTANT, supersedes=memory_id)
    assert (ann.active(), in_force(ann)) == (["Use pnpm 10"], YARN)


def test_guards_survive_a_teammate_on_the_first_release(team, ann, bob, shared):
    olga = ReleasedMember.join(team, "olga")

    def after(*commands):
        for command in commands:
            result = olga.json(*command)
        (channel,) = olga.sync()["sharing"]["channels"]
        assert (channel["skipped"], channel["pending"], channel["notice"]) == ([], 0, None)
        return result, agreed(ann, bob)

    memory_id = shared[0]
    assert after(("edit", memory_id, "--text", "Use pnpm 8"), ("lock", memory_id))[1] == YARN
    assert after(("retire", memory_id))[1] == {}
    assert after(("restore", memory_id))[1] == YARN
    result, guards = after(("remember", "Use pnpm 9", "--supersedes", memory_id))
    assert guards == YARN
    assert after(("forget", memory_id, "--yes"))[1] == YARN
    assert after(("forget", result["memory"]["id"], "--yes"))[1] == {}
    assert on_remote(team.origin) == []


def test_a_member_who_upgrades_receives_the_guards(team, shared):
    olga = ReleasedMember.join(team, "olga")
    upgraded = Member(olga.root, "olga")
    assert upgraded.sync().guards_received == 1
    assert in_force(upgraded) == YARN
