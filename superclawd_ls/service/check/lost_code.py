"""Where a lost anchor's code used to be."""

from superclawd_ls.model.memory import Anchor, Memory
from superclawd_ls.service.core.session import Session


def former_line(session: Session, memory: Memory, anchor: Anchor) -> int | None:
    """Return a line near the place that one of a memory's anchors was lost from."""
    record = session.store.memories.by_id(memory.id) if anchor.state == "lost" else None
    if record is None or record.revision != memory.revision or anchor.path is None:
        return None
    pin = record.pins[memory.anchors.index(anchor)]
    return session.checkout.former_line(pin, anchor.path, session.buffers)
