"""An assistant's memory retires after 90 days without use."""

import pytest

from superclawd_ls.model.pins import Target
from superclawd_ls.presentation import wording
from superclawd_ls.service.memories import lifecycle
from superclawd_ls.service.memories.edits import Changes, edit
from superclawd_ls.service.memories.reads import get_memories, list_memories
from superclawd_ls.service.retrieval.for_editor import show
from superclawd_ls.service.review.groups import decay_review
from support.lessons import ASSISTANT, Calendar, found, learn, listed


@pytest.fixture
def calendar(monkeypatch):
    return Calendar(monkeypatch)


def days_left(session):
    return {memory.text: memory.decays_in_days for memory in list_memories(session).memories}


@pytest.mark.parametrize("daily", [False, True])
def test_on_day_91_only_the_unused_one_has_retired(project, calendar, daily):
    person, assistant = project.session(), project.session(ASSISTANT)
    unused, used, locked, team = (
        learn(assistant, f"note {name}") for name in ("unused", "used", "locked", "team")
    )
    learn(person, "note human")
    lifecycle.set_locked(person, locked.id, True)
    edit(person, team.id, Changes(tier="team"))
    for day in range(1, 92):
        calendar.wait(1)
        if day == 50:
            get_memories(assistant, [used.id])
        if daily:
            decay_review(person)
            listed(person)

    stay = {"note human": None, "note locked": None, "note team": None, "note used": 49}
    assert days_left(person) == stay
    assert unused.text not in found(person, "note unused", counts_as_use=False)
    [retired] = decay_review(person).retired
    assert (retired.id, wording.lifetime(retired)) == (unused.id, "Retired (unused)")
    restored = lifecycle.restore(person, unused.id).memory
    assert wording.lifetime(restored) == "Decays in 90 days"


def test_the_review_looks_14_days_ahead(project, calendar):
    session = project.session(ASSISTANT)
    learn(session, "Older")
    calendar.wait(2)
    learn(session, "Newer")
    calendar.wait(75)
    assert [(m.text, m.decays_in_days) for m in decay_review(session).expiring] == [("Older", 13)]


def test_only_the_top_three_of_a_recall_are_used(project, calendar):
    session = project.session(ASSISTANT)
    for number in range(5):
        learn(session, f"cache note {number}")
    calendar.wait(10)
    ranked = found(session, "cache")
    assert [days_left(session)[text] for text in ranked] == [90, 90, 90, 80, 80]


def test_listing_and_showing_are_not_use_and_the_retired_are_not_shown(project, calendar):
    session = project.session()
    learn(project.session(ASSISTANT), "On the file", targets=(Target(path="src/auth.py"),))
    calendar.wait(89)
    assert len(show(session, "src/auth.py").results) == len(listed(session)) == 1
    calendar.wait(2)
    assert show(session, "src/auth.py").results == []


def test_reading_a_retired_memory_leaves_it_retired_and_learning_it_again_does_not(
    project, calendar
):
    session = project.session(ASSISTANT)
    memory = learn(session, "Rarely needed")
    calendar.wait(91)
    assert get_memories(session, [memory.id]).memories[0].state == "retired"
    again = learn(session, memory.text)
    assert (again.id, again.state, again.decays_in_days) == (memory.id, "active", 90)
