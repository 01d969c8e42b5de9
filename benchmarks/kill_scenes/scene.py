"""A scratch repository in which commands run in a process that can be killed."""

import json
import multiprocessing
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.synchronize import Event
from pathlib import Path
from typing import Any

from benchmarks.soundness import faults_in, made_up_lesson, stored_texts
from benchmarks.stores import write_entries
from superclawd_ls.cli.app import app
from superclawd_ls.system import folders

Commands = list[list[str]]

_COMMANDS = (
    "save",
    "transfer",
    "graph",
    "sharing",
    "search",
    "doctor",
    "guards",
    "verdicts",
    "learn",
)
_LOADED_ON_USE = ("service.graph.full_build", "guards.command_matcher", "system.bash_syntax")
_STORE_SIZE = 300

# Forked from a process that has loaded the code, so that no kill is spent on Python's start.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        __name__,
        *(f"superclawd_ls.cli.commands.{name}" for name in _COMMANDS),
        *(f"superclawd_ls.{name}" for name in _LOADED_ON_USE),
    ]
)


class Scene(ABC):
    """A repository with a store. `acknowledged` holds every text that must be in it."""

    def __init__(self, root: Path, chance: random.Random) -> None:
        self.root, self.chance, self.home = root, chance, folders.home()
        self.store = folders.profile_folder(self.home, "default") / "memories.db"
        self.acknowledged: set[str] = set()
        self.promised: list[str] = []  # by commands that have yet to finish
        self.replies: list[Any] = []  # of the latest commands, one for each that finished
        self.finish(self.importing(_STORE_SIZE))

    @abstractmethod
    def commands(self) -> Commands:
        """Prepare a round, and give what is to be killed."""

    def kill(self, process: multiprocessing.Process) -> bool:
        """Give whether the kill fell within the work."""
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # with any git that it has started
        process.join()
        return process.exitcode == -signal.SIGKILL

    def rerun(self, commands: Commands) -> None:
        self.finish(commands)

    def faults_after_kill(self) -> list[str]:
        """In a copy: a look would tidy the files, which the next run must meet as they were."""
        with tempfile.TemporaryDirectory() as copy:
            # Mirrors are not checked, and a killed server's socket cannot be copied.
            left_out = shutil.ignore_patterns("sharing", "sockets")
            shutil.copytree(self.home, copy, ignore=left_out, dirs_exist_ok=True)
            return faults_in(Path(copy)) + self.missing_from(Path(copy))

    def faults_after_rerun(self) -> list[str]:
        return faults_in(self.home) + self.missing_from(self.home)

    def missing_from(self, home: Path) -> list[str]:
        return [f"lost: {text}" for text in self.acknowledged - stored_texts(home)]

    def importing(self, size: int) -> Commands:
        self.promised = [made_up_lesson(self.chance) for _ in range(size)]
        return [["import", str(write_entries(self.root.parent / "new.jsonl", self.promised))]]

    def remembered(self, count: int, *options: str, home: Path | None = None) -> list[Any]:
        """Save some lessons, and give their memories."""
        self.finish(
            [["remember", made_up_lesson(self.chance), *options] for _ in range(count)], home
        )
        return [reply["memory"] for reply in self.replies]

    def finish(self, commands: Commands, home: Path | None = None) -> float:
        """Run to the end. Gives the seconds that it took."""
        with self.running(commands, home) as process:
            started = time.monotonic()
            process.join()
        if process.exitcode != 0:
            sys.exit(f"{commands[0]} failed: {self.root.with_name('output').read_text()}")
        self.acknowledged.update(self.promised)
        return time.monotonic() - started

    @contextmanager
    def running(
        self, commands: Commands, home: Path | None = None
    ) -> Iterator[multiprocessing.Process]:
        output, ready = self.root.with_name("output"), _PROCESSES.Event()
        environment = os.environ | {"SUPERCLAWD_HOME": str(home or self.home)}
        process = _PROCESSES.Process(
            target=_run, args=(commands, self.root, environment, output, ready)
        )
        process.start()
        ready.wait()
        yield process
        process.join()
        self.replies = []
        for line in output.read_text().splitlines():
            with suppress(ValueError):  # half a line is no acknowledgement
                self.replies.append(json.loads(line))
        self.acknowledged.update(it["memory"]["text"] for it in self.replies if "memory" in it)


def _run(
    commands: Commands, root: Path, environment: dict[str, str], output: Path, ready: Event
) -> None:
    os.setsid()
    os.chdir(root)
    os.environ.update(environment)
    with output.open("wb") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    ready.set()
    for name, *arguments in commands:
        app([name, "--json", *arguments], standalone_mode=False)
        sys.stdout.flush()
