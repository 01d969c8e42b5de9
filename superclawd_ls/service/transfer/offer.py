"""The one-time offer to import the rule files of a repository that has no memories."""

from superclawd_ls.service.core.rule_sources import EVERYWHERE, followed_files
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import folders
from superclawd_ls.system.logs import best_effort


def claim_offer(session: Session) -> list[str]:
    """Return the names of the files to offer. Only the first caller for a repository gets any."""
    marker = session.runtime.home / "offered" / session.repository.id
    if marker.exists() or session.store.memories.keys_of_repository(session.repository.id):
        return []
    if any(file.repo != EVERYWHERE for file in followed_files(session)):
        return []
    from superclawd_ls.service.transfer.imports import found_in_repository

    names = [file.name for file in found_in_repository(session)]
    if names:
        # An offer that cannot be recorded is not made, or it would come at every start.
        with best_effort("record the offer to import", OSError):
            folders.make_private(marker.parent)
            marker.touch(exist_ok=False)
            return names
    return []
