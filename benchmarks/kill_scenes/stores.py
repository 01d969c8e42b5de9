"""Work on a whole store: filling, migrating, syncing and restoring it."""

import json
import random
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

from benchmarks.kill_scenes.scene import Commands, Scene
from benchmarks.soundness import (
    AS_ASSISTANT,
    differences,
    guard_fact,
    guarding,
    made_up_command,
    made_up_lesson,
    stored_facts,
)
from benchmarks.stores import write_entries
from superclawd_ls.store.database import Database, companions

_RELEASED = Path(__file__).parents[2] / "tests/released/0.1.0"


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
        left_out = len(self.acknowledged) - self.replies[-1]["processed"]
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


class ReleasedMigration(Scene):
    def commands(self) -> Commands:
        """The files that release 0.1.0 wrote, which the tests keep."""
        shutil.rmtree(self.home)
        self.store.parent.mkdir(parents=True)
        shutil.copyfile(_RELEASED / "memories.db", self.store)
        shutil.copyfile(_RELEASED / "repositories.db", self.home / "repositories.db")
        exported = (_RELEASED / "export.jsonl").read_bytes().splitlines()
        self.acknowledged, self.promised = {json.loads(line)["text"] for line in exported}, []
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


class GuardSync(Sync):
    def __init__(self, root: Path, chance: random.Random) -> None:
        super().__init__(root, chance)
        self.ours, self.everyones, self.removed = set[str](), set[str](), set[str]()
        self.removable: dict[Path, tuple[str, str]] = {}

    def commands(self) -> Commands:
        """Each side adds a guard, removes one, and approves an assistant's lesson and guard."""
        self.theirs = []
        self._decide(self.teammate)
        self.finish([["sync"]], self.teammate)
        self.ours = self._decide(self.home)
        return [["sync"]]

    def missing_from(self, home: Path) -> list[str]:
        return super().missing_from(home) + differences(stored_facts(home), self.ours, set())

    def faults_after_rerun(self) -> list[str]:
        faults = super().faults_after_rerun()
        for home in (self.home, self.teammate):
            faults += differences(stored_facts(home), self.everyones - self.removed, self.removed)
        return faults

    def _decide(self, home: Path) -> set[str]:
        """Give the facts that it adds."""
        known = set(self.acknowledged)
        [own] = self.remembered(1, home=home)
        [captured] = self.remembered(1, *AS_ASSISTANT, "--tier", "repo", home=home)
        kept, approved = made_up_command(self.chance), made_up_command(self.chance)
        commands = [
            guarding(own["id"], kept),
            [*guarding(captured["id"], approved), *AS_ASSISTANT],
            ["approve", captured["id"]],
        ]
        if home in self.removable:
            memory_id, fact = self.removable[home]
            commands.append(["guard", memory_id, "--remove"])
            self.removed.add(fact)
        self.finish(commands, home)
        self.removable[home] = own["id"], guard_fact(kept, own["text"])
        if home == self.teammate:  # they are not due here before the sync has finished
            self.theirs, self.acknowledged = list(self.acknowledged - known), known
        facts = {guard_fact(kept, own["text"]), guard_fact(approved, captured["text"])}
        facts.add(f"approved: {captured['text']}")
        self.everyones |= facts
        return facts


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
