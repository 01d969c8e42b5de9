"""Choosing the remote and the ref that a person means, or that already holds the memories."""

import re
from pathlib import Path

from msgspec.structs import replace

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Tier
from superclawd_ls.model.sharing import Channel
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.agreements import was_own_remote
from superclawd_ls.service.sharing.gate import SharingGate
from superclawd_ls.service.sharing.mirrors import refs_of
from superclawd_ls.service.sharing.remote_checks import require_memory_branch, without_copied_token
from superclawd_ls.service.sharing.routes import REFS
from superclawd_ls.sharing import addresses
from superclawd_ls.sharing.clone_remotes import CloneRemotes, remotes_of
from superclawd_ls.sharing.remote_refs import RemoteRefs
from superclawd_ls.sharing.transport import RemoteError
from superclawd_ls.system import git
from superclawd_ls.system.logs import best_effort


def repository_url(session: Session, given: str | None, folder: Path, *, to_send: bool) -> str:
    """Return the URL for the repo tier. That of a clone's remote comes without its token.

    `given` is a remote's name or an address. A path is relative to `folder`.
    """
    remotes = remotes_of(session.location)
    known = session.store.channels.find("repo", session.repository.id)
    if given is None and known and known.enabled:
        address = remotes.address(known.url)
        was_own = address in remotes.all_addresses or was_own_remote(session, address)
        if known.receive_only and to_send and was_own:
            return url_of(session, _usual(remotes), folder)
        if not SharingGate(session, known).why_closed:
            return without_copied_token(session, known)
        if not was_own:  # it was chosen over the origin, which may have more readers
            raise InvalidInput(
                f"choose a remote: --remote {addresses.shown(known.url)} as before, or another"
            )
    return url_of(session, given or _usual(remotes), folder, to_send=to_send)


def url_of(session: Session, given: str, folder: Path, *, to_send: bool = True) -> str:
    remotes = remotes_of(session.location)
    if given in remotes.names:
        url = remotes.destination(given) if to_send else remotes.fetch_url(given)
        return addresses.shown(remotes.resolved(url))
    if re.fullmatch(r"[\w-]+", given) and not any(folder.glob(f"{given}*")):
        names = ", ".join(remotes.names) or "none"
        raise InvalidInput(f"there is no remote named {given}; this repository has {names}")
    if any(given in (remotes.fetch_url(name), remotes.destination(name)) for name in remotes.names):
        return addresses.shown(addresses.resolve(given, folder))
    if all(given != each.url for each in session.store.channels.enabled()):  # 0.1.0 took tokens
        addresses.require_no_secret(given)
    return addresses.resolve(given, folder)


def with_ref(session: Session, channel: Channel, given: str | None, refs: RemoteRefs) -> Channel:
    """Return the channel with the given ref, or else the one that is in use on its remote."""
    known = session.store.channels.find(channel.tier, channel.home)
    remotes = remotes_of(session.location)
    if known and remotes.address(known.url) != remotes.address(channel.url):
        known = None
    if given is None:
        in_use = known.ref if known and known.ref in refs.tips else _ref_in_use(refs, channel.tier)
        return replace(channel, ref=in_use or (known or channel).ref)
    chosen = replace(channel, ref=given)
    if given not in (channel.ref, known and known.ref):
        require_memory_branch(session, chosen, refs)
    return chosen


def remote_with_memories(
    session: Session, *, apart_from: str | None = None, may_prompt: bool = False
) -> str | None:
    """Return the name of a remote that holds this repository's memories, the usual one first."""
    remotes = remotes_of(session.location)
    for name in sorted(remotes.names, key=lambda name: name != remotes.usual):
        with best_effort("look for memories on a remote", RemoteError, InvalidInput):
            url = url_of(session, name, session.location.root, to_send=False)
            if apart_from is None or remotes.address(url) != remotes.address(apart_from):
                channel = Channel(tier="repo", home=session.repository.id, url=url, ref="")
                if _ref_in_use(refs_of(session, channel, may_prompt), "repo"):
                    return name
    return None


def can_look_for_memories(session: Session) -> bool:
    """Return whether the clone has a remote, and sharing was never switched on for it."""
    is_new = session.store.channels.find("repo", session.repository.id) is None
    return is_new and bool(remotes_of(session.location).names)


def _ref_in_use(refs: RemoteRefs, tier: Tier) -> str | None:
    if REFS[tier] in refs.tips:
        return REFS[tier]
    with best_effort("look for a branch of memories", RemoteError, git.GitError):
        return refs.memory_branch(tier)
    return None


def _usual(remotes: CloneRemotes) -> str:
    if remotes.usual:
        return remotes.usual
    if remotes.names:
        raise InvalidInput(f"choose a remote with --remote: {', '.join(remotes.names)}")
    if not git.is_installed():
        raise InvalidInput("sharing needs git, which is not installed")
    raise InvalidInput("this repository has no git remote; add one, or pass --remote URL")
