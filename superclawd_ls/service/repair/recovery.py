"""Finding damaged databases, and restoring or rebuilding them."""

import gc
import os
import stat
import time
from contextlib import suppress
from pathlib import Path

from superclawd_ls.model.scope import EVERY_MEMORY
from superclawd_ls.presentation import wording
from superclawd_ls.search.terms import index_columns
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import Session, open_session
from superclawd_ls.store import conversations, graph, ledger, profile, registry, restoration
from superclawd_ls.store.database import Database, NeedsRestoring, companions, delete
from superclawd_ls.store.salvage import has_garbled_rows


def first_damaged(home: Path, directory: Path) -> Path | None:
    """Return the first damaged database that `directory` needs and that cannot be rebuilt."""
    runtime = Runtime(home=home)
    try:
        _require_sound(runtime.registry)
        _require_sound_profile(open_session(runtime, directory, even_if_off=True))
    except NeedsRestoring as trouble:
        return trouble.path
    return None


def _require_sound(database: Database) -> None:
    if database.problems():
        raise NeedsRestoring(database.path)


def _require_sound_profile(session: Session) -> None:
    store = session.store
    if has_garbled_rows(store):
        raise NeedsRestoring(store.path)
    # A restore drops all vectors, so damage to the keyword index alone is repaired separately.
    if any("fts5" not in problem.lower() for problem in store.problems()):
        raise NeedsRestoring(store.path)
    if (session.runtime.home / ledger.FILE_NAME).exists():
        _require_sound(ledger.Ledger(session.runtime.home))


def restore(path: Path) -> str:
    """Restore a database, and return a message about what was done and what may be lost."""
    gc.collect()  # closes our own connections: Windows cannot move a file that is open
    is_store = path.name == profile.FILE_NAME
    log = companions(path)[0]
    had_log = log.exists() and log.stat().st_size > 0
    if is_store:
        graph.delete_files(path.parent)  # its keys may come to mean other memories
    backup, gaps, read, filled, set_aside, stopped_sharing = restoration.restore(path)
    if not (gaps & {"memories"} if is_store else gaps):
        sentences = [f"{path} was rebuilt, with {'every memory' if is_store else 'nothing lost'}"]
        if had_log:
            sentences.append(f"If {log.name} was damaged too, the latest changes are lost")
    elif backup:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(backup.taken_at))
        sentences = [f"{path} was restored with the backup of {when}; later changes may be lost"]
    else:
        sentences = [f"{path} was rebuilt from what could be read, as there is no backup"]
    if is_store and "memories" in gaps:
        saved = wording.count_memories(read["memories"])
        sentences.append(f"{saved} could be read, and {filled['memories']:,} came from a backup")
    if stopped_sharing:
        sentences.append(
            "Sharing is off until you run `superclawd share` or `workspace join` again"
        )
    if set_aside:
        sentences.append(f"The damaged file is now {set_aside}")
    return ". ".join(sentences)


def report_loss(store: profile.Store) -> str | None:
    """Return a message if the store has gone back in time. Each loss is reported once."""
    if not (lost := store.high_water_mark.lost_changes()):
        return None
    store.high_water_mark.dismiss_loss()
    message = (
        f"{store.path} has gone back in time by {wording.count(lost, 'change')}: its write-ahead "
        "log was damaged or deleted, or an older copy was put in its place"
    )
    ahead = store.backups.kept_ahead()
    return f"{message}. A backup from before it went back is kept as {ahead}" if ahead else message


def rebuild_keywords(store: profile.Store) -> None:
    with store.write():
        store.keywords.recreate()
        for record in store.memories.stream(EVERY_MEMORY):
            store.keywords.put(record.key, *index_columns(record))


def drop_damaged_conversations(folder: Path) -> bool:
    """Delete the record of conversations if it is damaged, and return whether it was."""
    path = folder / conversations.FILE_NAME
    try:
        if path.exists():
            _require_sound(conversations.Conversations(folder))
    except NeedsRestoring:
        delete(path)
        return True
    return False


def restrict_permissions(home: Path, folder: Path) -> int:
    """Make our files private to their owner, and return how many were not.

    The home folder itself is left alone, as the user may keep other things in it.
    """
    if os.name != "posix":
        return 0
    ours = [folder, *folder.iterdir(), *folder.glob("backups/*")]
    ours += [*home.glob(f"{registry.FILE_NAME}*"), *home.glob(f"{ledger.FILE_NAME}*")]
    ours += home.glob(f"backups/{Path(registry.FILE_NAME).stem}[-.]*")
    closed = 0
    for path in ours:
        with suppress(FileNotFoundError):
            if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
                path.chmod(mode & 0o700)
                closed += 1
    return closed
