"""A memory as it is stored. Times are seconds since the epoch."""

import os
import unicodedata
from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

from superclawd_ls.model.branches import Correction
from superclawd_ls.model.doubt import Absences
from superclawd_ls.model.memory import Kind, Origin, State, Tier
from superclawd_ls.model.pins import Pin

_ID_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_ID_LENGTH = 12


class PortableFields(Struct, frozen=True, kw_only=True):
    """The fields that a memory takes with it, into an export and to everyone it is shared with.

    A field that is added here is stored, redacted, exported, imported, synced and merged. It also
    needs a column, a line in `Memory`, and a reader in importers/jsonl.py.
    """

    text: str
    title: str | None = None  # None when it is derived from the text
    kind: Kind = "fact"
    agent: str | None = None
    tags: tuple[str, ...] = ()
    origin: Origin = "human"
    author: str | None = None
    source: str | None = None
    locked: bool = False
    state: State = "active"  # decay is computed from the clock, never written here
    retired_reason: str | None = None
    superseded_by: str | None = None
    correction: Correction | None = None
    absent: Absences = ()

    @property
    def awaits_merge(self) -> bool:
        """Whether it is a correction that applies only where its branch's code is."""
        tie = self.correction
        return tie is not None and not tie.settled and tie.by != "retire"

    @property
    def retires_on_merge(self) -> bool:
        tie = self.correction
        return tie is not None and not tie.settled and tie.by == "retire"


PORTABLE_FIELDS = PortableFields.__struct_fields__
# The fields of each of these two groups only make sense together, so they are merged as one.
TEXT_FIELDS = ("text", "origin", "author")
STATE_FIELDS = ("state", "retired_reason", "superseded_by")
# A change to one of these is an edit in the memory's history, although its text is the same.
DETAIL_FIELDS = tuple(
    name
    for name in PORTABLE_FIELDS
    if name not in (*TEXT_FIELDS, *STATE_FIELDS)
    if name not in ("agent", "source", "locked", "correction", "absent")
)


def field_values(holder: Struct, names: Iterable[str] = PORTABLE_FIELDS) -> dict[str, Any]:
    return {name: getattr(holder, name) for name in names}


class Record(PortableFields, frozen=True, kw_only=True):
    """A memory's row. The fields below stay on this machine, or are converted when they travel."""

    key: int = 0  # this store's row number; 0 until saved
    id: str
    tier: Tier = "repo"
    repo: str | None = None  # repository id; None for a private memory that applies everywhere
    workspace: str | None = None  # workspace id, for team and agent memories of a joined workspace
    created_at: float
    clock_at: float  # when the decay clock last started
    last_used_at: float | None = None
    uses: int = 0
    revision: int = 1
    pins: tuple[Pin, ...] = ()
    has_persons_guard: bool = False  # read from its guards, never written


Action = Literal[
    "created",
    "edited",
    "anchored",
    "confirmed",
    "moved",
    "locked",
    "unlocked",
    "retired",
    "restored",
    "superseded",
    "conflict",
]


class HistoryEvent(Struct, frozen=True, kw_only=True):
    """One step in a memory's history."""

    at: float
    action: Action
    origin: Origin
    author: str | None = None
    text: str | None = None  # the memory's text, on the steps that set it
    detail: str | None = None


def new_id() -> str:
    """Return an id of sixty random bits, so that machines need no shared counter."""
    return "".join(_ID_ALPHABET[byte % 32] for byte in os.urandom(_ID_LENGTH))


def digest(text: str) -> str:
    """Return a hash of the text that ignores spacing and Unicode normal form."""
    plain = " ".join(unicodedata.normalize("NFC", text).split())
    import hashlib  # it loads OpenSSL, which a hook can do without

    return hashlib.sha256(plain.encode()).hexdigest()[:32]
