"""A three-way merge of two versions of a memory, field by field, without timestamps.

A push only ever extends the remote's tip, so the remote puts all changes in one order. Each merge
is made once, by whoever pushes later. Everyone else takes that result, so all converge.
"""

from typing import Any, TypeVar

from msgspec.structs import replace

from superclawd_ls.model import limits
from superclawd_ls.model.doubt import MAX_ABSENCES
from superclawd_ls.model.record import (
    PORTABLE_FIELDS,
    STATE_FIELDS,
    TEXT_FIELDS,
    digest,
    field_values,
)
from superclawd_ls.model.sharing import LosingText
from superclawd_ls.sharing.shared_memory import MAX_LOSING_TEXTS, SharedMemory

T = TypeVar("T")

_SETS = ("tags", "absent")
_GROUPS = (
    TEXT_FIELDS,
    STATE_FIELDS,
    *((name,) for name in PORTABLE_FIELDS if name not in (*TEXT_FIELDS, *STATE_FIELDS, *_SETS)),
    ("repository",),
)


def merge(base: SharedMemory | None, ours: SharedMemory, theirs: SharedMemory) -> SharedMemory:
    """Merge both sides' changes.

    Where both changed a field, theirs wins, except that a person's text beats an assistant's.
    """
    if ours == base:
        return theirs
    base = base or SharedMemory(id=ours.id, tier=ours.tier, origin="assistant", text="")
    fields: dict[str, Any] = {}
    for group in _GROUPS:
        they_changed_it = field_values(theirs, group) != field_values(base, group)
        fields |= field_values(theirs if they_changed_it else ours, group)
    losers = _merge_sets(base.conflicts, ours.conflicts, theirs.conflicts)
    if base.text not in (ours.text, theirs.text):
        person_overrules = (ours.origin, theirs.origin) == ("human", "assistant")
        winner, loser = (ours, theirs) if person_overrules else (theirs, ours)
        fields |= field_values(winner, TEXT_FIELDS)
        losers += (LosingText.of(loser),)
    elif ours.text != theirs.text:
        fields |= field_values(theirs if ours.text == base.text else ours, TEXT_FIELDS)
    winning = digest(fields["text"])
    losers = tuple(loser for loser in dict.fromkeys(losers) if digest(loser.text) != winning)
    return replace(
        theirs,
        **fields,
        tags=_merge_sets(base.tags, ours.tags, theirs.tags)[: limits.TAGS],
        absent=_merge_sets(base.absent, ours.absent, theirs.absent)[-MAX_ABSENCES:],
        anchors=_merge_sets(base.anchors, ours.anchors, theirs.anchors),
        conflicts=losers[-MAX_LOSING_TEXTS:],
    )


def _merge_sets(base: tuple[T, ...], ours: tuple[T, ...], theirs: tuple[T, ...]) -> tuple[T, ...]:
    """Return what either side added or both kept, without what either side removed."""
    kept = [item for item in theirs if item in ours or item not in base]
    return (*kept, *(item for item in ours if item not in base and item not in theirs))
