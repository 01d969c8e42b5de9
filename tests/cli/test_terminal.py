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
    lines = without_colour(on_screen(project, "list")).splitlines()
    assert lines[0].split() == ["ID", "Tier", "Title"]
    assert memory.id in lines[1]
    narrow = without_colour(on_screen(project, "list", columns=72)).splitlines()
    assert narrow == [f"{memory.id}  {memory.title}", f"{' ' * 14}repo"]
    assert project.run("list").stdout == f"{memory.id}\trepo\t{memory.title}\t\t\n"


def test_prose_is_broken_between_words_and_code_is_not(project):
    prose, code = "Renew tokens early. " * 5 + "Always.", "run --with-a-flag " * 5 + "now"
    memory = learn(project.session(), f"{prose}\n```\n{code}\n```")
    lines = without_colour(on_screen(project, "get", memory.id, columns=45)).splitlines()
    assert lines[1:3] == ["  Renew tokens early. Renew tokens early."] * 2
    assert f"  {code}" in lines
    assert prose in project.run("get", memory.id).stdout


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
