"""The offer to a repository that has no memories: to import its rules, or to read its history."""

from pathlib import Path

from superclawd_ls.service.core.rule_sources import EVERYWHERE, followed_files
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import folders
from superclawd_ls.system.logs import best_effort


def files_to_offer(session: Session) -> list[str]:
    """Return the names of the files to offer, or none once the offer has been answered."""
    if not _is_untouched(session):
        return []
    from superclawd_ls.service.transfer.imports import found_in_repository

    return [file.name for file in found_in_repository(session)]


def claim_history_offer(session: Session) -> bool:
    """Return whether to offer a look at the history, which is true at most once.

    It leaves the offer to import open, for a rule file that is added later.
    """
    marker = _marker(session).with_name(f"{session.repository.id}.history")
    if marker.exists() or not _is_untouched(session) or not session.checkout.head():
        return False
    folders.make_private(marker.parent)
    marker.touch()
    return True


def close_offer(session: Session) -> None:
    """Record that a person has answered, so that the offer is not made again."""
    with best_effort("record the answer to the offer to import", OSError):
        folders.make_private(_marker(session).parent)
        _marker(session).touch()


def _is_untouched(session: Session) -> bool:
    return not (
        _marker(session).exists()
        or session.store.memories.keys_of_repository(session.repository.id)
        or any(file.repo != EVERYWHERE for file in followed_files(session))
    )


def _marker(session: Session) -> Path:
    return session.runtime.home / "offered" / session.repository.id
