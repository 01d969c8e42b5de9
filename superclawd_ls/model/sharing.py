"""What sharing keeps track of. Times are seconds since the epoch."""

from typing import Literal

from msgspec import Struct

from superclawd_ls.model.memory import Origin, Tier

Verdict = Literal["waiting", "approved", "declined"]


class Channel(Struct, frozen=True, kw_only=True):
    """One ref on one remote. It carries one tier, of one repository, workspace or person."""

    key: int = 0
    tier: Tier
    home: str  # the repository's or workspace's id; empty for the private tier
    url: str
    ref: str
    receive_only: bool = False
    enabled: bool = True
    tip: str | None = None  # the commit that the store has taken in
    sending: str | None = None  # a commit whose push may or may not have arrived
    change: int = 0  # the store's changes up to this one have been looked at
    queued: tuple[str, ...] = ()  # the ids among those that are still to be sent
    tried_at: float | None = None
    synced_at: float | None = None
    failures: int = 0
    error: str | None = None
    notice: str | None = None


class RemoteCopy(Struct, frozen=True, kw_only=True):
    """What a channel held of one memory when the two last agreed."""

    id: str
    path: str | None  # None once the file is no longer there
    version: int
    gone: bool = False  # the file is a tombstone
    resend: bool = False  # the remote has lost it
    base: bytes | None = None  # the agreed content, from which both sides' changes are told


class Skipped(Struct, frozen=True, kw_only=True):
    """A file that could not be taken in."""

    path: str
    reason: str
    blocked_by: str | None = None  # the id of the memory that stood in its way
    release: str = ""  # the one that read it; another may do better


class LosingText(Struct, frozen=True, kw_only=True):
    """A text that lost to a concurrent edit."""

    text: str
    author: str | None = None
    origin: Origin = "human"
