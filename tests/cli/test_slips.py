"""Ordinary slips at the command line, and what it says about stale memories."""

from support.anchoring import edit
from support.shop import CHANGED_AUTH

PATH = "src/auth.py"


def test_a_glob_that_matches_nothing_is_saved_with_a_warning(project):
    assert "No file matches srcc/*" in project.run("remember", "A", "--glob", "srcc/*").stderr
    assert "No file matches" not in project.run("remember", "B", "--glob", "src/*").stderr
    assert sorted(project.texts()) == ["A", "B"]


def test_a_column_is_ignored_and_a_folder_is_explained(project):
    assert project.remember("A", "--file", f"{PATH}:5:9")["anchors"][0]["start_line"] == 5
    assert "--glob 'src/**'" in project.fails("remember", "B", "--file", "src")


def test_a_new_profile_is_announced(project):
    project.remember("A")
    assert (
        "new, empty profile. The others are: default"
        in project.run("switch-profile", "wrok").stderr
    )
    assert "in the profile wrok" in project.run("list").stderr


def test_a_misspelt_command(project):
    done = project.run("recal", "auth")
    assert (done.returncode, "Did you mean 'recall'?" in done.stderr) == (2, True)


def test_retiring_again_keeps_the_reason(project):
    memory_id = project.remember("A")["id"]
    project.json("retire", memory_id, "--reason", "Obsolete")
    assert project.json("retire", memory_id)["memory"]["retired_reason"] == "Obsolete"


def test_seeing_what_changed_and_confirming_it(project):
    memory_id = project.remember("A")["id"]
    project.json("edit", memory_id, "--file", PATH, "--symbol", "refresh")
    assert project.run("confirm", memory_id).stdout.startswith("No changed code for")
    edit(project, PATH, "refresh(session)", "refresh(session, force)")
    for command in (("get", memory_id), ("check", "-v")):
        printed = project.run(*command).stdout
        assert "    -def refresh(session):\n    +def refresh(session, force):\n" in printed
    assert project.run("confirm", memory_id).stdout.startswith("Confirmed")


def test_repeating_a_lesson_as_a_correction_says_what_it_superseded(project):
    old = project.remember("The margin is 30 seconds")["id"]
    project.remember("The margin is 5 seconds")
    said = project.run("remember", "The margin is 5 seconds", "--supersedes", old[:6]).stdout
    assert f"supersedes {old}" in said


def test_a_list_warns_of_changed_code_only_while_the_memory_is_active(project):
    memory = project.remember("Mind the margin", "--file", "src/auth.py:4-6")["id"]
    project.write("src/auth.py", CHANGED_AUTH)
    assert "⚠ changed" in project.run("list").stdout
    project.json("retire", memory)
    assert "src/auth.py:4-6\tRetired" in project.run("decay").stdout
