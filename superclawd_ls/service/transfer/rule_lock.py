"""The lock that lets one thread or process at a time bring a profile in line with rule files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from superclawd_ls.model.errors import StoreBusy
from superclawd_ls.service.core.session import Session
from superclawd_ls.store.database import file_lock

_WAIT_SECONDS = 60.0


@contextmanager
def rule_lock(session: Session, seconds: float = _WAIT_SECONDS) -> Iterator[None]:
    """Hold the lock, from before the imported files are looked up. Raise after `seconds`.

    The work takes many transactions, and a server that came between two would redo or undo it.
    """
    with ExitStack() as held:
        try:
            held.enter_context(file_lock(session.profile.folder / "rules.lock", seconds))
        except StoreBusy:
            raise StoreBusy("another process is still reading rule files; try again") from None
        yield
