"""With `share_review`, an assistant's work stays local until a person approves it."""

import pytest

from superclawd_ls.model.actor import Actor
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.pins import Target
from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories import anchor_edits, lifecycle
from superclawd_ls.service.review import verdicts
from superclawd_ls.service.transfer.file_watch import follow_edits
from superclawd_ls.service.transfer.imports import import_files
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
        verdicts.approve(ann.session(ASSISTANT), [remark])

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
    verdicts.approve(ann.session(), [new])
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


@pytest.fixture
def shared(ann, bob, monkeypatch):
    """An assistant's memory that went out before reviewing began."""
    ann.write("limits.py", "def limit():\n    retries = 3\n    return retries * 10\n")
    ann.commit()
    memory = ann.save("Port 80", ASSISTANT, targets=(Target(path="limits.py", symbol="limit"),))
    settle(ann, bob)
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "on")
    return memory


def waiting(member):
    """Having checked that a sync sends nothing."""
    assert member.sync().sent == 0
    return [memory.id for memory in member.review().waiting]


def test_a_confirmation_waits(ann, shared):
    ann.write("limits.py", "def limit():\n    retries = 4\n    return retries * 10\n")
    anchor_edits.confirm(ann.session(ASSISTANT), [shared])
    assert waiting(ann) == [shared]


def test_a_restore_waits(ann, bob, shared):
    ann.save("Port 8080", supersedes=shared)
    settle(ann, bob)
    lifecycle.restore(ann.session(ASSISTANT), shared)
    assert waiting(ann) == [shared]


def test_a_restore_that_is_no_news_to_others_holds_up_nothing(ann, shared):
    lifecycle.restore(ann.session(ASSISTANT), shared)
    lifecycle.set_locked(ann.session(), shared, True)
    assert ann.sync().sent == 1


def test_superseding_by_a_memory_that_is_shared_already_waits(ann, bob, shared):
    ann.save("Port 8080")
    settle(ann, bob)
    ann.save("Port 8080", ASSISTANT, supersedes=shared)
    assert waiting(ann) == [shared]


@pytest.mark.parametrize(
    "move", [{"tier": "private"}, {"tier": "private", "text": "Port 81"}, {"tier": "agent"}]
)
@pytest.mark.parametrize(("verdict", "left"), [("approve", []), ("decline", ["Port 80"])])
def test_a_move_takes_nothing_from_others_until_approved(ann, bob, shared, move, verdict, left):
    ann.edit(shared, actor=Actor("assistant", "reviewer"), **move)
    assert waiting(ann) == [shared]
    getattr(verdicts, verdict)(ann.session(), [shared])
    settle(ann, bob)
    assert bob.active() == left
    assert ann.memories()[shared].tier == ("repo" if left else move["tier"])
    assert waiting(ann) == []


def test_what_an_assistant_writes_to_its_imported_notes_waits(ann, monkeypatch, scratch_home):
    notes = scratch_home / ".claude/projects/shop/memory/ports.md"
    notes.parent.mkdir(parents=True)
    notes.write_text("---\ntype: project\n---\nThe service listens on port 80 in production.\n")
    import_files(ann.session(), [notes])
    assert ann.sync().sent == 1
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "on")
    notes.write_text(notes.read_text().replace("80", "8080"))
    follow_edits(ann.session())
    assert waiting(ann) == list(ann.memories())
