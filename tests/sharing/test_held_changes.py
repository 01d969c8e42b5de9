"""Under a committed policy, an approved lesson holds while its correction waits."""

import json

import pytest
from msgspec.structs import replace

from superclawd_ls.lsp.methods.rows import memory_rows
from superclawd_ls.model.actor import PERSON
from superclawd_ls.model.record import PortableFields
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import open_session
from superclawd_ls.service.forget import forget
from superclawd_ls.service.guards import guards_in_force
from superclawd_ls.service.memories import withdraw
from superclawd_ls.service.memories.leaked_secrets import redact_stored, with_missed_secrets
from superclawd_ls.service.memories.lifecycle import restore, retire, set_locked
from superclawd_ls.service.memories.reads import history
from superclawd_ls.service.review.groups import decay_review
from superclawd_ls.service.review.pages import read_page
from superclawd_ls.service.review.verdicts import approve, decline
from superclawd_ls.service.transfer import follow_edits
from superclawd_ls.store import restoration
from support.project import Project
from support.released import ReleasedMember
from support.team import ASSISTANT, settle

TEXT = "Renew tokens under the lock"
NEW = "Let tokens expire"


def recalled(member):
    return member.recalled_by_assistant("tokens")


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


def test_the_approved_title_holds_too(people):
    ann, bob = people
    memory = bob.save(TEXT, ASSISTANT, title="Renewal")
    approve(bob.session(), [memory])
    settle(bob, ann)
    for title in ("Expiry", ""):
        bob.edit(memory, NEW, ASSISTANT, title=title)
        settle(bob, ann)
        assert (recalled(ann), ann.memories()[memory].title) == ([TEXT], "Renewal")
    decline(ann.session(), [memory])
    settle(ann, bob)
    assert (recalled(bob), bob.memories()[memory].title) == ([TEXT], "Renewal")


def test_get_shows_a_waiting_edit_to_a_person_alone(people, approved):
    ann, bob = people
    edited(bob, approved)
    settle(bob, ann)
    assert f"An edit waits for approval: {NEW}" in ann.run("get", approved).stdout
    assert ann.json("get", approved)["memories"][0]["held_edit"] == NEW
    for command in (["get", approved], ["export"], ["history", approved], ["log"]):
        assert NEW not in ann.run(*command, "--json", env={"CLAUDECODE": "1"}).stdout


@pytest.mark.parametrize("correct", [superseded, superseded_twice, edited_and_superseded])
@pytest.mark.parametrize(
    "adopt",
    [
        lambda ann, arrival: set_locked(ann.session(), arrival, True),
        lambda ann, arrival: ann.edit(arrival, f"{NEW} soon"),
        lambda ann, arrival: ann.save(f"{NEW} soon", supersedes=arrival),
    ],
    ids=["lock", "edit", "supersede"],
)
def test_a_person_who_adopts_a_successor_ends_the_old_lesson_at_once(
    people, approved, correct, adopt
):
    ann, bob = people
    arrival = correct(bob, approved)
    settle(bob, ann)
    adopt(ann, arrival)
    [text] = recalled(ann)
    assert text.startswith(NEW)


@pytest.mark.parametrize("correct", [superseded, superseded_twice])
@pytest.mark.parametrize("reject", [retire, forget])
def test_a_person_who_removes_a_successor_keeps_the_old_lesson(people, approved, correct, reject):
    ann, bob = people
    arrival = correct(bob, approved)
    settle(bob, ann)
    reject(ann.session(), arrival)
    settle(ann, bob)
    assert recalled(ann) == recalled(bob) == [TEXT]


def test_an_assistant_cannot_take_back_a_held_edit_for_the_team(people):
    ann, bob = people
    approved = bob.save(TEXT, ASSISTANT)
    approve(bob.session(), [approved])
    settle(bob, ann)
    edited(bob, approved)
    settle(bob, ann)
    own = ann.save("Rotate tokens hourly", ASSISTANT, supersedes=approved)
    assert ann.sync().sent == 0
    withdraw(ann.session(ASSISTANT), own)
    assert ann.sync().sent == 0
    assert recalled(ann) == [TEXT]
    assert [each.text for each in ann.review().waiting] == [NEW]


def test_retiring_and_restoring_a_lesson_answers_no_edit(people, approved):
    ann, bob = people
    edited(bob, approved)
    settle(bob, ann)
    retire(ann.session(), approved)
    settle(ann, bob)
    restore(ann.session(), approved)
    assert recalled(ann) == [TEXT]
    settle(ann, bob)
    assert (recalled(ann), recalled(bob)) == ([TEXT], [NEW])


def test_undoing_a_teammates_rewrite_brings_back_the_words_that_were_in_force(people):
    ann, bob = people
    memory = ann.save(TEXT, ASSISTANT)
    approve(ann.session(), [memory])
    settle(ann, bob)
    edited(bob, memory)
    settle(bob, ann)
    bob.edit(memory, "Never store tokens")
    settle(bob, ann)
    ann.json("resolve", memory, "--undo")
    assert recalled(ann) == [TEXT]


def test_a_newcomer_does_not_get_a_lesson_whose_successor_was_approved(people, approved, tmp_path):
    ann, bob = people
    successor = superseded(bob, approved)
    approve(bob.session(), [successor])
    edited(bob, successor, "Cache all tokens")
    settle(bob, ann)
    ann.runtime = Runtime(home=tmp_path / "new-home")
    ann.share()
    assert recalled(ann) == []


@pytest.mark.parametrize("correct", [edited, superseded])
def test_an_export_carries_what_is_held_to_a_new_machine(people, approved, correct, tmp_path):
    ann, bob = people
    bob.edit(approved, title="Renewal")
    settle(bob, ann)
    arrival = correct(bob, approved)
    bob.edit(arrival, None, ASSISTANT, title="Expiry")
    settle(bob, ann)
    file = tmp_path / "export.jsonl"
    file.write_text(ann.run("export").stdout)
    ann.home = tmp_path / "new-home"
    ann.runtime = Runtime(home=ann.home)
    ann.json("import", str(file))
    assert recalled(ann) == [TEXT]
    assert ann.share().sent == 0
    assert (recalled(ann), [each.id for each in ann.review().waiting]) == ([TEXT], [arrival])


def test_an_imported_history_brings_no_invalid_text_into_force(people):
    ann, _ = people
    earlier = PortableFields(text="tokens " * 10_000)
    step = {"at": 1, "action": "created", "origin": "assistant", "text": earlier.text}
    entry = {"text": NEW, "origin": "assistant", "approved_digest": earlier.words_digest}
    file = ann.write(
        "export.jsonl", json.dumps(entry | {"stored": {"unapproved": True, "history": [step]}})
    )
    ann.json("import", str(file))
    assert (ann.active(), recalled(ann)) == ([NEW], [])


def test_a_held_edit_outlives_the_repair_of_a_damaged_store(people, approved):
    ann, bob = people
    edited(bob, approved)
    settle(bob, ann)
    restoration.restore(ann.session().store.path)
    ann.runtime = Runtime(home=ann.home)
    ann.run("doctor")
    assert (ann.sync().sent, recalled(ann)) == (0, [TEXT])
    assert [each.text for each in ann.review().waiting] == [NEW]


def test_a_secret_that_was_missed_leaves_a_held_edit(people, approved):
    ann, bob = people
    edited(bob, approved)
    settle(bob, ann)
    session, secret = ann.session(), "ghp_" + "a1B2" * 9
    record, policy = find(session, approved), session.store.policy
    with session.store.write():  # as a release that did not know this kind would have stored it
        policy.set_held_change(record.key, replace(policy.held_change(record.key), title=secret))
        policy.set_approved_title(record.key, secret)
    for each in with_missed_secrets(session):
        redact_stored(session, each)
    assert not files_with(ann, secret)
    assert [each.text for each in ann.review().waiting] == [NEW]


@pytest.mark.parametrize("by_teammate", [False, True])
def test_a_forget_leaves_neither_wording_in_the_store(people, by_teammate):
    ann, bob = people
    memory = bob.save(TEXT, ASSISTANT, title="Renewal")
    approve(bob.session(), [memory])
    settle(bob, ann)
    bob.edit(memory, NEW, ASSISTANT, title="Expiry")
    settle(bob, ann)
    assert files_with(ann, NEW)
    forget((bob if by_teammate else ann).session(), memory)
    settle(bob, ann)
    assert not [text for text in (TEXT, NEW, "Renewal", "Expiry") if files_with(ann, text)]


def files_with(member, text):
    return [file for file in member.home.rglob("*.db*") if text.encode() in file.read_bytes()]


def test_an_edit_is_approved_from_a_repository_around_its_own(people, approved, tmp_path):
    ann, bob = people
    edited(bob, approved)
    settle(bob, ann)
    outer = Project.create(tmp_path / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", str(ann.root), "inner")
    session = open_session(ann.runtime, outer.root, PERSON)
    assert session.inner
    approve(session, [approved])
    assert recalled(ann) == [NEW]


@pytest.mark.parametrize("command", [["edit", "--text", NEW], ["remember", NEW, "--supersedes"]])
def test_a_correction_from_0_1_0_waits_and_a_decline_reaches_it(team, command):
    ann, old = team.member("ann"), ReleasedMember.join(team, "old")
    ann.write(".superclawd.toml", "share_review = true\n")
    ann.push()
    memory = ann.save(TEXT, ASSISTANT)
    approve(ann.session(), [memory])
    settle(ann, old)
    unreviewed = {"SUPERCLAWD_SHARE_REVIEW": "false", "CLAUDECODE": "1"}
    assert old.run(*command, memory, "--origin", "assistant", env=unreviewed).returncode == 0
    assert old.run("sync", env={"SUPERCLAWD_SHARE_REVIEW": "false"}).returncode == 0
    settle(ann, old)
    assert (recalled(ann), old.texts()) == ([TEXT], [NEW])
    decline(ann.session(), [each.id for each in ann.review().waiting])
    settle(ann, old)
    assert recalled(ann) == old.texts() == [TEXT]
