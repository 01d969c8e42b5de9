"""Which channel carries which memories."""

from superclawd_ls.model.memory import Tier
from superclawd_ls.model.record import Record
from superclawd_ls.model.sharing import Channel
from superclawd_ls.service.core.session import Session
from superclawd_ls.sharing.shared_memory import SharedMemory, base_of

# Outside refs/heads, so that they are neither cloned nor offered for a pull request.
REFS: dict[Tier, str] = {
    "repo": "refs/superclawd/repo",
    "agent": "refs/superclawd/agents",
    "private": "refs/superclawd/private",
}
WORKSPACE_TIERS: tuple[Tier, ...] = ("team", "agent")
PRIVATE_HOME = ""  # the home of the private tier


def channels_here(session: Session) -> list[Channel]:
    workspace = session.repository.workspace
    homes = {session.repository.id, workspace and workspace.id}
    if session.settings.private_memory:
        homes.add(PRIVATE_HOME)
    return [channel for channel in session.store.channels.enabled() if channel.home in homes]


def _home_of(record: Record) -> str | None:
    if record.tier == "private":
        return PRIVATE_HOME
    return record.repo if record.tier == "repo" else record.workspace


def carries(channel: Channel, record: Record) -> bool:
    return (record.tier, _home_of(record)) == (channel.tier, channel.home)


def memories_for(session: Session, channel: Channel) -> list[Record]:
    """Return the memories that belong on the channel, whether or not they were sent."""
    return session.store.memories.by_keys(session.store.channels.members(channel))


def channel_of(session: Session, record: Record) -> Channel | None:
    """Return the channel that a memory belongs on, even if it is switched off."""
    return session.store.channels.find(record.tier, _home_of(record))


def sending_channel(session: Session, record: Record) -> Channel | None:
    """Return the channel on which this memory's changes are sent, if any."""
    channel = channel_of(session, record)
    return channel if channel and channel.enabled and not channel.receive_only else None


def is_on(session: Session, channel: Channel, memory_id: str) -> bool:
    """Return whether the memory has been sent or received on the channel, and is still there."""
    copy = session.store.channels.copy(channel, memory_id)
    return copy is not None and not copy.gone


def last_synced(session: Session, record: Record) -> SharedMemory | None:
    """Return the memory as its channel had it at the last sync."""
    channel = channel_of(session, record)
    return base_of(session.store.channels.copy(channel, record.id)) if channel else None


def channel_left_by(session: Session, record: Record) -> Channel | None:
    """Return the channel that still carries a memory which has moved to another tier."""
    for channel in session.store.channels.enabled():
        is_sent_to_others = channel.tier != "private" and not channel.receive_only
        has_left = not carries(channel, record) and is_on(session, channel, record.id)
        if is_sent_to_others and has_left:
            return channel
    return None


def forget_warning(session: Session, record: Record) -> str | None:
    """Return the warning to show before a shared memory is forgotten, or None."""
    channel = channel_of(session, record)
    if channel is None or not is_on(session, channel, record.id):
        return None
    if sending_channel(session, record) is None:
        return (
            "It is shared, but nothing is sent from here: others keep it until you share again, "
            "and git's history keeps it."
        )
    whom = "on all your machines" if record.tier == "private" else "for everyone"
    whom += " (if you are a maintainer)" if record.tier == "team" else ""
    return f"It is shared: it will be erased {whom}, but git's history keeps the text."


def is_shared_by_others(session: Session, record: Record) -> bool:
    """Return whether the memory is shared, and someone else wrote one of its texts."""
    if record.tier == "private" or not session.store.channels.is_known(record.id):
        return False
    earlier = {event.author for event in session.store.history.of(record.key) if event.text}
    return {record.author, *earlier} != {session.author}
