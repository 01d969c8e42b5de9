"""`learn` and the end of `init`: at a terminal, in a pipe and through the language server."""

import os
import pty
import select
import subprocess
import termios

import pyte
import pytest

from superclawd_ls.service.leads import overview
from support.decisions import add_history
from support.gits import program
from support.lessons import listed
from support.project import CLI, eventually


@pytest.fixture
def shop(project):
    add_history(project)
    return project


def at_a_terminal(project, command, keys, **env):
    """Press one key at each menu, and no to other questions. Return the screen's text."""
    keyboard, terminal = pty.openpty()
    screen = pyte.Screen(80, 120)
    stream, keys = pyte.ByteStream(screen), list(keys)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    env = os.environ | {"COLUMNS": "80", "TERM": "xterm"} | env
    with subprocess.Popen([*CLI, command], cwd=project.root, env=env, **streams) as process:
        while process.poll() is None or select.select([keyboard], [], [], 0)[0]:
            if not select.select([keyboard], [], [], 0.1)[0]:
                continue
            stream.feed(os.read(keyboard, 65536))
            line = screen.display[screen.cursor.y].strip()
            if line.endswith("[Y/n]:"):
                os.write(keyboard, b"n\n")
            elif line.endswith("q quit"):
                eventually(lambda: not termios.tcgetattr(terminal)[3] & termios.ICANON)
                os.write(keyboard, (keys.pop(0) if keys else "q").encode())
    os.close(keyboard)
    os.close(terminal)
    assert (process.returncode, keys) == (0, [])
    return "\n".join(map(str.rstrip, screen.display)).strip()


def test_init_goes_through_everything_with_one_key_each(shop, tmp_path):
    editor = program(tmp_path / "editor", 'echo "Their clock runs fast." > "$1"')
    shown = at_a_terminal(shop, "init", "xyde", VISUAL=editor)
    assert "2 guards on offer" in shown
    assert "`is_valid` was renamed to `is_fresh`" in shown
    assert (shown.count("✓"), shown.count("q quit")) == (4, 0)
    texts = listed(shop.session())
    assert "Their clock runs fast." in texts
    assert not any("is_valid" in text for text in texts)
    assert [row["guard"]["pattern"] for row in shop.json("guards")["guards"]] == ["yarn add"]
    assert shop.json("learn")["leads"] == []


@pytest.fixture
def orphan(project):
    """A rule whose function has been deleted."""
    project.write("AGENTS.md", "- Call `is_valid` before each request to the provider.\n")
    project.commit()
    project.json("import")
    project.write("src/auth.py", "import time\n")
    project.commit()
    [memory] = overview(project.session()).outdated
    assert [anchor.state for anchor in memory.anchors] == ["lost"]
    return memory


def test_a_lesson_whose_code_is_gone_can_be_kept_at_a_terminal(project, orphan):
    assert "✓ Kept." in at_a_terminal(project, "init", "c")
    assert overview(project.session()).outdated == []
    assert listed(project.session()) == [orphan.text]


def test_a_lesson_whose_code_is_gone_can_be_kept_in_an_editor(project, orphan):
    with project.server() as client:
        [card] = client.request("superclawd/walkthrough", {})["cards"]
        call = card["choices"][0]["call"] | {"origin": "human"}
        client.request("superclawd/perform", call)
        assert client.request("superclawd/walkthrough", {})["cards"] == []
    assert listed(project.session()) == [orphan.text]


def test_skipping_and_interrupting_decide_nothing(shop):
    shop.json("import")
    shown = at_a_terminal(shop, "learn", "s\x03")
    assert "2/3" in shown
    assert "3/3" not in shown
    assert len(shop.json("learn")["leads"]) == 3


def test_without_a_terminal_init_only_tells_and_learn_takes_ids(shop):
    said = shop.run("init", "--yes", stdin="yyyy").stdout
    assert "Renew earlier" in said
    assert "superclawd learn" in said
    first, second, commit = shop.json("learn")["leads"]
    assert {"id", "source", "text", "commit", "memory", "anchors", "guard"} <= commit.keys()
    assert shop.json("learn", "--accept", first["id"])["memory"]["guards"]
    assert "not both" in shop.fails("learn", "--accept", second["id"], "--dismiss", second["id"])


def test_the_language_server_gives_the_overview_and_takes_decisions(shop):
    shop.json("import")
    with shop.server() as client:
        found = client.request("superclawd/overview", {})
        assert (found["lessons"], len(found["outdated"])) == (3, 1)
        guard, other, commit = (lead["id"] for lead in found["leads"])
        client.request("superclawd/learn", {"dismiss": other, "origin": "human"})
        command = {"command": "superclawd.learn", "arguments": [{"accept": guard}]}
        assert client.request("workspace/executeCommand", command)["guard"]["origin"] == "human"
        assert [lead["id"] for lead in client.request("superclawd/learn", {})["leads"]] == [commit]
