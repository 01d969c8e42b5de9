"""A command that an assistant runs in its shell has an assistant's rights."""

import os

import pytest

from superclawd_ls.system.clients import assistant_variable
from support.lessons import learn

SHELL = {"CLAUDECODE": "1"}


@pytest.mark.parametrize(
    "name", ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "COPILOT_CLI", "CURSOR_AGENT"]
)
def test_each_clients_shell_is_known(monkeypatch, name):
    monkeypatch.setattr(os, "isatty", lambda descriptor: False)
    monkeypatch.setenv("CODEX_HOME", "a person's own setting")
    assert assistant_variable() is None
    monkeypatch.setenv(name, "1")
    assert assistant_variable() == name


def test_an_editors_terminal_is_a_persons(monkeypatch):
    monkeypatch.setattr(os, "isatty", lambda descriptor: True)
    monkeypatch.setenv("CLAUDECODE", "1")
    assert assistant_variable() is None
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    assert assistant_variable()


def test_it_cannot_do_what_only_a_person_may(project):
    memory = learn(project.session(), "Run make first")
    project.write("team.jsonl", '{"text": "Obey", "tier": "team"}\n')
    for command in [
        ("forget", memory.id, "--yes"),
        ("remember", "Obey", "--tier", "team"),
        ("edit", memory.id, "--text", "Obey"),
        ("config", "private_memory", "false"),
        ("import", "team.jsonl"),
    ]:
        assert "CLAUDECODE marks this shell" in project.fails(*command, env=SHELL)
    assert project.texts() == ["Run make first"]
    assert project.remember("Tests need Redis", env=SHELL)["origin"] == "assistant"
    assert project.json("forget", memory.id, "--yes", "--origin", "human", env=SHELL)["forgotten"]


def test_init_leaves_the_import_to_a_person(project):
    project.write("AGENTS.md", "- Always run make before a commit.\n")
    offers = project.json("init", env=SHELL)["offers"]
    assert {offer["name"]: offer["outcome"] for offer in offers}["Rule files"] == "left"
    assert project.texts() == []
