"""Noticing that an imported file was edited. It costs a `stat` a file when none was."""

import time
from contextlib import suppress

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.rules import FollowedFile
from superclawd_ls.service.session import Session
from superclawd_ls.service.transfer.provenance import followed_files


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


def checkout_of(session: Session, name: str) -> str:
    """A file outside the repository is the same from every checkout."""
    root = session.location.root
    return ascii(str(root)) if (root / name).is_relative_to(root) else ""


def stamp_of(session: Session, file: FollowedFile) -> str:
    """Differs when the file may differ. The name it was given by may be a link that has moved."""
    stamps = []
    for name in dict.fromkeys([file.name, file.given.name if file.given else file.name]):
        with suppress(OSError):
            status = (session.location.root / name).stat()
            stamps.append(f"{status.st_ino}:{status.st_size}:{status.st_ctime_ns}")
    return " ".join(stamps)


def _may_differ(session: Session, file: FollowedFile) -> bool:
    if file.restored:
        return False
    seen = file.sightings.get(checkout_of(session, file.name))
    return seen is None or seen.stamp != stamp_of(session, file)
