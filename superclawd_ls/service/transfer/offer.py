"""The offer to import the rule files of a repository that has no memories."""

from pathlib import Path

from superclawd_ls.service.core.rule_sources import EVERYWHERE, followed_files
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import folders
from superclawd_ls.system.logs import best_effort


def files_to_offer(session: Session) -> list[str]:
    """Return the names of the files to offer, or none once the offer has been answered."""
    if _marker(session).exists() or session.store.memories.keys_of_repository(
        session.repository.id
    ):
        return []
    if any(file.repo != EVERYWHERE for file in followed_files(session)):
        return []
    from superclawd_ls.service.transfer.imports import found_in_repository

    return [file.name for file in found_in_repository(session)]


def close_offer(session: Session) -> None:
    """Record that a person has answered, so that the offer is not made again."""
    with best_effort("record the answer to the offer to import", OSError):
        folders.make_private(_marker(session).parent)
        _marker(session).touch()


def _marker(session: Session) -> Path:
    return session.runtime.home / "offered" / session.repository.id
