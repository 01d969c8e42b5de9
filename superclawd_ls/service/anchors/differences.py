"""How a stale anchor's code differs from what was recorded."""

from superclawd_ls.model.difference import difference_of
from superclawd_ls.model.memory import Memory
from superclawd_ls.service.memories.presenting import place
from superclawd_ls.service.session import Session


def differences(session: Session, memory: Memory) -> list[str | None]:
    """One for each of a memory's anchors."""
    record = session.store.memories.by_id(memory.id) if memory.is_stale else None
    if record is None or record.revision != memory.revision:
        return [None] * len(memory.anchors)
    return [difference_of(placement) for placement in place(session, [record])[0]]
