"""How rules from imported files are worded and ordered for an assistant."""

import re

import pytest

from support.hooks import Hooks


def rules(subject, number, port=8000):
    return [f"Never let {subject} {n} listen on port {port + n}." for n in range(number)]


def write_rules(project, path, lines):
    project.write(path, "".join(f"- {line}\n" for line in lines))


@pytest.mark.parametrize(
    "rule",
    [
        "- **FORBIDDEN** `except Exception:` - unless in top-level handlers",
        "- **FORBIDDEN** are [bare handlers](https://example.com/a) around the calls that "
        "reach the payment provider, as they hide declined cards",
    ],
)
def test_a_title_made_from_the_opening_is_not_said_again(project, rule):
    project.write("AGENTS.md", f"## Exception Handling\n\n{rule}\n")
    project.json("import", "AGENTS.md")
    given = project.json("context")
    assert given["text"].count("FORBIDDEN") == 1
    assert project.run("get", given["core"][0]["id"]).stdout.count("FORBIDDEN") == 1


def test_a_title_that_adds_something_stays(project):
    project.load([{"title": "Never sign before the build", "text": "Build first, then sign"}])
    assert "Never sign before the build: Build first" in project.json("context")["text"]


def test_files_take_turns_from_the_top_and_scoped_rules_wait(project):
    first, second = rules("service", 200), rules("worker", 200, 9000)
    write_rules(project, "AGENTS.md", first)
    write_rules(project, "CLAUDE.md", second)
    write_rules(project, "lib/AGENTS.md", rules("proxy", 200, 7000))
    project.commit()
    project.json("import", "AGENTS.md", "CLAUDE.md", "lib/AGENTS.md")

    core = [memory["text"] for memory in project.json("context")["core"]]

    assert [text for text in core if "service" in text] == first[:7]
    assert [text for text in core if "worker" in text] == second[:8]


def test_a_file_brings_the_first_rules_of_its_folder(project):
    write_rules(project, "src/AGENTS.md", rules("service", 8))
    project.json("import", "src/AGENTS.md")
    sent = Hooks(project, "gemini").tool("read_file", file_path="src/auth.py")
    assert re.findall(r"Never let .*", sent) == rules("service", 3)


def test_a_prompt_brings_a_nested_rule_that_the_client_has_yet_to_read(project):
    rule = "Always run the database migrations with the dry-run flag first"
    write_rules(project, "src/CLAUDE.md", [rule])
    project.json("import", "src/CLAUDE.md")
    assert rule in Hooks(project, "claude").prompt(rule)


def test_retired_rules_of_a_file_that_the_client_reads_hide_no_omission(project):
    def omitted():
        return project.json("context", "--client", "claude")["omitted"]

    write_rules(project, "CLAUDE.md", rules("service", 1))
    project.json("import", "CLAUDE.md")
    [rule] = project.json("list")["memories"]
    project.load(rules("worker", 200))
    before = omitted()
    project.json("retire", rule["id"])
    assert omitted() == before > 0
