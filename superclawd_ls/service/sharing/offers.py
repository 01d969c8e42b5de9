"""Switching sharing on and off. Switching on starts with an offer, which a person accepts."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.memory import Memory, Tier
from superclawd_ls.model.record import Record, derived_id
from superclawd_ls.model.scope import Workspace
from superclawd_ls.model.sharing import Channel, HoldReason
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.rule_sources import notice_tracking
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.records import update_guards
from superclawd_ls.service.sharing.agreements import agree, leave_address
from superclawd_ls.service.sharing.destinations import (
    remote_with_memories,
    repository_url,
    url_of,
    with_ref,
)
from superclawd_ls.service.sharing.gate import (
    EXPLANATIONS,
    GUARD_EXPLANATIONS,
    NEEDS_APPROVAL,
    SharingGate,
)
from superclawd_ls.service.sharing.mirrors import mirror_of, refs_of, sync_lock
from superclawd_ls.service.sharing.outbox import outbox
from superclawd_ls.service.sharing.remote_checks import require_fit
from superclawd_ls.service.sharing.routes import (
    PRIVATE_HOME,
    REFS,
    WORKSPACE_TIERS,
    channels_here,
    is_on,
    memories_for,
)
from superclawd_ls.service.sharing.summary import (
    Held,
    explained,
    without_workspace,
    workspace_advice,
)
from superclawd_ls.sharing import addresses
from superclawd_ls.sharing.clone_remotes import remotes_of
from superclawd_ls.sharing.remote_refs import RemoteRefs
from superclawd_ls.store.guard_copies import GuardCopies


class Preview(Struct, frozen=True, kw_only=True):
    remote: str
    refs: list[str]
    readers: str
    memories: list[Memory]  # those that would be shared
    waiting: int  # held for approval
    in_tracked_files: int  # never sent, as every clone has their file
    with_untracked_code: int  # never sent, as they hold code from a file that git does not track
    carries_code: bool
    held: list[Held]
    guards: int  # of the memories that would be shared
    held_guards: list[Held]
    advice: list[str]


class ShareOffer(Struct, frozen=True):
    preview: Preview
    channels: list[Channel]
    workspace: Workspace | None = None
    is_first: bool = False  # nothing is sent to others from here yet
    notice: str | None = None  # for `status` to repeat


class ShareOptions(Struct, frozen=True, kw_only=True):
    ref: str | None = None
    receive_only: bool = False
    may_prompt: bool = False
    auto: bool = False  # assistants' captures are not to wait, not even those that wait now


_USUAL = ShareOptions()


class _Rehearsed(Exception):
    """Rolls back the transaction in which an offer was tried out."""


class Stopped(Struct, frozen=True):
    remote: str
    kept: int = 0  # unsent memories that went back to this repository


def offer_repository(
    session: Session, remote: str | None, folder: Path, options: ShareOptions = _USUAL
) -> ShareOffer:
    """Return an offer to share the repo tier.

    `remote` is the name of one of the clone's remotes, or an address. A path is relative to
    `folder`.
    """
    url = repository_url(session, remote, folder, to_send=not options.receive_only)
    channel, refs = _checked(session, "repo", session.repository.id, url, options)
    notice = None
    if remote is None and channel.ref not in refs.tips:
        other = remote_with_memories(session, apart_from=url, may_prompt=options.may_prompt)
        if other and options.receive_only:
            return offer_repository(session, other, folder, options)
        notice = other and (
            f"The remote {other} has memories, and {addresses.shown(url)} had none. To get them, "
            f"run `superclawd share --remote {other}`, with --receive-only to send nothing there"
        )
    return _offer(session, [channel], options, notice=notice)


def offer_private(
    session: Session, remote: str, folder: Path, options: ShareOptions = _USUAL
) -> ShareOffer:
    if not session.settings.private_memory:
        raise Refused("private memory is switched off (the setting private_memory)")
    channel, _ = _checked(
        session, "private", PRIVATE_HOME, url_of(session, remote, folder), options
    )
    return _offer(session, [channel], options)


def offer_workspace(
    session: Session, remote: str, folder: Path, options: ShareOptions = _USUAL
) -> ShareOffer:
    url = url_of(session, remote, folder)
    home = derived_id(addresses.identity(url))
    current = session.repository.workspace
    if current and current.id != home:
        raise Refused(f"this repository is in the workspace {current.name}; leave that first")
    agents, _ = _checked(session, "agent", home, url, options)
    transport = mirror_of(session, agents, may_prompt=options.may_prompt).transport
    branch = transport.probe().default_branch or "refs/heads/main"
    if branch == agents.ref:
        raise Refused(f"{branch} is the workspace's default branch, which team memories need")
    channels = [replace(agents, tier="team", ref=branch), agents]
    return _offer(session, channels, options, Workspace(home, addresses.name_of(url)))


def accept(session: Session, offer: ShareOffer, *, auto: bool = False) -> Session:
    """Switch on the offer's channels without syncing, and return the updated session.

    With `auto`, the assistants' captures that wait for these channels are approved.
    """
    require_person(session.actor, "share memories")
    if workspace := offer.workspace:
        with session.runtime.registry.write():
            session.runtime.registry.set_workspace(session.repository.id, workspace)
        session = replace(session, repository=replace(session.repository, workspace=workspace))
    earlier = [session.store.channels.find(each.tier, each.home) for each in offer.channels]
    with sync_lock(session), session.store.write():
        for channel in _switch_on(session, offer.channels, auto):
            session.store.channels.update(channel, notice=offer.notice)
            if channel.tip is None:  # it may hold another remote's history
                mirror_of(session, channel).discard()
    replaced = {each.url for each in earlier if each} - {each.url for each in offer.channels}
    if any(addresses.shown(url) != url for url in replaced):
        session.store.scrub()  # of a token that 0.1.0 stored
    return session


def stop_sharing(session: Session, *, private: bool = False) -> Stopped:
    """Switch a channel off. Every memory stays, both here and on the remote."""
    require_person(session.actor, "stop sharing")
    channels = session.store.channels
    tier: Tier = "private" if private else "repo"
    channel = channels.find(tier, PRIVATE_HOME if private else session.repository.id)
    if channel is None or not channel.enabled:
        raise Refused(f"{tier} memories are not being shared here")
    with session.store.write():
        channels.update(channel, enabled=False)
        session.store.notify_servers()
    return Stopped(addresses.shown(channel.url))


def leave_workspace(session: Session) -> Stopped:
    """Leave the workspace. Memories that were never sent to it return to this repository."""
    require_person(session.actor, "leave a workspace")
    repository, registry, store = session.repository, session.runtime.registry, session.store
    if (workspace := repository.workspace) is None:
        raise Refused("this repository is in no workspace")
    channels, remote, kept = store.channels, workspace.name, 0
    with registry.write(), store.write():
        registry.set_workspace(repository.id, None)
        for channel in filter(None, (channels.find(t, workspace.id) for t in WORKSPACE_TIERS)):
            remote = addresses.shown(channel.url)
            for record in memories_for(session, channel):
                if record.repo == repository.id and not is_on(session, channel, record.id):
                    store.memories.put(replace(record, workspace=None))
                    kept += 1
            channels.update(channel, enabled=registry.has_members(workspace.id))
        session.store.notify_servers()
    return Stopped(remote, kept)


def _checked(
    session: Session, tier: Tier, home: str, url: str, options: ShareOptions
) -> tuple[Channel, RemoteRefs]:
    """Return a channel to this URL, with the remote's refs. Raise if it is unreadable or unfit."""
    require_person(session.actor, "share memories")
    channel = Channel(
        tier=tier, home=home, url=url, ref=REFS[tier], receive_only=options.receive_only
    )
    refs = refs_of(session, channel, options.may_prompt)
    require_fit(session, channel, refs)
    return with_ref(session, channel, options.ref, refs), refs


def _switch_on(session: Session, offered: list[Channel], auto: bool) -> list[Channel]:
    """Store the channels with this clone's agreement, and return them as stored."""
    store, channels = session.store, session.store.channels
    stored: list[Channel] = []
    address = remotes_of(session.location).address
    if offered[0].tier == "team" and not offered[0].receive_only:
        for record in list(store.memories.stream(without_workspace(session))):
            store.memories.put(replace(record, workspace=offered[0].home))
    for channel in offered:
        if known := channels.find(channel.tier, channel.home):
            has_moved = address(known.url) != address(channel.url)
            if has_moved:
                leave_address(session, known)
            if has_moved or (known.ref != channel.ref and channel.tier != "team"):
                channels.start_over(known)
        channels.switch_on(channel)
        stored += filter(None, [channels.find(channel.tier, channel.home)])
        channels.update(stored[-1], change=0)  # what was held may go now
        if not channel.receive_only:
            agree(session, stored[-1])
        if auto:
            _approve_captures(session, stored[-1])
    return stored


def _approve_captures(session: Session, channel: Channel) -> None:
    for record, reason in outbox(session, session.store.channels.reread(channel)).held:
        if reason == "unapproved":
            session.store.verdicts.put(record.key, "approved")
    local = (each.stored for each in GuardCopies(session.store, channel).local().values())
    waiting = [each for each in local if each and each.clearance.waits]
    # They stay unapproved, and so are notes for teammates.
    released = (replace(each, clearance=replace(each.clearance, waits=False)) for each in waiting)
    update_guards(session, put=released)


def _offer(
    session: Session,
    channels: list[Channel],
    options: ShareOptions,
    workspace: Workspace | None = None,
    notice: str | None = None,
) -> ShareOffer:
    first, remote = channels[0], addresses.shown(channels[0].url)
    decided, guards, paused = _rehearse(session, channels, options)
    reasons: Counter[HoldReason] = Counter(reason for _, reason in decided if reason)
    advice = [paused, notice, workspace_advice(session) if first.tier == "repo" else None]
    known = session.store.channels.find(first.tier, first.home)
    address = remotes_of(session.location).address
    if known and known.enabled and address(known.url) != address(first.url):
        advice.append(f"This ends sharing with {addresses.shown(known.url)}, in all your clones")
    preview = Preview(
        remote=remote,
        refs=[channel.ref for channel in channels],
        readers=f"Everyone who can read {remote}. If that repository is public, so are these.",
        memories=present(
            session, sorted((r for r, why in decided if not why), key=lambda r: r.key)
        ),
        waiting=sum(reasons[reason] for reason in NEEDS_APPROVAL),
        in_tracked_files=reasons["tracked file"],
        with_untracked_code=reasons["untracked code"],
        carries_code=first.tier == "repo",
        held=explained(reasons, EXPLANATIONS),
        guards=guards.count(None),
        held_guards=explained(Counter(filter(None, guards)), GUARD_EXPLANATIONS),
        advice=list(filter(None, advice)),
    )
    sending = (c for c in channels_here(session) if c.tier != "private" and not c.receive_only)
    return ShareOffer(preview, channels, workspace, not any(sending), notice)


def _rehearse(
    session: Session, channels: list[Channel], options: ShareOptions
) -> tuple[list[tuple[Record, HoldReason | None]], list[HoldReason | None], str | None]:
    """Switch the channels on in a transaction that is rolled back, to see what the gate does.

    Return why it holds each memory, why each guard of the memories that go, and why any push.
    """
    if options.receive_only:
        return [], [], None
    notice_tracking(session)
    decided, guards, paused = [], [], None
    with suppress(_Rehearsed), session.store.write():
        for channel in _switch_on(session, channels, options.auto):
            gate = SharingGate(session, channel)
            decided += [
                (record, gate.hold_reason(record)) for record in memories_for(session, channel)
            ]
            going = {record.id for record, reason in decided if not reason}
            for _, memory_id, _, stored in GuardCopies(session.store, channel).local().values():
                if stored and memory_id in going:
                    guards.append(gate.guard_hold_reason(stored))
            paused = gate.why_no_push
        raise _Rehearsed
    return decided, guards, paused
