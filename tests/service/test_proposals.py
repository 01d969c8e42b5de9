"""A person's word comes first: proposals, withdrawals, and the order of what is sent."""

import json

import pytest

from superclawd_ls.model.conversation import Conversation
from superclawd_ls.model.errors import Conflict, Refused
from superclawd_ls.model.guard_json import read_guard
from superclawd_ls.model.pins import Target
from superclawd_ls.model.tool_call import Touch
from superclawd_ls.service.assistants.matches import surface_files, surface_prompt
from superclawd_ls.service.assistants.start_context import context
from superclawd_ls.service.forget import forget
from superclawd_ls.service.guards.additions import add_guard
from superclawd_ls.service.memories import (
    Changes,
    Lesson,
    capture,
    edit,
    get_memories,
    proposals as holding,
    restore,
    retire,
    set_locked,
    withdraw,
)
from superclawd_ls.service.retrieval import recall
from superclawd_ls.service.review import approve, decline, list_proposals, review_outline
from superclawd_ls.service.transfer import follow_edits
from support.lessons import ASSISTANT, UNRELATED, Calendar, learn, listed

RULE = "Never retry a failed charge: the gateway may have taken the money"
RIVAL = "Retry a failed charge three times with backoff"
OTHER = "Hand refused cards to the dunning queue"
NO_YARN = {"on": "command", "pattern": "yarn add", "bad": "yarn add x"}


@pytest.fixture
def person(project):
    return project.session()


@pytest.fixture
def assistant(project):
    return project.session(ASSISTANT)


@pytest.fixture
def rule(person):
    return learn(person, RULE)


def shown(session, memory):
    return get_memories(session, [memory.id]).memories[0]


def open_ids(session):
    return [each.memory.id for each in list_proposals(session).proposals]


@pytest.mark.usefixtures("either_mode")
def test_a_contradiction_is_held_and_another_lesson_is_not(person, assistant, rule):
    held = capture(assistant, Lesson(text=RIVAL))
    assert (held.outcome, held.memory.state, held.beside.id) == ("proposed", "proposed", rule.id)
    assert learn(assistant, "A charge in yen has no minor unit").state == "active"
    assert RIVAL not in [hit.memory.text for hit in recall(assistant, RIVAL).results]
    assert RIVAL not in context(assistant, Conversation()).text
    assert shown(person, rule).doubt is None
    approve(person, [held.memory.id])
    assert {RULE, RIVAL} <= set(listed(person))


def test_a_twin_of_what_a_person_retired_is_held_but_not_of_a_withdrawn_one(person, assistant):
    withdraw(assistant, learn(assistant, RIVAL).id)
    again = learn(assistant, f"{RIVAL} and jitter")
    assert again.state == "active"
    retire(person, again.id, "it charges twice")
    held = capture(assistant, Lesson(text=f"Always {RIVAL}"))
    assert (held.outcome, held.beside.retired_reason) == ("proposed", "it charges twice")


def test_a_capture_outlives_a_model_that_fails(person, assistant, rule, monkeypatch):
    monkeypatch.setattr(holding, "ruling_on", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        learn(assistant, OTHER)
    assert OTHER in listed(person)


@pytest.mark.parametrize("fields", [{}, {"locked": True}, {"tier": "team"}])
def test_an_approved_correction_takes_the_place_and_protection(person, assistant, fields):
    old = learn(person, RULE, **fields)
    proposal = learn(assistant, OTHER, supersedes=old.id)
    assert (listed(person), shown(person, old).doubt.level) == ([RULE], "low")
    [attention] = (g for g in review_outline(person, with_topics=False).groups if g.groups)
    assert [(group.id, group.count) for group in attention.groups] == [("proposals", 1)]
    with pytest.raises(Refused):
        approve(assistant, [proposal.id])
    [new] = approve(person, [proposal.id]).memories
    assert (new.tier, new.locked, new.decays_in_days) == (old.tier, old.locked, None)
    assert (listed(person), shown(person, old).superseded_by) == ([OTHER], proposal.id)


def test_the_same_proposal_is_one_and_stays_declined(person, assistant, rule):
    first = learn(assistant, RIVAL)
    second = learn(assistant, RIVAL, supersedes=rule.id)
    assert (second.id, second.proposal.action) == (first.id, "supersede")
    assert learn(assistant, RIVAL).proposal.action == "supersede"
    decline(person, [first.id])
    for supersedes in (None, rule.id):
        again = capture(assistant, Lesson(text=RIVAL, supersedes=supersedes))
        assert (again.outcome, again.memory.retired_reason) == ("duplicate", "declined")
    assert (open_ids(person), shown(person, rule).doubt) == ([], None)
    assert restore(person, first.id).memory.state == "proposed"


def test_a_saved_lesson_that_turns_out_a_correction_is_held(person, assistant, rule):
    saved = learn(assistant, OTHER)
    assert learn(assistant, OTHER, supersedes=rule.id).id == saved.id
    assert listed(person) == [RULE]


def test_rewording_its_own_lesson_gets_an_assistant_no_further(person, assistant, rule):
    own = learn(assistant, OTHER)
    with pytest.raises(Refused, match="Kept as proposal"):
        edit(assistant, own.id, Changes(text=RIVAL))
    assert set(listed(person)) == {RULE, OTHER}
    approve(person, open_ids(person))
    assert set(listed(person)) == {RULE, RIVAL}


def test_a_text_that_is_newer_than_the_proposal_must_be_seen(person, assistant, rule):
    first, second = (learn(assistant, text, supersedes=rule.id) for text in (RIVAL, OTHER))
    with pytest.raises(Conflict):
        approve(person, [first.id, second.id])
    approve(person, [first.id])
    [left] = list_proposals(person).proposals
    assert (left.beside.id, left.outdated) == (first.id, True)
    approve(person, [second.id], {left.beside.id: left.beside.revision})
    assert listed(person) == [OTHER]


@pytest.mark.parametrize("remove", [retire, forget])
def test_a_correction_outlives_what_it_corrects(person, assistant, rule, remove):
    proposal = learn(assistant, OTHER, supersedes=rule.id)
    remove(person, rule.id)
    approve(person, [proposal.id])
    assert listed(person) == [OTHER]


def test_a_person_who_makes_the_change_has_answered(person, assistant, rule):
    learn(assistant, RIVAL, supersedes=rule.id)
    edit(person, rule.id, Changes(text=RIVAL))
    assert (open_ids(person), listed(person)) == ([], [RIVAL])


def test_a_refused_retirement_is_kept_with_its_reason(person, assistant, rule):
    with pytest.raises(Refused, match="Kept as proposal"):
        retire(assistant, rule.id, "the gateway is idempotent now")
    assert listed(person) == [RULE]
    approve(person, open_ids(person))
    assert listed(person) == []
    assert shown(person, rule).retired_reason == "the gateway is idempotent now"


def test_a_persons_guard_holds_before_and_after_approval(person, assistant, rule):
    add_guard(person, rule.id, read_guard(NO_YARN | {"level": "block"}))
    proposal = learn(assistant, OTHER, supersedes=rule.id, guard=NO_YARN | {"level": "note"})
    in_force = person.store.guards.in_scope(person.scope(), person.checkout_key)
    assert [each.guard.level for each in in_force] == ["block"]
    [new] = approve(person, [proposal.id]).memories
    assert [guard.level for guard in new.guards] == ["block"]


def test_a_correction_from_a_branch_is_approved_for_that_branch(project, person, assistant):
    project.git("branch", "-M", "main")
    where = (Target(path="src/auth.py", symbol="is_valid"),)
    old = learn(person, "The margin is 30 seconds", targets=where)
    project.git("switch", "-qc", "longer")
    project.write("src/auth.py", (project.root / "src/auth.py").read_text().replace("30", "60"))
    project.commit()
    proposal = learn(assistant, "The margin is 60 seconds", supersedes=old.id)
    project.git("switch", "-q", "main")
    approve(person, [proposal.id])
    assert listed(person) == [old.text]
    project.git("merge", "-q", "longer")
    follow_edits(person)
    assert listed(person) == [proposal.text]


def test_an_unanswered_proposal_decays(person, assistant, rule, monkeypatch):
    proposal = learn(assistant, OTHER, supersedes=rule.id)
    Calendar(monkeypatch).wait(91)
    assert (open_ids(person), shown(person, rule).doubt) == ([], None)
    assert shown(person, proposal).retired_reason == "unused"
    assert learn(assistant, OTHER, supersedes=rule.id).id in open_ids(person)


def test_an_export_keeps_a_proposal_one(project, person, assistant, rule):
    proposal = learn(assistant, RIVAL, supersedes=rule.id)
    lines = [json.loads(line) for line in project.run("export").stdout.splitlines()]
    assert [line["state"] for line in lines] == ["active", "retired"]
    for memory in (proposal, rule):
        forget(person, memory.id)
    project.load(lines)
    assert (listed(person), open_ids(person)) == ([RULE], [proposal.id])
    approve(person, [proposal.id])
    assert listed(person) == [RIVAL]


def test_withdrawing_brings_back_what_was_superseded(person, assistant, rule):
    first = learn(assistant, OTHER)
    second = learn(assistant, "Drop refused cards silently", supersedes=first.id)
    assert [each.id for each in withdraw(assistant, second.id).restored] == [first.id]
    withdraw(assistant, learn(assistant, RIVAL).id)
    assert (set(listed(person)), open_ids(person)) == ({RULE, OTHER}, [])
    with pytest.raises(Refused):
        withdraw(assistant, rule.id)


@pytest.mark.parametrize("others", [0, 160])
def test_an_assistants_lesson_never_goes_without_the_persons(project, person, assistant, others):
    project.load([*UNRELATED, *(f"Table t{n} has column c{n}" for n in range(others))])
    learn(assistant, RIVAL, kind="convention", targets=(Target(path="src/auth.py"),))
    learn(person, RULE, targets=(Target(path="README.md"),))

    def texts(result):
        return [hit.memory.text for hit in result.results]

    assert texts(recall(assistant, "backoff")) == [RULE, RIVAL]
    assert texts(recall(assistant, "backoff", limit=1)) == [RULE]
    prompt = "make it three times with backoff"
    assert texts(surface_prompt(assistant, prompt, Conversation())) == [RULE, RIVAL]
    read = surface_files(assistant, [Touch("src/auth.py")], Conversation(), nested=False)
    assert texts(read) == [RULE, RIVAL]
    start = context(assistant, Conversation()).text
    assert start.index(RULE) < start.index(RIVAL)


def test_approving_a_proposal_together_with_what_it_replaces_carries_it_out(person, assistant):
    old = learn(assistant, RULE)
    set_locked(person, old.id, True)
    proposal = learn(assistant, OTHER, supersedes=old.id)
    approve(person, [proposal.id, old.id])
    assert listed(person) == [OTHER]


def test_a_reply_does_not_quote_a_successor_that_is_hidden_from_assistants(
    project, rule, monkeypatch
):
    learn(project.session(), "Ask Finance about my own card", supersedes=rule.id, tier="private")
    monkeypatch.setenv("SUPERCLAWD_PRIVATE_MEMORY", "false")
    held = capture(project.session(ASSISTANT), Lesson(text=OTHER, tier="repo", supersedes=rule.id))
    assert (held.outcome, held.beside.text) == ("proposed", RULE)


def test_lessons_that_name_different_code_are_not_held_for_their_subject(model, project):
    person, assistant = project.session(), project.session(ASSISTANT)
    learn(person, "export_orders writes the report as CSV to the reports bucket every night")
    other = learn(assistant, "export_refunds needs read access to the reports bucket, or it fails")
    rival = learn(assistant, "export_orders writes the report as JSON to the reports bucket")
    assert (other.state, rival.state) == ("active", "proposed")


def test_the_pairs_follow_a_change_to_either_lesson(person, assistant):
    def recalled():
        return [hit.memory.text for hit in recall(assistant, "backoff").results]

    rival = learn(assistant, RIVAL)
    assert recalled() == [RIVAL]
    rule = learn(person, RULE)
    assert recalled() == recalled() == [RULE, RIVAL]
    edit(person, rule.id, Changes(text="Invoices are numbered without gaps"))
    assert recalled() == [RIVAL]
    edit(assistant, rival.id, Changes(text="Use backoff"))
    assert recalled() == ["Use backoff"]


def test_a_shared_name_or_link_does_not_put_two_lessons_on_one_point(person, assistant):
    link = "https://wiki.example.com/backend/payments/runbook"
    learn(person, "billing/card_gateway/retry_queue.py is generated")
    learn(person, f"Refunds need approval: {link}")
    for text in ("billing/card_gateway/retry_queue.py logs in JSON", f"Payouts run daily: {link}"):
        assert learn(assistant, text).state == "active"


def test_looking_for_a_persons_word_reads_no_lessons_of_assistants(assistant):
    draft = assistant.store.memories.by_id(learn(assistant, RIVAL).id)

    def steps():
        taken = []
        assistant.scope()
        assistant.store.connection.set_progress_handler(lambda: bool(taken.append(1)), 1)
        assert holding.ruling_on(assistant, draft) is None
        assistant.store.connection.set_progress_handler(None)
        return len(taken)

    before = steps()
    for text in UNRELATED:
        learn(assistant, text)
    assert 0 < steps() <= before
