"""The local state of sharing. Times are seconds since the epoch."""

from typing import Literal

from msgspec import Struct

from superclawd_ls.model.memory import Origin, StoredState, Tier
from superclawd_ls.model.record import HistoryEvent, PortableFields, field_values

Verdict = Literal["waiting", "approved", "declined"]
HoldReason = Literal[
    "other tier",
    "proposal",
    "tracked file",
    "untracked code",
    "declined",
    "other checkout",
    "unknown checkout",
    "outside import",
    "unapproved",
    "code",  # the memory goes, but without its anchored code
    "quoted code",  # only for a guard, as is the next
    "no room",
]


class Channel(Struct, frozen=True, kw_only=True):
    """A ref on a remote, which carries one tier of one repository, workspace or person."""

    key: int = 0
    tier: Tier
    home: str  # the repository's or workspace's id; empty for the private tier
    url: str
    ref: str
    receive_only: bool = False
    enabled: bool = True
    tip: str | None = None  # the last commit that was applied to the store
    guard_tip: str | None = None  # the last commit whose guards were
    sending: str | None = None  # a commit whose push may or may not have arrived
    change: int = 0  # the store's changes up to this number have been examined
    queued: tuple[str, ...] = ()  # ids from those changes that are still to be sent
    cleared_through: int = 0  # their anchored code has been looked for on the remote up to this one
    predates_agreements: bool = False  # 0.1.0 switched it on, and did not record in which clone
    tried_at: float | None = None
    synced_at: float | None = None
    failures: int = 0
    error: str | None = None
    notice: str | None = None


class RemoteCopy(Struct, frozen=True, kw_only=True):
    """The state of one memory on a channel at the last sync."""

    id: str
    path: str | None  # None once the file is no longer there
    version: int
    gone: bool = False  # the file is a tombstone
    resend: bool = False  # the remote has lost it
    base: bytes | None = None  # the content as JSON: the base of the next three-way merge


class GuardCopy(Struct, frozen=True, kw_only=True):
    """The state of one guard's file on a channel at the last sync."""

    path: str
    blob: str | None = None  # None if the file is no longer there
    memory_id: str | None = None
    version: int = 0
    base: str | None = None  # the guard's digest when last sent or received; empty if removed
    resend: bool = False  # the remote has lost it
    problem: str | None = None  # why the file was skipped
    release: str = ""  # the release that read it


class Skipped(Struct, frozen=True, kw_only=True):
    """A remote file that could not be applied to the store."""

    path: str
    reason: str
    blocked_by: str | None = None  # the file's id, if another memory or file already has it
    release: str = ""  # the release that skipped it; any other release tries again


class SharedStep(Struct, frozen=True):
    """A step in the history of the memory with this id, as a commit's message gives it."""

    id: str
    event: HistoryEvent


class Overrule(Struct, frozen=True, kw_only=True):
    """A teammate's change to a lesson of this person's, or to a locked one. It holds no text."""

    id: str
    memory: int | None  # the key of the memory, or of the copy that was kept of a forgotten one
    event: HistoryEvent
    former_digest: str | None  # of the text that it had; None if it was forgotten
    was_locked: bool
    former_until: str | None = None


class HeldChange(Struct, frozen=True):
    """The words and state with which a lesson arrived, while it stays as it was approved."""

    text: str
    title: str | None
    author: str | None
    state: StoredState
    superseded_by: str | None

    @classmethod
    def of(cls, memory: PortableFields) -> "HeldChange":
        return cls(**field_values(memory, cls.__struct_fields__))


class LosingText(Struct, frozen=True, kw_only=True):
    """The text that lost when two people edited a memory at the same time."""

    text: str
    author: str | None = None
    origin: Origin = "human"

    @classmethod
    def of(cls, memory: PortableFields) -> "LosingText":
        return cls(text=memory.text, author=memory.author, origin=memory.origin)
