"""Offering, once for each repository, to import the rule files of one that has no memories."""

from superclawd_ls.service.core.rule_sources import EVERYWHERE, followed_files
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import folders


def claim_offer(session: Session) -> list[str]:
    """The names of the files to offer. Of all editors and windows, only the first gets any."""
    marker = session.runtime.home / "offered" / session.repository.id
    if marker.exists() or session.store.memories.keys_of_repository(session.repository.id):
        return []
    if any(file.repo != EVERYWHERE for file in followed_files(session)):
        return []
    from superclawd_ls.service.transfer.imports import found_in_repository

    names = [file.name for file in found_in_repository(session)]
    if names:
        try:
            folders.make_private(marker.parent)
            marker.touch(exist_ok=False)
        except OSError:  # an offer that cannot be recorded would come at every start
            return []
    return names
