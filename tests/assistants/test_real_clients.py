"""The whole loop, through real Gemini CLI and Codex, with a scripted model."""

from itertools import pairwise

import pytest
import tomlkit

from support.real_clients import Codex, Gemini

FACT = "The staging database is reset every Monday"
REMINDER = "nothing has been saved from this stretch of work"


@pytest.fixture(params=[Gemini, Codex])
def client(request, project):
    client = request.param(project)
    project.json("config", "model", "none")  # the client passes none of the test's variables on
    return client


def fill_core(project):
    """So that what is saved next is not sent at the start."""
    names = "alder birch cedar elm fir hazel larch maple oak pine".split()  # noqa: SIM905
    project.load({"text": f"{name} {name}s " * 80, "kind": "convention"} for name in names)


def edits(client):
    lines = [f"    margin = {seconds}" for seconds in (30, 60, 90, 99)]
    return [client.edit("src/auth.py", old, new) for old, new in pairwise(lines)]


def test_a_fact_captured_in_one_conversation_reaches_the_model_in_the_next(client, project):
    project.json("setup", client.name, "--approve")

    first = client.converse("Look at staging", client.call("capture", text=FACT, kind="gotcha"))
    assert "superclawd is this repository's long-term memory" in first[0]
    assert FACT not in first[0]
    assert "Saved as" in first[1]
    (memory,) = project.json("list")["memories"]
    assert (memory["text"], memory["tier"], memory["origin"]) == (FACT, "repo", "assistant")

    assert client.converse("Carry on")[0].count(FACT) == 1
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("scope", ["--user", "--project"])
def test_codex_waits_for_a_slow_server_and_starts_without_a_missing_one(project, scope):
    codex = Codex(project)
    project.json("config", "model", "none")
    project.json("setup", "codex", scope)
    file = (project.root if scope == "--project" else codex.home) / ".codex/config.toml"
    settings = tomlkit.parse(file.read_text())
    server = settings["mcp_servers"]["superclawd"]

    server["args"] = ["-c", 'sleep 1.5; exec "$@"', "sh", server["command"], *server["args"]]
    for program, has_tools in (("/bin/sh", True), (str(codex.home / "uninstalled"), False)):
        server["command"] = program
        file.write_text(tomlkit.dumps(settings))
        assert ("long-term memory" in codex.converse("Carry on")[0]) == has_tools


def test_set_up_for_both_the_user_and_the_project_it_is_briefed_once(client, project):
    project.json("setup", client.name, "--approve")
    project.json("setup", client.name, "--project", "--approve")
    project.remember(FACT)
    assert client.converse("Carry on")[0].count(FACT) == 1


def test_prompts_files_edits_and_the_end_of_a_turn_reach_the_model(client, project):
    project.json("setup", client.name, "--project", "--approve")
    fill_core(project)
    padding = " and so on" * 10  # the INDEX shows only the start of a text
    project.remember(f"Rotate the signing keys with keyctl{padding} PROMPTED")
    anchor = ("--file", "src/auth.py:4-6", "--origin", "assistant")
    on_file = project.remember(f"The margin covers clock skew{padding} ANCHORED", *anchor)

    sent = client.converse(
        "Rotate the signing keys with keyctl",
        client.read("src/auth.py"),
        client.read("src/auth.py"),
        *edits(client),
        {"say": "Changed."},
        client.call("confirm", ids=[on_file["id"]]),
    )

    assert [request.count("PROMPTED") for request in sent] == [1] * 8
    assert [request.count("ANCHORED") for request in sent] == [0, 1, 1, 2, 2, 2, 2, 2]
    assert [request.count("STALE: ") for request in sent[2:5]] == [0, 1, 1]
    assert [request.count(REMINDER) for request in sent[5:]] == [0, 1, 1]
    assert project.json("check")["memories"][0]["anchors"][0]["state"] == "current"


def test_the_context_is_sent_again_after_compaction(client, project):
    project.json("setup", client.name, "--approve")
    project.remember(FACT)
    # Gemini CLI compacts only whole turns, so the reminder after the edits starts a second one.
    sent = client.converse(
        "Widen the margin",
        *edits(client),
        {"say": "Changed.", "tokens": 900_000},
        client.read("README.md") | {"tokens": 900_000},  # and Codex only between tool calls
    )

    starts = [
        each for each in project.json("injections")["injections"] if each["occasion"] == "start"
    ]
    assert len(starts) > 1
    assert FACT in sent[-1]


def arrivals(sent, text):
    """How often the text reached the model with each tool's result."""
    return [later.count(text) - earlier.count(text) for earlier, later in pairwise(sent)]


def guard(project, lesson, *options):
    memory = project.remember(lesson)
    project.json("guard", memory["id"], *options)


def test_a_mistake_is_refused_with_its_lesson_and_the_file_is_untouched(client, project):
    project.json("setup", client.name, "--approve")
    code = ("--on", "code", "--language", "python", "--pattern", "time.sleep($A)")
    guard(project, "Sleeping stalls the loop", *code, "--bad", "time.sleep(1)", "--level", "block")
    guard(
        project, "Stamps are set by CI", "--on", "path", "--pattern", "*.stamp", "--bad", "a.stamp"
    )
    mistake = client.edit("src/auth.py", "    margin = 30", "    margin = time.sleep(30)")

    sent = client.converse("Carry on", mistake, mistake, client.shell("touch built.stamp"))

    assert arrivals(sent, "Sleeping stalls") == [1, 1, 0]
    assert arrivals(sent, "Stamps are set") == [0, 0, 1]
    assert project.git("status", "--porcelain") == ""


def test_a_warning_passes_the_second_time_and_notes_come_with_the_result(client, project):
    project.json("setup", client.name, "--approve")
    guard(project, "Sixty is too long", "--on", "text", "--pattern", "= 60", "--bad", "a = 60")
    note = ("--on", "text", "--level", "note")
    guard(project, "Ninety needs a review", *note, "--pattern", "= 90", "--bad", "a = 90")
    guard(
        project, "Mounts go missing", "--on", "output", "--pattern", "No such", "--bad", "No such"
    )
    to_60, to_90, _ = edits(client)
    if client.name == "codex":  # which then reports the patch twice
        to_60 = client.shell(f"apply_patch <<'EOF'\n{to_60['patch']}EOF")

    sent = client.converse("Carry on", to_60, to_60, to_90, client.shell("ls absent"))[:5]

    assert arrivals(sent, "Sixty is too long") == [1, 0, 0, 0]
    assert arrivals(sent, "Ninety needs") == [0, 0, 1, 0]
    assert arrivals(sent, "Mounts go missing") == [0, 0, 0, 1]
    assert "margin = 90" in (project.root / "src/auth.py").read_text()


def test_gemini_goes_on_when_our_program_is_gone(project):
    gemini = Gemini(project)
    project.json("setup", "gemini", "--project")
    settings = project.root / ".gemini/settings.json"
    settings.write_text(settings.read_text().replace("superclawd hook", "uninstalled hook"))

    gemini.converse("Carry on", edits(gemini)[0])

    assert "margin = 60" in (project.root / "src/auth.py").read_text()
