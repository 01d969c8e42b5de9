"""Erasing a memory for good."""

from msgspec import Struct

from superclawd_ls.model.actor import require_person
from superclawd_ls.service.graph.upkeep import erase_from_graph
from superclawd_ls.service.reading import find
from superclawd_ls.service.session import Session
from superclawd_ls.service.sharing.mirrors import erase_unsent


class Forgotten(Struct, frozen=True):
    forgotten: str
    erased: bool  # false while another process's read keeps old bytes in the store's files


def forget(session: Session, memory_id: str) -> Forgotten:
    require_person(session.actor, "forget a memory")
    with session.store.write():
        record = find(session, memory_id)
        session.store.memories.delete(record)
    erased = all(
        [session.store.scrub(), erase_from_graph(session), erase_unsent(session, record.id)]
    )
    if not erased:
        session.runtime.warn(
            "Another program is using the store, so the text may linger in its files. "
            "Run `superclawd doctor` once that program has finished."
        )
    return Forgotten(record.id, erased)
