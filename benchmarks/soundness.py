"""Checking a store after rough treatment, without repairing it."""

import random
from contextlib import closing
from pathlib import Path

from superclawd_ls.model.errors import StoreError
from superclawd_ls.store import backups, graph, salvage
from superclawd_ls.store.profile import Store
from superclawd_ls.store.registry import Registry
from superclawd_ls.system import folders

_THINGS = ("cache", "queue", "invoice", "token", "index", "thumbnail", "webhook", "migration")
_DEEDS = ("is retried", "expires", "is rebuilt", "is locked", "is logged", "is skipped")


def made_up_lesson(chance: random.Random) -> str:
    thing, other = chance.sample(_THINGS, 2)
    return f"The {thing} {chance.choice(_DEEDS)} after {other} {chance.randrange(10**9)} fails."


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
        for backup in store.backups.newest_first():
            faults += [] if backups.is_sound(backup.path) else [f"{backup.path.name} is damaged"]
        graphs = [graph.GraphStore(folder)] if (folder / graph.FILE_NAME).exists() else []
        for database in (store, Registry(home), *graphs):
            with closing(database.connection):
                faults += database.problems()
    except StoreError as error:
        faults.append(str(error))
    return faults
