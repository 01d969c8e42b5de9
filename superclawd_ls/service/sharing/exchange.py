"""Syncing: fetch, merge and push for each channel, with a retry if someone else pushed first."""

import itertools
import random
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from superclawd_ls.model.errors import Refused, SuperclawdError
from superclawd_ls.model.sharing import Channel, SharedStep
from superclawd_ls.service.core.log import LoggedChange, with_titles
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.code_clearance import clear_code
from superclawd_ls.service.sharing.commits import commit_outbox
from superclawd_ls.service.sharing.committed_policy import with_committed_policy
from superclawd_ls.service.sharing.gate import SharingGate
from superclawd_ls.service.sharing.guard_inbox import awaited_paths, receive_guards
from superclawd_ls.service.sharing.held_changes import hold_corrections
from superclawd_ls.service.sharing.inbox import receive, worth_rereading
from superclawd_ls.service.sharing.mirrors import SyncBusy, mirror_of, sync_lock
from superclawd_ls.service.sharing.outbox import outbox
from superclawd_ls.service.sharing.remote_checks import prepare_channel
from superclawd_ls.service.sharing.routes import channels_here
from superclawd_ls.service.sharing.summary import Sharing, summarise
from superclawd_ls.sharing import addresses, clone_remotes, commit_messages
from superclawd_ls.sharing.first_release import restore_dropped_lines
from superclawd_ls.sharing.mirror import Mirror
from superclawd_ls.sharing.remote_refs import BRANCHES
from superclawd_ls.sharing.transport import RemoteError, unasked
from superclawd_ls.system.git import GitFailed
from superclawd_ls.system.logs import best_effort

_RETRY_SECONDS = 120
_LONGEST_PAUSE = 5.0
# These errors mean that another push has locked the ref, so a retry may succeed.
_CONTENTION = ("cannot lock ref", "failed to update ref", "stale info")
_CONTENTION_TRIES = 5
_CHANGES_LISTED = 200


class Synced(Struct):
    sent: int = 0
    received: int = 0
    guards_sent: int = 0  # of those
    guards_received: int = 0
    changes: list[LoggedChange] = []  # the latest that were received, newest first
    overruled: int = 0  # this person's lessons, or locked ones, that teammates have changed
    errors: list[str] = []
    sharing: Sharing | None = None


class _SyncOptions(NamedTuple):
    may_prompt: bool = False
    is_asked_for: bool = False  # by a person, rather than the schedule


def sync(session: Session, *, may_prompt: bool = False, resend: bool = False) -> Synced:
    """Sync every channel of this repository. A failure of one does not stop the others."""
    session = with_committed_policy(session)
    with sync_lock(session):
        channels = channels_here(session)
        if resend:
            with session.store.write():
                for channel in channels:
                    session.store.channels.resend_missing(channel)
        result = _sync_all(session, channels, _SyncOptions(may_prompt, is_asked_for=True))
    result.sharing = summarise(session)
    result.overruled = len(session.store.overrules.in_scope(session.id_scope()))
    return result


def sync_unless_busy(session: Session, channels: Sequence[Channel]) -> None:
    with best_effort("sync in the background", SyncBusy), sync_lock(session, 0), unasked():
        # Another process may have synced since the caller looked.
        session = with_committed_policy(session)
        current = channels_here(session)
        _sync_all(session, [channel for channel in channels if channel in current], _SyncOptions())


def _sync_all(session: Session, channels: Sequence[Channel], options: _SyncOptions) -> Synced:
    clone_remotes.forget_cached()
    channels = [channel for channel in channels if not SharingGate(session, channel).why_closed]
    result = Synced()
    errors = {channel.key: _attempt(session, channel, result, options) for channel in channels}
    if len(channels) > 1 and (result.sent or result.received):
        # A memory that moves between tiers takes a step on each of two channels.
        for channel in map(session.store.channels.reread, channels):
            has_more = (
                outbox(session, channel).has_news
                or worth_rereading(session, channel)
                or awaited_paths(session, channel)
            )
            if has_more and not errors[channel.key]:
                errors[channel.key] = _attempt(session, channel, result, options)
    result.errors = list(dict.fromkeys(filter(None, errors.values())))
    return result


def _attempt(
    session: Session, channel: Channel, result: Synced, options: _SyncOptions
) -> str | None:
    """Sync one channel, record the outcome, and return the error message, if any."""
    channels = session.store.channels
    before, counts, error = channel, (result.sent, result.received), None
    try:
        prepare_channel(session, channel, options.may_prompt)
        channel = channels.reread(channel)
        mirror = mirror_of(session, channel, may_prompt=options.may_prompt)
        try:
            _exchange(session, channel, mirror, result, options)
        except GitFailed:  # a local command failed, so the mirror is damaged
            mirror.discard()
            _exchange(session, channel, mirror, result, options)
    except (SuperclawdError, OSError) as failure:
        error = str(failure)
        hold_corrections(session)  # the policy may have changed, or a receipt stopped half way
    with session.store.write():
        channel, now = channels.reread(channel), time.time()
        failures = channel.failures + 1 if error else 0
        channels.update(channel, tried_at=now, failures=failures, error=error)
        if not error:
            channels.update(channel, synced_at=now)
        has_news = counts != (result.sent, result.received)
        if has_news and channel.notice == before.notice:
            channels.update(channel, notice=None)
        if has_news or (error, channel.tip) != (before.error, before.tip):
            session.store.notify_servers()
    return error


def _exchange(
    session: Session, channel: Channel, mirror: Mirror, result: Synced, options: _SyncOptions
) -> None:
    channels = session.store.channels
    mirror.open()
    since = channels.reread(channel).tip
    channel = _catch_up(session, channel, mirror, result)
    pusher = mirror_of(session, channel, may_prompt=options.may_prompt, to_push=True)
    if SharingGate(session, channel).may_push:
        if restore_dropped_lines(channel, pusher, since):
            channel = _catch_up(session, channel, mirror, result)
        clear_code(session, channel, mirror.transport, anew=options.is_asked_for)
        channel = channels.reread(channel)
    deadline = time.monotonic() + _RETRY_SECONDS
    for tries in itertools.count(1):
        started, parent = time.monotonic(), channel.tip
        outgoing = commit_outbox(session, channel, mirror)
        refusal = outgoing.commit and pusher.push(outgoing.commit, channel.ref, parent)
        if not refusal:
            break
        # Exponential backoff with jitter, scaled to the round trip so that it suits any network.
        time.sleep(random.uniform(0, min(_LONGEST_PAUSE, (time.monotonic() - started) * 2**tries)))
        channel = _catch_up(session, channel, mirror, result)
        is_contended = tries < _CONTENTION_TRIES and any(sign in refusal for sign in _CONTENTION)
        if time.monotonic() > deadline or (channel.tip == parent and not is_contended):
            raise RemoteError(_refused(channel, refusal))
    if outgoing.commit:
        with session.store.write():
            _finish_push(session, channel, outgoing.commit, outgoing.steps)
        result.sent += outgoing.size
        result.guards_sent += outgoing.guards
    if outgoing.problems:
        raise Refused("; ".join(outgoing.problems[:3]))


def _catch_up(session: Session, channel: Channel, mirror: Mirror, result: Synced) -> Channel:
    """Fetch and apply the remote's changes, and return the updated channel."""
    channels = session.store.channels
    channel = channels.reread(channel)
    tip = mirror.fetch(channel.ref)
    if tip is None and channel.tier == "team":
        advertised = mirror.transport.advertised()
        branch = advertised.default_branch if advertised else None
        if branch and branch != channel.ref:  # it was renamed
            with session.store.write():
                channels.update(channel, ref=branch)
            tip = mirror.fetch(branch)
    if channel.sending and tip != channel.tip:
        has_arrived = mirror.contains(tip, channel.sending)  # a push that was never confirmed
        pushed = mirror.commits(channel.tip, channel.sending)[-1] if has_arrived else None
        with session.store.write():
            if pushed:
                _finish_push(session, channel, pushed.id, commit_messages.read(pushed.message))
            else:
                channels.update(channel, sending=None)
    changed, steps = receive(session, channels.reread(channel), mirror, tip)
    result.received += changed
    latest = sorted(steps, key=lambda row: row.event.at)[::-1][:_CHANGES_LISTED]
    result.changes = [*with_titles(session, latest), *result.changes][:_CHANGES_LISTED]
    guards = receive_guards(session, channels.reread(channel), mirror)
    hold_corrections(session)
    result.received += guards
    result.guards_received += guards
    return channels.reread(channel)


def _finish_push(
    session: Session, channel: Channel, commit: str, steps: Iterable[SharedStep]
) -> None:
    session.store.channels.finish_push(channel)
    session.store.log.note_sent(steps, commit)


def _refused(channel: Channel, reason: str) -> str:
    advice = "Your changes are kept, and will be offered again"
    if channel.tier == "team":
        advice = (
            "Only maintainers can change team memories. Your text is kept here: "
            "propose it by pull request, or stop offering it with `superclawd sync --discard`"
        )
    elif channel.tip is None and not channel.ref.startswith(BRANCHES):
        command = {"repo": "share", "private": "share --private --remote URL"}
        advice += (
            ". If the host accepts only branches, run `superclawd "
            f"{command.get(channel.tier, 'workspace join URL')} "
            f"--ref {BRANCHES}superclawd-{channel.tier}`"
        )
    return f"{addresses.shown(channel.url)} refused the push to {channel.ref}: {reason}. {advice}"
