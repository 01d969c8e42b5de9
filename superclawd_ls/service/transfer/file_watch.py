"""Noticing that an imported file was edited. It costs a `stat` a file when none was."""

import time
from contextlib import suppress

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.rules import FollowedFile
from superclawd_ls.service.core.rule_sources import checkout_of, followed_files, stamp_of
from superclawd_ls.service.core.session import Session


def follow_edits(session: Session) -> None:
    """Best effort: with a busy or read-only store it is left for the next caller."""
    with suppress(StoreError):
        if not any(_may_differ(session, file) for file in followed_files(session)):
            return
        with session.store.write_if_free():
            pass
        from superclawd_ls.service.transfer.report import Tally
        from superclawd_ls.service.transfer.rule_import import import_rules

        import_rules(session, [], Tally(time.time()))


def _may_differ(session: Session, file: FollowedFile) -> bool:
    if file.restored:
        return False
    seen = file.sightings.get(checkout_of(session, file.name))
    return seen is None or seen.stamp != stamp_of(session, file)
