"""Reading a clone's remotes, by which the sharing gate tells where something was written."""

from superclawd_ls.model.clones import UNKNOWN_CLONE, Clone
from superclawd_ls.service.core.session import Session
from superclawd_ls.sharing.clone_remotes import remotes_of
from superclawd_ls.system.git import GitError
from superclawd_ls.system.locations import Location
from superclawd_ls.system.logs import best_effort


def clone_here(session: Session) -> Clone:
    """Return the caller's clone as it is now, or UNKNOWN_CLONE if git cannot read it."""
    return read_clone(session.clone, session.location)


def read_clone(clone_id: str, location: Location) -> Clone:
    with best_effort("read a clone's remotes", GitError, OSError):
        return Clone(clone_id, remotes_of(location).all_addresses)
    return UNKNOWN_CLONE
