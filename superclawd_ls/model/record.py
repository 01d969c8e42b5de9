"""A memory as it is stored. Times are seconds since the epoch."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from msgspec import Struct

from superclawd_ls.model.branches import Correction
from superclawd_ls.model.doubt import Absences
from superclawd_ls.model.memory import Kind, Origin, StoredState, Tier
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.proposal import Proposal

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
    until: str | None = None  # the last day on which it holds, as YYYY-MM-DD
    state: StoredState = "active"  # decay and `until` go by the clock, and are never written here
    retired_reason: str | None = None
    superseded_by: str | None = None
    correction: Correction | None = None
    absent: Absences = ()
    # Set when a person approves an assistant's words. It counts only while they stay the same.
    approved_digest: str | None = None

    @property
    def words_digest(self) -> str:
        return digest(f"{self.title or ''}\0{self.text}")[:16]

    @property
    def is_approved(self) -> bool:
        return self.approved_digest is not None and self.approved_digest == self.words_digest

    @property
    def lacks_approval(self) -> bool:
        """Whether it is an assistant's, and no person has approved or locked these words."""
        return self.origin == "assistant" and not (self.locked or self.is_approved)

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
DETAIL_FIELDS = ("title", "kind", "tags", "until")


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
    is_note_in_a_file: bool = False  # an assistant's, which an imported file holds; never written
    proposal: Proposal | None = None

    @property
    def is_proposed(self) -> bool:
        """Whether it is a proposal that nobody has answered. It may have decayed."""
        return self.proposal is not None and self.state == "retired" and not self.retired_reason

    @property
    def owner(self) -> str | None:
        """The id of its workspace or repository, or None if it applies everywhere."""
        return self.workspace or self.repo

    @property
    def is_by_its_file(self) -> bool:
        """Whether its author is the tracked rule file that it was imported from."""
        return bool(self.source) and f"{self.source}:".startswith(f"{self.author}:")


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
    "approved",
    # These are in the log alone, as they leave no memory, or leave it as it is.
    "forgotten",
    "guarded",
    "unguarded",
]
# What a step amounts to. A proposal's are stored as "created", "retired" and "restored".
Deed = Action | Literal["proposed", "declined", "withdrawn", "carried out", "reopened"]


class HistoryEvent(Struct, frozen=True, kw_only=True):
    """One step in a memory's history."""

    at: float
    action: Action
    origin: Origin
    author: str | None = None
    text: str | None = None  # the memory's text, on the steps that set it
    detail: str | None = None
    commit: str | None = None  # on the remote, once the step was sent or received


def actions_between(old: PortableFields, new: PortableFields) -> Iterator[Action]:
    """Yield what was done to a memory to make the one into the other, apart from its anchors."""
    if field_values(old, ("text", *DETAIL_FIELDS)) != field_values(new, ("text", *DETAIL_FIELDS)):
        yield "edited"
    elif new.is_approved and not old.is_approved:
        yield "approved"
    if old.locked != new.locked:
        yield "locked" if new.locked else "unlocked"
    if old.state != new.state:
        yield "restored" if new.state == "active" else new.state


def new_id() -> str:
    """Return an id of sixty random bits, so that machines need no shared counter."""
    return "".join(_ID_ALPHABET[byte % 32] for byte in os.urandom(_ID_LENGTH))


def derived_id(seed: str) -> str:
    """Return an id that is the same on every machine that has this seed."""
    return _sha256(seed)[:_ID_LENGTH]


def digest(text: str) -> str:
    """Return a hash of the text that ignores spacing and Unicode normal form."""
    return _sha256(" ".join(unicodedata.normalize("NFC", text).split()))[:32]


def _sha256(text: str) -> str:
    import hashlib  # it loads OpenSSL, which a hook can do without

    return hashlib.sha256(text.encode()).hexdigest()
