"""Erasing a memory for good."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import Conflict
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import own_step
from superclawd_ls.service.graph.update import erase_from_graph
from superclawd_ls.service.sharing.held_changes import settle_predecessors
from superclawd_ls.service.sharing.mirrors import erase_unsent


class Forgotten(Struct, frozen=True):
    forgotten: str
    erased: bool  # false while another process's read or a full disk keeps old bytes on disk


def forget(session: Session, memory_id: str, revision: int | None = None) -> Forgotten:
    """Erase a memory, unless it has changed since the `revision` that the caller was shown."""
    return forget_all(session, {memory_id: revision})[0]


def forget_all(session: Session, revisions: Mapping[str, int | None]) -> list[Forgotten]:
    """Erase these memories, or none if any has changed since the revision that was shown."""
    require_person(session.actor, "forget a memory")
    step, ids = own_step(session, "forgotten"), []
    with session.store.write():
        for memory_id, revision in revisions.items():
            record = find(session, memory_id)
            if revision not in (None, record.revision):
                raise Conflict(f"memory {record.id} was changed just now, so it was not forgotten")
            was_waiting = session.store.policy.is_unapproved(record.key)
            session.store.memories.delete(record)
            if was_waiting:
                settle_predecessors(session, record.id, is_rejected=True)
            session.store.log.add(record, step)
            ids.append(record.id)
    erased = erase_traces(session, ids)
    return [Forgotten(each, erased) for each in ids]


def erase_traces(session: Session, deleted_ids: Iterable[str]) -> bool:
    """Erase deleted memories from the files of the store, the graph and the mirrors.

    Warn and return False if some text remains on disk.
    """
    erased = [session.store.scrub(), erase_from_graph(session)]
    erased += (erase_unsent(session, memory_id) for memory_id in deleted_ids)
    if not all(erased):
        session.runtime.warn(
            "The text may linger in the store's files, as another program is using them or the "
            "disk is full. Run `superclawd doctor` later to erase it."
        )
    return all(erased)


def finish_forgetting(session: Session) -> bool:
    """Erase text that an earlier forget left on disk. Return False if some still remains."""
    forgotten = session.store.memories.forgotten_since(0).values()
    unsent = [erase_unsent(session, memory_id) for memory_id in forgotten]
    return session.store.scrub(keep_set_aside=True) and all(unsent)
