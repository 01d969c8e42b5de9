"""With `share_review`, an assistant's work stays local until a person approves it."""

import pytest

from superclawd_ls.model.errors import Refused
from superclawd_ls.service.forgetting import forget
from superclawd_ls.service.sharing import decisions
from support.team import ASSISTANT, settle


@pytest.fixture
def reviewing(monkeypatch):
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "on")


def test_captures_are_shared_as_they_are_made_by_default(ann, bob):
    ann.save("A stray remark", ASSISTANT)
    settle(ann, bob)
    [memory] = bob.memories().values()
    assert (memory.origin, memory.author) == ("assistant", ann.email)


def test_people_and_assistants_are_told_whose_memory_it_is(ann, bob):
    ann.save("A stray remark", ASSISTANT)
    settle(ann, bob)
    for command in ("list", "context"):
        assert f"assistant for {ann.email}" in bob.run(command).stdout
        assert ann.email not in ann.run(command).stdout


def test_a_capture_waits_in_the_review_until_approved(team, ann, bob, reviewing):
    remark = ann.save("A stray remark", ASSISTANT)
    ann.save("A person's word")
    assert ann.sync().sharing.waiting == 1
    assert "stray" not in team.origin.everything()
    assert [memory["id"] for memory in ann.json("decay")["waiting"]] == [remark]
    with pytest.raises(Refused, match="only a person"):
        decisions.approve(ann.session(ASSISTANT), [remark])

    ann.json("approve", remark)
    settle(ann, bob)
    assert bob.active() == ["A person's word", "A stray remark"]
    assert ann.review().waiting == bob.review().waiting == []


def test_it_waits_even_if_another_process_syncs(ann):
    ann.remember("A stray remark", "--origin", "assistant", env={"SUPERCLAWD_SHARE_REVIEW": "1"})
    assert ann.sync().sent == 0


def test_captures_from_before_the_setting_wait_too(team, monkeypatch):
    ann = team.member("ann", sharing=False)
    ann.save("A stray remark", ASSISTANT)
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "on")
    shared = ann.json("share", "--yes")
    assert (shared["memories"], shared["waiting"], shared["sent"]) == ([], 1, 0)


def test_a_correction_replaces_nothing_for_others_until_approved(ann, bob, monkeypatch):
    old = ann.save("Port 80", ASSISTANT)
    settle(ann, bob)
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "on")
    new = ann.save("Port 8080", ASSISTANT, supersedes=old)
    settle(ann, bob)
    assert (ann.active(), bob.active()) == (["Port 8080"], ["Port 80"])
    decisions.approve(ann.session(), [new])
    settle(ann, bob)
    assert bob.active() == ["Port 8080"]


def test_forgetting_a_waiting_correction_leaves_the_original_to_others(ann, bob, monkeypatch):
    old = ann.save("Port 80", ASSISTANT)
    settle(ann, bob)
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "on")
    forget(ann.session(), ann.save("Port 8080", ASSISTANT, supersedes=old))
    settle(ann, bob)
    assert bob.active() == ["Port 80"]


def test_declining_keeps_a_capture_here_and_undoes_an_edit(ann, bob, monkeypatch):
    shared = ann.save("Port 80", ASSISTANT)
    settle(ann, bob)
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "on")
    ann.edit(shared, "Port 81", ASSISTANT)
    remark = ann.save("A stray remark", ASSISTANT)
    assert ann.sync().sharing.waiting == 2

    ann.json("decline", shared, remark)
    ann.edit(remark, "A stray remark, again", ASSISTANT)
    settle(ann, bob)
    assert (ann.active(), bob.active()) == (["A stray remark, again", "Port 80"], ["Port 80"])
    assert ann.sharing().waiting == 0


def test_a_persons_rewording_needs_no_approval(ann, reviewing):
    ann.edit(ann.save("A stray remark", ASSISTANT), "A considered remark")
    assert ann.sync().sent == 1
