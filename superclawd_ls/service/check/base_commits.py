"""The commit that `check --since` compares a checkout with."""

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import git


def base_commit(top: Session, holder: Session, revision: str) -> str | None:
    """Return the merge base with `revision`, in the top repository or in one inside it.

    Return None where there is nothing to compare with, so that everything there counts.
    """
    history = holder.checkout.history
    if holder is not top:
        revision = _submodule_commit(top, holder, revision) or revision
    commit, head = history.resolve(revision), history.head().commit
    if commit:
        return history.fork(commit, head) or commit
    if not git.is_installed():
        raise InvalidInput("checking since a commit needs git, which is not installed")
    is_first_commit = revision == "HEAD" and holder.location.git_dir and head is None
    if holder is not top or is_first_commit or (top.inner and not top.location.git_dir):
        return None
    raise InvalidInput(f"git knows no commit {revision!r} here; in CI it may need fetching")


def _submodule_commit(session: Session, inner: Session, revision: str) -> str | None:
    """Return the commit that the superproject had for this submodule at `revision`."""
    commit = session.location.git_dir and session.checkout.history.resolve(revision)
    entry = f"{commit}:{session.folder_of(inner)}"
    return git.find(session.location.root, "rev-parse", "-q", "--verify", entry) if commit else None
