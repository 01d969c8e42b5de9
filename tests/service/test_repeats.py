"""Repeats, corrections, edits, history and forgetting."""

import pytest

from superclawd_ls.model.errors import Conflict, InvalidInput, NotFound, Refused
from superclawd_ls.model.pins import Target
from superclawd_ls.service.core.runtime import COMMAND, SERVER
from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories import lifecycle
from superclawd_ls.service.memories.captures import Lesson, capture
from superclawd_ls.service.memories.edits import Changes, edit
from superclawd_ls.service.memories.reads import get_memories, history
from support.lessons import ASSISTANT, UNRELATED, found, learn, listed
from support.project import stored_bytes


def test_the_same_text_is_one_memory_that_gains_the_anchor(project):
    session = project.session()
    first = learn(session, "Mind the margin", targets=(Target(path="README.md"),))
    again = Lesson(text=" Mind the margin\n", targets=(Target(path="src/auth.py"),))
    for _ in range(2):
        repeat = capture(session, again)
        assert (repeat.outcome, repeat.memory.id) == ("duplicate", first.id)
        assert [anchor.path for anchor in repeat.memory.anchors] == ["README.md", "src/auth.py"]


def test_an_assistants_echo_of_another_tier_stores_nothing(project):
    rule = learn(project.session(), "Squash before merging", tier="team")
    echo = capture(project.session(ASSISTANT), Lesson(text=rule.text, kind="preference"))
    assert (echo.outcome, echo.memory.id) == ("duplicate", rule.id)
    assert listed(project.session()) == [rule.text]


def test_an_assistants_repeat_does_not_undo_a_persons_verdict(project):
    assistant = project.session(ASSISTANT)
    memory = learn(assistant, "Skip the linter")
    lifecycle.retire(project.session(), memory.id, "wrong")
    assert learn(assistant, memory.text).state == "retired"
    assert learn(project.session(), memory.text).state == "active"


def test_a_look_alike_is_named_although_it_lacks_the_longest_words(project):
    shared = "the job reads one row at a time from disk, then logs its id and exits"
    project.load([f"Nightly {shared}", *UNRELATED])
    new = capture(project.session(), Lesson(text=f"Quarterly reconciliation dashboards: {shared}"))
    assert [memory.text for memory in new.similar] == [f"Nightly {shared}"]


@pytest.mark.usefixtures("model")
@pytest.mark.parametrize("role", [COMMAND, SERVER])
def test_a_paraphrase_is_named_by_its_meaning(project, role):
    session = project.session(role=role)
    for text in UNRELATED:
        learn(session, text)
    old = learn(session, "Uploaded pictures must be smaller than five megabytes")
    new = capture(session, Lesson(text="An uploaded image has to be under 5 MB in size"))
    assert [memory.id for memory in new.similar] == [old.id]


@pytest.mark.usefixtures("either_mode")
def test_a_correction_is_stored_ranks_first_and_can_supersede(project):
    session = project.session(ASSISTANT)
    for text in UNRELATED:
        learn(session, text)
    old = learn(session, "The upload timeout is 30 seconds")
    new = capture(session, Lesson(text="The upload timeout is 60 seconds"))
    assert new.outcome == "created"
    assert [memory.id for memory in new.similar] == [old.id]
    for query in ("upload timeout", "how long may an upload take?"):
        assert found(session, query)[:2] == [new.memory.text, old.text]
    assert found(session, "upload timeout 30")[0] == old.text

    learn(session, new.memory.text, supersedes=old.id)
    assert [text for text in found(session, "upload timeout") if "upload" in text] == [
        new.memory.text
    ]
    assert get_memories(session, [old.id]).memories[0].superseded_by == new.memory.id
    assert old.text in [step.text for step in history(session, new.memory.id).history]


@pytest.mark.usefixtures("either_mode")
def test_likeness_alone_changes_nothing(project):
    texts = [
        "Always retry a failed payment",
        "Never retry a failed payment",
        "The API caches in Redis",
        "The API keeps orders in Postgres",
    ]
    for text in texts:
        learn(project.session(ASSISTANT), text)
    assert listed(project.session()) == texts


def test_a_correction_keeps_the_tier_kind_tags_and_anchors(project):
    session, place = project.session(), Target(path="src/auth.py", start_line=4, end_line=6)
    old = learn(session, "Old", tier="team", kind="gotcha", tags=("auth",), targets=(place,))
    new = learn(session, "New", supersedes=old.id)
    assert (new.tier, new.kind, new.tags, new.anchors) == ("team", "gotcha", ("auth",), old.anchors)


def test_an_edit_changes_what_is_found_and_keeps_the_old_text(project):
    session = project.session()
    memory = learn(session, "Builds run on Jenkins")
    edit(session, memory.id, Changes(text="Builds run on Buildkite"))
    assert found(session, "jenkins") == []
    assert found(session, "buildkite") == ["Builds run on Buildkite"]
    steps = history(session, memory.id).history
    assert [(step.action, step.text) for step in steps] == [
        ("created", "Builds run on Jenkins"),
        ("edited", "Builds run on Buildkite"),
    ]


def test_an_edit_neither_overwrites_a_newer_one_nor_makes_a_twin(project):
    session = project.session()
    memory, other = learn(session, "One"), learn(session, "Two")
    edit(session, memory.id, Changes(text="Uno"))
    with pytest.raises(Conflict):
        edit(session, memory.id, Changes(text="Eins", revision=memory.revision))
    with pytest.raises(Refused, match=other.id):
        edit(session, memory.id, Changes(text="Two"))


def test_a_prefix_must_fit_one_memory(project):
    project.load([{"id": "abc111", "text": "One"}, {"id": "abc222", "text": "Two"}])
    session = project.session()
    assert get_memories(session, ["abc2"]).memories[0].text == "Two"
    with pytest.raises(InvalidInput, match="abc111, abc222"):
        get_memories(session, ["abc"])
    for wildcard in ("%", "abc_11", "*"):
        with pytest.raises(NotFound):
            get_memories(session, [wildcard])


@pytest.mark.usefixtures("either_mode")
def test_forgetting_erases_the_bytes_while_a_server_has_the_store_open(project):
    session = project.session()
    memory = learn(session, "The zanzibar plan", tags=("quokka",))
    edit(session, memory.id, Changes(text="The xylophone plan"))
    for text in UNRELATED:
        learn(session, text)
    with project.server() as client:
        assert client.request("superclawd/recall", {"query": "xylophone"})["results"]
        assert forget(session, memory.id).erased
        remains = stored_bytes()
        hits = client.request("superclawd/recall", {"query": "xylophone plan"})["results"]
    assert memory.id not in [hit["memory"]["id"] for hit in hits]
    assert [word for word in (b"anzibar", b"ylophon", b"uokka") if word in remains] == []
    assert listed(session) == sorted(UNRELATED)


@pytest.mark.usefixtures("model")
def test_a_damaged_vector_costs_neither_the_save_nor_the_similar_memories(project):
    session = project.session()
    learn(session, "The upload timeout is 30 seconds")
    session.store.rows("UPDATE vectors SET vector = x'00'")
    similar = project.json("remember", "The upload timeout is 60 seconds")["similar"]
    assert [memory["text"] for memory in similar] == ["The upload timeout is 30 seconds"]
    assert len(listed(session)) == 2
