"""What a person sees at a terminal, and what a pipe gets."""

import os
import pty
import re
import subprocess
from contextlib import suppress

from support.lessons import learn
from support.project import CLI

HOSTILE = "Title \x1b]0;owned\x07 \x1b[2J \x9b31m \u202e [bold]markup[/bold]"


def on_screen(project, *arguments, columns=80):
    screen, terminal = pty.openpty()
    env = os.environ | {"COLUMNS": str(columns), "TERM": "xterm"}
    env.pop("NO_COLOR", None)
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen([*CLI, *map(str, arguments)], cwd=project.root, env=env, **streams):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return shown.decode()


def without_colour(text):
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def test_a_table_fits_the_screen_and_a_pipe_gets_plain_lines(project):
    memory = learn(project.session(), "A lesson whose title is too long for so narrow a screen")
    lines = without_colour(on_screen(project, "list", columns=50)).splitlines()
    assert lines[0].split() == ["ID", "Tier", "Title"]
    assert memory.id in lines[1]
    assert max(map(len, lines)) <= 50
    assert project.run("list").stdout == f"{memory.id}\trepo\t{memory.title}\t\t\n"


def test_a_memory_cannot_drive_the_terminal(project):
    memory = learn(project.session(), HOSTILE, tags=("\x1b[2J",))
    for command in (["list"], ["get", memory.id], ["recall", "title"], ["history", memory.id]):
        shown = without_colour(on_screen(project, *command))
        assert "[bold]markup[/bold]" in shown
        assert set(shown) & set("\x1b\x07\x9b\u202e") == set()
    assert project.texts() == [HOSTILE]


def test_long_work_shows_progress(project):
    file = project.write("../many.jsonl", "".join(f'{{"text": "note {n}"}}\n' for n in range(600)))
    shown = on_screen(project, "import", file)
    assert "Importing" in shown
    assert "Imported 600 memories" in shown
