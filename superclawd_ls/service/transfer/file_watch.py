"""Detects edits to imported files, at the cost of one `stat` per file."""

import time

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.rules import FollowedFile
from superclawd_ls.service.core.rule_sources import checkout_of, followed_files, stamp_of
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.git import GitError
from superclawd_ls.system.logs import best_effort


def follow_edits(session: Session) -> None:
    """Import again the files that changed. If the store or git fails, it waits for next time."""
    with best_effort("follow edits to imported files", StoreError, GitError):
        if not any(_may_differ(session, file) for file in followed_files(session)):
            return
        with session.store.write_if_free():
            pass  # raises if the store is busy, before any file is read
        from superclawd_ls.service.transfer.report import Tally
        from superclawd_ls.service.transfer.rule_import import RuleImport

        RuleImport(session, [], Tally(time.time())).run()


def _may_differ(session: Session, file: FollowedFile) -> bool:
    if file.restored:
        return False
    seen = file.sightings.get(checkout_of(session, file.name))
    return seen is None or seen.guard_problems is None or seen.stamp != stamp_of(session, file)
