"""Switching sharing on and off. Switching on starts with an offer, which a person accepts."""

import hashlib
import re
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import InvalidInput, Refused
from superclawd_ls.model.memory import STATES, Memory, Tier
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope, Workspace
from superclawd_ls.model.sharing import Channel
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.rule_sources import notice_tracking
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.approval import verdict_on
from superclawd_ls.service.sharing.mirrors import mirror_of, sync_lock
from superclawd_ls.service.sharing.outbox import Exclusions
from superclawd_ls.service.sharing.routes import PRIVATE_HOME, REFS, is_on
from superclawd_ls.sharing import addresses
from superclawd_ls.store.channels import Channels
from superclawd_ls.system import git

_WORKSPACE_TIERS: tuple[Tier, ...] = ("team", "agent")


class Preview(Struct, frozen=True, kw_only=True):
    remote: str
    refs: list[str]
    readers: str
    memories: list[Memory]  # those that would be shared
    waiting: int  # held for approval
    in_tracked_files: int  # never sent, as every clone has their file
    with_untracked_code: int  # never sent, as they hold code from a file that git does not track


class ShareOffer(Struct, frozen=True):
    preview: Preview
    channels: list[Channel]
    workspace: Workspace | None = None


class Stopped(Struct, frozen=True):
    remote: str
    kept: int = 0  # unsent memories that went back to this repository


def offer_repository(
    session: Session,
    remote: str | None,
    folder: Path,
    *,
    receive_only: bool = False,
    may_prompt: bool = False,
) -> ShareOffer:
    """Return an offer to share the repo tier.

    `remote` is the name of one of the clone's remotes, or an address. A path is relative to
    `folder`.
    """
    home, root = session.repository.id, session.location.root
    known, remotes = Channels(session.store).find("repo", home), addresses.remotes_of(root)
    if remote is None and known and known.enabled:
        url = known.url
    elif remote is None or remote in remotes:
        url = addresses.resolve(remotes[remote or _usual_remote(remotes)], root)
    else:
        url = addresses.resolve(remote, folder)
        if re.fullmatch(r"[\w-]+", remote) and not any(folder.glob(f"{remote}*")):
            names = ", ".join(sorted(remotes)) or "none"
            raise InvalidInput(f"there is no remote named {remote}; this repository has {names}")
    channel = Channel(tier="repo", home=home, url=url, ref=REFS["repo"], receive_only=receive_only)
    _check_remote(session, channel, may_prompt)
    records = [] if receive_only else _members(session, channel)
    return ShareOffer(_preview(session, [channel], records), [channel])


def offer_private(
    session: Session, remote: str, folder: Path, *, may_prompt: bool = False
) -> ShareOffer:
    if not session.settings.private_memory:
        raise Refused("private memory is switched off (the setting private_memory)")
    url = addresses.resolve(remote, folder)
    channel = Channel(tier="private", home=PRIVATE_HOME, url=url, ref=REFS["private"])
    if _is_own_remote(session, remote, url):
        raise Refused("that is this repository's remote; private memories need one of their own")
    _check_remote(session, channel, may_prompt)
    return ShareOffer(_preview(session, [channel], _members(session, channel)), [channel])


def offer_workspace(
    session: Session,
    remote: str,
    folder: Path,
    *,
    receive_only: bool = False,
    may_prompt: bool = False,
) -> ShareOffer:
    url = addresses.resolve(remote, folder)
    if _is_own_remote(session, remote, url):
        raise Refused(
            "that is this repository's remote, and a workspace commits to its default branch; "
            "give the workspace a repository of its own, or use `superclawd share`"
        )
    home = hashlib.sha256(addresses.identity(url).encode()).hexdigest()[:12]
    current = session.repository.workspace
    if current and current.id != home:
        raise Refused(f"this repository is in the workspace {current.name}; leave that first")
    agents = Channel(tier="agent", home=home, url=url, ref=REFS["agent"], receive_only=receive_only)
    branch = _check_remote(session, agents, may_prompt) or "refs/heads/main"
    channels = [replace(agents, tier="team", ref=branch), agents]
    records = [] if receive_only else _without_workspace(session)
    workspace = Workspace(home, addresses.name_of(url))
    return ShareOffer(_preview(session, channels, records), channels, workspace)


def accept(session: Session, offer: ShareOffer) -> Session:
    """Switch on the offer's channels without syncing, and return the updated session."""
    require_person(session.actor, "share memories")
    if workspace := offer.workspace:
        with session.runtime.registry.write():
            session.runtime.registry.set_workspace(session.repository.id, workspace)
    with sync_lock(session), session.store.write():
        for channel in offer.channels:
            _switch_on(session, channel)
        if workspace and not offer.channels[0].receive_only:
            for record in _without_workspace(session):
                session.store.memories.put(replace(record, workspace=workspace.id))
    if workspace is None:
        return session
    return replace(session, repository=replace(session.repository, workspace=workspace))


def stop_sharing(session: Session, *, private: bool = False) -> Stopped:
    """Switch a channel off. Every memory stays, both here and on the remote."""
    require_person(session.actor, "stop sharing")
    channels = Channels(session.store)
    tier: Tier = "private" if private else "repo"
    channel = channels.find(tier, PRIVATE_HOME if private else session.repository.id)
    if channel is None or not channel.enabled:
        raise Refused(f"{tier} memories are not being shared here")
    with session.store.write():
        channels.update(channel, enabled=False)
        channels.notify_servers()
    return Stopped(addresses.shown(channel.url))


def leave_workspace(session: Session) -> Stopped:
    """Leave the workspace. Memories that were never sent to it return to this repository."""
    require_person(session.actor, "leave a workspace")
    repository, registry, store = session.repository, session.runtime.registry, session.store
    if (workspace := repository.workspace) is None:
        raise Refused("this repository is in no workspace")
    channels, remote, kept = Channels(store), workspace.name, 0
    with registry.write(), store.write():
        registry.set_workspace(repository.id, None)
        for channel in filter(None, (channels.find(t, workspace.id) for t in _WORKSPACE_TIERS)):
            remote = addresses.shown(channel.url)
            for record in _members(session, channel):
                if record.repo == repository.id and not is_on(session, channel, record.id):
                    store.memories.put(replace(record, workspace=None))
                    kept += 1
            channels.update(channel, enabled=registry.has_members(workspace.id))
        channels.notify_servers()
    return Stopped(remote, kept)


def _switch_on(session: Session, channel: Channel) -> None:
    channels = Channels(session.store)
    known = channels.find(channel.tier, channel.home)
    if known and addresses.identity(known.url) != addresses.identity(channel.url):
        channels.start_over(known)
        mirror_of(session, known).discard()
    channels.switch_on(channel)


def _is_own_remote(session: Session, given: str, url: str) -> bool:
    root = session.location.root
    remotes = addresses.remotes_of(root)
    taken = {addresses.identity(addresses.resolve(each, root)) for each in remotes.values() if each}
    return given in remotes or addresses.identity(url) in taken


def _usual_remote(remotes: dict[str, str]) -> str:
    if "origin" in remotes:
        return "origin"
    if len(remotes) == 1:
        return next(iter(remotes))
    if remotes:
        raise InvalidInput(f"choose a remote with --remote: {', '.join(sorted(remotes))}")
    if not git.is_installed():
        raise InvalidInput("sharing needs git, which is not installed")
    raise InvalidInput("this repository has no git remote; add one, or pass --remote URL")


def _check_remote(session: Session, channel: Channel, may_prompt: bool) -> str | None:
    """Return the remote's default branch.

    Raise if the remote cannot be read, or would carry both private and shared memories.
    """
    require_person(session.actor, "share memories")
    for other in Channels(session.store).enabled():
        mixes = (other.tier == "private") != (channel.tier == "private")
        if mixes and addresses.identity(other.url) == addresses.identity(channel.url):
            raise Refused(
                f"{addresses.shown(other.url)} carries {other.tier} memories; "
                "private memories need a remote of their own"
            )
    return mirror_of(session, channel, may_prompt=may_prompt).transport.probe().default_branch


def _members(session: Session, channel: Channel) -> list[Record]:
    return session.store.memories.by_keys(Channels(session.store).members(channel))


def _without_workspace(session: Session) -> list[Record]:
    """Return this repository's team and agent memories that belong to no workspace."""
    repo = session.repository.id
    scope = Scope(repo=repo, tiers=_WORKSPACE_TIERS, states=STATES, every_agent=True)
    return list(session.store.memories.stream(scope))


def _preview(session: Session, channels: list[Channel], records: list[Record]) -> Preview:
    notice_tracking(session)
    reasons = list(map(Exclusions(session.store).reason, records))
    known = Channels(session.store).find(channels[0].tier, channels[0].home)
    candidates = [record for record, reason in zip(records, reasons, strict=True) if not reason]
    verdicts = [
        verdict_on(session, record, is_shared=bool(known and is_on(session, known, record.id)))
        for record in candidates
    ]
    sent = [r for r, verdict in zip(candidates, verdicts, strict=True) if verdict == "approved"]
    remote = addresses.shown(channels[0].url)
    return Preview(
        remote=remote,
        refs=[channel.ref for channel in channels],
        readers=f"Everyone who can read {remote}. If that repository is public, so are these.",
        memories=present(session, sent),
        waiting=verdicts.count("waiting"),
        in_tracked_files=reasons.count("tracked file"),
        with_untracked_code=reasons.count("untracked code"),
    )
