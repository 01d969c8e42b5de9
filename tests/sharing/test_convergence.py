"""Whatever members do at the same time, they end up alike and no text is lost."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from superclawd_ls.model.errors import NotFound
from superclawd_ls.model.pins import Target
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories import lifecycle
from support.random_play import FullPlay, Play, PolicyPlay
from support.team import ASSISTANT, REPO_REF, Team, settle


def test_the_same_text_from_two_people_is_one_memory(ann, bob):
    first = ann.save("Run the  migrations first", tags=("db",))
    old = bob.save("Migrate last")
    anchor = (Target(path="src/auth.py"),)
    bob.save("Run the migrations first", tags=("deploy",), targets=anchor, supersedes=old)
    settle(ann, bob)
    for member in (ann, bob):
        [memory] = member.memories(["active"]).values()
        assert (memory.id, memory.tags, len(memory.anchors)) == (first, ("db", "deploy"), 1)
        assert member.memories()[old].superseded_by == first
        assert member.review().conflicts == []


def test_the_later_id_of_the_same_text_still_resolves(ann, bob, tmp_path):
    first, later = ann.save("Migrate first"), bob.save("Migrate first")
    settle(ann, bob)
    assert find(bob.session(), later).id == find(bob.session(), later[:8]).id == first
    unrelated = Team(tmp_path, "blog").member("bob", sharing=False)
    with pytest.raises(NotFound):
        find(unrelated.session(), later)
    forget(bob.session(), later)
    assert bob.memories() == {}


def test_an_edit_that_repeats_a_teammates_text_gives_way(ann, bob):
    draft = bob.save("Draft")
    settle(bob, ann)
    ann.save("Final")
    bob.edit(draft, "Final")
    settle(ann, bob)
    assert ann.active() == bob.active() == ["Final"]


@pytest.mark.parametrize("skew", [-1e7, 1e7])
def test_concurrent_edits_converge_whatever_the_clocks_say(ann, bob, monkeypatch, skew):
    memory = ann.save("Timeout is 10")
    settle(ann, bob)
    ann.edit(memory, "Timeout is 20")
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda now=time.time: now() + skew)
        bob.edit(memory, "Timeout is 30")
    settle(ann, bob)

    for member in (ann, bob):
        assert member.active() == ["Timeout is 20"]
        assert "Timeout is 30" in member.past_texts(memory)
        [conflict] = member.review().conflicts
        assert [(r.text, r.author) for r in conflict.rivals] == [("Timeout is 30", bob.email)]


@pytest.mark.parametrize(("choice", "text"), [((), "Ann's"), (("--take", "1"), "Bob's")])
def test_resolving_a_conflict_settles_it_for_everyone(ann, bob, choice, text):
    memory = ann.save("Original")
    settle(ann, bob)
    ann.edit(memory, "Ann's")
    bob.edit(memory, "Bob's")
    settle(ann, bob)
    assert "Bob's" in ann.run("review").stdout
    ann.json("resolve", memory, *choice)
    settle(ann, bob)
    assert bob.active() == [text]
    assert ann.sharing().conflicts == bob.sharing().conflicts == 0


def test_a_persons_edit_beats_an_assistants_that_came_first(ann, bob, monkeypatch):
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "off")
    memory = ann.save("Guess", ASSISTANT)
    settle(ann, bob)
    ann.edit(memory, "Another guess", ASSISTANT)
    bob.edit(memory, "The truth")
    settle(ann, bob)
    assert ann.active() == bob.active() == ["The truth"]


def test_changes_to_different_fields_are_no_conflict(ann, bob):
    memory = ann.save("Original", tags=("a", "b"))
    settle(ann, bob)
    ann.edit(memory, "Reworded", tags=("a", "c"))
    bob.edit(memory, tags=("a", "b", "d"))
    lifecycle.set_locked(bob.session(), memory, True)
    settle(ann, bob)
    got = ann.memories()[memory]
    assert (got.text, got.tags, got.locked) == ("Reworded", ("a", "c", "d"), True)
    assert ann.review().conflicts == []


@pytest.mark.parametrize("forget_first", [True, False])
def test_a_forget_beats_a_concurrent_edit_whose_author_keeps_it(ann, bob, forget_first):
    memory = ann.save("Original")
    settle(ann, bob)
    forget(ann.session(), memory)
    bob.edit(memory, "Bob's rewrite")
    settle(*((ann, bob) if forget_first else (bob, ann)))
    assert (ann.memories(), bob.active()) == ({}, [])
    assert [kept.text for kept in bob.review().retired] == ["Bob's rewrite"]


def test_members_who_push_at_once_all_get_through(team):
    members = [team.member(f"member{number}") for number in range(4)]
    for member in members:
        member.save(f"From {member.email}")
    with ThreadPoolExecutor(len(members)) as pool:
        assert [synced.sent for synced in pool.map(lambda m: m.sync(), members)] == [1] * 4
    for member in members:
        member.sync()
        assert len(member.active()) == 4


def shared_view(member):
    """A rewrite that was rescued from a forget is its author's own."""
    return {
        m.id: (
            *(m.text, m.author, m.state, m.locked, m.tags, m.anchors, m.retired_reason, m.until),
            {(guard.pattern, guard.level) for guard in m.guards},
        )
        for m in member.memories().values()
        if m.tier == "repo" and member.is_shared(m.id)
    }


def assert_converged(team, play):
    """Return the view that all have."""
    tip = team.origin.git("rev-parse", REPO_REF)
    again = [member.sync() for member in play.members]
    assert [(s.sent, s.received, s.sharing.pending) for s in again] == [(0, 0, 0)] * 3
    assert team.origin.git("rev-parse", REPO_REF) == tip
    view = shared_view(team.member("dan"))
    assert view
    assert [shared_view(member) for member in play.members] == [view] * 3
    assert not play.forgotten & view.keys()
    assert "Confidential" not in team.origin.everything()
    for author in play.members:
        kept = {text for memory in author.memories() for text in author.past_texts(memory)}
        for member, memory, text in play.written:
            if member is author and not play.forgotten & {memory, text}:
                assert text in kept
    return view


@pytest.mark.parametrize("seed", range(3))
def test_three_clones_acting_at_random_converge_and_lose_no_text(team, seed, monkeypatch):
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "off")
    play = Play(team, seed)
    for number in range(70):
        play.step(number)
    settle(*play.members)
    assert_converged(team, play)


@pytest.mark.parametrize("seed", [0])  # each costs several seconds
def test_so_do_they_with_proposals_guards_branches_and_a_member_on_0_1_0(team, seed, monkeypatch):
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "off")
    play = FullPlay(team, seed)
    for number in range(90):
        play.step(number)
    play.finish()
    view = assert_converged(team, play)

    assert play.proposed
    everything = team.origin.everything()
    assert not [text for text in play.proposed - play.approved if text in everything]
    theirs = play.old_memories()
    for memory in play.members[0].memories().values():
        if memory.id in view:
            assert theirs[memory.id]["text"] == memory.text
            if not (memory.until or memory.correction):  # 0.1.0 knows of neither
                assert theirs[memory.id]["state"] == memory.state
    for member, memory, text in play.written:
        if member is play.old and not play.forgotten & {memory, text}:
            assert text in everything


@pytest.mark.parametrize("seed", [0])
def test_so_do_they_while_a_policy_holds_corrections_back(team, seed, monkeypatch):
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "off")
    play = PolicyPlay(team, seed)
    for number in range(50):
        play.step(number)
    assert play.held
    play.finish()
    views = [shared_view(member) for member in play.members]
    active = [{id_: it for id_, it in view.items() if it[2] == "active"} for view in views]
    assert active == [active[0]] * 3

    for member in play.bound:  # a lesson that has left recall keeps its approved words in the store
        member.git("rm", "--quiet", ".superclawd.toml")
    play.bound[0].push()
    play.bound[1].git("pull", "--quiet")
    assert [member.sync().sent for member in play.members] == [0] * 3
    assert_converged(team, play)


def test_the_graph_outlives_a_new_id_for_the_first_memory(ann, bob):
    first, later = ann.save("Migrate first"), bob.save("Migrate first")
    bob.json("build-graph")
    settle(ann, bob)
    assert find(bob.session(), later).id == first
    assert bob.json("status")["graph"]["memories"] == 1
    forget(bob.session(), first)
    assert bob.json("status")["graph"]["memories"] == 0
