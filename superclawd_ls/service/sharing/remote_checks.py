"""Checking that a remote and a ref are fit for a channel, by what they hold as well as by name."""

from superclawd_ls.model.errors import InvalidInput, Refused
from superclawd_ls.model.sharing import Channel
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.agreements import AgreedClones
from superclawd_ls.service.sharing.mirrors import refs_of
from superclawd_ls.service.sharing.routes import REFS
from superclawd_ls.sharing import addresses
from superclawd_ls.sharing.clone_remotes import remotes_of
from superclawd_ls.sharing.remote_refs import BRANCHES, RemoteRefs
from superclawd_ls.store.clearances import Agreements
from superclawd_ls.system import git

_NOT_PRIVATE = "private memories need a remote of their own"
_NOT_A_WORKSPACE = (
    "a workspace commits to its default branch; "
    "give the workspace a repository of its own, or use `superclawd share`"
)


def require_fit(session: Session, channel: Channel, refs: RemoteRefs) -> None:
    """Raise if the remote would mix private and shared memories, or memories and code."""
    remotes, is_private = remotes_of(session.location), channel.tier == "private"
    address, remote = remotes.address(channel.url), addresses.shown(channel.url)
    need = _NOT_PRIVATE if is_private else _NOT_A_WORKSPACE
    if channel.tier != "repo" and address in remotes.all_addresses:
        raise Refused(f"{remote} is this repository's remote, and {need}")
    for other in session.store.channels.enabled():
        if (other.tier == "private") == is_private:
            continue
        if remotes.address(other.url) == address or other.tip in refs.tips.values():
            raise Refused(f"{remote} carries {other.tier} memories, and {_NOT_PRIVATE}")
    if is_private and refs.tips.keys() & {REFS["repo"], REFS["agent"]}:
        raise Refused(f"{remote} carries shared memories, and {_NOT_PRIVATE}")
    if channel.tier != "repo" and refs.commits_in_common(only_followed=False):
        raise Refused(f"{remote} has this repository's commits, and {need}")


def require_memory_branch(session: Session, channel: Channel, refs: RemoteRefs) -> None:
    """Raise unless the channel's ref is a branch that is new, or holds nothing but its memories."""
    ref, root = channel.ref, session.location.root
    if not ref.startswith(BRANCHES) or git.find(root, "check-ref-format", ref) is None:
        raise InvalidInput(f"--ref takes a branch's full name, such as {BRANCHES}superclawd")
    if ref in refs.tips:
        is_taken = not refs.began_with_memories(ref, channel.tier)
    else:
        is_taken = bool(session.location.git_dir and git.read(root, "for-each-ref", ref))
    if is_taken:
        raise Refused(f"the branch {ref.removeprefix(BRANCHES)} is in use; choose a new name")


def without_copied_token(session: Session, channel: Channel) -> str:
    """Return the channel's URL, less a token that 0.1.0 copied from one of the clone's remotes."""
    remotes = remotes_of(session.location)
    is_untouched = channel.predates_agreements and not Agreements(session.store).of(channel)
    is_copied = is_untouched and remotes.address(channel.url) in remotes.all_addresses
    return addresses.shown(channel.url) if is_copied else channel.url


def prepare_channel(session: Session, channel: Channel, may_prompt: bool) -> None:
    """Record that this clone syncs an open channel, and mend one that 0.1.0 switched on."""
    store = session.store
    if (url := without_copied_token(session, channel)) != channel.url:
        with store.write():
            store.channels.update(channel, url=url)
        store.scrub()
    if channel.receive_only:
        return
    is_checked = Agreements(store).has_repository(channel, session.repository.id)
    if channel.predates_agreements and channel.tier != "repo" and not is_checked:
        require_fit(session, channel, refs_of(session, channel, may_prompt))
    AgreedClones(session, channel).record_here()
