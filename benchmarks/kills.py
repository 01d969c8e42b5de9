"""Kill the product at random moments, and see that nothing it acknowledged is lost.

Each command is first timed. A kill then falls at a random moment within that time, and counts only
if the command was still running. Afterwards the files are checked, and the command is run again.
"""

import argparse
import json
import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.synchronize import Event
from pathlib import Path

from benchmarks.measuring import report
from benchmarks.soundness import faults_in, made_up_lesson, stored_texts
from benchmarks.stores import scratch_repository, write_entries
from superclawd_ls.cli.app import app
from superclawd_ls.store.database import Database, companions
from superclawd_ls.system import folders

Commands = list[list[str]]

# Forked from a process that has loaded the code, so that no kill is spent on Python's start.
_PROCESSES = multiprocessing.get_context("forkserver")
_PRELOADED = ("save", "transfer", "graph", "sharing", "search", "doctor")
_STORE_SIZE = 300


class Scene(ABC):
    """A repository with a store. `acknowledged` holds every text that must be in it."""

    def __init__(self, root: Path, chance: random.Random) -> None:
        self.root, self.chance, self.home = root, chance, folders.home()
        self.store = folders.profile_folder(self.home, "default") / "memories.db"
        self.acknowledged: set[str] = set()
        self.promised: list[str] = []  # by commands that have yet to finish
        self.finish(self.importing(_STORE_SIZE))

    @abstractmethod
    def commands(self) -> Commands:
        """Prepare a round, and give what is to be killed."""

    def faults_after_kill(self) -> list[str]:
        """In a copy: a look would tidy the files, which the next run must meet as they were."""
        with tempfile.TemporaryDirectory() as copy:
            mirrors = shutil.ignore_patterns("sharing")
            shutil.copytree(self.home, copy, ignore=mirrors, dirs_exist_ok=True)
            return faults_in(Path(copy)) + self.missing_from(Path(copy))

    def faults_after_rerun(self) -> list[str]:
        return faults_in(self.home) + self.missing_from(self.home)

    def missing_from(self, home: Path) -> list[str]:
        return [f"lost: {text}" for text in self.acknowledged - stored_texts(home)]

    def importing(self, size: int) -> Commands:
        self.promised = [made_up_lesson(self.chance) for _ in range(size)]
        return [["import", str(write_entries(self.root.parent / "new.jsonl", self.promised))]]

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
        for line in output.read_text().splitlines():
            with suppress(ValueError, KeyError):  # half a line is no acknowledgement
                self.acknowledged.add(json.loads(line)["memory"]["text"])


class Capture(Scene):
    def commands(self) -> Commands:
        return [["remember", made_up_lesson(self.chance)] for _ in range(10)]


class Import(Scene):
    def commands(self) -> Commands:
        return self.importing(200)


class GraphBuild(Scene):
    def commands(self) -> Commands:
        self.finish(self.importing(5))
        return [["build-graph", "--force", "--clustering"]]

    def faults_after_rerun(self) -> list[str]:
        built = json.loads(self.root.with_name("output").read_text().splitlines()[-1])
        left_out = len(self.acknowledged) - built["processed"]
        return super().faults_after_rerun() + ["not in the graph"] * left_out


class Migration(Scene):
    def commands(self) -> Commands:
        """The same memories, in the first format."""
        first = self.store.with_name("first.db")
        old = Database(first, "profile", up_to=1)
        with closing(old.connection):
            old.rows("ATTACH ? AS new", [str(self.store)])
            for table in ("memories", "history", "keywords", "vectors"):
                columns = ", ".join(old.column("SELECT name FROM pragma_table_info(?)", [table]))
                columns = f"rowid, {columns}" if table == "keywords" else columns
                old.rows(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM new.{table}")
            old.rows("UPDATE changes SET latest = (SELECT latest FROM new.changes)")
        for companion in companions(self.store):
            companion.unlink(missing_ok=True)
        first.replace(self.store)
        return [["list", "--limit", "1"]]


class Sync(Scene):
    def __init__(self, root: Path, chance: random.Random) -> None:
        super().__init__(root, chance)
        self.teammate = root.with_name("teammate")
        remote = root.with_name("remote.git")
        subprocess.run(["git", "clone", "--quiet", "--bare", root, remote], check=True)
        for home in (self.home, self.teammate):
            self.finish([["share", "--remote", str(remote), "--yes"]], home)

    def commands(self) -> Commands:
        """There is something to fetch, and something to push."""
        self.theirs = [made_up_lesson(self.chance) for _ in range(20)]
        file = write_entries(self.root.parent / "theirs.jsonl", self.theirs)
        self.finish([["import", str(file)], ["sync"]], self.teammate)
        self.finish(self.importing(20))
        return [["sync"]]

    def faults_after_rerun(self) -> list[str]:
        self.acknowledged.update(self.theirs)
        self.finish([["sync"]], self.teammate)
        return super().faults_after_rerun() + self.missing_from(self.teammate)


class Restore(Scene):
    def commands(self) -> Commands:
        """A memory that is in no backup, and a garbled one that is."""
        self.finish([["doctor"], ["remember", made_up_lesson(self.chance)]])
        store = Database(self.store, "profile")
        with closing(store.connection):
            store.rows("UPDATE memories SET text = 'garbled' WHERE key = 1")
        return [["doctor"]]

    def faults_after_kill(self) -> list[str]:
        return []  # the store is damaged until doctor has finished


SCENES = {
    "capture": Capture,
    "import": Import,
    "graph build": GraphBuild,
    "migration": Migration,
    "sync": Sync,
    "restore": Restore,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=40, help="during each kind of work")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=SCENES)
    options = parser.parse_args()
    preloaded = [f"superclawd_ls.cli.commands.{name}" for name in _PRELOADED]
    _PROCESSES.set_forkserver_preload([*preloaded, "superclawd_ls.service.graph.full_build"])
    faults = []
    for name in [options.only] if options.only else SCENES:
        with scratch_repository() as root:
            scene = SCENES[name](root, random.Random(f"{options.seed} {name}"))
            found = _kill_repeatedly(scene, options.kills)
        memories = len(scene.acknowledged)
        report(name, f"{options.kills} kills, {memories} memories, {len(found)} faults")
        faults += found
    sys.exit("\n".join(faults[:20]) or None)


def _kill_repeatedly(scene: Scene, kills: int) -> list[str]:
    faults, seconds = [], scene.finish(scene.commands())
    while kills:
        commands = scene.commands()
        with scene.running(commands) as process:
            started = time.monotonic()
            process.join(scene.chance.uniform(0, seconds))
            if process.is_alive():
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)  # with any git that it has started
        if process.exitcode == -signal.SIGKILL:
            kills -= 1
            seconds *= 1.03  # the store grows, and the end of the work must stay within reach
            faults += scene.faults_after_kill()
        else:
            seconds = time.monotonic() - started
        scene.finish(commands)
        faults += scene.faults_after_rerun()
    return faults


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


if __name__ == "__main__":
    main()
