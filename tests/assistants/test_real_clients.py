"""The whole loop, through each real client as `setup` leaves it, with a scripted model.

Starting a client is dear, so each plays three conversations once, and the tests read what its
model was sent. A client's tests form one xdist group, so that only one worker plays them.
"""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import tomlkit

from superclawd_ls.assistants.mcp.server import INSTRUCTIONS
from superclawd_ls.assistants.setup.program import command_line
from support.home import move_into
from support.project import Project
from support.real_clients import Claude, Codex, CopilotCli, Gemini, OpenCode, tool

INTRODUCTION = "superclawd holds lessons from earlier work"
REMINDER = "nothing has been saved from this stretch of work"
FACT = "The staging database is reset every Monday"
PADDING = " and so on" * 10  # the INDEX shows only the start of a text
AUTH = "src/auth.py"
FULL = {"tokens": 990_000}  # makes the client compact the conversation


def set_up(client, *options, name=None):
    """Run `setup`, and return the files that it changed."""
    arguments = ("setup", name or client.name, "--approve", *options)
    changes = client.project.json(*arguments, env=client.variables)["changes"]
    return [Path(change["path"]) for change in changes if ".git/" not in change["path"]]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """A home with a project, and lessons that wait for a trigger. Each has a word of its own."""
    with pytest.MonkeyPatch.context() as patch:
        home = move_into(tmp_path_factory.mktemp("taught"), patch)
        teach(Project.create(home / "shop"))
    return home


def teach(project):
    project.json("config", "model", "none")  # a client passes on no variable of ours
    project.write("src/cart.py", "TOTAL = 0\n")
    project.commit()
    names = "alder birch cedar elm fir hazel larch maple oak pine".split()  # noqa: SIM905
    project.load({"text": f"{name} {name}s " * 80, "kind": "convention"} for name in names)
    for text, place in {
        f"Rotate the signing keys with keyctl{PADDING} PROMPTED": "README.md",
        f"The margin covers clock skew{PADDING} ON_MARGIN": f"{AUTH}:4-6",
        f"Renewals are serialised{PADDING} ON_REFRESH": f"{AUTH}:9-11",
        f"Totals need numpy<2{PADDING} ON_CART": "src/cart.py",
    }.items():
        project.remember(text, "--file", place)
    for lesson, on, pattern, bad, level in (
        ("Sleeping stalls the loop BLOCKED", "text", "sleep", "sleep(1)", "block"),
        ("Sixty is too long WARNED", "text", "= 60", "a = 60", "warn"),
        ("Ninety needs a review NOTED", "text", "= 90", "a = 90", "note"),
        ("Stamps are set by CI ON_PATH", "path", "*.stamp", "a.stamp", "warn"),
        ("Mounts go missing ON_FAILURE", "output", "No such", "No such", "note"),
    ):
        memory = project.remember(f"{PADDING} ".join(lesson.rsplit(" ", 1)))
        options = ("--on", on, "--pattern", pattern, "--bad", bad, "--level", level)
        project.json("guard", memory["id"], *options)


def margin(client, old, new):
    return client.edit(AUTH, f"    margin = {old}", f"    margin = {new}")


def day_of_work(client):
    to_60 = margin(client, 30, 60)
    if client.name == "codex":  # which then reports the patch twice
        to_60 = client.shell(f"apply_patch <<'EOF'\n{to_60['patch']}EOF")
    steps = {
        "capture": tool(f"{client.prefix}capture", text=FACT, kind="convention"),
        "read": client.read(AUTH, 4, 6),
        "read again": client.read(AUTH, 5, 6),
        "fail": client.shell("ls absent"),
        "sleep": margin(client, 30, "sleep(30)"),
        "sleep again": margin(client, 30, "sleep(30)"),
        "stamp": client.shell("touch built.stamp"),
        "60": to_60,
        "60 again": to_60,
        "90": margin(client, 60, 90),
        "cd": client.shell("cd src && cat cart.py"),
    }
    return client.converse("Rotate the signing keys with keyctl", steps)


def long_day(client):
    read = client.read(AUTH, 9, 11)
    in_background = {"awaits": "a summary"} if client.name == "copilot-cli" else {}
    steps = client.delegation() | {
        "read": read | {"awaits": "an ending"},
        **{f"edit {old}": margin(client, old, old + 1) for old in (90, 91, 92)},
        "fill": client.shell("true") | FULL,
        "wait": client.shell("sleep 1") | in_background,
        "go on": client.shell("true"),
        # Gemini CLI compacts only between turns, and the reminder starts a second one.
        "answer": {"say": "Changed."} | (FULL if client.name == "gemini" else {}),
        "reminded": client.shell("true"),
    }
    return client.converse("Carry on", steps, subagent={"read": read})


def day_without_us(client, files):
    program = command_line()[0]
    for file in files:
        file.write_text(file.read_text().replace(program, f"/uninstalled{program}"))
    return client.converse("Tidy up", {"touch": client.shell("touch late.stamp")})


def start(kind, taught, **options):
    shutil.copytree(taught, Path.home(), dirs_exist_ok=True)
    return kind(Project(Path.home() / "shop"), **options)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(kind, id=kind.name, marks=pytest.mark.xdist_group(kind.name))
        for kind in (Claude, Codex, Gemini, CopilotCli, OpenCode)
    ],
)
def played(request, taught, tmp_path_factory):
    """The first conversation is set up for the user, and the others for the project."""
    with pytest.MonkeyPatch.context() as patch:
        move_into(tmp_path_factory.mktemp(request.param.name), patch)
        client = start(request.param, taught)
        project, played = client.project, SimpleNamespace(name=client.name)

        set_up(client)
        played.first = day_of_work(client)
        played.changes = project.git("diff", "--unified=0").splitlines()[5:]
        played.new_files = project.git("ls-files", "--others").split()

        set_up(client, "--remove")
        files = set_up(client, "--project")
        if client.name == "copilot-cli":  # which runs these too
            hooks, servers = set_up(client, "--project", name="claude")
            servers.unlink()
            files.append(hooks)
        project.commit()
        played.second = long_day(client)
        played.injections = project.json("injections", "--limit", 100)["injections"]

        played.third = day_without_us(client, files)
        played.has_late_stamp = (project.root / "late.stamp").exists()
    return played


def test_the_context_comes_once_at_the_start(played):
    assert played.first.arrivals(INTRODUCTION) == {"start": 1}
    assert {each["client"] for each in played.injections} == {played.name}


@pytest.mark.parametrize("scope", ["first", "second"], ids=["user", "project"])
def test_the_first_request_has_the_tools_and_says_once_what_to_capture(played, scope):
    request = getattr(played, scope).after["start"]
    assert request.count("a gotcha, a command that works") == 1
    assert ("mcp__superclawd" if played.name == "codex" else "memories_for_file") in request


def test_a_prompt_brings_its_memory(played):
    assert played.first.arrivals("PROMPTED") == {"start": 1}
    assert played.first.arrivals("match this prompt") == {"start": 1}
    assert "PROMPTED" not in played.second.after["start"]


def test_a_read_brings_the_memories_of_its_lines_and_an_edit_says_that_they_are_stale(played):
    assert played.first.arrivals("ON_MARGIN") == {"read": 1, "60 again": 1}
    assert played.first.arrivals("STALE: ") == {"60 again": 1}
    assert played.first.arrivals("ON_REFRESH") == {}


def test_a_read_after_cd_brings_the_files_memory_in_a_form_that_can_be_read(played):
    assert played.first.arrivals("ON_CART") == {"cd": 1}
    request = played.first.after["cd"]
    assert "numpy<2" in request or ("numpy&lt;2" in request and "&lt; and &gt; stand" in request)


def test_a_failed_command_brings_the_lesson_about_its_output(played):
    assert played.first.arrivals("ON_FAILURE") == {"fail": 1}


def test_a_block_refuses_every_time_and_a_warning_once(played):
    assert played.first.arrivals("BLOCKED") == {"sleep": 1, "sleep again": 1}
    assert played.first.arrivals("WARNED") == {"60": 1}
    assert played.first.arrivals("ON_PATH") == {"stamp": 1}
    assert played.changes == ["-    margin = 30", "+    margin = 90"]
    assert played.new_files == []


def test_a_note_comes_with_the_result(played):
    assert played.first.arrivals("NOTED") == {"90": 1}


def test_a_capture_reaches_the_next_conversation(played):
    assert played.first.arrivals("Saved as") == {"capture": 1}
    assert played.second.after["start"].count(FACT) == 1


def test_a_subagent_and_its_parent_each_get_a_files_memory(played):
    subagent = played.second.subagent
    assert subagent.arrivals("ON_REFRESH") == {"read": 1}
    assert played.second.arrivals("ON_REFRESH").get("read") == 1
    assert subagent.last.count(FACT) == (0 if played.name == "gemini" else 1)
    assert "match this prompt" not in subagent.last
    assert REMINDER not in subagent.last


def test_the_context_is_there_once_after_compaction(played):
    assert "Work is under way" in played.second.last
    assert played.second.last.count(FACT) == 1


def test_the_reminder_comes_unless_the_client_says_that_nobody_attends(played):
    is_due = played.name in ("gemini", "copilot-cli")  # OpenCode cannot take one
    assert played.second.last.count(REMINDER) == is_due


def test_the_client_goes_on_when_our_program_is_gone(played):
    assert INTRODUCTION not in played.third.last
    assert played.has_late_stamp


@pytest.mark.xdist_group("claude")
def test_claude_in_a_fork_and_in_a_worktree(taught):
    claude = start(Claude, taught)
    project = claude.project
    set_up(claude)
    project.git("worktree", "add", ".claude/worktrees/tax")
    project.write(".claude/worktrees/tax/src/tax.py", "def rate():\n    return 20\n")
    project.write(".claude/worktrees/tax/AGENTS.md", "- Round every tax amount half to even.\n")
    Project(project.root / ".claude/worktrees/tax").json("import", "AGENTS.md")
    steps = {
        "before": tool(f"{claude.prefix}recall", query="round tax amount"),
        "enter": claude.shell("cd .claude/worktrees/tax"),
        "recall": tool(f"{claude.prefix}recall", query="round tax amount"),
        "capture": tool(f"{claude.prefix}capture", text="Rates are percentages", file="src/tax.py"),
        "symbol": tool(f"{claude.prefix}capture", text="Food is exempt", symbol="rate"),
    }
    claude.converse("Carry on")

    forked = claude.converse("Add tax", steps, options=("--continue", "--fork-session"))

    assert forked.last.count(INTRODUCTION) == 1
    assert forked.arrivals("anchored to src/tax.py") == {"capture": 1, "symbol": 1}
    assert forked.arrivals("half to even") == {"recall": 1}


def delay(server, seconds):
    """Hold back a server's input. It starts meanwhile, so a slow start does not add to the wait."""
    line = f'(sleep {seconds}; cat) | "$@"'
    server["args"] = ["-c", line, "sh", server["command"], *server["args"]]
    server["command"] = "/bin/sh"


@pytest.mark.xdist_group("copilot-cli")
def test_copilot_cli_is_served_by_claudes_setup_alone_and_by_a_slow_server(taught):
    copilot = start(CopilotCli, taught)
    _, file = set_up(copilot, "--project", name="claude")
    settings = json.loads(file.read_text())
    delay(settings["mcpServers"]["superclawd"], 10)  # so that it gives up on server/discover
    file.write_text(json.dumps(settings))

    sent = copilot.converse("Carry on", {"read": copilot.read(AUTH, 4, 6)})

    assert sent.arrivals(INTRODUCTION) == {"start": 1}
    assert sent.arrivals("ON_MARGIN") == {"read": 1}
    assert "superclawd-capture" in sent.last


@pytest.mark.xdist_group("codex")
def test_codex_waits_for_a_slow_server_and_shows_the_first_paragraph(taught):
    codex = start(Codex, taught, is_patient=False)
    _, file = set_up(codex, "--project", "--yes")
    settings = tomlkit.parse(file.read_text())
    server = settings["mcp_servers"]["superclawd"]
    delay(server, 3)  # by default it waits one second
    # These are the settings that `setup` wrote, only longer, for a busy machine.
    settings["mcp_optional_startup_grace_ms"] *= 20
    server["startup_timeout_sec"] *= 20
    file.write_text(tomlkit.dumps(settings))

    assert INSTRUCTIONS.partition("\n")[0] in codex.converse("Carry on").last
