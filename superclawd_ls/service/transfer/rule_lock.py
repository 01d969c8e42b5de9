"""Locks that let one thread or process at a time change what is stored of rule files.

That work takes many transactions, and a server that came between two would redo or undo it. Each
repository has a lock, and so have the user's own files. Take it before reading the files or their
records, and outside any transaction. It is not reentrant.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from superclawd_ls.model.errors import Refused
from superclawd_ls.service.core.rule_sources import EVERYWHERE
from superclawd_ls.service.core.session import Session
from superclawd_ls.store.database import file_lock

WAIT_SECONDS = 60.0


class RulesBusy(Refused):
    """Another process is reading rule files."""


def rule_lock(session: Session, owner: str, seconds: float) -> AbstractContextManager[None]:
    """Lock the files of a repository, or of EVERYWHERE. Raise RulesBusy after `seconds`."""
    lock = session.profile.folder / "locks" / f"rules-{owner or 'own'}.lock"
    busy = RulesBusy("another process is still reading rule files; try again")
    return file_lock(lock, seconds, if_busy=busy)


@contextmanager
def all_rules_locked(session: Session) -> Iterator[None]:
    """Lock the user's own files and this repository's, for a person's command."""
    # In this order, waiting for another repository's import does not hold up this one's hooks.
    with (
        rule_lock(session, EVERYWHERE, WAIT_SECONDS),
        rule_lock(session, session.repository.id, WAIT_SECONDS),
    ):
        yield
