"""A proposal reaches nobody until a person approves it."""

from superclawd_ls.model.conversation import Conversation
from superclawd_ls.service.assistants.matches import surface_prompt
from superclawd_ls.service.memories import proposals
from superclawd_ls.service.review import approve
from support.lessons import ASSISTANT
from support.released import ReleasedMember

RULE = "Never retry a failed charge: the gateway may have taken the money"
RIVAL = "Retry a failed charge three times with backoff"


def test_a_proposal_stays_here_even_unreviewed_and_in_the_middle_of_a_capture(
    team, ann, monkeypatch
):
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "false")
    old, ruling_on = ReleasedMember.join(team, "old"), proposals.ruling_on
    rule = ann.save(RULE)

    def sync_meanwhile(*arguments):
        ann.sync()
        return ruling_on(*arguments)

    monkeypatch.setattr(proposals, "ruling_on", sync_meanwhile)
    ann.save(RIVAL, ASSISTANT)
    ann.save("Invoices are numbered without gaps", ASSISTANT)
    proposal = ann.save(RIVAL, ASSISTANT, supersedes=rule)
    ann.sync()
    old.sync()
    assert set(old.texts("--state", "all")) == {RULE, "Invoices are numbered without gaps"}
    approve(ann.session(), [proposal])
    ann.sync()
    old.sync()
    assert set(old.texts()) == {RIVAL, "Invoices are numbered without gaps"}


def test_a_contradiction_from_0_1_0_never_goes_without_the_persons_lesson(team, ann):
    old = ReleasedMember.join(team, "old")
    ann.save(RULE)
    old.json("approve", old.remember(RIVAL, "--origin", "assistant")["id"])
    old.sync()
    ann.sync()
    sent = surface_prompt(
        ann.session(ASSISTANT), "make it three times with backoff", Conversation()
    )
    assert [hit.memory.text for hit in sent.results] == [RULE, RIVAL]


def test_a_teammates_lesson_is_not_merged_into_a_proposal_with_its_text(ann, bob):
    rule = ann.save(RULE)
    proposal = ann.save(RIVAL, ASSISTANT, supersedes=rule)
    theirs = bob.save(RIVAL)
    bob.sync()
    ann.sync()
    assert ann.memories(("active",)).keys() == {rule, theirs}
    approve(ann.session(), [proposal])
    ann.sync()
    bob.sync()
    assert ann.memories(("active",)).keys() == bob.memories(("active",)).keys() == {theirs}
