"""Following the policy that a team has committed, whatever a checkout's own copy says."""

from superclawd_ls.model.policy import POLICY_FILE
from superclawd_ls.service.core.session import Session, under_policy
from superclawd_ls.system import git
from superclawd_ls.system.policy_file import parse_policy

# An old branch, or one that deletes the file, is still bound by the team's main line.
_MAIN_LINES = ("HEAD", "main", "master")
_REVISIONS = (
    *_MAIN_LINES,
    *(f"refs/remotes/{remote}/{name}" for remote in ("origin", "upstream") for name in _MAIN_LINES),
)


def with_committed_policy(session: Session) -> Session:
    """Record what this clone's commits ask for, and return the session under that policy."""
    store = session.store
    asks = _asks_for_review(session)
    if asks != store.policy.asks_for_review(session.clone):
        with store.write():
            store.policy.set_asks_for_review(session.clone, asks)
            store.notify_servers()
    return under_policy(session)


def _asks_for_review(session: Session) -> bool:
    if session.location.git_dir is None:
        return False
    root, names = session.location.root, [f"{each}:{POLICY_FILE}" for each in _REVISIONS]
    found = git.read(root, "cat-file", "--batch-check", stdin=git.as_lines(names)).split("\n")
    blobs = {line.split()[0] for line in found if " blob " in line}
    files = (git.run(root, "cat-file", "blob", blob).stdout for blob in blobs)
    return any(parse_policy(data).share_review for data in files)
