"""How a stale anchor's code differs from what was recorded."""

from collections.abc import Sequence

from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation.difference import difference_of
from superclawd_ls.service.core.presenter import place
from superclawd_ls.service.core.session import Session

Differences = list[str | None]  # one for each of a memory's anchors


def differences(session: Session, memories: Sequence[Memory]) -> dict[str, Differences]:
    """Return, by memory id, a diff for each stale anchor. The checkout is scanned once for all."""
    shown = {memory.id: memory for memory in memories}
    stale = filter(None, (session.store.memories.by_id(m.id) for m in memories if m.is_stale))
    records = [record for record in stale if record.revision == shown[record.id].revision]
    found: dict[str, Differences] = {each.id: [None] * len(each.anchors) for each in memories}
    for record, placements in zip(records, place(session, records), strict=True):
        found[record.id] = [difference_of(placement) for placement in placements]
    return found
