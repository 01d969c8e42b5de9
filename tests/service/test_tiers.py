"""Where a memory goes, who sees it, and who may change it."""

import pytest

from superclawd_ls.lsp.client import ServerError
from superclawd_ls.model.actor import PERSON, Actor
from superclawd_ls.model.errors import InvalidInput, NotFound, Refused, SwitchedOff
from superclawd_ls.model.pins import Target
from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories import lifecycle
from superclawd_ls.service.memories.edits import Changes, edit
from superclawd_ls.service.memories.reads import get_memories
from superclawd_ls.service.review.groups import decay_review
from support.lessons import ASSISTANT, found, learn, listed
from support.project import Project

REVIEWER = Actor("assistant", "reviewer")


@pytest.mark.parametrize(
    ("kind", "tier", "actor", "expected"),
    [
        *((kind, None, ASSISTANT, "repo") for kind in (None, "command", "gotcha", "decision")),
        ("convention", None, REVIEWER, "repo"),
        ("preference", None, ASSISTANT, "private"),
        ("role", None, REVIEWER, "agent"),
        ("role", None, ASSISTANT, "repo"),
        ("preference", "repo", ASSISTANT, "repo"),
        ("fact", "team", PERSON, "team"),
    ],
)
def test_routing(project, kind, tier, actor, expected):
    assert learn(project.session(actor), "Use tabs", kind=kind, tier=tier).tier == expected


def test_an_assistant_never_reaches_the_team_tier(project):
    session = project.session(ASSISTANT)
    with pytest.raises(Refused, match="team"):
        learn(session, "Use tabs", tier="team")
    own = learn(session, "Use spaces")
    with pytest.raises(Refused, match="team"):
        edit(session, own.id, Changes(tier="team"))
    assert listed(project.session(), tier="team") == []


def test_the_agent_tier_needs_a_name(project):
    with pytest.raises(InvalidInput, match="agent"):
        learn(project.session(), "Check the tests first", tier="agent")


def test_an_agents_memory_is_for_that_agent(project):
    memory = learn(project.session(REVIEWER), "Check the tests first", kind="role")
    planner = project.session(Actor("assistant", "planner"))
    assert found(project.session(REVIEWER), "tests") == [memory.text]
    assert found(planner, "tests") == found(project.session(ASSISTANT), "tests") == []
    for other in (planner, project.session(ASSISTANT)):
        with pytest.raises(NotFound, match="pass `agent`"):
            get_memories(other, [memory.id])
        with pytest.raises(NotFound):
            learn(other, "Check the tests last", supersedes=memory.id)
    assert listed(project.session()) == [memory.text]  # a person reviews them all


def test_an_assistants_decay_review_leaves_out_other_agents(project):
    memory = learn(project.session(REVIEWER), "Check the tests first", kind="role")
    lifecycle.retire(project.session(), memory.id)
    seen = [decay_review(project.session(who)).retired for who in (ASSISTANT, REVIEWER, PERSON)]
    assert list(map(len, seen)) == [0, 1, 1]


def test_an_editors_assistant_needs_the_agents_name_to_fetch_its_memory(project):
    memory = learn(project.session(REVIEWER), "Check the tests first", kind="role")
    with project.server() as client:
        for caller in ({"agent": REVIEWER.agent}, {"origin": "human"}):
            assert client.request("superclawd/getMemories", {"ids": [memory.id]} | caller)[
                "memories"
            ]
        for caller in ({}, {"agent": "planner"}):
            with pytest.raises(ServerError, match="named agent"):
                client.request("superclawd/getMemories", {"ids": [memory.id]} | caller)


@pytest.mark.parametrize("form", ["jsonl", "markdown"])
def test_an_export_counts_its_private_memories(project, form):
    learn(project.session(), "Run make first")
    assert project.run("export", "--format", form).stderr == ""
    learn(project.session(), "I like tabs", kind="preference")
    assert "holds 1 private memory;" in project.run("export", "--format", form).stderr
    assert project.run("export", "--format", form, "--tier", "repo").stderr == ""


def test_only_unanchored_private_memories_cross_repositories(project, tmp_path):
    here, other = project.session(), Project.create(tmp_path / "blog")
    local = [
        learn(here, "note for the repo"),
        learn(here, "note for the team", tier="team"),
        learn(here, "note on a file", tier="private", targets=(Target(path="src/auth.py"),)),
        learn(project.session(REVIEWER), "note for an agent", kind="role"),
    ]
    learn(here, "note for me", tier="private")
    for there in (other.session(), other.session(REVIEWER)):
        assert listed(there) == found(there, "note") == ["note for me"]
        for memory in local:
            with pytest.raises(NotFound):
                get_memories(there, [memory.id])
    assert len(other.texts("--all")) == 5


@pytest.mark.parametrize("protection", ["human", "locked"])
def test_an_assistant_cannot_change_what_is_protected(project, protection):
    person, assistant = project.session(), project.session(ASSISTANT)
    memory = learn(person if protection == "human" else assistant, "Deploy on Tuesdays")
    if protection == "locked":
        lifecycle.set_locked(person, memory.id, True)
    for attempt in (
        lambda: edit(assistant, memory.id, Changes(text="Deploy on Fridays")),
        lambda: lifecycle.set_locked(assistant, memory.id, False),
        lambda: lifecycle.retire(assistant, memory.id),
        lambda: forget(assistant, memory.id),
    ):
        with pytest.raises(Refused):
            attempt()
    assert learn(assistant, "Deploy on Fridays", supersedes=memory.id).state == "proposed"
    assert listed(person) == ["Deploy on Tuesdays"]


def test_with_private_memory_off(project, monkeypatch):
    earlier = learn(project.session(), "I like short answers", kind="preference")
    monkeypatch.setenv("SUPERCLAWD_PRIVATE_MEMORY", "off")
    assistant = project.session(ASSISTANT)
    for session in (assistant, project.session()):
        with pytest.raises(Refused, match="private_memory"):
            learn(session, "I like long answers", kind="preference")
    assert found(assistant, "answers") == listed(assistant) == []
    with pytest.raises(NotFound):
        get_memories(assistant, [earlier.id])
    assert listed(project.session()) == [earlier.text]


def test_profiles_are_separate_stores(project, tmp_path):
    other = Project.create(tmp_path / "blog")
    learn(project.session(), "At home", tier="private")
    assert project.json("switch-profile", "work", "--repo")["profile"] == "work"
    learn(project.session(), "At work", tier="private")
    assert listed(project.session()) == ["At work"]
    assert listed(other.session()) == ["At home"]
    assert other.texts(env={"SUPERCLAWD_PROFILE": "work"}) == ["At work"]


def test_switching_off_holds_for_one_repository(project, tmp_path):
    project.json("config", "--repo", "enabled", "false")
    with pytest.raises(SwitchedOff):
        project.session()
    assert listed(Project.create(tmp_path / "blog").session()) == []
    assert project.json("status")["enabled"] is False
