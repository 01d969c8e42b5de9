"""An assistant's work stays local until a person approves it."""

import os
import subprocess

import pytest

from superclawd_ls.model.actor import PERSON, Actor
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.pins import Target
from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories import anchor_edits, lifecycle
from superclawd_ls.service.memories.captures import Lesson, capture
from superclawd_ls.service.review import verdicts
from superclawd_ls.service.transfer.file_watch import follow_edits
from superclawd_ls.service.transfer.imports import import_files
from support.project import CLI
from support.team import ASSISTANT, settle


def approved(member, text, **lesson):
    memory = member.save(text, ASSISTANT, **lesson)
    verdicts.approve(member.session(), [memory])
    return memory


def test_with_auto_captures_are_shared_as_they_are_made(team, bob):
    ann = team.member("ann", sharing=False)
    ann.save("An earlier remark", ASSISTANT)
    assert ann.json("share", "--yes", "--auto")["sent"] == 1
    ann.save("A stray remark", ASSISTANT)
    settle(ann, bob)
    assert [(m.origin, m.author) for m in bob.memories().values()] == [("assistant", ann.email)] * 2


def test_people_and_assistants_are_told_whose_memory_it_is(ann, bob):
    approved(ann, "A stray remark")
    settle(ann, bob)
    for command in ("list", "context"):
        assert f"assistant for {ann.email}" in bob.run(command).stdout
        assert ann.email not in ann.run(command).stdout


def test_a_capture_waits_in_the_review_until_approved(team, ann, bob):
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


def test_it_waits_even_if_another_process_syncs(ann, monkeypatch):
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "off")
    ann.remember("A stray remark", "--origin", "assistant", env={"SUPERCLAWD_SHARE_REVIEW": "1"})
    assert ann.sync().sent == 0


def test_captures_from_before_the_setting_wait_too(team):
    ann = team.member("ann", sharing=False)
    ann.remember("A stray remark", "--origin", "assistant", env={"SUPERCLAWD_SHARE_REVIEW": "0"})
    shared = ann.json("share", "--yes")
    assert (shared["memories"], shared["waiting"], shared["sent"]) == ([], 1, 0)


def test_a_correction_replaces_nothing_for_others_until_approved(ann, bob):
    old = approved(ann, "Port 80")
    settle(ann, bob)
    new = ann.save("Port 8080", ASSISTANT, supersedes=old)
    settle(ann, bob)
    assert (ann.active(), bob.active()) == (["Port 8080"], ["Port 80"])
    verdicts.approve(ann.session(), [new])
    settle(ann, bob)
    assert bob.active() == ["Port 8080"]


def test_forgetting_a_waiting_correction_leaves_the_original_to_others(ann, bob):
    old = approved(ann, "Port 80")
    settle(ann, bob)
    forget(ann.session(), ann.save("Port 8080", ASSISTANT, supersedes=old))
    settle(ann, bob)
    assert bob.active() == ["Port 80"]


def test_declining_keeps_a_capture_here_and_undoes_an_edit(ann, bob):
    shared = approved(ann, "Port 80")
    settle(ann, bob)
    ann.edit(shared, "Port 81", ASSISTANT)
    remark = ann.save("A stray remark", ASSISTANT)
    assert ann.sync().sharing.waiting == 2

    ann.json("decline", shared, remark)
    ann.edit(remark, "A stray remark, again", ASSISTANT)
    settle(ann, bob)
    assert (ann.active(), bob.active()) == (["A stray remark, again", "Port 80"], ["Port 80"])
    assert ann.sharing().waiting == 0


def test_a_persons_rewording_needs_no_approval(ann):
    ann.edit(ann.save("A stray remark", ASSISTANT), "A considered remark")
    assert ann.sync().sent == 1


@pytest.fixture
def shared(ann, bob):
    """An assistant's memory that was approved, and went out."""
    ann.write("limits.py", "def limit():\n    retries = 3\n    return retries * 10\n")
    ann.push()
    memory = approved(ann, "Port 80", targets=(Target(path="limits.py", symbol="limit"),))
    settle(ann, bob)
    return memory


def waiting(member):
    """Having checked that a sync sends nothing."""
    assert member.sync().sent == 0
    return [memory.id for memory in member.review().waiting]


def test_a_confirmation_waits(ann, shared):
    ann.write("limits.py", "def limit():\n    retries = 4\n    return retries * 10\n")
    ann.push()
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


def test_what_an_assistant_writes_to_its_imported_notes_waits(ann, scratch_home):
    notes = scratch_home / ".claude/projects/shop/memory/ports.md"
    notes.parent.mkdir(parents=True)
    notes.write_text("---\ntype: project\n---\nThe service listens on port 80 in production.\n")
    import_files(ann.session(), [notes], tier="repo")
    verdicts.approve(ann.session(), list(ann.memories()))
    assert ann.sync().sent == 1
    notes.write_text(notes.read_text().replace("80", "8080"))
    follow_edits(ann.session())
    assert waiting(ann) == list(ann.memories())


def test_all_that_waits_is_recalled_and_approved_in_one_step(team, ann):
    for text in ("The export skips its check", "The import is slow"):
        ann.save(text, ASSISTANT)
    assert ann.json("share", "--yes")["sent"] == 0
    assert ann.recall("export") == ["The export skips its check"]
    assert len(ann.json("approve", "--all")["memories"]) == 2
    assert ann.sync().sent == 2
    assert ann.json("approve", "--all")["memories"] == []


def test_what_changes_while_a_person_reads_the_list_is_not_approved(ann):
    pty = pytest.importorskip("pty")
    changed = ann.save("The export skips its check", ASSISTANT)
    ann.save("The import is slow", ASSISTANT)
    ours, theirs = pty.openpty()
    env = os.environ | {"SUPERCLAWD_HOME": str(ann.home)}
    how = {"cwd": ann.root, "env": env, "stdin": theirs, "stderr": subprocess.PIPE}
    with subprocess.Popen([*CLI, "approve", "--all"], **how) as asking:
        assert asking.stderr.read(5) == b"Share"
        ann.edit(changed, "A remark that nobody has read", ASSISTANT)
        os.write(ours, b"y\n")
        assert b"Still waiting" in asking.stderr.read()
    os.close(ours)
    os.close(theirs)
    assert ann.sync().sent == 1
    assert waiting(ann) == [changed]


@pytest.mark.parametrize(("answer", "sent"), [("y", 1), ("n", 0), ("", 0)])
def test_share_asks_once_whether_captures_wait(team, answer, sent):
    pty = pytest.importorskip("pty")
    ann = team.member("ann", sharing=False)
    ann.save("A stray remark", ASSISTANT)

    def share(typed):
        ours, theirs = pty.openpty()
        with open(ours, "wb", 0) as keyboard, open(theirs) as terminal:  # noqa: PTH123
            keyboard.write(typed.encode())
            env = os.environ | {"SUPERCLAWD_HOME": str(ann.home)}
            how = {"cwd": ann.root, "env": env, "capture_output": True, "timeout": 120}
            return subprocess.run([*CLI, "share"], stdin=terminal, check=True, **how).stderr

    assert b"without waiting" in share(f"y\n{answer}\n")
    assert team.origin.everything().count("stray") == sent
    assert b"without waiting" not in share("y\n")


def test_a_capture_says_where_it_went(team):
    def said(actor, text, **lesson):
        return capture(ann.session(actor), Lesson(text=text, **lesson)).destination

    ann = team.member("ann", sharing=False)
    assert said(ASSISTANT, "Before sharing") is None
    ann.share()
    assert "waits for a person" in said(ASSISTANT, "A remark")
    assert team.origin.url in said(PERSON, "A rule")
    assert said(ASSISTANT, "A habit", tier="private") == "It stays on this machine."
    assert "workspace join" in said(PERSON, "A team's rule", tier="team")


@pytest.mark.parametrize(
    "slip", ["share_reveiw = true", "share-review = true", "[sharing]\nshare_review = true"]
)
def test_a_mistyped_setting_does_not_widen_sharing(ann, slip):
    (ann.home / "settings.toml").write_text(f"share_review = false\nautosync = false\n{slip}\n")
    settings = ann.session().settings
    assert (settings.share_review, settings.auto_sync) == (True, False)


def test_a_new_tag_does_not_share_what_was_declined(team, ann):
    memory = ann.save("Only for me")
    verdicts.decline(ann.session(), [memory])
    ann.edit(memory, tags=("mine",))
    assert ann.sync().sent == 0
