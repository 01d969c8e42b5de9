"""A memory as it is shared: without its usage counts and its decay clock."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from superclawd_ls.model.memory import Tier
from superclawd_ls.model.pins import Pin, redact_pin
from superclawd_ls.model.record import PortableFields, field_values
from superclawd_ls.model.redaction import redact
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.model.sharing import LosingText, RemoteCopy

MAX_FINGERPRINTS = 8
MAX_LOSING_TEXTS = 5
# Release 0.1.0 drops these fields when it rewrites a file. We never clear the first kind, so an
# empty one is always a loss. The second kind is put back only where 0.1.0 wrote the file.
NEVER_CLEARED = ("correction", "absent")
_CLEARABLE = ("until", "approved_digest")

_Name = Annotated[str, Meta(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]*\Z")]
_Fingerprints = Annotated[tuple[_Name, ...], Meta(min_length=1, max_length=MAX_FINGERPRINTS)]


class SharedRepository(Struct, frozen=True):
    """The repository that a memory's paths refer to."""

    name: _Name
    fingerprints: _Fingerprints = field(name="marks")


class SharedMemory(PortableFields, frozen=True, kw_only=True):
    id: str
    tier: Tier
    created: datetime | None = None
    repository: SharedRepository | None = None
    anchors: tuple[Pin, ...] = ()
    conflicts: Annotated[tuple[LosingText, ...], Meta(max_length=MAX_LOSING_TEXTS)] = ()

    @property
    def texts(self) -> set[str]:
        return {self.text, *(loser.text for loser in self.conflicts)}


class Tombstone(Struct, frozen=True, kw_only=True):
    """Replaces a forgotten memory's file, to tell a deliberate removal from a lost file."""

    id: str
    tier: Tier
    state: Literal["forgotten"]
    # The first version of the file that may hold a text which the tombstone's writer never saw.
    unseen_from: Annotated[int, Meta(ge=0)] | None = None
    moved_to: Tier | None = None  # the shared tier in which the memory goes on


SharedContent = SharedMemory | Tombstone

_DECODER = msgspec.json.Decoder(SharedMemory)


def base_of(copy: RemoteCopy | None) -> SharedMemory | None:
    """Return the memory as it was last synced: the base of a three-way merge."""
    return redacted(_DECODER.decode(copy.base)) if copy and copy.base else None


def with_later_fields(rewritten: SharedMemory, former: SharedMemory) -> SharedMemory:
    """Return a memory that 0.1.0 rewrote, with the clearable fields that it had before."""
    return replace(rewritten, **field_values(former, _CLEARABLE))


def redacted(shared: SharedMemory) -> SharedMemory:
    """Return a stored memory as it would arrive today.

    An older release knew fewer secrets. Without this, redacting them would look like an edit.
    """
    losers = (replace(loser, text=redact(loser.text).text) for loser in shared.conflicts)
    anchors = tuple(dict.fromkeys(map(redact_pin, shared.anchors)))
    return replace(clean(shared)[0], anchors=anchors, conflicts=tuple(losers))
