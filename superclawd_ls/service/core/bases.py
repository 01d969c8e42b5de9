"""Recording a lesson's *basis*, the commit it was true at, so only later changes raise doubt."""

from superclawd_ls.code.names import names_in
from superclawd_ls.doubt import absences
from superclawd_ls.doubt.presence import NameSearch
from superclawd_ls.model.doubt import Basis
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.rule_sources import followed_files
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.git import GitError
from superclawd_ls.system.logs import best_effort


def already_absent(session: Session, text: str, earlier_text: str = "") -> list[str]:
    """Return the absences of the names that a text adds, as a lesson may warn of what is gone."""
    names = [name for name in names_in(text) if name not in names_in(earlier_text)]
    if names and session.location.git_dir:
        with best_effort("look for a lesson's names", GitError):
            return [absences.of_name(name) for name in name_search(session).absent(names)]
    return []


def note_import_basis(session: Session, record: Record) -> None:
    """Store the commit at which a rule was read. Git is asked once for a whole import."""
    if session.location.git_dir and names_in(record.text):
        with best_effort("ask git for the commit", GitError):
            session.store.doubts.put_basis(record.key, Basis(session.checkout.head()))


def capture_basis(session: Session, draft: Record) -> Basis | None:
    """Return the commit and the branch on which a lesson is being saved, if it needs them."""
    if session.location.git_dir and (draft.repo or draft.pins):
        with best_effort("ask git for the commit", GitError):
            head = session.checkout.history.head()
            return Basis(head.commit, head.site)
    return None


def name_search(session: Session) -> NameSearch:
    return NameSearch(session.checkout.worktree, {file.name for file in followed_files(session)})
