"""The work that a server runs for each open repository: after every change, and twice a minute.

A chore returns quickly when there is nothing to do.
"""

from collections.abc import Callable

from superclawd_ls.service.check.doubted import follow_doubts
from superclawd_ls.service.check.moved_code import follow_moves
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vectors import fill_vectors
from superclawd_ls.service.graph.builds import keep_graph_current
from superclawd_ls.service.repair.backups import back_up_when_due
from superclawd_ls.service.sharing.schedule import sync_when_due
from superclawd_ls.service.transfer.file_watch import follow_edits
from superclawd_ls.system import priority

Chore = Callable[[Session], None]


def keep_vectors_current(session: Session) -> None:
    if session.model and session.model.embedder(download=True):
        session.model.keep_one_copy()
        fill_vectors(session)


@priority.background()
def keep_waypoints_current(session: Session) -> None:
    follow_moves(session)


@priority.background()
def keep_doubts_current(session: Session) -> None:
    follow_doubts(session)


def keep_backups_current(session: Session) -> None:
    back_up_when_due(session.runtime)


CHORES: tuple[Chore, ...] = (
    follow_edits,
    keep_vectors_current,
    keep_graph_current,
    keep_waypoints_current,
    keep_doubts_current,
    sync_when_due,
    keep_backups_current,
)
# Seconds between runs, for those that watch something outside the store.
INTERVALS: dict[Chore, float] = {follow_edits: 2, sync_when_due: 5}
