"""Recording the checkout that a lesson is true for, so that only later changes put it in doubt."""

from collections.abc import Iterable

from superclawd_ls.doubt.names import names_in
from superclawd_ls.doubt.presence import NameSearch
from superclawd_ls.model.doubt import Basis, Name
from superclawd_ls.model.record import Record, digest
from superclawd_ls.service.core.rule_sources import followed_files
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.git import GitError
from superclawd_ls.system.logs import best_effort

_DIGEST_CHARS = 8


def accept_checkout(session: Session, records: Iterable[Record]) -> None:
    """Record the commit, and the names that are absent already, as a lesson may warn of those."""
    for record in records:
        holder, names = session.holding(record), names_in(record.text)
        if names and holder.location.git_dir:
            with best_effort("look for a lesson's names", GitError):
                absent = tuple(map(name_digest, name_search(holder).absent(names)))
                basis = Basis(holder.checkout.head(), absent)
                with session.store.write():
                    session.store.doubts.put_basis(record.key, basis)


def accept_commit(session: Session, record: Record) -> None:
    """Record only the commit. That needs no search, so it suits an import of many rules."""
    if session.location.git_dir and names_in(record.text):
        with best_effort("ask git for the commit", GitError):
            session.store.doubts.put_basis(record.key, Basis(session.checkout.head()))


def name_search(session: Session) -> NameSearch:
    return NameSearch(session.checkout.worktree, {file.name for file in followed_files(session)})


def name_digest(name: Name) -> str:
    return digest(f"{name.is_path} {name.text}")[:_DIGEST_CHARS]
