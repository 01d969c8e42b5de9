"""Export, then import: nothing is lost, and nothing is half done."""

import json

import pytest

from superclawd_ls.model.actor import Actor
from superclawd_ls.model.pins import Target
from superclawd_ls.service.memories import lifecycle
from superclawd_ls.service.memories.edits import Changes, edit
from superclawd_ls.service.memories.reads import get_memories
from support.lessons import ASSISTANT, learn
from support.project import Project, days_ago


@pytest.fixture
def varied(project):
    """One memory of every sort."""
    person, assistant = project.session(), project.session(ASSISTANT)
    places = (Target(path="src/auth.py", start_line=4, end_line=6), Target(glob="src/**"))
    learn(person, "Anchored 🙂\n\n    code\u2028more", title="Own", tags=("a",), targets=places)
    learn(person, "For the team", tier="team", kind="decision", locked=True, source="a meeting")
    learn(person, "For me", kind="preference")
    learn(project.session(Actor("assistant", "reviewer")), "For an agent", kind="role")
    get_memories(assistant, [learn(assistant, "Used").id])
    edit(person, learn(person, "Draft").id, Changes(text="Edited"))
    learn(person, "Correction", supersedes=learn(person, "Corrected").id)
    lifecycle.retire(person, learn(person, "Retired").id, "wrong")
    project.load([{"text": "Decayed", "origin": "assistant", "created_at": days_ago(100)}])
    return project


@pytest.mark.parametrize("options", [[], ["--all"]])
def test_an_export_comes_back_the_same_in_another_home(varied, tmp_path, options):
    if options:
        learn(Project.create(tmp_path / "blog").session(), "From another repository")
    exported = varied.run("export", *options).stdout
    file = varied.write("../backup.jsonl", exported)
    env = {"SUPERCLAWD_HOME": str(tmp_path / "new-machine")}
    total = exported.count("\n")
    assert total == 10 + len(options)
    assert varied.json("import", file, env=env)["imported"] == total
    assert varied.run("export", *options, env=env).stdout == exported
    again = varied.json("import", file, env=env)
    assert (again["imported"], again["skipped"]) == (0, total)
    assert varied.texts(env=env) == varied.texts()


def test_only_the_text_is_needed_and_given_fields_are_kept(project):
    given = {"text": "Two", "origin": "assistant", "created_at": "2020-01-05T09:30:00Z"}
    given |= {"locked": True, "author": "someone", "tags": ["x"], "kind": "gotcha"}
    project.load(["One", given])
    plain, full = project.json("list")["memories"]
    assert (plain["origin"], plain["tier"]) == ("human", "repo")
    assert full.items() >= given.items()


@pytest.mark.parametrize(
    "bad",
    [
        '{"text": "cut',
        '{"title": "no text"}',
        '{"text": "x", "tier": "galaxy"}',
        '{"text": "x", "anchors": [{"path": "../outside"}]}',
        json.dumps({"text": "x" * 33_000}),
    ],
    ids=range(5),
)
def test_a_bad_line_is_named_and_nothing_is_imported(project, bad):
    good = "".join(f'{{"text": "note {number}"}}\n' for number in range(600))
    error = project.fails("import", project.write("../notes.jsonl", f"{good}{bad}\n"))
    assert "notes.jsonl" in error
    assert "601" in error
    assert project.texts() == []
