"""The status of sharing, for `status` and the editors. No remote is contacted."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.memory import STATES, Tier
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.model.sharing import Channel, HoldReason
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.presenter import as_datetime
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.approval import unapproved_arrivals
from superclawd_ls.service.sharing.gate import (
    EXPLANATIONS,
    GUARD_EXPLANATIONS,
    NEEDS_APPROVAL,
    SharingGate,
)
from superclawd_ls.service.sharing.guard_inbox import NO_MEMORY
from superclawd_ls.service.sharing.outbox import Outbox, outbox
from superclawd_ls.service.sharing.routes import WORKSPACE_TIERS, channels_here, sending_channel
from superclawd_ls.sharing import addresses
from superclawd_ls.store.clearances import ClearedPins
from superclawd_ls.store.guard_copies import GuardCopies

_IDS_NAMED = 10
NO_WORKSPACE = (
    "Team memories need a workspace: a git repository of their own, "
    "which `superclawd workspace join URL` attaches"
)


class SkippedFile(Struct, frozen=True):
    path: str
    reason: str


class Held(Struct, frozen=True):
    """Memories that the gate keeps here, in whole or in part, for one reason."""

    reason: HoldReason
    count: int
    explanation: str  # follows the count, as in "3 by assistants, until you approve"


class ChannelStatus(Struct, frozen=True, kw_only=True):
    tier: Tier
    remote: str
    ref: str
    receive_only: bool
    pending: int
    synced_at: datetime | None
    error: str | None
    notice: str | None
    skipped: list[SkippedFile]
    paused: str | None  # why nothing is sent from this checkout
    held: list[Held]
    guards: int  # on the remote
    held_guards: list[Held]


class Sharing(Struct, frozen=True, kw_only=True):
    pending: int  # changes still to be sent
    waiting: int  # for a person's approval
    arrivals_waiting: int  # of those, teammates' captures that the team's policy holds back
    conflicts: int
    last_error: str | None
    channels: list[ChannelStatus]
    advice: str | None


def summarise(session: Session) -> Sharing | None:
    """Return the status of this repository's channels, or None if it has none."""
    channels = channels_here(session)
    if not channels:
        return None
    boxes = [outbox(session, channel) for channel in channels]
    statuses = [_status(session, *pair) for pair in zip(channels, boxes, strict=True)]
    arrivals = unapproved_arrivals(session)
    return Sharing(
        pending=sum(status.pending for status in statuses),
        waiting=len({record.key for box in boxes for record in box.waiting}.union(arrivals)),
        arrivals_waiting=len(arrivals),
        conflicts=len(conflict_keys(session)),
        last_error=next((channel.error for channel in channels if channel.error), None),
        channels=statuses,
        advice=workspace_advice(session),
    )


def explained(reasons: Counter[HoldReason], explanations: dict[HoldReason, str]) -> list[Held]:
    return [Held(each, reasons[each], why) for each, why in explanations.items() if reasons[each]]


def without_workspace(session: Session) -> Scope:
    """Return the scope of this repository's team and agent memories that are in no workspace."""
    return Scope(repo=session.repository.id, tiers=WORKSPACE_TIERS, states=STATES, every_agent=True)


def workspace_advice(session: Session) -> str | None:
    """Return what to do about team memories that no teammate can get, if there are any."""
    scope = replace(without_workspace(session), tiers=("team",), states=("active",))
    count = 0 if session.repository.workspace else session.store.memories.count(scope)
    return (
        f"Not shared: {wording.count_memories(count)} in the team tier. {NO_WORKSPACE}"
        if count
        else None
    )


def destination(session: Session, record: Record) -> str | None:
    """Return a sentence that says where a saved memory goes, or None if sharing is not in use."""
    channel = sending_channel(session, record)
    if record.tier == "team" and record.workspace is None:
        return f"It stays on this machine. {NO_WORKSPACE}."
    if channel is None:
        return "It stays on this machine." if channels_here(session) else None
    gate, remote = SharingGate(session, channel), addresses.shown(channel.url)
    if gate.why_no_push:
        return f"It stays on this machine. {gate.why_no_push}."
    reason = gate.hold_reason(record)
    if reason in NEEDS_APPROVAL:
        return "It is recalled here, and waits for a person's approval before it is shared."
    if reason:
        return f"It stays on this machine, like all memories {EXPLANATIONS[reason]}."
    if record.tier == "private":
        return f"It will be synced to your own remote, {remote}."
    return f"It will be shared with everyone who can read {remote}."


def waiting_keys(session: Session, reasons: Collection[HoldReason] = NEEDS_APPROVAL) -> list[int]:
    """Return the keys of the memories that wait for approval, for one of these reasons."""
    held = (each for channel in channels_here(session) for each in outbox(session, channel).held)
    keys = [record.key for record, reason in held if reason in reasons]
    arrived = unapproved_arrivals(session) if "unapproved" in reasons else []
    return _in_view(session, (*keys, *arrived))


def conflict_keys(session: Session) -> list[int]:
    """Return the keys of the memories that have an unresolved conflict."""
    return _in_view(session, session.store.conflicts.keys())


def _in_view(session: Session, keys: tuple[int, ...]) -> list[int]:
    scope = replace(session.id_scope(), among=keys)
    return session.store.memories.keys(scope) if keys else []


def _with_ids(held: Held, box: Outbox) -> Held:
    """Name another checkout's memories, which no list shows as held."""
    if held.reason != "other checkout":
        return held
    ids = [record.id for record, reason in box.held if reason == held.reason]
    named = wording.some_of(ids, _IDS_NAMED)
    return replace(held, explanation=f"{held.explanation}: {named}")


def _status(session: Session, channel: Channel, box: Outbox) -> ChannelStatus:
    channels = session.store.channels
    skipped = [SkippedFile(file.path, file.reason) for file in channels.skipped(channel)]
    guards = GuardCopies(session.store, channel).by_path().values()
    for copy in guards:
        # A forgotten memory's guard is no fault: its file is about to go.
        is_left_over = copy.problem == NO_MEMORY and channels.copy(channel, copy.memory_id or "")
        if copy.problem and not is_left_over:
            skipped.append(SkippedFile(copy.path, copy.problem))
    reasons = Counter(reason for _, reason in box.held)
    if channel.tier == "repo":  # no other channel ever carries code
        unpushed = set(ClearedPins(session.store, channel).uncleared(only_latest=True))
        reasons["code"] = len(unpushed - {record.key for record, _ in box.held})
    return ChannelStatus(
        tier=channel.tier,
        remote=addresses.shown(channel.url),
        ref=channel.ref,
        receive_only=channel.receive_only,
        pending=len(box.ready) + len(box.moving) + len(box.guards.ready),
        synced_at=as_datetime(channel.synced_at) if channel.synced_at else None,
        error=channel.error,
        notice=channel.notice,
        skipped=skipped,
        paused=SharingGate(session, channel).why_no_push,
        held=[_with_ids(each, box) for each in explained(reasons, EXPLANATIONS)],
        guards=sum(bool(copy.base and copy.blob and not copy.problem) for copy in guards),
        held_guards=explained(Counter(why for _, why in box.guards.held), GUARD_EXPLANATIONS),
    )
