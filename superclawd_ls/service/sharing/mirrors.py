"""A profile's local mirrors of its remotes, and the lock that guards them."""

from contextlib import AbstractContextManager

from superclawd_ls.model.errors import Refused
from superclawd_ls.model.sharing import Channel
from superclawd_ls.service.core.session import Session
from superclawd_ls.sharing.clone_remotes import remotes_of
from superclawd_ls.sharing.mirror import Mirror
from superclawd_ls.sharing.remote_refs import RemoteRefs
from superclawd_ls.sharing.transport import Transport
from superclawd_ls.store.database import file_lock
from superclawd_ls.system.git import GitError
from superclawd_ls.system.logs import best_effort

_FOLDER = "sharing"
_WAIT_SECONDS = 180
_ERASE_WAIT_SECONDS = 10


class SyncBusy(Refused):
    """Another process is syncing."""


def sync_lock(session: Session, seconds: float = _WAIT_SECONDS) -> AbstractContextManager[None]:
    """Hold the lock on the profile's mirrors. Raise SyncBusy after waiting for `seconds`."""
    busy = SyncBusy("another process is still syncing; try again in a moment")
    return file_lock(session.profile.folder / _FOLDER / "sync.lock", seconds, if_busy=busy)


def mirror_of(
    session: Session, channel: Channel, *, may_prompt: bool = False, to_push: bool = False
) -> Mirror:
    """Return the channel's mirror. It reaches the remote by the URL that the clone has today."""
    url, push_url = remotes_of(session.location).endpoint(channel.url)
    url = push_url if to_push and push_url else url
    root, trust_folder = session.location.root, session.profile.folder / _FOLDER / "approved"
    transport = Transport(
        url, root, trust_folder, own=channel.tier == "repo", may_prompt=may_prompt
    )
    name = f"{channel.tier}-{channel.home or 'own'}.git"
    return Mirror(session.profile.folder / _FOLDER / name, transport)


def erase_unsent(session: Session, memory_id: str) -> bool:
    """Erase a forgotten memory from commits that were never pushed. Return False on failure."""
    with best_effort("erase a memory from unsent commits", SyncBusy, GitError):
        for channel in session.store.channels.unconfirmed_pushes_with(memory_id):
            with sync_lock(session, _ERASE_WAIT_SECONDS):
                mirror = mirror_of(session, channel)
                if mirror.folder.exists():
                    mirror.drop_unreachable()
        return True
    return False


def refs_of(session: Session, channel: Channel, may_prompt: bool) -> RemoteRefs:
    transport = mirror_of(session, channel, may_prompt=may_prompt).transport
    return RemoteRefs(transport, session.location)
