"""Made-up lessons and guards, and checking a store for them without repairing it."""

import random
from contextlib import closing
from pathlib import Path

from superclawd_ls.model.errors import StoreError
from superclawd_ls.store import backups, graph, salvage
from superclawd_ls.store.profile import Store
from superclawd_ls.store.registry import Registry
from superclawd_ls.system import folders

AS_ASSISTANT = ("--origin", "assistant")

_THINGS = ("cache", "queue", "invoice", "token", "index", "thumbnail", "webhook", "migration")
_DEEDS = ("is retried", "expires", "is rebuilt", "is locked", "is logged", "is skipped")
_KEYS = "SELECT key FROM memories"
_WITHOUT_SUCCESSOR = """SELECT 1 FROM memories WHERE state = 'superseded'
    AND coalesce(superseded_by, '') NOT IN (SELECT id FROM memories)"""


def made_up_lesson(chance: random.Random) -> str:
    thing, other = chance.sample(_THINGS, 2)
    return f"The {thing} {chance.choice(_DEEDS)} after {other} {chance.randrange(10**9)} fails."


def made_up_command(chance: random.Random) -> str:
    return f"make {chance.choice(_THINGS)}-{chance.randrange(10**9)}"


def guarding(memory_id: str, command: str) -> list[str]:
    """The arguments that guard against a command."""
    return ["guard", memory_id, "--on", "command", "--pattern", command, "--bad", command]


def guard_fact(pattern: str, text: str) -> str:
    return f"guard against {pattern}: {text}"


def stored_facts(home: Path) -> set[str]:
    """A line for each memory's state, each approval, and each guard that awaits no approval."""
    store, facts = Store(folders.profile_folder(home, "default")), set()
    with closing(store.connection):
        records = {it.key: it for it in store.memories.by_keys(store.column(_KEYS))}
        for record in records.values():
            facts.add(f"{'proposed' if record.is_proposed else record.state}: {record.text}")
            if record.approved_digest:
                facts.add(f"approved: {record.text}")
        for stored in store.guards.of_memories(records, checkout=""):
            if not stored.guard.awaits_approval:
                facts.add(guard_fact(stored.guard.pattern, records[stored.memory].text))
    return facts


def differences(facts: set[str], true: set[str], ended: set[str]) -> list[str]:
    return [f"lost: {it}" for it in true - facts] + [f"not ended: {it}" for it in ended & facts]


def stored_texts(home: Path) -> set[str]:
    store = Store(folders.profile_folder(home, "default"))
    with closing(store.connection):
        return set(store.column("SELECT text FROM memories"))


def faults_in(home: Path) -> list[str]:
    folder, faults = folders.profile_folder(home, "default"), []
    try:
        store = Store(folder)
        if not store.keywords.is_sound():
            faults.append("the keyword index is incomplete")
        if salvage.has_garbled_rows(store):
            faults.append("a memory is garbled")
        if store.rows("SELECT 1 FROM memories GROUP BY digest HAVING count(*) > 1"):
            faults.append("a memory is there twice")
        if store.rows(_WITHOUT_SUCCESSOR):
            faults.append("a superseded memory has no successor")
        for backup in store.backups.newest_first():
            faults += [] if backups.is_sound(backup.path) else [f"{backup.path.name} is damaged"]
        graphs = [graph.GraphStore(folder)] if (folder / graph.FILE_NAME).exists() else []
        for database in (store, Registry(home), *graphs):
            with closing(database.connection):
                faults += database.problems()
    except StoreError as error:
        faults.append(str(error))
    return faults
